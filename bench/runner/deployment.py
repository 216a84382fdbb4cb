"""A contender's processes: its Redis, its instances and any seeder."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from . import BenchError, wrk
from .contenders import Contender
from .loads import Load, Route
from .process import APP_CORE, HOST, LOAD_CORE, Server
from .redis import Redis

_RELAY = "target/release/delay-relay {port} {redis_port} {delay}"
_UNTIMED_LIMIT = 900


class Deployment:
    """Applications are paused outside `awake`, so that none takes time from another's round."""

    def __init__(self, contender: Contender, stack: ExitStack) -> None:
        self.contender = contender
        self.redis = stack.enter_context(Redis())
        self._sidecars: dict[Server, Server] = {}
        #: The instances under load.
        self.apps = [self._start(stack, contender.start, self.redis.port)]
        #: Where users log in and out.
        self.seeder = self.apps[0]
        if contender.seeder:
            self.seeder = self._start(stack, contender.seeder, self.redis.port)
        # Ids of seven digits give a profile of about 120 bytes.
        self._next_user = 1_000_000

    @contextmanager
    def arranged_for(self, load: Load) -> Iterator[None]:
        """Swaps in other instances for a load that needs several, or a distant Redis."""
        usual = self.apps
        with ExitStack() as stack:
            port = self.redis.port
            if load.delay_ms:
                relay = Server(_RELAY, LOAD_CORE, redis_port=port, delay=load.delay_ms)
                port = stack.enter_context(relay).port
            if load.delay_ms or load.instances > 1:
                start = self.contender.start
                self.apps = [self._start(stack, start, port) for _ in range(load.instances)]
            try:
                yield
            finally:
                self.apps = usual

    @contextmanager
    def awake(self, *, seeder: bool = False) -> Iterator[None]:
        servers = {*self.apps, self.seeder} if seeder else {*self.apps}
        servers |= {self._sidecars[server] for server in servers if server in self._sidecars}
        for server in servers:
            server.resume()
        # Timers that ran out during the pause fire now, and may reconnect to Redis.
        time.sleep(0.1)
        try:
            yield
        except (BenchError, OSError) as error:
            logs = "".join(server.log_tail() for server in servers)
            raise BenchError(f"{self.contender.name}: {error}\n{logs}".rstrip()) from error
        finally:
            for server in servers:
                server.pause()

    def send(self, traffic: wrk.Traffic) -> wrk.Outcome:
        servers = self.apps if traffic.route == "check" else [self.seeder]
        return wrk.send(self.contender, [server.port for server in servers], traffic)

    def send_each(self, route: Route, values: Sequence[str]) -> wrk.Outcome:
        """Sends exactly one request for each value, through one instance."""
        server = self.apps[0] if route == "check" else self.seeder
        traffic = wrk.Traffic(route, "once", values, _UNTIMED_LIMIT)
        outcome = wrk.send(self.contender, [server.port], traffic)
        if outcome.requests != len(values):
            raise BenchError(f"only {outcome.requests} of {len(values)} requests were answered")
        return outcome

    def new_users(self, count: int) -> list[str]:
        first, self._next_user = self._next_user, self._next_user + count
        return [str(user) for user in range(first, self._next_user)]

    def _start(self, stack: ExitStack, command: str, redis_port: int) -> Server:
        urls = {"redis": f"redis://{HOST}:{redis_port}"}
        sidecar = None
        if self.contender.sidecar:
            sidecar = stack.enter_context(Server(self.contender.sidecar, LOAD_CORE, **urls))
            urls["sidecar"] = f"http://{HOST}:{sidecar.port}"
        server = stack.enter_context(Server(command, APP_CORE, **urls))
        # Pausing it halfway through its first call to Redis would look like a timeout.
        time.sleep(0.1)
        server.pause()
        if sidecar:
            sidecar.pause()
            self._sidecars[server] = sidecar
        return server
