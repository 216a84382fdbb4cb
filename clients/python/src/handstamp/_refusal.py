"""What a browser is told when a call fails."""

import json
import logging
from typing import NamedTuple

from ._errors import HandstampError, NoSession, Throttled

_log = logging.getLogger("handstamp")

# What is about the visitor. The rest, a bad API key too, is the site's own fault.
_STATUSES = {
    "invalid": 400,
    "no_session": 401,
    "banned": 403,
    "cross_site": 403,
    "reauthentication_required": 403,
    "limit_reached": 409,
    "version_conflict": 409,
    "too_large": 413,
    "throttled": 429,
}


class Refusal(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


def refusal(error: HandstampError) -> Refusal:
    status = _STATUSES.get(error.code, 503)
    headers = {"content-type": "application/problem+json", "cache-control": "no-store"}
    problem = {**error.problem, "status": status, "code": error.code, "detail": error.detail}
    if status == 503:
        _log.error("%s: %s", error.code, error.detail)
        problem = {"status": 503, "code": "unavailable", "detail": "sessions are unavailable"}
        headers["retry-after"] = "1"
    elif isinstance(error, Throttled):
        headers["retry-after"] = str(error.retry_after)
    elif isinstance(error, NoSession):
        headers |= {"www-authenticate": "Bearer", "x-session-reason": error.reason}
    return Refusal(status, headers, json.dumps(problem).encode())
