"""What a call can raise. Only `NoSession` means "logged out"."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any


class HandstampError(Exception):
    """`problem` is the server's `application/problem+json` body."""

    code = "error"

    def __init__(self, detail: str, problem: Mapping[str, Any] | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.problem = problem or {}
        self.code = self.problem.get("code", self.code)


class NoSession(HandstampError):
    """The token stands for no live session."""

    code = "no_session"

    @property
    def reason(self) -> str:
        """Such as `missing`, `idle`, `kicked` or `replaced`."""
        return str(self.problem["reason"])

    @property
    def message(self) -> str | None:
        """What the kick or the ban said."""
        return self.problem.get("message")


class Unavailable(HandstampError):
    """Nobody can tell: keep the cookie. A change has taken effect once, or not at all."""

    code = "unavailable"

    @property
    def failed(self) -> list[str]:
        """After `kick_users`, those whom the server names as perhaps still logged in."""
        return list(self.problem.get("failed", ()))


class Unconfirmed(Unavailable):
    """The primary has the change, but no replica has confirmed it."""

    code = "unconfirmed"


class BadApiKey(HandstampError):
    """The server does not know the application's key. That says nothing of the session."""

    code = "bad_api_key"


class Forbidden(HandstampError):
    """The key's role does not allow the call."""

    code = "forbidden"


class Banned(HandstampError):
    """The user may not log in."""

    code = "banned"

    @property
    def until(self) -> datetime | None:
        """None for a ban that never lapses."""
        until = self.problem.get("until")
        return datetime.fromisoformat(until) if until else None

    @property
    def message(self) -> str | None:
        return self.problem.get("message")


class LimitReached(HandstampError):
    """The user has as many sessions as allowed, and the limit refuses more."""

    code = "limit_reached"


class CrossSite(HandstampError):
    """Another site sent the request, so it may neither use the cookie nor set it."""

    code = "cross_site"


class ReauthenticationRequired(HandstampError):
    """The session lives, but its last authentication is older than `max_age`."""

    code = "reauthentication_required"


class VersionConflict(HandstampError):
    """The data has changed since `if_version`."""

    code = "version_conflict"


class BanNotDurable(HandstampError):
    """The ban is stored, but Redis's eviction policy could drop it."""

    code = "ban_not_durable"


class Invalid(HandstampError):
    """An argument is wrong. Nothing has changed."""

    code = "invalid"


class TooLarge(HandstampError):
    """A value is past its limit. Nothing has changed."""

    code = "too_large"


class Throttled(HandstampError):
    """Too many login attempts or new guests."""

    code = "throttled"

    @property
    def retry_after(self) -> int:
        """Seconds to wait."""
        return int(self.problem.get("retry_after", 1))
