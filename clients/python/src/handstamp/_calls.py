"""An application's calls, a function each. Both clients' methods are made of these."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Unpack

from ._values import (
    Ban,
    Duration,
    EventPage,
    Issued,
    Json,
    Kicked,
    LoginOptions,
    Session,
    UserId,
    Visited,
)
from ._wire import Call, dump, given, id_text, query, segment, several

# A batch kick takes as long as there are users.
_BATCH_TIMEOUT = 600


def login(user_id: UserId, **options: Unpack[LoginOptions]) -> Call[Issued]:
    """Logs a user in. May raise `Banned` or `LimitReached`."""
    body = dump({**given(**options), "user_id": id_text(user_id)})
    return Call("POST", "/v1/sessions", Issued._from_json, body=body)


def start_guest(**options: Unpack[LoginOptions]) -> Call[Issued]:
    """Starts a session that has no user."""
    return Call("POST", "/v1/sessions", Issued._from_json, body=dump(given(**options)))


def check(token: str, *, passive: bool = False, max_age: Duration | None = None) -> Call[Session]:
    """The session, or `NoSession`. Counts as activity unless `passive`.

    Raises `ReauthenticationRequired` if the last authentication is older than `max_age`.
    """
    target = "/v1/session" + query({"passive": "true" if passive else None, "max_age": max_age})
    return Call("GET", target, Session._from_json, token, repeatable=True)


def write(
    token: str,
    *,
    set: Mapping[str, Any] | None = None,
    remove: Sequence[str] | None = None,
    increment: Mapping[str, int] | None = None,
    if_version: str | None = None,
) -> Call[Session]:
    """Sets, removes, then increments: all or nothing. Other keys keep their values."""
    body = dump(given(set=set, remove=remove, increment=increment, if_version=if_version))
    return Call("PATCH", "/v1/session/data", Session._from_json, token, body)


def set_timeouts(
    token: str, *, idle_timeout: Duration | None = None, lifetime: Duration | None = None
) -> Call[Session]:
    """Changes a session's timeouts. The lifetime counts from the session's start."""
    body = dump(given(idle_timeout=idle_timeout, lifetime=lifetime))
    return Call("PATCH", "/v1/session", Session._from_json, token, body)


def rotate(token: str, *, reauthenticated: bool = False) -> Call[Issued]:
    """Gives the session a new token, and ends the old one."""
    body = dump({"reauthenticated": reauthenticated})
    return Call("POST", "/v1/session/rotate", Issued._from_json, token, body)


def logout(token: str) -> Call[str]:
    """Ends the session, if it still lives. Gives the `Set-Cookie` value that clears the cookie."""
    return Call("DELETE", "/v1/session", lambda it: it["set_cookie"], token, repeatable=True)


def visit(
    method: str,
    path: str,
    headers: Sequence[tuple[str, str]],
    *,
    peer: str | None = None,
    token: str | None = None,
    action: Json | None = None,
) -> Call[Visited]:
    """For middleware: finds the session of a request, and acts on it."""
    body = given(method=method, path=path, headers=headers, peer=peer, token=token, action=action)
    return Call("POST", "/v1/visit", Visited._from_json, body=dump(body), repeatable=not action)


def sessions(user_id: UserId) -> Call[list[Session]]:
    """The user's live sessions, oldest first, without their data."""

    def read(reply: Json) -> list[Session]:
        return [Session._from_json(session) for session in reply["sessions"]]

    return Call("GET", _user(user_id, "sessions"), read, repeatable=True)


def session(user_id: UserId, session_id: str) -> Call[Session]:
    """One session by its public id, with its data. This is not activity."""
    return Call("GET", _user(user_id, "sessions", session_id), Session._from_json, repeatable=True)


def kick(
    user_id: UserId,
    *,
    device: str | None = None,
    except_id: str | None = None,
    message: str | None = None,
) -> Call[int]:
    """Ends the user's sessions, or those of one device type, or all but one. Gives how many."""
    narrowed = query({"device": device, "except": except_id, "message": message})
    return Call("DELETE", _user(user_id, "sessions") + narrowed, _ended)


def kick_session(user_id: UserId, session_id: str, *, message: str | None = None) -> Call[int]:
    """Ends one session by its public id. Gives 1, or 0 if it had ended already."""
    target = _user(user_id, "sessions", session_id) + query({"message": message})
    return Call("DELETE", target, _ended)


def kick_users(user_ids: Iterable[UserId], *, message: str | None = None) -> Call[Kicked]:
    """Ends the sessions of up to 10,000 users. Needs an admin key."""
    ids = [id_text(user_id) for user_id in several(user_ids, "user_ids")]
    body = dump(given(user_ids=ids, message=message))
    return Call("POST", "/v1/kicks", Kicked._from_json, body=body, min_timeout=_BATCH_TIMEOUT)


def kick_everyone(*, message: str | None = None) -> Call[int]:
    """Ends every user's sessions, and gives how many. Guests stay. Needs an admin key."""
    body = dump(given(everyone=True, message=message))
    return Call("POST", "/v1/kicks", _ended, body=body, min_timeout=_BATCH_TIMEOUT)


def set_profile(user_id: UserId, profile: Any) -> Call[int]:
    """Replaces the profile that the user's live sessions show. Gives how many there are."""
    return Call("PUT", _user(user_id, "profile"), lambda it: it["updated"], body=dump(profile))


def ban(
    user_id: UserId, *, duration: Duration | None = None, message: str | None = None
) -> Call[Ban]:
    """Ends the user's sessions and blocks login, for good if there is no `duration`."""
    body = dump(given(duration=duration, message=message))
    return Call("PUT", _user(user_id, "ban"), Ban._from_json, body=body)


def banned(user_id: UserId) -> Call[Ban | None]:
    """The ban in force, if any."""
    return Call("GET", _user(user_id, "ban"), _ban, repeatable=True)


def unban(user_id: UserId) -> Call[None]:
    """Lifts any ban."""
    return Call("DELETE", _user(user_id, "ban"), _nothing)


def count_attempt(*, name: str | None = None, ip: str | None = None) -> Call[None]:
    """Call it before checking a password. Raises `Throttled` past the limit."""
    return Call("POST", "/v1/attempts", _nothing, body=dump(given(name=name, ip=ip)))


def reset_attempts(*, name: str | None = None, ip: str | None = None) -> Call[None]:
    """Call it after a right password."""
    body = dump(given(name=name, ip=ip))
    return Call("POST", "/v1/attempts/reset", _nothing, body=body)


def events(*, after: str | None = None, limit: int | None = None) -> Call[EventPage]:
    """A page of events, oldest first. Needs a viewer's or an admin key."""
    target = "/v1/events" + query({"after": after, "limit": limit})
    return Call("GET", target, EventPage._from_json, repeatable=True)


def event_stream(after: str | None) -> Call[None]:
    target = "/v1/events/stream" + query({"after": after})
    return Call("GET", target, _nothing, repeatable=True, plain=True)


def ready() -> Call[None]:
    """Raises `Unavailable` unless the server and its store answer."""
    return Call("GET", "/readyz", _nothing, repeatable=True, plain=True)


def _user(user_id: UserId, *rest: str) -> str:
    return "/v1/users/" + "/".join(map(segment, (user_id, *rest)))


def _ended(reply: Json) -> int:
    return int(reply["ended"])


def _ban(reply: Json) -> Ban | None:
    return Ban._from_json(reply) if reply["banned"] else None


def _nothing(_: Json) -> None:
    return None
