"""Paper A's table, and its figures 2 to 6."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from shallownets.experiments.kind import View
from shallownets.experiments.paper_a.claims import OURS, Runs, separate_starts
from shallownets.experiments.paper_a.specs import Curves, PiSigmaRun
from shallownets.jobs.inputs import Inputs
from shallownets.reporting import style
from shallownets.reporting.summaries import as_frame, summarise
from shallownets.reporting.table import Column, Table, run_counts
from shallownets.runs.packed import Packed
from shallownets.runs.run import by_method, grouped
from shallownets.stats.judge import TEST_RMSE
from shallownets.words import number, with_spread

_MEASURES = {"loss": "loss", "data_loss": "data_loss", "test_rmse": "test_score"}
_HEADINGS = {"loss": "error E", "data_loss": "data term", "test_rmse": "test RMSE"}


def table(view: View, inputs: Inputs) -> Table:
    summary = summarise(as_frame(inputs.runs(PiSigmaRun)), ["penalty"], _MEASURES, median=True)
    # Nothing is bold, since the penalties differ by less than the digits that a spread warrants.
    plain = [False] * len(summary)
    means = [
        with_spread(*pair) for pair in zip(summary["test_rmse_mean"], summary["test_rmse_sd"], strict=True)
    ]
    medians = [
        Column(f"Median {heading}", [number(value, 4) for value in summary[f"{measure}_median"]], plain)
        for measure, heading in _HEADINGS.items()
    ]
    penalties = Column("Penalty", [view.looks.label(name) for name in summary["penalty"]])
    columns = [penalties, *medians, Column("Mean test RMSE", means, plain), run_counts(summary)]
    return Table(summary, columns, shows_ties=True)


def overview(view: View, inputs: Inputs) -> Figure:
    errors = Runs(inputs.runs(PiSigmaRun), view.claims).values(TEST_RMSE)
    figure = Figure(figsize=style.OVERVIEW)
    axes = figure.subplots()
    apart = separate_starts(errors)
    axes.plot(apart[0], apart[-1], "o", color="0.65", markersize=2.5, label="Each from its own start")
    look = view.looks[OURS]
    axes.plot(errors[0], errors[-1], **style.line(look, linestyle="", label="Both from one start"))
    axes.set(xlabel="Test error under L2", ylabel="Test error under Group Lasso")
    style.log_scale(axes)
    style.log_scale(axes, "x")
    style.shared_legend(figure, [axes], handlelength=1)
    return figure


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
    epochs = _curves(runs[0]).epochs.array()
    reference = "group_lasso" if "group_lasso" in by_penalty else next(iter(by_penalty))
    for place, (penalty, rows) in enumerate(by_penalty.items()):
        line = style.line(view.looks[penalty], markevery=(0.04 * place, 0.14), markerfacecolor="white")
        single.plot(epochs[1:], rows[0, 1:], **line)
        style.median_band(median, epochs, rows, **line)
        if penalty != reference:
            style.median_band(paired, epochs, 100 * (rows / by_penalty[reference] - 1), **line)
    single.set(xlabel="Epoch", ylabel=name, xmargin=0.01, ylim=(0, None))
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


@np.errstate(over="ignore", invalid="ignore")
def gradient_floor(view: View, inputs: Inputs) -> Figure:
    runs = inputs.runs(PiSigmaRun)
    figure = Figure(figsize=(style.PAGE, 2.8))
    gradient, error = figure.subplots(1, 2)
    epochs = _curves(runs[0]).epochs.array()[1:]
    lines = {"constant": (view.looks[OURS].color, "-"), "falling": ("#D55E00", "--")}
    for axes, key, name in ((gradient, "grad_norm", "Gradient norm"), (error, "loss", "Error $E$")):
        for rate, each in grouped(runs, lambda run: run.variation).items():
            rows = style.padded(getattr(_curves(run), key).array()[1:] for run in each).clip(max=1e100)
            color, dashes = lines[rate]
            style.median_band(axes, epochs, rows, color=color, linestyle=dashes, label=f"{rate.title()} rate")
        axes.set(xlabel="Epoch", ylabel=name, xscale="log")
        style.log_scale(axes)
    gradient.legend(loc="lower left")
    style.note_diverged(error, runs)
    return figure
