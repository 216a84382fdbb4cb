"""A contender's own Redis, and what the run asks of it."""

import re
import subprocess
from dataclasses import dataclass

from .process import HOST, LOAD_CORE, Server

_COMMAND = (
    f"redis-server --bind {HOST} --port {{port}} --dir {{dir}} --save '' --appendonly no"
    " --hash-max-listpack-value 1024"
)


@dataclass(frozen=True)
class Counters:
    #: A script counts once, and so does each command in it.
    commands: int
    #: Changed keys, fields and expiries.
    changes: int


class Redis(Server):
    def __init__(self) -> None:
        super().__init__(_COMMAND, LOAD_CORE)

    def counters(self) -> Counters:
        info = self._call("INFO stats persistence")
        [commands] = _values(info, "total_commands_processed")
        [changes] = _values(info, "rdb_changes_since_last_save")
        return Counters(commands, changes)

    def expiries(self) -> dict[str, float]:
        """Each key's expiry in seconds since the epoch; negative if it has none."""
        return {key: int(self._call(f'PEXPIRETIME "{key}"')) / 1000 for key in self._keys("*")}

    def flush(self, uncounted: tuple[str, ...] = ()) -> int:
        """Empties the store and returns the bytes freed, which leaves clients' buffers out."""
        deletes = [f'DEL "{key}"' for pattern in uncounted for key in self._keys(pattern)]
        info = self._call(*deletes, "INFO memory", "FLUSHALL SYNC", "INFO memory")
        full, empty = _values(info, "used_memory")
        return full - empty

    def _keys(self, pattern: str) -> list[str]:
        return self._call(f'KEYS "{pattern}"').split()

    def _call(self, *commands: str) -> str:
        client = ["redis-cli", "-h", HOST, "-p", str(self.port)]
        return subprocess.check_output(client, input="\n".join(commands), text=True)


def _values(info: str, field: str) -> list[int]:
    return [int(value) for value in re.findall(rf"^{field}:(\d+)", info, re.MULTILINE)]
