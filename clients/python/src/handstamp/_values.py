"""What calls take and give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal, Self, TypeAlias, TypedDict
from uuid import UUID

Json: TypeAlias = dict[str, Any]
#: It always comes back as text.
UserId: TypeAlias = str | int | UUID
#: Seconds, or text such as "30m". An idle timeout may also be "never".
Duration: TypeAlias = float | str | timedelta

_time = datetime.fromisoformat


class Limit(TypedDict, total=False):
    """How many sessions may live at once."""

    max: int
    per: Literal["user", "device"]
    overflow: Literal["evict", "refuse"]


class LoginOptions(TypedDict, total=False):
    """What is left out comes from the server's configuration."""

    device: str | None
    profile: Any
    #: Overrides what `previous_token` brings along, and `remove` drops keys from that.
    data: Mapping[str, Any] | None
    remove: Sequence[str] | None
    remember: bool | None
    idle_timeout: Duration | None
    lifetime: Duration | None
    previous_token: str | None
    ip: str | None
    user_agent: str | None
    limit: Limit | None


@dataclass(slots=True)
class Session:
    #: Public: it survives rotation and is not a credential.
    id: str
    #: None for a guest.
    user_id: str | None
    device: str | None
    profile: Any
    #: Empty in lists and for a viewer's key.
    data: Json = field(repr=False)
    version: str
    created_at: datetime
    last_seen_at: datetime
    authenticated_at: datetime
    expires_at: datetime
    #: None for fixed expiry.
    idle_timeout: timedelta | None
    remember: bool
    ip: str | None
    user_agent: str | None

    @classmethod
    def _from_json(cls, json: Json) -> Self:
        idle = json["idle_timeout"]
        return cls(
            id=json["id"],
            user_id=json["user_id"],
            device=json["device"],
            profile=json["profile"],
            data=json.get("data", {}),
            version=json["version"],
            created_at=_time(json["created_at"]),
            last_seen_at=_time(json["last_seen_at"]),
            authenticated_at=_time(json["authenticated_at"]),
            expires_at=_time(json["expires_at"]),
            idle_timeout=None if idle == "never" else timedelta(seconds=idle),
            remember=json["remember"],
            ip=json["ip"],
            user_agent=json["user_agent"],
        )


@dataclass(slots=True)
class Issued:
    """A session with its new token, which cannot be had again."""

    token: str = field(repr=False)
    #: The `Set-Cookie` value that gives a browser the token.
    set_cookie: str = field(repr=False)
    session: Session

    @classmethod
    def _from_json(cls, json: Json) -> Self:
        return cls(json["token"], json["set_cookie"], Session._from_json(json["session"]))


@dataclass(slots=True)
class Visited:
    """What the server made of a request: a token and its session, or a reason."""

    token: str | None = field(default=None, repr=False)
    session: Session | None = None
    reason: str | None = None
    message: str | None = None
    set_cookie: str | None = field(default=None, repr=False)

    @classmethod
    def _from_json(cls, json: Json) -> Self:
        session = json["session"] and Session._from_json(json["session"])
        return cls(json["token"], session, json["reason"], json["message"], json["set_cookie"])


@dataclass(slots=True)
class Ban:
    #: None for a ban that never lapses.
    until: datetime | None
    message: str | None

    @classmethod
    def _from_json(cls, json: Json) -> Self:
        return cls(json["until"] and _time(json["until"]), json["message"])


@dataclass(slots=True)
class Kicked:
    ended: int
    #: The given users who had no session.
    without_session: list[str]

    @classmethod
    def _from_json(cls, json: Json) -> Self:
        return cls(json["ended"], json.get("without_session", []))


@dataclass(slots=True)
class Event:
    type: str
    user_id: str
    session_id: str | None
    reason: str | None
    by: str
    at: datetime

    @classmethod
    def _from_json(cls, json: Json) -> Self:
        session_id, reason, at = json["session_id"], json["reason"], _time(json["at"])
        return cls(json["type"], json["user_id"], session_id, reason, json["by"], at)


@dataclass(slots=True)
class EventPage:
    events: list[Event]
    #: Pass it as `after` to go on.
    cursor: str
    #: Whether events may have been missed.
    trimmed: bool

    @classmethod
    def _from_json(cls, json: Json) -> Self:
        events = [Event._from_json(event) for event in json["events"]]
        return cls(events, json["cursor"], json["trimmed"])
