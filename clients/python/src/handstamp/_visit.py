"""One ASGI request's session. The server reads the request's headers; nothing here does."""

import asyncio
from collections.abc import Mapping
from typing import Any, NoReturn, Unpack
from urllib.parse import quote

from ._changes import Snapshot
from ._client import AsyncClient
from ._errors import HandstampError, NoSession
from ._values import Json, LoginOptions, Session, UserId, Visited
from ._wire import address, given, id_text, several

_CREDENTIALS = {"authorization", "cookie"}
_FORWARDED = {
    *(name.encode() for name in _CREDENTIALS),
    *(b"host", b"origin", b"sec-fetch-site", b"user-agent", b"x-forwarded-for"),
}


class _Data(dict[str, Any]):
    """`clear()` is how Starlette applications log out."""

    cleared = False

    def clear(self) -> None:
        self.cleared = True
        super().clear()


class _Unreadable(_Data):
    """Stands in for data that could not be loaded, so that only routes that use it fail."""

    def __init__(self, error: HandstampError) -> None:
        self._error = error

    def _fail(self, *_: Any, **__: Any) -> NoReturn:
        raise self._error

    __contains__ = __delitem__ = __eq__ = __getitem__ = __ior__ = __iter__ = __len__ = _fail
    __ne__ = __or__ = __reversed__ = __ror__ = __setitem__ = clear = copy = get = items = _fail
    keys = pop = popitem = setdefault = update = values = _fail
    #: Starlette calls it on `request.session`.
    mark_accessed = _fail


class Visit:
    """Logs the request's client in and out. Each change is stored when its `await` returns."""

    def __init__(self, client: AsyncClient, scope: Mapping[str, Any]) -> None:
        #: For what goes beyond this request, such as listing and kicking.
        self.client = client
        #: `request.session`.
        self.data = _Data()
        # What the response must carry.
        self._set_cookie: str | None = None
        # Whether the response may hold a token, in the cookie or the body.
        self._issued = False
        self._method = scope.get("method", "GET")
        self._path = quote(scope["path"], safe="/!$&'()*+,;=:@", errors="replace")
        self._peer = (scope.get("client") or [None])[0]
        self._headers = [
            (name.decode(), value.decode(errors="replace"))
            for name, value in scope["headers"]
            if name in _FORWARDED
        ]
        if scope["type"] == "websocket":
            self._headers.append(("upgrade", "websocket"))
        self._found = Visited(reason="missing")
        self._new_token: str | None = None
        self._stored = Snapshot({})
        self._failure: HandstampError | None = None
        self._turn = asyncio.Lock()

    async def _load(self) -> None:
        """The middleware calls it. A failure is kept for whoever uses the session."""
        if not any(name in _CREDENTIALS for name, _ in self._headers):
            return
        try:
            await self._ask(None)
        except HandstampError as error:
            self._failure, self.data = error, _Unreadable(error)
        else:
            self._adopt_data()

    @property
    def session(self) -> Session | None:
        """A user's or a guest's. A fault is raised, and never passed off as None."""
        self._raise_failure()
        return self._found.session

    def optional_user(self) -> Session | None:
        session = self.session
        return session if session and session.user_id is not None else None

    def user(self) -> Session:
        """The logged-in user's session, or `NoSession`, which the middleware turns into 401."""
        if user := self.optional_user():
            return user
        reason = self._found.reason or "guest"
        raise NoSession(f"no session: {reason}", given(reason=reason, message=self._found.message))

    async def login(self, user_id: UserId, **options: Unpack[LoginOptions]) -> str:
        """Ends the session so far, keeps a guest's data, and sets the cookie.

        Gives the token, for clients that send it as a bearer token.
        """
        async with self._turn:
            self._raise_failure()
            await self._log_out_if_cleared()
            # What is not stored yet goes with the login, so that it belongs to the new session.
            changes = Snapshot(self.data).since(self._stored)
            login = {
                **given(**options),
                "user_id": id_text(user_id),
                "data": {**changes.set, **(options.get("data") or {})},
                "remove": [*changes.remove, *several(options.get("remove") or (), "remove")],
            }
            await self._ask({"login": login})
            self._adopt_data()
            return str(self._found.token)

    async def logout(self) -> None:
        """Ends the session on every instance, and clears the cookie."""
        async with self._turn:
            self._raise_failure()
            await self._log_out()
            self._adopt_data()

    async def rotate(self, *, reauthenticated: bool = False) -> str:
        """Gives the session a new token, as after a change of privilege, and sets the cookie."""
        async with self._turn:
            self._raise_failure()
            await self._ask({"rotate": {"reauthenticated": reauthenticated}})
            return str(self._found.token)

    async def save(self) -> None:
        """Stores the keys that have changed. The middleware does so before the response starts."""
        if not self._failure:
            async with self._turn:
                await self._save()

    async def _save(self) -> None:
        await self._log_out_if_cleared()
        now = Snapshot(self.data)
        if not (changes := now.since(self._stored)):
            return
        if token := self._found.token:
            # By token, so that a session that has ended meanwhile is not replaced with a guest.
            session = await self.client.write(token, set=changes.set, remove=changes.remove)
            self._found.session = session
        else:
            await self._ask({"write": {"set": changes.set}})
        self._stored = now

    async def _log_out_if_cleared(self) -> None:
        if self.data.cleared and self._found.session:
            await self._log_out()
        self.data.cleared = False

    async def _log_out(self) -> None:
        await self._ask({"logout": {}})
        self._stored = Snapshot({})
        # The server would take the ended token for a late request's, and start no guest.
        self._headers = [header for header in self._headers if header[0] not in _CREDENTIALS]

    async def _ask(self, action: Json | None) -> None:
        peer = address(self._peer) if action else None
        self._found = await self.client.visit(
            self._method, self._path, self._headers, peer=peer, token=self._new_token, action=action
        )
        self._set_cookie = self._found.set_cookie or self._set_cookie
        if action:
            self._new_token, self._issued = self._found.token, True

    def _adopt_data(self) -> None:
        self._stored = Snapshot(self._found.session.data if self._found.session else {})
        self.data.clear()
        self.data.update(self._stored.data())
        self.data.cleared = False

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure
