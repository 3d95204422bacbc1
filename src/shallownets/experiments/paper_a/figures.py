"""The paper's figures 1 to 6, and our own beside them."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from shallownets.common.words import variation_words
from shallownets.datasets.synthetic import encode
from shallownets.experiments.paper_a.claims import OURS, PenaltyRuns, separate_starts, variations
from shallownets.experiments.paper_a.config import PAPERS_PENALTIES, Curves, PiSigmaRun, Protocol
from shallownets.experiments.suite import ReportContext
from shallownets.jobs.job import Inputs
from shallownets.reporting import style
from shallownets.runs.packed import Packed
from shallownets.runs.run import BASELINE, by_method, grouped
from shallownets.stats.comparisons import TEST_RMSE
from shallownets.stats.verdicts import Variation

# Fill, ink and letter. The fills differ in lightness, so that they survive greyscale.
_VERDICTS = {
    "supported": ("#0072B2", "white", "S"),
    "negligible": ("#BFE0F2", "black", "N"),
    "refuted": ("#F0B35B", "black", "R"),
    "inconclusive": ("#F2F2F2", "black", "?"),
    "not tested": ("white", "black", "–"),
}


def network(protocol: Protocol, inputs: Inputs) -> Figure:
    n, units = encode(np.zeros(1), protocol.encoding).shape[1], protocol.n_units
    tallest = max(n, units)
    figure = Figure(figsize=(style.COLUMN, min(0.9 + 0.65 * tallest, 12)))
    axes = figure.subplots()
    features, sums = ([(x, (count - 1) / 2 - i) for i in range(count)] for x, count in ((0, n), (1.2, units)))
    product_unit, output = (2.3, 0), (3.2, 0)

    def arrow(start: tuple[float, float], end: tuple[float, float], **line: str) -> None:
        ends = {"arrowstyle": "-|>", "shrinkA": 13, "shrinkB": 13, "linewidth": 0.8}
        axes.annotate("", end, start, arrowprops=ends | line)

    def node(place: tuple[float, float], symbol: str, colour: str = "white") -> None:
        axes.plot(
            *place, "o", markersize=25, markerfacecolor=colour, markeredgecolor="black", markeredgewidth=0.9
        )
        axes.text(*place, symbol, ha="center", va="center_baseline", fontsize=11)

    for start, end in product(features, sums):
        arrow(start, end, color="#0072B2")
    for place in sums:
        arrow(place, product_unit, color="black", linestyle="--")
        node(place, "Σ", "0.92")
    for i, place in enumerate(features, 1):
        node(place, f"$x_{{{i}}}$" if i < n else "−1")
    arrow(product_unit, output, color="black")
    node(product_unit, "Π", "0.92")
    node(output, "$y$")

    top = (tallest - 1) / 2
    axes.text(0.6, top + 0.2, "weights $w_{li}$", ha="center", color="#0072B2")
    axes.text(1.9, (units - 1) / 4 + 0.3, "fixed at 1", ha="center")
    axes.text(2.75, 0.12, "$g$", ha="center", fontsize=11)
    for x, layer in [(0, f"{n} inputs"), (1.2, f"{units} summing units"), (2.3, "product"), (3.2, "output")]:
        axes.text(x, -top - 0.6, layer, ha="center")
    axes.set(xlim=(-0.35, 3.55), ylim=(-top - 0.7, top + 0.45))
    axes.set_axis_off()
    return figure


def overview(context: ReportContext, inputs: Inputs) -> Figure:
    errors = PenaltyRuns(inputs.runs(PiSigmaRun), context.claims).values(TEST_RMSE)
    figure = Figure(figsize=style.OVERVIEW)
    axes = figure.subplots()
    apart = separate_starts(errors)
    axes.plot(apart[0], apart[-1], "o", color="0.65", markersize=2.5, label="Each from its own start")
    method_style = context.styles[OURS]
    axes.plot(errors[0], errors[-1], **style.line(method_style, linestyle="", label="Both from one start"))
    axes.set(xlabel="Test error under L2", ylabel="Test error under Group Lasso")
    style.log_scale(axes)
    style.log_scale(axes, "x")
    style.shared_legend(figure, [axes], handlelength=1)
    return figure


def _curves(run: PiSigmaRun) -> Curves:
    assert run.curves, "the protocol's runs keep them"
    return run.curves


def fit(context: ReportContext, inputs: Inputs) -> Figure:
    runs = inputs.runs(PiSigmaRun)
    figure = Figure(figsize=(style.COLUMN, 3.9))
    upper, lower = figure.subplots(2, sharex=True, height_ratios=[2.4, 1])
    method_style, x, target = (
        context.styles[runs[0].method],
        _curves(runs[0]).x.array(),
        _curves(runs[0]).target.array(),
    )
    upper.plot(x, target, color="black", linewidth=1, label="$G(x)$", zorder=4)
    for place, fitted in enumerate(style.padded(_curves(run).fit.array() for run in runs)):
        bold = {"linewidth": 2.4, "linestyle": (0, (3, 1.5)), "zorder": 3}
        line = {"color": method_style.color, **({"linewidth": 0.7, "alpha": 0.45} if place else bold)}
        upper.plot(
            x, fitted, label={0: f"{method_style.label}, first seed", 1: "Other seeds"}.get(place), **line
        )
        lower.plot(x, fitted - target, **line)
    upper.set(ylabel="Output")
    upper.legend(loc="lower left")
    lower.set(xlabel="$x$", ylabel="Fit − $G(x)$")
    style.note_diverged(upper, runs)
    return figure


@np.errstate(over="ignore", invalid="ignore")
def _history(
    context: ReportContext, inputs: Inputs, history: Callable[[Curves], Packed], name: str
) -> Figure:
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
        line = style.line(context.styles[penalty], markevery=(0.04 * place, 0.14), markerfacecolor="white")
        if np.isfinite(rows[0, 1]):  # Matplotlib cannot space markers along a line that has no point.
            single.plot(epochs[1:], rows[0, 1:], **line)
        style.median_band(median, epochs, rows, **line)
        if penalty != reference:
            style.median_band(paired, epochs, 100 * (rows / by_penalty[reference] - 1), **line)
    single.set(xlabel="Epoch", ylabel=name, xmargin=0.01, ylim=(0, None))
    single.legend(*median.get_legend_handles_labels(), loc="upper right")
    paired.axhline(0, color=context.styles[reference].color, linewidth=1)
    paired.set(ylabel=f"Excess over {style.literal(context.styles.label(reference))}\nin the same seed (%)")
    median.set(ylabel=name)
    median.set_xscale("symlog", linthresh=1, linscale=0.3)
    style.log_scale(median)
    for axes in (median, paired):
        axes.set(xlabel="Epoch", xlim=(0, max(epochs[-1], 1)))
    style.note_diverged(median, runs)
    return figure


def error(context: ReportContext, inputs: Inputs) -> Figure:
    return _history(context, inputs, lambda curves: curves.loss, "Error $E$, penalty included")


def gradient_norm(context: ReportContext, inputs: Inputs) -> Figure:
    return _history(context, inputs, lambda curves: curves.grad_norm, r"Gradient norm $\Vert\nabla E\Vert$")


@np.errstate(over="ignore", invalid="ignore")
def long_runs(context: ReportContext, inputs: Inputs) -> Figure:
    runs = inputs.runs(PiSigmaRun)
    figure = Figure(figsize=(style.PAGE, 2.8))
    gradient, error = figure.subplots(1, 2)
    epochs = _curves(runs[0]).epochs.array()[1:]
    lines = {"constant": (context.styles[OURS].color, "-"), "falling": ("#D55E00", "--")}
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


def _verdict_grid(axes: Axes, runs: Sequence[PiSigmaRun], rows: Sequence[Variation]) -> None:
    labels = []
    for y, row in enumerate(rows):
        for x, judged in enumerate(row.verdicts):
            fill, ink, letter = _VERDICTS[judged.verdict]
            axes.bar(x, 0.9, 0.94, y - 0.45, color=fill)
            axes.text(x, y, letter, color=ink, ha="center", va="center")
        ran = [run for run in runs if run.variation == row.name and run.penalty in PAPERS_PENALTIES]
        diverged, seeds = {run.seed for run in ran if run.status == "diverged"}, {run.seed for run in ran}
        labels.append(
            variation_words(row.name) + f" ({len(diverged)}/{len(seeds)} diverged)" * bool(diverged)
        )
    claims = [judged.examined.claim.id for judged in rows[0].verdicts]
    axes.set_xticks(range(len(claims)), labels=claims)
    axes.set_yticks(range(len(rows)), labels=labels, fontsize=7.5)
    axes.set(xlim=(-0.5, len(claims) - 0.5), ylim=(len(rows) - 0.5, -0.5), frame_on=False)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.grid(False)
    keys = [
        Patch(color=fill, label=f"{letter} {name}") for name, (fill, _, letter) in list(_VERDICTS.items())[:4]
    ]
    axes.legend(
        handles=keys, ncols=2, loc="upper right", bbox_to_anchor=(1.03, 0), handlelength=1, columnspacing=0.8
    )


def _effect_of_strength(axes: Axes, context: ReportContext, sweep: dict[str, list[PiSigmaRun]]) -> None:
    control = {(run.lam, run.seed): run.test_score for run in sweep.get("none", [])}

    def change(run: PiSigmaRun) -> float:
        return 100 * (run.test_score / control[run.lam, run.seed] - 1) if control else run.test_score

    for penalty in (name for name in sweep if name != "none"):
        by_strength = grouped(sweep[penalty], lambda run: run.lam)
        medians = [np.median([change(run) for run in runs]) for runs in by_strength.values()]
        axes.plot(list(by_strength), medians, **style.line(context.styles[penalty], markerfacecolor="white"))
    axes.set_yscale("symlog", linthresh=0.01)
    axes.set(xscale="log", xlabel="λ", ylabel="Change in test RMSE (%)" if control else "Test RMSE")
    axes.legend(loc="upper left", fontsize=7.5)


def _unit_norms(axes: Axes, context: ReportContext, runs: list[PiSigmaRun]) -> None:
    by_strength, method_style = grouped(runs, lambda run: run.lam), context.styles[runs[0].method]
    medians = [np.median([sorted(run.unit_norms) for run in each], axis=0) for each in by_strength.values()]
    axes.plot(list(by_strength), medians, **style.line(method_style, markersize=3))
    axes.set(xscale="log", xlabel="λ", ymargin=0.25)
    axes.set_title(style.literal(method_style.label, 20), fontsize=8)


def sensitivity(context: ReportContext, inputs: Inputs) -> Figure:
    runs, rows = inputs.runs(PiSigmaRun), variations(context, inputs)
    height = max(0.24 * len(rows), 2.5)
    whole = Figure(figsize=(style.PAGE, 3.0 + height))
    top, bottom = whole.subfigures(2, squeeze=False, height_ratios=[height + 0.9, 2.1])[:, 0]
    grid, effect = top.subplots(1, 2, width_ratios=[4, 5])
    _verdict_grid(grid, runs, rows)
    along = [run for run in runs if run.variation == BASELINE or run.variation.startswith("lam=")]
    sweep = by_method(sorted(along, key=lambda run: run.lam))
    _effect_of_strength(effect, context, sweep)
    penalised = [each for name, each in sweep.items() if name != "none"]
    panels = bottom.subplots(1, max(len(penalised), 1), sharey=True, squeeze=False)[0]
    for axes, each in zip(panels, penalised, strict=False):
        _unit_norms(axes, context, each)
    panels[0].set(ylabel="Norm of each unit", ylim=(0, None))
    return whole
