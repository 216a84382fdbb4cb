"""Who is measured. To add a contender, add an entry to `CONTENDERS`."""

from dataclasses import dataclass
from typing import Literal

from .loads import CHANGES, CHECKS, MEMORY, VARIANTS, Load


@dataclass(frozen=True)
class Paths:
    #: The user id is appended.
    login: str = "/login?user="
    check: str = "/profile"
    write: str | None = "/write"
    logout: str = "/logout"


@dataclass(frozen=True)
class Contender:
    """Commands run in `bench/`, with no shell.

    In `start`, `seeder` and `sidecar`, `{port}` is the port to listen on, `{redis}` the URL of the
    contender's own Redis and `{dir}` an empty folder.
    """

    name: str
    build: tuple[str, ...]
    start: str
    #: Another process on the same Redis that logs users in and out. `start` then only checks.
    seeder: str | None = None
    #: A server between each instance and Redis, on Redis's core. `{sidecar}` is its URL.
    sidecar: str | None = None
    paths: Paths = Paths()
    #: Sent with every request, as "Name: value".
    headers: tuple[str, ...] = ()
    #: What it runs when the command line names no loads.
    loads: tuple[str, ...] = (*CHECKS, *VARIANTS, *CHANGES, MEMORY)
    #: What ratios are taken to: the fastest "peer", and the "ceiling", which has no sessions.
    reference: Literal["peer", "ceiling"] | None = None
    on_redis: bool = True
    sliding: bool = True
    #: Seconds that a sliding session goes between renewals; 0 if every check renews.
    renewal_interval: float = 0
    #: Glob patterns of keys that do not count as sessions' memory.
    uncounted_keys: tuple[str, ...] = ()
    #: Seconds of untimed traffic before each load, for a just-in-time compiler.
    warm_up: float = 0
    #: Printed under the tables.
    note: str = ""

    def can_run(self, load: Load) -> bool:
        if self.seeder and load.route != "check":
            return False
        if load.route == "write" and self.paths.write is None:
            return False
        if load.stale and not self.sliding:
            return False
        return self.on_redis or (load.instances == 1 and load.delay_ms == 0)


# The whole workspace, since building packages one by one would rebuild shared dependencies.
CARGO = "cargo build --release --target-dir target"
_NPM = "npm install --prefix apps/express --no-audit --no-fund --loglevel=error"
_MAVEN = "mvn --batch-mode --quiet --file apps/spring package"
_SPRING = (
    "java -jar apps/spring/target/app.jar --server.port={port} --spring.data.redis.url={redis}"
)
_PIP = "apps/django/install"
_DJANGO = "apps/django/.venv/bin/python apps/django/app.py {port}"
_HANDSTAMP = "target/release/handstamp-app {port} {redis}"
_SERVER_BUILD = (
    "cargo build --release --manifest-path ../Cargo.toml --target-dir ../target -p handstamp-server"
)
_API_KEY = "benchmark-key-that-guards-nothing"
_SIDECAR = (
    f"env HANDSTAMP_ADMIN_KEY={_API_KEY} ../target/release/handstamp serve"
    " --listen 127.0.0.1:{port} --store {redis} --app bench"
)
# For those that are slow to seed, or keep nothing in the process and so vary little by load.
_BRIEFLY = ("hot", MEMORY)

CONTENDERS = (
    Contender(
        "handstamp",
        build=(CARGO,),
        start=_HANDSTAMP,
        renewal_interval=60,
        uncounted_keys=("*:events",),
    ),
    Contender(
        "handstamp-auth",
        build=(CARGO, _SERVER_BUILD),
        start=_SIDECAR,
        seeder=_HANDSTAMP,
        paths=Paths(check="/auth"),
        headers=("X-Forwarded-Method: GET",),
        loads=CHECKS,
        renewal_interval=60,
        note="the server's forward auth, with its metrics and its sweeper running",
    ),
    Contender(
        "handstamp-actix",
        build=(CARGO,),
        start="target/release/handstamp-actix-app {port} {redis}",
        loads=("hot",),
        renewal_interval=60,
    ),
    Contender(
        "handstamp-file",
        build=(CARGO,),
        start="target/release/handstamp-app {port} file:{dir}/sessions.redb",
        loads=("hot", "bursts", "cold"),
        on_redis=False,
        renewal_interval=60,
        note="the embedded store, in the application's process",
    ),
    Contender(
        "bare-axum",
        build=(CARGO,),
        start="target/release/bare-axum-app {port} {redis}",
        loads=("hot", "bursts", "cold"),
        reference="ceiling",
        on_redis=False,
        sliding=False,
    ),
    Contender(
        "one-read",
        build=(CARGO,),
        start="target/release/one-read-app {port} {redis}",
        paths=Paths(write=None),
        loads=("cold",),
        sliding=False,
        note="bare axum and one GET of a user id: the most that a check on Redis could serve",
    ),
    Contender(
        "tower-sessions",
        build=(CARGO,),
        start="target/release/tower-sessions-app {port} {redis} --sliding",
        reference="peer",
    ),
    Contender(
        "actix-session",
        build=(CARGO,),
        start="target/release/actix-session-app {port} {redis} --sliding",
        reference="peer",
    ),
    Contender(
        "tower-sessions-fixed",
        build=(CARGO,),
        start="target/release/tower-sessions-app {port} {redis}",
        loads=_BRIEFLY,
        sliding=False,
        note="a check does not extend the session",
    ),
    Contender(
        "actix-session-fixed",
        build=(CARGO,),
        start="target/release/actix-session-app {port} {redis}",
        loads=_BRIEFLY,
        sliding=False,
        note="a check does not extend the session",
    ),
    Contender(
        "session-guard",
        build=(CARGO,),
        start="target/release/session-guard-app {port} {redis}",
        paths=Paths(write=None),
        loads=(*_BRIEFLY, "login", "logout"),
        renewal_interval=60,
        note="stores no profile or data, scores each request's risk, and rotates no token here",
    ),
    Contender(
        "express-session",
        build=(_NPM,),
        start="env NODE_ENV=production node apps/express/app.js {port} {redis}",
        loads=_BRIEFLY,
        warm_up=4,
    ),
    Contender(
        "django-handstamp",
        build=(_PIP, _SERVER_BUILD),
        start=f"env HANDSTAMP_API_KEY={_API_KEY} {_DJANGO} {{sidecar}}",
        sidecar=_SIDECAR,
        loads=("hot",),
        renewal_interval=60,
        uncounted_keys=("*:events",),
        note="the handstamp server shares Redis's core, and its CPU time is not counted",
    ),
    Contender(
        "django-redis-cache",
        build=(_PIP,),
        start=_DJANGO + " {redis}",
        loads=("hot",),
    ),
    Contender(
        "spring-handstamp",
        build=(
            _SERVER_BUILD,
            "mvn --batch-mode --quiet --file ../clients/spring/starter install -DskipTests",
            "mvn --batch-mode --quiet --file apps/spring-handstamp package",
        ),
        start=(
            "java -jar apps/spring-handstamp/target/app.jar --server.port={port}"
            f" --handstamp.url={{sidecar}} --handstamp.api-key={_API_KEY}"
            " --handstamp.allowed-types=bench.*"
        ),
        sidecar=_SIDECAR,
        loads=_BRIEFLY,
        renewal_interval=60,
        uncounted_keys=("*:events",),
        warm_up=25,
        note="the handstamp server shares Redis's core, and is not in the CPU or RSS figures",
    ),
    Contender(
        "spring-session",
        build=(_MAVEN,),
        start=_SPRING,
        loads=_BRIEFLY,
        warm_up=25,
    ),
    Contender(
        "spring-session-indexed",
        build=(_MAVEN,),
        start=_SPRING + " --spring.session.redis.repository-type=indexed",
        loads=_BRIEFLY,
        warm_up=25,
    ),
)
