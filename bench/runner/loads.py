"""The kinds of traffic."""

from dataclasses import dataclass
from typing import Literal

Route = Literal["check", "write", "login", "logout"]
Order = Literal["random", "bursts", "once"]

HOT_SESSIONS = 1_000
WRITTEN_SESSIONS = 10_000


@dataclass(frozen=True)
class Load:
    name: str
    summary: str
    route: Route
    order: Order
    #: How many sessions it draws on. None is the large pool, whose size is an option.
    sessions: int | None = None
    instances: int = 1
    delay_ms: int = 0

    @property
    def stale(self) -> bool:
        return self.route == "check" and self.order == "once"


_BURSTS = "{sessions:,} sessions, 256 active at a time, 16 checks each"
_DELAY = ", with 1 ms of delay to Redis"

# In running order. Stale is last and follows loads that leave the large pool alone, so that its
# sessions age without the run having to wait.
LOADS = (
    Load("bursts", _BURSTS, "check", "bursts"),
    Load("cold", "{sessions:,} sessions, evenly", "check", "random"),
    Load("bursts-x4", "bursts, spread over four instances", "check", "bursts", instances=4),
    Load("bursts-1ms", "bursts" + _DELAY, "check", "bursts", delay_ms=1),
    Load("cold-1ms", "cold" + _DELAY, "check", "random", delay_ms=1),
    Load("hot", "{sessions:,} sessions, evenly", "check", "random", HOT_SESSIONS),
    Load("hot-1ms", "hot" + _DELAY, "check", "random", HOT_SESSIONS, delay_ms=1),
    Load("write", "one small key, on {sessions:,} sessions", "write", "random", WRITTEN_SESSIONS),
    Load("login", "new users", "login", "once"),
    Load("logout", "each session once", "logout", "once"),
    Load("stale", "cold, with every check due a renewal", "check", "once"),
)

#: Not traffic, but chosen like a load: Redis bytes a session.
MEMORY = "memory"

CHECKS = ("hot", "bursts", "cold", "stale")
VARIANTS = ("bursts-x4", "bursts-1ms")
CHANGES = ("write", "login", "logout")
