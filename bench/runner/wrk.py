"""One run of wrk."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import BenchError
from .contenders import Contender
from .loads import Order, Route
from .process import HOST, LOAD_CORE, pinned

CONNECTIONS = 64
_SCRIPT = Path(__file__).with_name("traffic.lua")


@dataclass(frozen=True)
class Traffic:
    route: Route
    order: Order
    #: User ids for a login, cookies for the rest.
    values: Sequence[str]
    #: In the order "once", it also ends when every value has had its reply.
    seconds: int
    connections: int = CONNECTIONS
    seed: int = 0


@dataclass(frozen=True)
class Outcome:
    requests: int
    seconds: float
    p99_ms: float
    cookies: list[str]


def send(contender: Contender, ports: list[int], traffic: Traffic) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="bench-") as name:
        folder = Path(name)
        (folder / "template").write_text(_template(contender, traffic.route))
        (folder / "values").write_text("\n".join(traffic.values))
        if traffic.route == "login":
            (folder / "cookies").touch()
        command = [
            *("wrk", "--script", str(_SCRIPT), "--timeout", "10s"),
            *("--threads", str(len(ports))),
            *("--connections", str(max(traffic.connections, len(ports)))),
            *("--duration", str(traffic.seconds), f"http://{HOST}:{ports[0]}", "--"),
            *(name, traffic.order, str(traffic.seed), *map(str, ports)),
        ]
        wrk = subprocess.run(pinned(LOAD_CORE, command), capture_output=True, text=True)
        if wrk.returncode != 0 or wrk.stderr:
            raise BenchError(f"wrk failed with status {wrk.returncode}: {wrk.stderr}")
        return _outcome(folder, traffic.route)


def _template(contender: Contender, route: Route) -> str:
    path = getattr(contender.paths, route)
    if route == "login":
        lines = [f"POST {path}%s HTTP/1.1", "Content-Length: 0"]
    elif route == "check":
        lines = [f"GET {path} HTTP/1.1", "Cookie: %s"]
    else:
        lines = [f"POST {path} HTTP/1.1", "Cookie: %s", "Content-Length: 0"]
    return "\r\n".join([*lines, f"Host: {HOST}", *contender.headers, "", ""])


def _outcome(folder: Path, route: Route) -> Outcome:
    summary: dict[str, int] = json.loads((folder / "summary").read_text())
    requests = summary["requests"]
    if summary["bad_replies"]:
        raise BenchError(
            f"{summary['bad_replies']} of {requests} replies to a {route} were not 200,"
            f" the first being {summary['bad_status']}"
        )
    if summary["errors"] or not requests:
        raise BenchError(f"{summary['errors']} socket errors and {requests} replies to a {route}")
    cookies = (folder / "cookies").read_text().splitlines() if route == "login" else []
    if route == "login" and len(set(cookies)) != requests:
        raise BenchError(f"{requests} logins gave {len(set(cookies))} different cookies")
    return Outcome(requests, summary["microseconds"] / 1e6, summary["p99"] / 1e3, cookies)
