"""Units left and test error along the penalty path."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from shallownets.experiments.beyond.specs import PathPoint
from shallownets.experiments.kind import View
from shallownets.jobs.inputs import Inputs
from shallownets.reporting import style
from shallownets.reporting.looks import Look, Looks
from shallownets.reporting.summaries import as_frame
from shallownets.runs.run import grouped

_LOOKS = {
    "online": Looks()["group_lasso"].model_copy(update={"label": "The paper's Group Lasso"}),
    "pruning": Look(label="Pruning solver", color="#D55E00", linestyle="--", marker="p"),
}
_COLUMNS = "problem dataset algorithm seed lam chosen units_left test_score seconds status"


def listing(view: View, inputs: Inputs) -> pd.DataFrame:
    points = inputs.runs(PathPoint)
    return as_frame(points).assign(dataset=[view.about[each.problem].label for each in points])[
        _COLUMNS.split()
    ]


def paths(view: View, inputs: Inputs) -> Figure:
    problems = grouped(inputs.runs(PathPoint), lambda point: point.problem)
    figure = Figure(figsize=(max(style.COLUMN, style.PAGE * len(problems) / 4), 4.1))
    grid = figure.subplots(2, len(problems), squeeze=False, sharex="col")
    for panels, (problem, points) in zip(grid.T, problems.items(), strict=True):
        for axes, measure in zip(panels, ("units_left", "test_score"), strict=True):
            for algorithm, look in _LOOKS.items():
                path = grouped(
                    (p for p in points if p.algorithm == algorithm and not p.chosen), lambda p: p.lam
                )
                rows = np.array(
                    [[getattr(point, measure) for point in each] for each in path.values()], float
                ).T
                style.median_band(axes, list(path), rows, **style.line(look, markersize=3.5))
            level = np.median([getattr(point, measure) for point in points if point.chosen])
            axes.axhline(
                level, color="black", linestyle=":", linewidth=1, label="The pruning solver's own choice"
            )
            if level == 0 and measure == "test_score":  # which a logarithmic axis cannot show
                axes.text(0.03, 0.2, "own choice: 0", fontsize=7, transform=axes.transAxes)
        panels[0].set(
            title=view.about[problem].label, ylim=(-0.3, max(each.units_left for each in points) + 0.5)
        )
        panels[0].yaxis.set_major_locator(MaxNLocator(integer=True))
        panels[1].set(xlabel="λ", xscale="log", yscale="log")
        style.note_diverged(panels[1], points)
    grid[0, 0].set(ylabel="Units left")
    grid[1, 0].set(ylabel="Test RMSE")
    style.shared_legend(figure, grid[0])
    return figure
