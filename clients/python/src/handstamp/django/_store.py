"""Django's session, whose key is a handstamp token."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.backends.base import CreateError, SessionBase, UpdateError
from django.contrib.sessions.exceptions import SessionInterrupted
from django.core.exceptions import PermissionDenied

from .._changes import Snapshot
from .._errors import Banned, HandstampError, LimitReached, NoSession
from .._values import Json, LoginOptions, Session
from .._wire import address
from ._guest import RETIRED, start_guest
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
        # The request's `META`, if our middleware is there to give it.
        self._meta: Json = {}
        # The last error that reached Django, which may have made a 500 of it.
        self._failure: HandstampError | None = None
        # The request's token, if it has ended in a way that may have left the browser a newer one.
        self._retired: str | None = None
        self._logged_out = False
        self._found: Session | None = None
        self._stored = _EMPTY
        self._assigned: set[str] = set()
        self._logging_in = False
        self._rotation_due = False

    @property
    def session_key(self) -> str | None:
        self._rotate_if_due()
        return self._session_key

    def __setitem__(self, key: str, value: Any) -> None:
        """`auth.login` sets the user's id, then the hash, and only then tells anyone.

        Logging in here, and not on `user_logged_in`, keeps a refusal from `request.user`,
        `last_login` and the site's own receivers.
        """
        super().__setitem__(key, value)
        self._assigned.add(key)
        if key == SESSION_KEY:
            self._logging_in = True
        elif key == HASH_SESSION_KEY and self._logging_in:
            self._start()

    # Django's own signature, which its stubs take for a mapping's.
    def update(self, dict_: Any) -> None:  # type: ignore[override]
        values = dict(dict_)
        super().update(values)
        self._assigned.update(values)

    def is_empty(self) -> bool:
        """Django clears the cookie of an empty session, even if the browser has a newer one."""
        # A sliding save must set the cookie or fail. After a logout, a plain read is better served
        # as a visitor's: far more often than not, no other login has followed.
        if settings.SESSION_SAVE_EVERY_REQUEST and self._is_late_read() and self._logged_out:
            return super().is_empty()
        return not self._retired and super().is_empty()

    def load(self) -> Json:
        try:
            with self._noting_failure():
                session = client().check(self.session_key or "")
        except NoSession as ended:
            # Also what was loaded earlier, which the next save would otherwise bring back.
            self._forget(ended)
            return {}
        # A login that handstamp does not know of could not be kicked.
        if str(session.data.get(SESSION_KEY)) != session.user_id:
            session.data.pop(SESSION_KEY, None)
        if not hasattr(self, "_session_cache"):
            self._found, self._stored = session, Snapshot(session.data)
        return session.data

    def exists(self, session_key: str | None) -> bool:
        self._rotate_if_due()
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
        if SESSION_KEY not in self._session:
            self._rotate_if_due()
        now = Snapshot(self._session)
        changes = now.since(self._stored)
        if self.get_expiry_age() <= 0:
            self.delete()
        elif not self._session_key or SESSION_KEY in changes.set:
            self._start()
        # With sliding expiry, loading was all the renewal that it takes.
        elif changes or not settings.SESSION_SAVE_EVERY_REQUEST:
            try:
                with self._noting_failure():
                    self._update(self._session_key, now)
            except NoSession as error:
                raise UpdateError from error

    def delete(self, session_key: str | None = None) -> None:
        if key := session_key or self._session_key:
            with self._noting_failure():
                client().logout(key)
        if key == self._session_key:
            self._rotation_due = False

    def clear(self) -> None:
        # Loads first, to know which keys to remove.
        self._session.clear()
        self.modified = True

    def flush(self) -> None:
        self.delete()
        self._forget()
        self._retired = None
        self.accessed = self.modified = True

    def cycle_key(self) -> None:
        """Rotates the token. Without a session there is none to fixate, so none is started.

        `auth.login` begins with this, and a login that fails must leave the old token alive.
        So a guest's rotation waits until the key is read or saved, and a login takes its place.
        """
        logged_in = SESSION_KEY in self._session
        self.modified = self._rotation_due = True
        if logged_in:
            self._rotate_if_due()

    @classmethod
    def clear_expired(cls) -> None:
        """Sessions expire by themselves."""

    async def aset(self, key: str, value: Any) -> None:
        await sync_to_async(self.__setitem__)(key, value)

    async def aupdate(self, dict_: Any) -> None:
        await sync_to_async(self.update)(dict_)

    async def aflush(self) -> None:
        await sync_to_async(self.flush)()

    async def acycle_key(self) -> None:
        await sync_to_async(self.cycle_key)()

    def _is_late_read(self) -> bool:
        if settings.SESSION_SAVE_EVERY_REQUEST and self._session_key:
            # Loads, as the save is about to.
            self.keys()
        return bool(self._retired) and not self.modified

    def _rotate_if_due(self) -> None:
        if self._rotation_due and self._session_key:
            try:
                with self._noting_failure():
                    self._session_key = client().rotate(self._session_key).token
            except NoSession as ended:
                self._forget(ended)
        self._rotation_due = False

    def _start(self) -> None:
        """Logs in, or starts a guest. The server brings along the rest of a session that lives."""
        data, self._logging_in = self._session, False
        changes = Snapshot(data).since(self._stored)
        # An expiry in the past ends the session when it is saved.
        age = min(max(self.get_expiry_age(), 1), _LONGEST)
        options: LoginOptions = {
            "data": {**changes.set, **{key: data[key] for key in _AUTH_KEYS if key in data}},
            "remove": changes.remove,
            "previous_token": self._session_key,
            "idle_timeout": age,
            "lifetime": _LONGEST if self._slides() else age,
            "ip": address(self._meta.get("REMOTE_ADDR")),
            "user_agent": self._meta.get("HTTP_USER_AGENT"),
        }
        try:
            with self._noting_failure():
                if SESSION_KEY in data:
                    issued = client().login(data[SESSION_KEY], **login_options() | options)
                else:
                    issued = start_guest(options, self._retired)
        except NoSession as error:
            raise SessionInterrupted("The request's session has just been replaced.") from error
        except HandstampError as error:
            self._undo_login()
            if isinstance(error, Banned | LimitReached):
                raise LoginRefused(error) from error
            # The response will carry no cookie, whoever reads the key on its way.
            self._rotation_due = False
            raise
        self._session_key, self._found = issued.token, issued.session
        self._retired, self._rotation_due = None, False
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
            # The rest was that user's, and the next login on this browser would inherit it.
            fresh = self._assigned.difference(_AUTH_KEYS)
            kept = {key: value for key, value in self._session.items() if key in fresh}
            self._forget()
            self._session_cache = kept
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

    def _forget(self, ended: NoSession | None = None) -> None:
        if ended and ended.reason in RETIRED:
            self._retired, self._logged_out = self._session_key, ended.reason == "logged_out"
        self._session_key, self._found = None, None
        self._session_cache, self._stored = {}, _EMPTY

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except HandstampError as error:
            if not isinstance(error, NoSession | Banned | LimitReached):
                self._failure = error
            raise
