"""A call as bytes, and its reply as a value or an error. No I/O."""

import ipaddress
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Generic, TypeVar
from urllib.parse import quote, urlencode
from uuid import UUID

from ._errors import HandstampError, Invalid, Unavailable, Unconfirmed
from ._values import Json, UserId

T = TypeVar("T")

_KINDS: list[type[HandstampError]] = [*HandstampError.__subclasses__(), Unconfirmed]
_ERRORS = {error.code: error for error in _KINDS}
# What users store must fail unless it is JSON, so durations are converted before they get here.
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


@dataclass(slots=True)
class Call(Generic[T]):
    method: str
    target: str
    read: Callable[[Json], T]
    token: str | None = field(default=None, repr=False)
    body: bytes = field(default=b"", repr=False)
    #: Whether sending it twice is as good as sending it once.
    repeatable: bool = False
    #: Seconds to allow if the client's timeout is less.
    min_timeout: float = 0
    #: Whether success comes as plain text, which is not read.
    plain: bool = False

    def outcome(self, status: int, body: bytes | bytearray, retry_after: int) -> T:
        try:
            succeeded = 200 <= status < 300
            reply = {} if succeeded and self.plain else _object(body)
            if succeeded:
                return self.read(reply)
            error = _ERRORS.get(reply["code"], Unavailable)
            problem = {**reply, "retry_after": retry_after} if retry_after else reply
            raise error(reply["detail"], problem)
        except (ValueError, LookupError, TypeError):
            # A proxy's error page, say. It is not quoted, since it may echo the request's headers.
            raise Unavailable(f"the reply, with status {status}, is not handstamp's") from None


def _object(body: bytes | bytearray) -> Json:
    reply = json.loads(body.decode())
    if not isinstance(reply, dict):
        raise TypeError("not a JSON object")
    return reply


def dump(value: object) -> bytes:
    # Half a surrogate pair comes out as its JSON escape.
    return _encode(value).encode(errors="backslashreplace")


def given(**fields: object) -> Json:
    """The fields that are not None, with durations in seconds."""
    return {
        name: value.total_seconds() if isinstance(value, timedelta) else value
        for name, value in fields.items()
        if value is not None
    }


def query(fields: Mapping[str, Any]) -> str:
    text = urlencode(given(**fields), quote_via=quote)
    return text and "?" + text


def id_text(id: UserId) -> str:
    # `str` alone would log None in as the user "None".
    if isinstance(id, bool) or not isinstance(id, str | int | UUID):
        raise Invalid(f"an id is text, an integer or a UUID, not {type(id).__name__}")
    return str(id)


def several(values: Iterable[T], name: str) -> list[T]:
    if isinstance(values, str | bytes):
        raise Invalid(f"{name} is a list, not one text")
    return list(values)


def segment(id: UserId) -> str:
    text = id_text(id)
    # These would leave the path of another call, such as a kick of all the user's sessions.
    if text in ("", ".", ".."):
        raise Invalid(f"an id must not be {text!r}")
    return quote(text, safe="", errors="surrogatepass")


def token_header(token: str) -> str:
    """A token passes unchanged. Whatever else a cookie held becomes one harmless line."""
    return "X-Session-Token: " + quote(token[:512], safe="", errors="replace")


def address(peer: str | None) -> str | None:
    """None for what web servers report that is no IP address, such as a socket's name."""
    try:
        return str(ipaddress.ip_address((peer or "").partition("%")[0]))
    except ValueError:
        return None
