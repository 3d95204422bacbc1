"""Units left and test error along the penalty path."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from shallownets.study.figures.style import COLUMN, PAGE, look, median_band, note_diverged, shared_legend
from shallownets.study.runs import where

_LINES = {
    "online": look("l2", label="The paper's Group Lasso", markersize=3.5),
    "pruning": look("group_lasso", label="Pruning solver", markersize=3.5),
}


def paths(runs: pd.DataFrame, settings: dict[str, Any]) -> Figure:
    problems = runs.groupby("label", sort=False)
    figure = Figure(figsize=(max(COLUMN, PAGE * len(problems) / 4), 4.1))
    grid = figure.subplots(2, len(problems), squeeze=False, sharex="col")
    for panels, (label, ran) in zip(grid.T, problems, strict=True):
        for axes, column in zip(panels, ("units_left", "test_score"), strict=True):
            for algorithm, line in _LINES.items():
                path = where(ran, algorithm=algorithm, chosen=False).pivot(
                    index="seed", columns="lam", values=column
                )
                median_band(axes, path.columns, path.to_numpy(float), **line)
            level = where(ran, chosen=True)[column].median()
            axes.axhline(level, color="black", linestyle=":", linewidth=1, label="Its own choice")
            if level == 0 and column == "test_score":  # which a logarithmic axis cannot show
                axes.text(0.03, 0.2, "own choice: 0", fontsize=7, transform=axes.transAxes)
        panels[0].set(title=label, ylim=(-0.3, ran["units_left"].max() + 0.5))
        panels[0].yaxis.set_major_locator(MaxNLocator(integer=True))
        panels[1].set(xlabel="λ", xscale="log", yscale="log")
        note_diverged(panels[1], ran)
    grid[0, 0].set(ylabel="Units left")
    grid[1, 0].set(ylabel="Test RMSE")
    shared_legend(figure, grid[0])
    return figure
