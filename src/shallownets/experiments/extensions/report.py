"""The pruning paths' figure and listing, and the numbers that the report's appendix quotes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from shallownets.common.words import number
from shallownets.experiments.extensions.plan import PathPoint
from shallownets.experiments.suite import ReportContext
from shallownets.experiments.supervised.report import mean_scores, score_words
from shallownets.jobs.job import Inputs
from shallownets.reporting import style
from shallownets.reporting.labels import MethodStyle
from shallownets.reporting.prose import Prose
from shallownets.reporting.table import as_frame
from shallownets.runs.run import Run, by_method, grouped

_STYLES = {
    "online": MethodStyle(label="The paper's Group Lasso", color="#0072B2", linestyle="-", marker="P"),
    "pruning": MethodStyle(label="Pruning solver", color="#D55E00", linestyle="--", marker="p"),
}
_COLUMNS = "problem dataset algorithm seed lam chosen units_left test_score seconds status"


def listing(context: ReportContext, inputs: Inputs) -> pd.DataFrame:
    points = inputs.runs(PathPoint)
    return as_frame(points).assign(dataset=[context.info[each.problem].label for each in points])[
        _COLUMNS.split()
    ]


def paths(context: ReportContext, inputs: Inputs) -> Figure:
    problems = grouped(inputs.runs(PathPoint), lambda point: point.problem)
    figure = Figure(figsize=(max(style.COLUMN, style.PAGE * len(problems) / 4), 4.1))
    grid = figure.subplots(2, len(problems), squeeze=False, sharex="col")
    for panels, (problem, points) in zip(grid.T, problems.items(), strict=True):
        for axes, measure in zip(panels, ("units_left", "test_score"), strict=True):
            for algorithm, method_style in _STYLES.items():
                path = grouped(
                    (p for p in points if p.algorithm == algorithm and not p.chosen), lambda p: p.lam
                )
                rows = np.array(
                    [[getattr(point, measure) for point in each] for each in path.values()], float
                ).T
                style.median_band(axes, list(path), rows, **style.line(method_style, markersize=3.5))
            level = np.median([getattr(point, measure) for point in points if point.chosen])
            axes.axhline(
                level, color="black", linestyle=":", linewidth=1, label="The pruning solver's own choice"
            )
            if level == 0 and measure == "test_score":  # which a logarithmic axis cannot show
                axes.text(0.03, 0.2, "own choice: 0", fontsize=7, transform=axes.transAxes)
        panels[0].set(
            title=context.info[problem].label, ylim=(-0.3, max(each.units_left for each in points) + 0.5)
        )
        panels[0].yaxis.set_major_locator(MaxNLocator(integer=True))
        panels[1].set(xlabel="λ", xscale="log", yscale="log")
        style.note_diverged(panels[1], points)
    grid[0, 0].set(ylabel="Units left")
    grid[1, 0].set(ylabel="Test RMSE")
    style.shared_legend(figure, grid[0])
    return figure


class RivalScores(NamedTuple):
    label: str
    size: int
    results: list[str]


class ExtensionFacts(NamedTuple):
    rivals: list[RivalScores]
    estimators: list[RivalScores]


def _is_estimator(run: Run) -> bool:
    return run.algorithm.startswith("estimator_")


def _work(runs: Sequence[Run], in_seconds: bool) -> str:
    if in_seconds or not runs[0].solves:
        return f"{number(float(np.mean([run.cpu_seconds for run in runs])), 2)} s"
    return f"{np.mean([run.solves or 0 for run in runs]):.0f} solves"


def _contests(context: ReportContext, runs: Sequence[Run], estimators: bool) -> Iterator[RivalScores]:
    """The newcomers beside CG, at their largest size."""
    for name, each in grouped(runs, lambda run: run.experiment).items():
        if new := [run for run in each if run.kind == "improved" and _is_estimator(run) == estimators]:
            size, beside = max(run.n_hidden for run in new), ("cg",) if estimators else ("usa", "cg")
            shown = [
                run
                for run in [*new, *(run for run in each if run.method in beside)]
                if run.n_hidden in (0, size)
            ]
            results = [
                f"{context.styles.label(method)} {score_words(mean_scores(ran)[method], ran[0].metric)} in "
                + _work(ran, estimators)
                for method, ran in by_method(shown).items()
            ]
            yield RivalScores(context.info[name].label, size, results)


def prose(context: ReportContext, inputs: Inputs) -> Prose:
    runs = inputs.runs(Run)
    facts = ExtensionFacts(*(list(_contests(context, runs, estimators)) for estimators in (False, True)))
    return Prose("experiments/extensions/section.md.jinja", facts)
