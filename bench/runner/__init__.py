"""Measures session libraries against each other. Start at `contenders` and `loads`."""

from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent


class BenchError(Exception):
    """The run cannot go on, or its figures would be wrong."""
