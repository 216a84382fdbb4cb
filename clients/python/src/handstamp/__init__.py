"""Login sessions shared by every instance of an application, through the handstamp server.

`Client` and `AsyncClient` speak the HTTP API. `handstamp.asgi`, `handstamp.fastapi` and
`handstamp.django` put it behind `request.session`.
"""

from ._client import AsyncClient, Client
from ._errors import (
    BadApiKey,
    Banned,
    BanNotDurable,
    CrossSite,
    Forbidden,
    HandstampError,
    Invalid,
    LimitReached,
    NoSession,
    ReauthenticationRequired,
    Throttled,
    TooLarge,
    Unavailable,
    Unconfirmed,
    VersionConflict,
)
from ._values import Ban, Event, EventPage, Issued, Kicked, Limit, LoginOptions, Session, Visited

__all__ = [
    "AsyncClient",
    "BadApiKey",
    "Ban",
    "BanNotDurable",
    "Banned",
    "Client",
    "CrossSite",
    "Event",
    "EventPage",
    "Forbidden",
    "HandstampError",
    "Invalid",
    "Issued",
    "Kicked",
    "Limit",
    "LimitReached",
    "LoginOptions",
    "NoSession",
    "ReauthenticationRequired",
    "Session",
    "Throttled",
    "TooLarge",
    "Unavailable",
    "Unconfirmed",
    "VersionConflict",
    "Visited",
]
