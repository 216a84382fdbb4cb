"""The Django session engine: `SESSION_ENGINE = "handstamp.django"`."""

from ._middleware import SessionMiddleware
from ._settings import client
from ._store import LoginRefused, SessionStore

__all__ = ["LoginRefused", "SessionMiddleware", "SessionStore", "client"]
