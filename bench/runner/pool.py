"""Sessions that were logged in ahead of the rounds."""

import logging
import random
import time

from .deployment import Deployment

_log = logging.getLogger(__name__)
# Covers wrk's start, and renewals that are written after their reply.
_MARGIN = 1.5


class Pool:
    """Knows when its sessions were renewed, so that a round meets either no renewal or only those.

    That matters only for a contender with a renewal interval. For the rest, nothing here waits.
    """

    def __init__(self, deployment: Deployment, size: int) -> None:
        _log.info("%s: logging %d users in", deployment.contender.name, size)
        self._deployment = deployment
        self._interval = deployment.contender.renewal_interval
        with deployment.awake(seeder=True):
            self._first_renewal = time.monotonic()
            self.cookies = deployment.send_each("login", deployment.new_users(size)).cookies
            # A library that seldom writes may still do so on a session's very first check.
            if self._interval:
                deployment.send_each("check", self.cookies)
        self._last_renewal = self._last_use = time.monotonic()
        # Sessions that are neighbours in Redis's memory should not be neighbours in the traffic.
        random.Random(0).shuffle(self.cookies)

    def keep_fresh(self, seconds: int) -> None:
        """Sees that no renewal falls due for so long, with an untimed pass if need be.

        A pause between rounds would otherwise make every check a stale one.
        """
        if not self._interval or time.monotonic() + seconds + _MARGIN < self._first_due():
            return
        # A pass leaves a session alone that is nearly due, so wait until all are.
        self._wait_out_interval(self._last_renewal)
        with self._deployment.awake():
            self._first_renewal = time.monotonic()
            self._deployment.send_each("check", self.cookies)
        self._last_renewal = self._last_use = time.monotonic()

    def mark_used(self) -> None:
        self._last_use = time.monotonic()
        if self._last_use >= self._first_due():
            self._last_renewal = self._last_use

    def stale_share(self, index: int, shares: int) -> list[str]:
        """Sessions that no other share holds, all untouched for the renewal interval."""
        if self._interval:
            self._wait_out_interval(self._last_use)
        return self.cookies[index::shares]

    def _first_due(self) -> float:
        return self._first_renewal + self._interval

    def _wait_out_interval(self, since: float) -> None:
        left = since + self._interval + _MARGIN - time.monotonic()
        if left > 0:
            _log.info("%s: waiting %.0f s for renewals", self._deployment.contender.name, left)
            time.sleep(left)
