"""The figures that paper B lacks, and the one for a user's own data."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, MaxNLocator

from shallownets.study.claims.paper_b import PAPER_CROSSINGS, TARGET_ACCURACY, crossing, describe_crossing
from shallownets.study.figures.style import (
    COLUMN,
    PAGE,
    look,
    median_band,
    note_diverged,
    padded,
    shared_legend,
)
from shallownets.study.names import title
from shallownets.study.runs import where


def score_axis(runs: pd.DataFrame) -> tuple[str, float]:
    """The test score's label, and the factor that puts it in the label's unit."""
    return ("Test accuracy (%)", 100) if runs["metric"].iloc[0] == "accuracy" else ("Test RMSE", 1)


def _size_axis(axes: Axes, sizes: list[int]) -> None:
    axes.set_xscale("log", base=2)
    axes.set_xticks(sizes, labels=list(map(str, sizes)))
    axes.minorticks_off()


def accuracy_by_size(runs: pd.DataFrame, settings: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(PAGE, 3.1))
    left, right = figure.subplots(1, 2, width_ratios=[3, 2])
    algorithms, label = list(runs["algorithm"].unique()), runs["label"].iloc[0]
    for row, algorithm in enumerate(algorithms):
        ran, line = where(runs, algorithm=algorithm), look(algorithm)
        scores = ran.groupby("n_hidden")["test_score"].agg(["mean", "std"]) * 100
        left.errorbar(scores.index.to_numpy(float), scores["mean"], scores["std"], capsize=2, **line)
        low, high = crossing(ran)
        points = [(low or high, describe_crossing(ran), line["color"], 7)]
        if algorithm in PAPER_CROSSINGS:
            points.append((PAPER_CROSSINGS[algorithm], str(PAPER_CROSSINGS[algorithm]), "white", -14))
        right.plot([point[0] for point in points], [row] * len(points), color="0.7", linewidth=0.8)
        for size, text, fill, offset in points:
            right.plot(size, row, line["marker"], color=line["color"], markerfacecolor=fill, markersize=6.5)
            right.annotate(text, (size, row), (0, offset), textcoords="offset points", ha="center")
    left.axhline(100 * TARGET_ACCURACY, color="black", linewidth=0.6)
    _size_axis(left, sorted(runs["n_hidden"].unique()))
    left.set(xlabel="Hidden units", ylabel="Test accuracy (%)", title=label)
    left.legend(loc="lower right")

    right.plot([], "ko", label="This run")
    right.plot([], "ko", markerfacecolor="white", label="The paper, on MNIST")
    _size_axis(right, [16, 64, 256, 1024])
    right.margins(x=0.2)
    right.set_yticks(range(len(algorithms)), labels=list(map(title, algorithms)))
    right.set(xlabel="Hidden units", title="Units needed for 90%", ylim=(len(algorithms) + 0.1, -0.6))
    right.legend(loc="lower right")
    return figure


def objective(runs: pd.DataFrame, settings: dict[str, Any]) -> Figure:
    experiments = list(runs["experiment"].unique())
    figure = Figure(figsize=(max(COLUMN, PAGE * len(experiments) / 3), 4.7))
    grid = figure.subplots(2, len(experiments), squeeze=False, sharey="col")
    for (upper, lower), experiment in zip(grid.T, experiments, strict=True):
        ran = where(runs, experiment=experiment)
        ran = where(ran, n_hidden=ran["n_hidden"].max())
        for algorithm, group in ran.groupby("algorithm", sort=False):
            loss, seconds = (
                padded(history[key] for history in group["history"]) for key in ("loss", "seconds")
            )
            line = look(algorithm) | ({"zorder": 3} if loss.shape[1] == 1 else {"markersize": 3})
            median_band(upper, np.arange(loss.shape[1]), loss, **line)
            median_band(lower, np.median(seconds, axis=0), loss, **line)
        heading = textwrap.fill(f"{ran['label'].iloc[0]}, {ran['n_hidden'].iloc[0]} units", 26)
        upper.set(title=heading, xlabel="Iteration", yscale="log")
        upper.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5]))
        upper.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(1, 0.4)))
        upper.yaxis.set_major_formatter(LogFormatter())
        lower.set(xlabel="Seconds (median)", xlim=(0, None))
        note_diverged(upper, ran)
    for axes in grid[:, 0]:
        axes.set(ylabel="Objective $F$")
    shared_legend(figure, grid[0])
    return figure


def scores_by_method(runs: pd.DataFrame, settings: dict[str, Any]) -> Figure:
    groups = runs.sort_values("n_hidden", kind="stable").groupby(["n_hidden", "algorithm"], sort=False)
    figure = Figure(figsize=(COLUMN + 1, 1.3 + 0.28 * len(groups)))
    axes = figure.subplots()
    label, scale = score_axis(runs)
    names = []
    for row, ((n_hidden, algorithm), group) in enumerate(groups):
        line, scores = look(algorithm), scale * group["test_score"]
        axes.plot(scores, [row] * len(scores), line["marker"], color=line["color"], alpha=0.45)
        axes.plot(scores.mean(), row, "k|", markersize=13, markeredgewidth=1.6)
        diverged = (group["status"] == "diverged").sum()
        names.append(
            title(algorithm)
            + f", {n_hidden} units" * bool(n_hidden)
            + f" ({diverged} diverged)" * bool(diverged)
        )
    axes.set_yticks(range(len(names)), labels=names)
    axes.set(xlabel=label, ylim=(len(names) - 0.4, -0.6))
    target = f": predicting {settings['target']}" if "target" in settings else ""
    axes.set_title(textwrap.fill(runs["label"].iloc[0] + target, 55), parse_math=False)
    return figure
