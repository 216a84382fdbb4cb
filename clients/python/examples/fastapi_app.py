from fastapi import FastAPI, Request

from handstamp.fastapi import CurrentVisit, SessionMiddleware, User

app = FastAPI()
app.add_middleware(SessionMiddleware)  # reads HANDSTAMP_URL and HANDSTAMP_API_KEY


@app.post("/login")
async def login(name: str, visit: CurrentVisit):
    await visit.login(name, device="web")  # check the password first


@app.get("/me")
async def me(user: User):  # else 401 with the reason
    return {"user_id": user.user_id}


@app.post("/cart")
async def add_to_cart(item: str, request: Request):
    request.session.setdefault("cart", []).append(item)
    return request.session["cart"]


@app.post("/logout")
async def logout(visit: CurrentVisit):
    await visit.logout()
