"""What a run measured. The JSON file is `Results`, field for field."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from statistics import median

from .contenders import Contender


@dataclass(frozen=True)
class Settings:
    rounds: int
    seconds: int
    sessions: int


@dataclass(frozen=True)
class Round:
    """CPU time, Redis commands and Redis changes are for one request."""

    requests: float
    rate: float
    p99_ms: float
    cpu_us: float
    redis_commands: float
    redis_changes: float
    #: Since the process started; the largest, where there are several.
    peak_rss_mb: float


@dataclass(frozen=True)
class Score:
    contender: str
    median: Round
    #: Ratios of median rates; None if the run had no such reference under this load.
    to_faster_peer: float | None
    to_ceiling: float | None
    rounds: list[Round]


@dataclass(frozen=True)
class LoadResult:
    load: str
    summary: str
    scores: list[Score]


@dataclass(frozen=True)
class Memory:
    contender: str
    bytes_at_one_a_user: float
    bytes_at_three_a_user: float


@dataclass(frozen=True)
class Results:
    settings: Settings
    machine: dict[str, str]
    notes: dict[str, str]
    loads: list[LoadResult] = field(default_factory=list)
    memory: list[Memory] = field(default_factory=list)


def rank(rounds: Mapping[Contender, list[Round]]) -> list[Score]:
    """Scores one load, fastest first."""
    medians = {contender: _median(own) for contender, own in rounds.items()}

    def ratio(rate: float, reference: str) -> float | None:
        rates = [other.rate for who, other in medians.items() if who.reference == reference]
        return rate / max(rates) if rates else None

    scores = [
        Score(who.name, own, ratio(own.rate, "peer"), ratio(own.rate, "ceiling"), rounds[who])
        for who, own in medians.items()
    ]
    return sorted(scores, key=lambda score: -score.median.rate)


def _median(rounds: list[Round]) -> Round:
    return Round(*(median(getattr(one, part.name) for one in rounds) for part in fields(Round)))
