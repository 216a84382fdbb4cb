"""Servers that the run starts, each pinned to a core and listening on a loopback port."""

import os
import shlex
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Self

from . import BENCH, BenchError

HOST = "127.0.0.1"
_CORES = sorted(os.sched_getaffinity(0))
APP_CORE = _CORES[0]
LOAD_CORE = _CORES[-1]
_START_TIMEOUT = 120


def pinned(core: int, command: list[str]) -> list[str]:
    return ["taskset", "--cpu-list", str(core), *command]


class Server:
    """Runs `command`, with `{port}`, `{dir}` and `values` filled in, until the context ends."""

    def __init__(self, command: str, core: int, **values: object) -> None:
        self.port = _free_port()
        self._folder = tempfile.TemporaryDirectory(prefix="bench-")
        self._log = Path(self._folder.name, "log")
        data = Path(self._folder.name, "data")
        data.mkdir()
        words = [word.format(port=self.port, dir=data, **values) for word in shlex.split(command)]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                pinned(core, words), cwd=BENCH, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def __enter__(self) -> Self:
        try:
            self._await_port()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()

    def pause(self) -> None:
        self._process.send_signal(signal.SIGSTOP)

    def resume(self) -> None:
        self._process.send_signal(signal.SIGCONT)

    def cpu_seconds(self) -> float:
        fields = self._proc("stat").rpartition(")")[2].split()
        user, system = fields[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def peak_rss_bytes(self) -> int:
        return int(self._proc("status").partition("VmHWM:")[2].split()[0]) * 1024

    def log_tail(self) -> str:
        return self._log.read_text(errors="replace")[-2000:]

    def _proc(self, name: str) -> str:
        if (status := self._process.poll()) is not None:
            raise BenchError(f"{self._process.args!r} ended with status {status}")
        return Path(f"/proc/{self._process.pid}/{name}").read_text()

    def _await_port(self) -> None:
        deadline = time.monotonic() + _START_TIMEOUT
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex((HOST, self.port)) == 0:
                    return
            time.sleep(0.05)
        raise BenchError(f"{self._process.args!r} did not start:\n{self.log_tail()}")


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])
