"""The figures that paper B lacks."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shallownets.experiments.paper_b.claims import variations
from shallownets.experiments.paper_b.config import ALGORITHMS, CONTROL, CROSSINGS, TARGET_ACCURACY
from shallownets.experiments.paper_b.evidence import crossing
from shallownets.experiments.suite import ReportContext
from shallownets.experiments.supervised.figures import draw_variations, score_axis
from shallownets.jobs.job import Inputs
from shallownets.reporting import style
from shallownets.runs.run import BASELINE, Run, by_method, grouped


def _size_axis(axes: Axes, sizes: list[int]) -> None:
    axes.set_xscale("log", base=2)
    axes.set_xticks(sizes, labels=list(map(str, sizes)))
    axes.minorticks_off()


def _sized(runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if run.n_hidden] or list(runs)


def _scores_by_size(axes: Axes, context: ReportContext, runs: Sequence[Run]) -> None:
    heading, scale = score_axis(runs)
    for method, ran in by_method(runs).items():
        sizes = grouped(ran, lambda run: run.n_hidden)
        scores = scale * np.array([[run.test_score for run in each] for each in sizes.values()])
        spread = scores.std(axis=1, ddof=min(1, scores.shape[1] - 1))
        axes.errorbar(
            list(sizes), scores.mean(axis=1), spread, capsize=2, **style.line(context.styles[method])
        )
    _size_axis(axes, sorted({run.n_hidden for run in runs}))
    axes.set(
        xlabel="Hidden units", ylabel=heading, title=style.literal(context.info[runs[0].experiment].label, 40)
    )
    axes.legend(loc="lower right")


def overview(context: ReportContext, inputs: Inputs) -> Figure:
    figure = Figure(figsize=style.OVERVIEW)
    _scores_by_size(figure.subplots(), context, _sized(inputs.runs(Run)))
    return figure


def accuracy_by_size(context: ReportContext, inputs: Inputs) -> Figure:
    runs = grouped(inputs.runs(Run), lambda run: run.kind)
    methods, reading = by_method(_sized(runs["protocol"])), by_method(runs.get("closest_reading", []))
    figure = Figure(figsize=(style.PAGE, 3.3))
    left, right = figure.subplots(1, 2, width_ratios=[5, 4])
    _scores_by_size(left, context, _sized(runs["protocol"]))
    for row, (method, ran) in enumerate(methods.items()):
        line = style.line(context.styles[method])
        ours = crossing(ran)
        points = [(ours.low or ours.high, str(ours), line["color"], 7)]
        if method in CROSSINGS:
            points.append((CROSSINGS[method], str(CROSSINGS[method]), "white", -14))
        right.plot([point[0] for point in points], [row] * len(points), color="0.7", linewidth=0.8)
        for size, text, fill, offset in points:
            right.plot(
                size, row, marker=line["marker"], color=line["color"], markerfacecolor=fill, markersize=6.5
            )
            right.annotate(text, (size, row), (0, offset), textcoords="offset points", ha="center")
        if method in reading:
            other = crossing(reading[method])
            right.plot(other.low or other.high, row, "k+", markersize=8)
    left.axhline(100 * TARGET_ACCURACY, color="black", linewidth=0.6)

    right.plot([], "ko", label="This run")
    right.plot([], "ko", markerfacecolor="white", label="The paper, on MNIST")
    if reading:
        right.plot([], "k+", label="Closest reading, found after the fact")
    _size_axis(right, [16, 64, 256, 1024])
    right.margins(x=0.2)
    right.set_yticks(
        range(len(methods)), labels=[style.literal(context.styles.label(name)) for name in methods]
    )
    right.set(xlabel="Hidden units", title="Units needed for 90%", ylim=(len(methods) + 0.4, -0.6))
    right.legend(loc="lower left", fontsize=7.5, handlelength=1)
    return figure


def readings(context: ReportContext, inputs: Inputs) -> Figure:
    """At the smallest size, on the seeds that every reading has."""
    shown = []
    for name, runs in grouped(inputs.runs(Run), lambda run: run.experiment).items():
        size = min(run.n_hidden for run in runs if run.n_hidden not in (0, *context.info[name].extra_sizes))
        seeds = {run.seed for run in runs if run.variation != BASELINE}
        runs = [run for run in runs if run.n_hidden == size and run.seed in seeds]
        shown += [run for run in runs if run.method in (*ALGORITHMS, CONTROL)]
    return draw_variations(context, shown, lambda *_: "")


def sensitivity(context: ReportContext, inputs: Inputs) -> Figure:
    notes = {
        (each.experiment, each.name): ", ".join(
            f"{judged.examined.claim.id} {judged.verdict}"
            for judged in each.verdicts
            if judged.verdict != "not tested"
        )
        for each in variations(context, inputs)
    }
    return draw_variations(context, inputs.runs(Run), lambda *key: notes[key[0], key[1]])
