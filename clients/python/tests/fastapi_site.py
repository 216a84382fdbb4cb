"""The application that the middleware's tests drive."""

from typing import Any

from fastapi import FastAPI, Request, Response, WebSocket
from support import PATIENCE

from handstamp import AsyncClient
from handstamp.fastapi import CurrentVisit, OptionalUser, SessionMiddleware, User

app = FastAPI()
app.add_middleware(SessionMiddleware, client=AsyncClient(timeout=PATIENCE), exclude=["/static/"])


@app.post("/login")
async def login(name: str, visit: CurrentVisit, request: Request, response: Response):
    response.headers["cache-control"] = "public"
    request.session["before"] = True
    request.session.pop("challenge", None)
    await visit.login(name, limit={"max": 1, "overflow": "refuse"})
    request.session["after"] = True


@app.post("/login-and-rotate")
async def login_and_rotate(name: str, visit: CurrentVisit):
    await visit.login(name)
    return await visit.rotate()


@app.post("/logout")
async def logout(visit: CurrentVisit, request: Request, note: str | None = None):
    await visit.logout()
    if note:
        request.session["note"] = note


@app.post("/clear")
def clear(request: Request, note: str | None = None):
    request.session.clear()
    if note:
        request.session["note"] = note


@app.get("/me")
def me(user: User):
    return user.user_id


@app.get("/maybe")
def maybe(user: OptionalUser):
    return user and user.user_id


@app.post("/data")
def write(values: dict[str, Any], request: Request):
    request.session.update(values)


@app.get("/data")
def read(request: Request):
    return request.session


@app.post("/overtaken")
async def overtaken(user: User, visit: CurrentVisit, request: Request):
    await visit.client.kick(user.user_id)
    request.session["late"] = True


@app.get("/plain")
@app.get("/static/plain")
def plain(request: Request):
    return "session" in request.scope


@app.websocket("/socket")
async def socket(websocket: WebSocket, user: User):
    websocket.session["socket"] = True
    await websocket.accept()
    await websocket.send_text(user.user_id)
    await websocket.close()
