"""The results as a chart: a panel of bars for each load, all on one scale."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .results import LoadResult


def draw(loads: list[LoadResult], path: Path) -> None:
    heights = [len(load.scores) + 0.4 for load in loads]
    figure = Figure(
        figsize=(8, 0.25 * sum(heights) + 0.35 * len(loads) + 0.4), layout="constrained"
    )
    figure.suptitle("Requests a second, on one core")
    grid = figure.add_gridspec(len(loads), 1, height_ratios=heights)
    fastest = max(score.median.rate for load in loads for score in load.scores)
    for row, load in enumerate(loads):
        _panel(figure.add_subplot(grid[row]), load, fastest)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Text as text, fixed ids and no date keep the file small and its diffs meaningful.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "bench"}):
        figure.savefig(path, metadata={"Date": None})


def _panel(axes: Axes, load: LoadResult, fastest: float) -> None:
    names = [score.contender for score in load.scores]
    rates = [score.median.rate for score in load.scores]
    colours = ["#1f6feb" if name.startswith("handstamp") else "#9aa4af" for name in names]
    bars = axes.barh(names, rates, color=colours)
    axes.bar_label(bars, [f"{rate:,.0f}" for rate in rates], padding=3, fontsize=9)
    axes.set_title(f"{load.load}: {load.summary}", loc="left", fontsize=10, fontweight="bold")
    axes.set_xlim(0, fastest * 1.12)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.set_xticks([])
    axes.tick_params(length=0, labelsize=9)
    axes.set_frame_on(False)
