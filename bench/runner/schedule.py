"""The order of a run: build, start, verify, weigh, seed, then each load in interleaved rounds."""

import logging
import shlex
import subprocess
import sys
from contextlib import ExitStack

from . import BENCH, BenchError
from .contenders import CARGO, Contender
from .deployment import Deployment
from .loads import LOADS, MEMORY, Load
from .memory import measure_memory
from .results import LoadResult, Results, Round, Settings, rank
from .rounds import Rounds
from .verify import verify

_log = logging.getLogger(__name__)

#: The names of the loads that each contender runs.
Plan = dict[Contender, set[str]]


def make_plan(contenders: list[Contender], loads: list[str] | None) -> Plan:
    plan: Plan = {}
    for contender in contenders:
        possible = {load.name for load in LOADS if contender.can_run(load)}
        if contender.on_redis:
            possible.add(MEMORY)
        if chosen := possible.intersection(loads or contender.loads):
            plan[contender] = chosen
    if not plan:
        raise BenchError("none of these contenders can run any of these loads")
    return plan


def build(plan: Plan) -> None:
    commands = [command for contender in plan for command in contender.build]
    if any(load.delay_ms and load.name in names for load in LOADS for names in plan.values()):
        commands.append(CARGO)
    for command in dict.fromkeys(commands):
        _log.info("%s", command)
        if subprocess.run(shlex.split(command), cwd=BENCH, stdout=sys.stderr).returncode != 0:
            raise BenchError(f"`{command}` failed")


def measure(plan: Plan, results: Results) -> None:
    """Adds to `results` as it goes, so that a failure keeps what came before it."""
    with ExitStack() as stack:
        entrants: dict[Contender, Rounds] = {}
        for contender, names in plan.items():
            _log.info("%s: starting", contender.name)
            deployment = Deployment(contender, stack)
            verify(deployment)
            if MEMORY in names:
                results.memory.append(measure_memory(deployment))
            entrants[contender] = Rounds(deployment, results.settings)
        for load in LOADS:
            if field := [entrants[who] for who, names in plan.items() if load.name in names]:
                results.loads.append(_measure_load(load, field, results.settings))


def _measure_load(load: Load, field: list[Rounds], settings: Settings) -> LoadResult:
    rounds: dict[Contender, list[Round]] = {entrant.deployment.contender: [] for entrant in field}
    with ExitStack() as stack:
        for entrant in field:
            entrant.seed(load)
            stack.enter_context(entrant.deployment.arranged_for(load))
            entrant.warm_up(load)
        for index in range(settings.rounds):
            for entrant in field:
                contender = entrant.deployment.contender
                result = entrant.run(load, index)
                rounds[contender].append(result)
                _log.info("%s %d: %s %.0f/s", load.name, index + 1, contender.name, result.rate)
    summary = load.summary.format(sessions=load.sessions or settings.sessions)
    return LoadResult(load.name, summary, rank(rounds))
