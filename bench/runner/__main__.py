"""The command line."""

import argparse
import json
import logging
import signal
import sys
from dataclasses import asdict
from pathlib import Path

from . import BENCH, BenchError, chart, machine, schedule, tables
from .contenders import CONTENDERS
from .loads import LOADS, MEMORY
from .process import APP_CORE, LOAD_CORE
from .results import Results, Settings


def main() -> None:
    args = _parser().parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger(__package__).setLevel(logging.INFO)
    # Unwinding is what ends the servers, and paused ones would outlive a plain exit.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        _run(args)
    except (BenchError, FileNotFoundError) as error:
        sys.exit(f"error: {error}")


def _run(args: argparse.Namespace) -> None:
    if APP_CORE == LOAD_CORE:
        raise BenchError("the benchmark needs two cores")
    chosen = [one for one in CONTENDERS if not args.contenders or one.name in args.contenders]
    plan = schedule.make_plan(chosen, args.loads)
    if not args.no_build:
        schedule.build(plan)
    results = Results(
        Settings(args.rounds, args.seconds, args.sessions),
        machine.describe(),
        notes={contender.name: contender.note for contender in plan if contender.note},
    )
    try:
        schedule.measure(plan, results)
    finally:
        if results.loads or results.memory:
            print(tables.markdown(results))
    args.json.parent.mkdir(parents=True, exist_ok=True)
    args.json.write_text(json.dumps(asdict(results), indent=2) + "\n")
    # A partial run must not replace the published chart unasked.
    whole = not args.contenders and not args.loads
    path = args.chart or (BENCH.parent / "docs/performance.svg" if whole else None)
    if path and results.loads:
        chart.draw(results.loads, path)


def _parser() -> argparse.ArgumentParser:
    contenders = [contender.name for contender in CONTENDERS]
    loads = [*(load.name for load in LOADS), MEMORY]
    parser = argparse.ArgumentParser(prog="bench/run", description="Compares session libraries.")
    add = parser.add_argument
    for short, long, names, default in (
        ("-c", "--contenders", contenders, "all"),
        ("-l", "--loads", loads, "each contender's usual ones"),
    ):
        text = f"any of {', '.join(names)} (default: {default})"
        add(short, long, nargs="+", choices=names, metavar="NAME", help=text)
    add("-r", "--rounds", type=_positive, default=3, help="default: %(default)s")
    add("-s", "--seconds", type=_positive, default=2, help="of a round (default: %(default)s)")
    add(
        "--sessions",
        type=_positive,
        default=200_000,
        help="for bursts, cold and stale (default: %(default)s)",
    )
    add("--no-build", action="store_true", help="run what was last built")
    add(
        "--json",
        type=Path,
        default=BENCH / "results/latest.json",
        help="default: bench/results/latest.json",
    )
    add("--chart", type=Path, help="default: docs/performance.svg, unless -c or -l is given")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


if __name__ == "__main__":
    main()
