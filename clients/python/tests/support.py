"""Real servers on loopback, and the guide's examples."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx2

from handstamp import Client, Unavailable

PACKAGE = Path(__file__).parents[1]
ROOT = PACKAGE.parents[1]
KEY = "the-admin-key-of-the-python-tests"
#: Seconds. Generous, for a busy machine.
PATIENCE = 60
COOKIE = "__Host-session"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)


def in_parallel(count, task):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(task, range(count)))


def guide_examples():
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)


class Process:
    """Runs a command, with `{port}` filled in, until the context ends."""

    def __init__(self, *command, **variables):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._command = [str(word).format(port=self.port) for word in command]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("HANDSTAMP_")}
        self._variables = inherited | variables

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._process = subprocess.Popen(self._command, env=self._variables, cwd=self._folder.name)
        try:
            wait_until(self._listens)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()

    @contextmanager
    def frozen(self):
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def _listens(self):
        assert self._process.poll() is None, f"{self._command} ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Server(Process):
    def __init__(self, store="memory:", app="tests", **settings):
        binary = Path(os.environ.get("HANDSTAMP_TEST_BINARY", ROOT / "target/debug/handstamp"))
        assert binary.is_file(), f"{binary} is missing: run cargo build -p handstamp-server"
        settings = {"admin_key": KEY, "log": "error", "store_deadline": "30s", **settings}
        super().__init__(
            *(binary.resolve(), "serve", "--listen", "127.0.0.1:{port}"),
            *("--store", store, "--app", app),
            **{f"HANDSTAMP_{name.upper()}": value for name, value in settings.items()},
        )

    def client(self, kind=Client):
        return kind(self.url, KEY, timeout=PATIENCE)

    def is_ready(self):
        try:
            self.client().ready()
        except Unavailable:
            return False
        return True


def redis():
    assert shutil.which("redis-server"), "redis-server is missing: apt-get install redis-server"
    return Process("redis-server", "--bind", "127.0.0.1", "--port", "{port}", "--save", "")


def uvicorn(app, server, folder=PACKAGE / "tests", key=KEY):
    return Process(
        *(sys.executable, "-m", "uvicorn", app, "--app-dir", folder),
        *("--port", "{port}", "--log-level", "warning"),
        HANDSTAMP_URL=server.url,
        HANDSTAMP_API_KEY=key,
    )


_http = httpx2.HTTPTransport()


def send(site, line, token=None, headers=None, json=None):
    """Sends a line such as "GET /me", with no cookie jar."""
    method, target = line.split()
    headers = {**({"cookie": f"{COOKIE}={token}"} if token else {}), **(headers or {})}
    client = httpx2.Client(transport=_http, timeout=PATIENCE, trust_env=False)
    return client.request(
        method, site.url + target, headers={**headers, "connection": "close"}, json=json
    )


def token_of(response):
    name, _, token = response.headers["set-cookie"].partition(";")[0].partition("=")
    assert name == COOKIE
    return token
