"""Checks that a contender does what it is measured as doing."""

import time
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage

from . import BenchError
from .deployment import Deployment
from .loads import Route
from .process import HOST

_IDLE_TIMEOUT = 30 * 60


@dataclass(frozen=True)
class _Reply:
    headers: HTTPMessage
    body: str


def verify(deployment: Deployment) -> None:
    contender = deployment.contender
    if contender.reference == "ceiling":
        return
    [user] = deployment.new_users(1)
    with deployment.awake(seeder=True):
        _expect(401, deployment, "check")
        login = _expect(200, deployment, "login", user=user)
        cookie = login.headers.get("Set-Cookie", "").partition(";")[0]
        check = _expect(200, deployment, "check", cookie)
        if user not in (check.body, check.headers["X-User-Id"]):
            raise BenchError(f"a check of user {user} answered {check.body!r}")
        # A throttled renewal is too far off to wait for; the stale load looks for it instead.
        if contender.on_redis and not contender.renewal_interval:
            _verify_expiry(deployment, cookie)
        if contender.paths.write and not contender.seeder:
            _verify_write(deployment, cookie)
        _expect(200, deployment, "logout", cookie)
        _expect(401, deployment, "check", cookie)


def _verify_expiry(deployment: Deployment, cookie: str) -> None:
    before = deployment.redis.expiries()
    if not any(abs(expiry - time.time() - _IDLE_TIMEOUT) < 30 for expiry in before.values()):
        raise BenchError("no key expires in 30 minutes")
    # Some stores count in whole seconds.
    time.sleep(1.1)
    _expect(200, deployment, "check", cookie)
    time.sleep(0.1)
    after = deployment.redis.expiries()
    slid = any(after.get(key, 0) > expiry + 0.5 for key, expiry in before.items())
    if slid != deployment.contender.sliding:
        raise BenchError(f"a check {'extended' if slid else 'did not extend'} the session")


def _verify_write(deployment: Deployment, cookie: str) -> None:
    # Twice, since a library may skip a write that changes nothing.
    for _ in range(2):
        before = deployment.redis.counters()
        _expect(200, deployment, "write", cookie)
        time.sleep(0.05)
        if deployment.contender.on_redis and deployment.redis.counters().changes == before.changes:
            raise BenchError("a write changed nothing in Redis")


def _expect(
    status: int, deployment: Deployment, route: Route, cookie: str = "", user: str = ""
) -> _Reply:
    contender = deployment.contender
    method, server = (
        ("GET", deployment.apps[0]) if route == "check" else ("POST", deployment.seeder)
    )
    headers = dict(header.split(": ", 1) for header in contender.headers)
    if cookie:
        headers["Cookie"] = cookie
    path = getattr(contender.paths, route) + user
    connection = HTTPConnection(HOST, server.port, timeout=30)
    try:
        connection.request(method, path, headers=headers)
        reply = connection.getresponse()
        body = reply.read().decode()
    finally:
        connection.close()
    if reply.status != status:
        raise BenchError(f"{method} {path} gave {reply.status}, not {status}: {body}")
    return _Reply(reply.headers, body)
