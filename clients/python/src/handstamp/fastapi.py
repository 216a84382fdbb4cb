"""FastAPI dependencies. They need `handstamp.asgi.SessionMiddleware`."""

from typing import Annotated, TypeAlias

from fastapi import Depends
from fastapi.requests import HTTPConnection

from ._values import Session
from .asgi import SessionMiddleware, Visit

__all__ = [
    "CurrentVisit",
    "OptionalUser",
    "SessionMiddleware",
    "User",
    "optional_user",
    "user",
    "visit",
]


async def visit(connection: HTTPConnection) -> Visit:
    found = connection.scope.get("handstamp")
    if not isinstance(found, Visit):
        raise RuntimeError("add handstamp's SessionMiddleware, and do not exclude this path")
    return found


#: Logs in and out.
CurrentVisit: TypeAlias = Annotated[Visit, Depends(visit)]


async def user(visit: CurrentVisit) -> Session:
    return visit.user()


async def optional_user(visit: CurrentVisit) -> Session | None:
    return visit.optional_user()


#: The logged-in user's session. Without one, the answer is 401 with the reason.
User: TypeAlias = Annotated[Session, Depends(user)]
#: None if nobody is logged in. A fault is still 503.
OptionalUser: TypeAlias = Annotated[Session | None, Depends(optional_user)]
