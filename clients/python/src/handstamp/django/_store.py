"""Django's session, whose key is a handstamp token."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.backends.base import CreateError, SessionBase, UpdateError
from django.core.exceptions import PermissionDenied

from .._changes import Snapshot
from .._wire import address
from ..errors import Banned, HandstampError, LimitReached, NoSession
from ..values import Json, LoginOptions, Session
from ._settings import client, login_options

_AUTH_KEYS = (SESSION_KEY, BACKEND_SESSION_KEY, HASH_SESSION_KEY)
_EXPIRY_KEY = "_session_expiry"
# Seconds: the most that the server, or a browser, allows.
_LONGEST = 400 * 24 * 60 * 60
_EMPTY = Snapshot({})


class LoginRefused(PermissionDenied):
    """Raised by `django.contrib.auth.login`. Left alone, it shows the site's 403 page."""

    def __init__(self, error: Banned | LimitReached) -> None:
        super().__init__(error.problem.get("message") or error.detail)
        self.error = error


class SessionStore(SessionBase):
    _session: Json
    _session_cache: Json
    _session_key: str | None

    def __init__(self, session_key: str | None = None) -> None:
        super().__init__(session_key)
        #: The request's `META`, if our middleware is there to give it.
        self.meta: Json = {}
        #: The last error that reached Django, which may have made a 500 of it.
        self.failure: HandstampError | None = None
        self._found: Session | None = None
        self._stored = _EMPTY
        self._logging_in = False

    def __setitem__(self, key: str, value: Any) -> None:
        """`auth.login` sets the user's id, then the hash, and only then tells anyone.

        Logging in here, and not on `user_logged_in`, keeps a refusal from `request.user`,
        `last_login` and the site's own receivers.
        """
        super().__setitem__(key, value)
        if key == SESSION_KEY:
            self._logging_in = True
        elif key == HASH_SESSION_KEY and self._logging_in:
            self._start()

    def load(self) -> Json:
        try:
            with self._noting_failure():
                session = client().check(self.session_key or "")
        except NoSession:
            # Also what was loaded earlier, which the next save would otherwise bring back.
            self._forget()
            return {}
        # A login that handstamp does not know of could not be kicked.
        if str(session.data.get(SESSION_KEY)) != session.user_id:
            session.data.pop(SESSION_KEY, None)
        if not hasattr(self, "_session_cache"):
            self._found, self._stored = session, Snapshot(session.data)
        return session.data

    def exists(self, session_key: str | None) -> bool:
        try:
            with self._noting_failure():
                client().check(session_key or "", passive=True)
        except NoSession:
            return False
        return True

    def create(self) -> None:
        if self._found:
            # Copying what was loaded into a new session would revive a user who has been kicked.
            self.cycle_key()
        else:
            self._session_key = None
        if not self.session_key:
            self._start()
        self.modified = True

    def save(self, must_create: bool = False) -> None:
        if must_create and self.session_key and self.exists(self.session_key):
            raise CreateError
        now = Snapshot(self._session)
        changes = now.since(self._stored)
        if self.get_expiry_age() <= 0:
            self.delete()
        elif not self.session_key or SESSION_KEY in changes.set:
            self._start()
        # With sliding expiry, loading was all the renewal that it takes.
        elif changes or not settings.SESSION_SAVE_EVERY_REQUEST:
            try:
                with self._noting_failure():
                    self._update(self.session_key, now)
            except NoSession as error:
                raise UpdateError from error

    def delete(self, session_key: str | None = None) -> None:
        if key := session_key or self.session_key:
            with self._noting_failure():
                client().logout(key)

    def clear(self) -> None:
        # Loads first, to know which keys to remove.
        self._session.clear()
        self.modified = True

    def flush(self) -> None:
        self.delete()
        self._forget()
        self.accessed = self.modified = True

    def cycle_key(self) -> None:
        """Rotates the token. Without a session there is none to fixate, so none is started."""
        self._session  # noqa: B018 (loads, which drops a dead key)
        self.modified = True
        if self.session_key:
            try:
                with self._noting_failure():
                    self._session_key = client().rotate(self.session_key).token
            except NoSession:
                self._forget()

    @classmethod
    def clear_expired(cls) -> None:
        """Sessions expire by themselves."""

    async def aset(self, key: str, value: Any) -> None:
        await sync_to_async(self.__setitem__)(key, value)

    async def aflush(self) -> None:
        await sync_to_async(self.flush)()

    async def acycle_key(self) -> None:
        await sync_to_async(self.cycle_key)()

    def _start(self) -> None:
        """Logs in, or starts a guest. The server brings along the rest of a session that lives."""
        data, self._logging_in = self._session, False
        changes = Snapshot(data).since(self._stored)
        # An expiry in the past ends the session when it is saved.
        age = min(max(self.get_expiry_age(), 1), _LONGEST)
        options: LoginOptions = {
            "data": {**changes.set, **{key: data[key] for key in _AUTH_KEYS if key in data}},
            "remove": changes.remove,
            "previous_token": self.session_key,
            "idle_timeout": age,
            "lifetime": _LONGEST if self._slides() else age,
            "ip": address(self.meta.get("REMOTE_ADDR")),
            "user_agent": self.meta.get("HTTP_USER_AGENT"),
        }
        try:
            with self._noting_failure():
                if SESSION_KEY in data:
                    issued = client().login(data[SESSION_KEY], **login_options() | options)
                else:
                    issued = client().start_guest(**options)
        except HandstampError as error:
            self._undo_login()
            if isinstance(error, Banned | LimitReached):
                raise LoginRefused(error) from error
            raise
        self._session_key, self._found = issued.token, issued.session
        # Keeps the objects that the view may still hold and change.
        kept = {key: data.get(key, value) for key, value in issued.session.data.items()}
        self._session_cache, self._stored = kept, Snapshot(kept)

    def _undo_login(self) -> None:
        stored = self._stored.data()
        for key in _AUTH_KEYS:
            self._session.pop(key, None)
            if key in stored:
                self._session[key] = stored[key]

    def _update(self, token: str, now: Snapshot) -> None:
        changes = now.since(self._stored)
        age = min(self.get_expiry_age(), _LONGEST)
        retimed = _EXPIRY_KEY in changes.set or _EXPIRY_KEY in changes.remove
        # A login from another application keeps its own timeouts.
        foreign = self._found and self._found.user_id and SESSION_KEY not in self._session
        if changes:
            session = client().write(token, set=changes.set, remove=changes.remove)
        elif foreign:
            return
        else:
            session = client().set_timeouts(token, idle_timeout=age)
        if SESSION_KEY in changes.remove:
            # Django no longer sees a user here, so nobody else may.
            client().logout(token)
            self._session_key, self._stored = None, _EMPTY
            self._start()
            return
        if retimed or not (foreign or settings.SESSION_SAVE_EVERY_REQUEST):
            # Django counts from the last save. That was just now, by the server's own clock.
            lived = (session.last_seen_at - session.created_at).total_seconds()
            lifetime = _LONGEST if self._slides() else min(lived + age, _LONGEST)
            client().set_timeouts(token, idle_timeout=age, lifetime=lifetime)
        self._stored = now

    def _slides(self) -> bool:
        is_date = isinstance(self.get(_EXPIRY_KEY), str)
        return bool(settings.SESSION_SAVE_EVERY_REQUEST) and not is_date

    def _forget(self) -> None:
        self._session_key, self._found = None, None
        self._session_cache, self._stored = {}, _EMPTY

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except HandstampError as error:
            if not isinstance(error, NoSession | Banned | LimitReached):
                self.failure = error
            raise
