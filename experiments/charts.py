"""Means with their intervals, and the charts that show them."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy import stats

COLOURS = ["#c2571a", "#1f6fb2"]
plt.rcParams.update(
    {"svg.hashsalt": "plymill", "svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False}
)


@dataclass
class Estimate:
    """The mean of independent observations, with its 95% interval by Student's t."""

    values: Sequence[float]

    @property
    def mean(self) -> float:
        return statistics.fmean(self.values)

    @property
    def margin(self) -> float:
        return float(stats.t.ppf(0.975, len(self.values) - 1) * stats.sem(self.values))

    def __str__(self) -> str:
        return f"{100 * self.mean:.1f} ± {100 * self.margin:.1f}"


def save(figure: Figure, axes: Axes, path: Path) -> None:
    axes.grid(alpha=0.25)
    figure.savefig(path, bbox_inches="tight", metadata={"Date": None})
    plt.close(figure)


def by_seed(rows: Mapping[str, Mapping[str, Estimate]], label: str, path: Path, even: float | None = None) -> None:
    """A dot for each seed, and a bar for the interval of their mean."""
    figure, axes = plt.subplots(figsize=(7, 0.9 + 0.8 * len(rows)))
    for place, row in enumerate(rows.values()):
        for offset, colour, (name, estimate) in zip((-0.17, 0.17), COLOURS, row.items(), strict=True):
            height = place + offset
            axes.plot(estimate.values, [height] * len(estimate.values), ".", color=colour, alpha=0.3)
            legend = name if place == 0 else None
            axes.errorbar(estimate.mean, height, xerr=estimate.margin, fmt="D", color=colour, capsize=5, label=legend)
    if even is not None:
        axes.axvline(even, color="black", linewidth=0.8)
    axes.set_yticks(range(len(rows)), list(rows))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.set_xlabel(label)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    save(figure, axes, path)


def over_training(curves: Mapping[str, Mapping[int, Estimate]], label: str, path: Path) -> None:
    figure, axes = plt.subplots(figsize=(7, 3))
    for colour, (name, curve) in zip(COLOURS, curves.items(), strict=True):
        axes.plot(list(curve), [point.mean for point in curve.values()], color=colour, label=name)
        low, high = ([point.mean + sign * point.margin for point in curve.values()] for sign in (-1, 1))
        axes.fill_between(list(curve), low, high, color=colour, alpha=0.2, linewidth=0)
    axes.set(xlabel="games of self-play", ylabel=label)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(frameon=False)
    save(figure, axes, path)
