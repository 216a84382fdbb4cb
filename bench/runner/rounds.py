"""Turns a load into timed rounds for one contender."""

import time
from dataclasses import replace

from . import BenchError
from .deployment import Deployment
from .loads import Load
from .pool import Pool
from .results import Round, Settings
from .wrk import CONNECTIONS, Traffic

_MAX_LOGINS_A_SECOND = 100_000
# With all 64, a compiler thread would get next to none of the one core.
_WARM_UP_CONNECTIONS = 2


class Rounds:
    def __init__(self, deployment: Deployment, settings: Settings) -> None:
        self.deployment = deployment
        self._settings = settings
        self._pools: dict[int | None, Pool] = {}
        #: The cookies of each login round, kept for a logout round.
        self._logged_in: list[list[str]] = []

    def seed(self, load: Load) -> None:
        if load.route in ("check", "write") and load.sessions not in self._pools:
            size = load.sessions or self._settings.sessions
            self._pools[load.sessions] = Pool(self.deployment, size)

    def warm_up(self, load: Load) -> None:
        seconds = self.deployment.contender.warm_up
        if not seconds:
            return
        if load.stale:
            load = replace(load, order="random")
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self._rehearse(load, _WARM_UP_CONNECTIONS)
        self._rehearse(load, CONNECTIONS)

    def run(self, load: Load, index: int) -> Round:
        traffic = self._traffic(load, index)
        deployment = self.deployment
        with deployment.awake():
            before, cpu_before = deployment.redis.counters(), self._cpu_seconds()
            outcome = deployment.send(traffic)
            # Work that follows the last reply belongs to this round too.
            time.sleep(0.1)
            after, cpu_after = deployment.redis.counters(), self._cpu_seconds()
            result = Round(
                requests=outcome.requests,
                rate=outcome.requests / outcome.seconds,
                p99_ms=outcome.p99_ms,
                cpu_us=(cpu_after - cpu_before) * 1e6 / outcome.requests,
                # The first INFO counts as a command.
                redis_commands=(after.commands - before.commands - 1) / outcome.requests,
                redis_changes=(after.changes - before.changes) / outcome.requests,
                peak_rss_mb=max(app.peak_rss_bytes() for app in deployment.apps) / 1e6,
            )
            if load.stale and deployment.contender.on_redis and result.redis_changes < 0.9:
                raise BenchError(f"stale checks made only {result.redis_changes:.2f} writes each")
        if load.route == "login":
            self._logged_in.append(outcome.cookies)
        self._mark_used(load)
        return result

    def _rehearse(self, load: Load, connections: int) -> None:
        traffic = replace(self._traffic(load, 0), connections=connections)
        with self.deployment.awake():
            self.deployment.send(traffic)
        self._mark_used(load)

    def _traffic(self, load: Load, index: int) -> Traffic:
        seconds = self._settings.seconds
        if load.route == "login":
            return self._logins()
        if load.route == "logout":
            return Traffic("logout", "once", self._sessions_to_end(), seconds)
        pool = self._pools[load.sessions]
        if load.stale:
            return Traffic("check", "once", pool.stale_share(index, self._settings.rounds), seconds)
        pool.keep_fresh(seconds)
        return Traffic(load.route, load.order, pool.cookies, seconds, seed=index)

    def _logins(self) -> Traffic:
        seconds = self._settings.seconds
        users = self.deployment.new_users(_MAX_LOGINS_A_SECOND * seconds)
        return Traffic("login", "once", users, seconds)

    def _sessions_to_end(self) -> list[str]:
        if self._logged_in:
            return self._logged_in.pop()
        with self.deployment.awake():
            return self.deployment.send(self._logins()).cookies

    def _mark_used(self, load: Load) -> None:
        # Stale rounds use separate shares, so one does not make the next wait.
        if load.route in ("check", "write") and not load.stale:
            self._pools[load.sessions].mark_used()

    def _cpu_seconds(self) -> float:
        return sum(app.cpu_seconds() for app in self.deployment.apps)
