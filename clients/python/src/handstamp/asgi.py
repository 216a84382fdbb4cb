"""ASGI middleware that keeps `request.session` in handstamp, in place of Starlette's own."""

from collections.abc import Awaitable, Callable, Iterable, MutableMapping
from typing import Any, TypeAlias

from ._client import AsyncClient
from ._errors import HandstampError
from ._refusal import refusal
from ._visit import Visit
from ._wire import several

__all__ = ["SessionMiddleware", "Visit"]

Message: TypeAlias = MutableMapping[str, Any]
Receive: TypeAlias = Callable[[], Awaitable[Message]]
Send: TypeAlias = Callable[[Message], Awaitable[None]]
App: TypeAlias = Callable[[Message, Receive, Send], Awaitable[None]]
Headers: TypeAlias = list[tuple[bytes, bytes]]

_STARTS = ("http.response.start", "websocket.accept", "websocket.http.response.start")


class SessionMiddleware:
    """Puts the data in `scope["session"]` and a `Visit` in `scope["handstamp"]`.

    A `HandstampError` that the application lets through becomes the response. Paths that begin
    with one of `exclude` get no session, and cost no call.
    """

    def __init__(
        self, app: App, client: AsyncClient | None = None, *, exclude: Iterable[str] = ()
    ) -> None:
        self._app = app
        self._client = client or AsyncClient()
        self._exclude = tuple(several(exclude, "exclude"))

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] not in ("http", "websocket") or scope["path"].startswith(self._exclude):
            await self._app(scope, receive, send)
            return
        visit = Visit(self._client, scope)
        await visit._load()
        scope["session"], scope["handstamp"] = visit.data, visit
        response = _Response(visit, send, websocket=scope["type"] == "websocket")
        try:
            await self._app(scope, receive, response.send)
        except HandstampError as error:
            if response.started:
                raise
            await response.refuse(error)


class _Response:
    """Holds the response back until the session is stored, and replaces it if that fails."""

    def __init__(self, visit: Visit, send: Send, *, websocket: bool) -> None:
        self.started = False
        self._refused = False
        self._visit = visit
        self._send = send
        self._websocket = websocket

    async def send(self, message: Message) -> None:
        if message["type"] in _STARTS:
            try:
                await self._visit.save()
            except HandstampError as error:
                await self.refuse(error)
            message = {**message, "headers": self._headers(message.get("headers") or ())}
            self.started = True
        if not self._refused:
            await self._send(message)

    async def refuse(self, error: HandstampError) -> None:
        self.started = self._refused = True
        status, fields, body = refusal(error)
        if self._websocket:
            # "Try again later" and "policy violation".
            await self._send({"type": "websocket.close", "code": 1013 if status == 503 else 1008})
            return
        fields["content-length"] = str(len(body))
        # A token that was issued before the failure has replaced the old one, so it still goes.
        headers = self._headers((name.encode(), value.encode()) for name, value in fields.items())
        await self._send({"type": "http.response.start", "status": status, "headers": headers})
        await self._send({"type": "http.response.body", "body": body})

    def _headers(self, own: Iterable[tuple[bytes, bytes]]) -> Headers:
        headers, cookie = [*own, (b"vary", b"Cookie")], self._visit._set_cookie
        if cookie or self._visit._issued:
            headers = [header for header in headers if header[0].lower() != b"cache-control"]
            headers.append((b"cache-control", b"no-store"))
        if cookie:
            headers.append((b"set-cookie", cookie.encode()))
        return headers
