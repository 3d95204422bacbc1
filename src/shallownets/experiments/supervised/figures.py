"""Figures that any experiment on a data set can have."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from shallownets.common.words import variation_words
from shallownets.experiments.suite import ReportContext
from shallownets.experiments.supervised.report import tabled
from shallownets.jobs.job import Inputs
from shallownets.reporting import style
from shallownets.runs.run import Run, by_method, grouped, under

_WORK = {"solves": "Solves (median)", "cpu_seconds": "CPU seconds (median)"}


def score_axis(runs: Sequence[Run]) -> tuple[str, float]:
    """The test score's label, and the factor that puts it in the label's unit."""
    return ("Test accuracy (%)", 100) if runs[0].metric == "accuracy" else ("Test RMSE", 1)


def _convergence(panels: Sequence[Axes], context: ReportContext, runs: Sequence[Run]) -> str:
    """Against iterations, solves and seconds, at the largest size or a tuned one. Gives a heading."""
    runs = [run for run in runs if run.history]
    size = max(run.n_hidden for run in runs)
    runs = [run for run in runs if run.n_hidden in (0, size)]
    for method, group in by_method(runs).items():
        histories = [run.history for run in group if run.history]
        loss = style.padded(each.loss for each in histories)
        work = [np.median(style.padded(getattr(each, key) for each in histories), axis=0) for key in _WORK]
        line = style.line(context.styles[method]) | (
            {"zorder": 3} if loss.shape[1] == 1 else {"markersize": 3}
        )
        for axes, x in zip(panels, [np.arange(loss.shape[1]), *work], strict=True):
            style.median_band(axes, x, loss, **line)
    for axes, label in zip(panels, ["Iteration", *_WORK.values()], strict=True):
        axes.set(xlabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=axes is not panels[-1], steps=[1, 2, 5]))
        style.log_scale(axes)
    style.note_diverged(panels[0], runs)
    return context.info[runs[0].experiment].label + f", {size} units" * bool(size)


def objective(context: ReportContext, inputs: Inputs) -> Figure:
    """A row for each experiment."""
    experiments = grouped(tabled(context, inputs), lambda run: run.experiment)
    figure = Figure(figsize=(style.PAGE, 0.7 + 1.8 * len(experiments)))
    grid = figure.subplots(len(experiments), 3, sharey="row", squeeze=False)
    for panels, runs in zip(grid, experiments.values(), strict=True):
        panels[1].set_title(style.literal(_convergence(panels, context, runs), 70))
        panels[0].set(ylabel="Objective $F$")
    style.shared_legend(figure, grid[:, 0], columns=4)
    return figure


def _variation_rows(
    axes: Axes, context: ReportContext, runs: Sequence[Run], note: Callable[[str, str], str]
) -> None:
    variations, methods = list(grouped(runs, lambda run: run.variation)), list(by_method(runs))
    label, scale = score_axis(runs)
    listed = context.info[runs[0].experiment].methods  # A control is shown only where it ran.
    for row, variation in enumerate(variations):
        ran = by_method(
            run for run in under(runs, variation) if run.variation == variation or run.method in listed
        )
        for place, method in enumerate(methods):
            if method in ran:
                scores, line = (
                    scale * np.array([run.test_score for run in ran[method]]),
                    style.line(context.styles[method]),
                )
                y = row + 0.72 * ((place + 0.5) / len(methods) - 0.5)
                axes.hlines(y, scores.min(), scores.max(), color=line["color"], linewidth=0.8)
                axes.plot(scores.mean(), y, **style.line(context.styles[method], linestyle="", markersize=4))
        notes = [note(runs[0].experiment, variation)]
        for method, group in ran.items():
            if diverged := sum(run.status == "diverged" for run in group):
                notes.append(f"{context.styles.label(method)} diverged in {diverged} of {len(group)} seeds")
        text = style.literal("\n".join(filter(None, notes)))
        axes.text(1.02, row, text, va="center", fontsize=7.5, transform=axes.get_yaxis_transform())
        axes.axhspan(row - 0.5, row + 0.5, color="0.96" if row % 2 else "none", zorder=0, linewidth=0)
    axes.set_yticks(range(len(variations)), labels=list(map(variation_words, variations)))
    axes.set(xlabel=label, xscale="log" if scale == 1 else "linear", ylim=(len(variations) - 0.5, -0.5))
    size = max(run.n_hidden for run in runs)
    axes.set_title(
        style.literal(context.info[runs[0].experiment].label + f", {size} units" * bool(size)), loc="left"
    )
    axes.grid(False, axis="y")


def draw_variations(context: ReportContext, runs: Sequence[Run], note: Callable[[str, str], str]) -> Figure:
    """`note` gives the text beside an experiment's variation."""
    experiments = grouped(runs, lambda run: run.experiment).values()
    rows = [len({run.variation for run in each}) for each in experiments]
    figure = Figure(figsize=(style.PAGE, 0.4 + 0.7 * len(rows) + 0.3 * sum(rows)))
    panels = figure.subplots(len(rows), height_ratios=rows, squeeze=False)[:, 0]
    for axes, each in zip(panels, experiments, strict=True):
        _variation_rows(axes, context, each, note)
    style.shared_legend(figure, panels)
    return figure
