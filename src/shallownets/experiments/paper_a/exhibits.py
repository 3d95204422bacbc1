"""Paper A's table, and its figures 2 to 6."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from shallownets.experiments.kind import View
from shallownets.experiments.paper_a.specs import Curves, PiSigmaRun
from shallownets.jobs.inputs import Inputs
from shallownets.reporting import style
from shallownets.reporting.summaries import as_frame, summarise
from shallownets.reporting.table import Column, Table, best_of, run_counts
from shallownets.runs.packed import Packed
from shallownets.runs.run import by_method
from shallownets.words import number, with_spread

_MOST_POINTS = 600  # More would not show, and would bloat the PDF.
_MEASURES = {"loss": "loss", "data_loss": "data_loss", "test_rmse": "test_score"}
_HEADINGS = {"loss": "Error E", "data_loss": "Data term", "test_rmse": "Test RMSE"}


def table(view: View, inputs: Inputs) -> Table:
    summary = summarise(as_frame(inputs.runs(PiSigmaRun)), ["penalty"], _MEASURES, median=True)
    sections = [heading for heading in _HEADINGS.values() for _ in summary.index]
    mean, spread, median = (
        [value for measure in _MEASURES for value in summary[f"{measure}_{statistic}"]]
        for statistic in ("mean", "sd", "median")
    )
    means = [with_spread(*pair, digits=4) for pair in zip(mean, spread, strict=True)]
    medians, counts = [number(value, 4) for value in median], list(run_counts(summary).cells) * len(_MEASURES)
    columns = [
        Column("Penalty", [view.looks.label(name) for name in summary["penalty"]] * len(_MEASURES)),
        Column("Mean ± standard deviation", means, best_of(mean, means, sections)),
        Column("Median", medians, best_of(median, medians, sections)),
        Column("Runs", counts, [False] * len(counts)),
    ]
    return Table(summary, columns, sections=sections)


def _curves(run: PiSigmaRun) -> Curves:
    assert run.curves, "the protocol's runs keep them"
    return run.curves


def fit(view: View, inputs: Inputs) -> Figure:
    runs = inputs.runs(PiSigmaRun)
    figure = Figure(figsize=(style.COLUMN, 3.9))
    upper, lower = figure.subplots(2, sharex=True, height_ratios=[2.4, 1])
    look, x, target = view.looks[runs[0].method], _curves(runs[0]).x.array(), _curves(runs[0]).target.array()
    upper.plot(x, target, color="black", linewidth=1, label="$G(x)$", zorder=4)
    for place, fitted in enumerate(style.padded(_curves(run).fit.array() for run in runs)):
        bold = {"linewidth": 2.4, "linestyle": (0, (3, 1.5)), "zorder": 3}
        line = {"color": look.color, **({"linewidth": 0.7, "alpha": 0.45} if place else bold)}
        upper.plot(x, fitted, label={0: f"{look.label}, first seed", 1: "Other seeds"}.get(place), **line)
        lower.plot(x, fitted - target, **line)
    upper.set(ylabel="Output")
    upper.legend(loc="lower left")
    lower.set(xlabel="$x$", ylabel="Fit − $G(x)$")
    style.note_diverged(upper, runs)
    return figure


@np.errstate(over="ignore", invalid="ignore")
def _history(view: View, inputs: Inputs, history: Callable[[Curves], Packed], name: str) -> Figure:
    runs = inputs.runs(PiSigmaRun)
    figure = Figure(figsize=(style.PAGE, 5.2))
    panels = figure.subplot_mosaic([["single", "single"], ["median", "paired"]], height_ratios=[4, 5])
    single, median, paired = panels.values()
    histories = style.padded(history(_curves(run)).array() for run in runs).clip(max=1e100)
    methods = np.array([run.method for run in runs])
    by_penalty = {penalty: histories[methods == penalty] for penalty in by_method(runs)}
    epochs = np.unique(np.geomspace(1, histories.shape[1], _MOST_POINTS).round().astype(int)) - 1
    reference = "group_lasso" if "group_lasso" in by_penalty else next(iter(by_penalty))
    for place, (penalty, rows) in enumerate(by_penalty.items()):
        line = style.line(view.looks[penalty], markevery=(0.04 * place, 0.14), markerfacecolor="white")
        single.plot(epochs, rows[0, epochs], **line)
        style.median_band(median, epochs, rows[:, epochs], **line)
        if penalty != reference:
            style.median_band(paired, epochs, 100 * (rows / by_penalty[reference] - 1)[:, epochs], **line)
    single.set(xlabel="Epoch", ylabel=name, xmargin=0.01)
    single.legend(loc="upper right")
    paired.axhline(0, color=view.looks[reference].color, linewidth=1)
    paired.set(ylabel=f"Excess over {style.literal(view.looks.label(reference))}\nin the same seed (%)")
    median.set(ylabel=name)
    median.set_xscale("symlog", linthresh=1, linscale=0.3)
    style.log_scale(median)
    for axes in (median, paired):
        axes.set(xlabel="Epoch", xlim=(0, max(epochs[-1], 1)))
    style.note_diverged(median, runs)
    return figure


def error(view: View, inputs: Inputs) -> Figure:
    return _history(view, inputs, lambda curves: curves.loss, "Error $E$, penalty included")


def gradient_norm(view: View, inputs: Inputs) -> Figure:
    return _history(view, inputs, lambda curves: curves.grad_norm, r"Gradient norm $\Vert\nabla E\Vert$")
