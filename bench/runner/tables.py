"""The results as Markdown."""

from .results import Results, Score
from .wrk import CONNECTIONS

_LOAD_COLUMNS = [
    *("Contender", "Requests/s", "Range", "p99 ms", "To faster peer", "To bare axum"),
    *("CPU µs", "Busy", "Redis commands", "Redis changes", "Peak RSS MB"),
]


def markdown(results: Results) -> str:
    settings = results.settings
    parts = [
        f"Medians of {settings.rounds} interleaved rounds of {settings.seconds} s, with"
        f" {CONNECTIONS} connections. The application's CPU time and Redis's commands and changes"
        " are for one request. Where its core is far from 100% busy, something else set the rate.",
        "; ".join(results.machine.values()),
    ]
    for load in results.loads:
        parts.append(f"### {load.load}: {load.summary}")
        parts.append(_table(_LOAD_COLUMNS, [_score_row(score) for score in load.scores]))
    if results.memory:
        rows = [
            [one.contender, f"{one.bytes_at_one_a_user:,.0f}", f"{one.bytes_at_three_a_user:,.0f}"]
            for one in results.memory
        ]
        parts.append("### memory: Redis bytes a session")
        parts.append(_table(["Contender", "One session a user", "Three sessions a user"], rows))
    if results.notes:
        parts.append("\n".join(f"- {name}: {note}." for name, note in results.notes.items()))
    return "\n\n".join(parts)


def _score_row(score: Score) -> list[str]:
    rates = [one.rate for one in score.rounds]
    median = score.median
    return [
        score.contender,
        f"{median.rate:,.0f}",
        f"{min(rates):,.0f} to {max(rates):,.0f}",
        f"{median.p99_ms:.1f}",
        "" if score.to_faster_peer is None else f"{score.to_faster_peer:.2f}",
        "" if score.to_ceiling is None else f"{score.to_ceiling:.0%}",
        f"{median.cpu_us:.1f}",
        f"{median.cpu_us * median.rate / 1e6:.0%}",
        f"{median.redis_commands:.2f}",
        f"{median.redis_changes:.2f}",
        f"{median.peak_rss_mb:.0f}",
    ]


def _table(columns: list[str], rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(columns, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]

    def line(cells: list[str]) -> str:
        figures = [cell.rjust(width) for cell, width in zip(cells[1:], widths[1:], strict=True)]
        return "| " + " | ".join([cells[0].ljust(widths[0]), *figures]) + " |"

    return "\n".join(line(cells) for cells in (columns, rule, *rows))
