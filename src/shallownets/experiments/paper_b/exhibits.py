"""The figures that paper B lacks."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shallownets.experiments.kind import View
from shallownets.experiments.paper_b.claims import variations
from shallownets.experiments.paper_b.crossings import crossing
from shallownets.experiments.paper_b.published import CROSSINGS, TARGET_ACCURACY
from shallownets.experiments.supervised.figures import draw_variations, score_axis
from shallownets.jobs.inputs import Inputs
from shallownets.reporting import style
from shallownets.runs.run import Run, by_method, grouped


def _size_axis(axes: Axes, sizes: list[int]) -> None:
    axes.set_xscale("log", base=2)
    axes.set_xticks(sizes, labels=list(map(str, sizes)))
    axes.minorticks_off()


def accuracy_by_size(view: View, inputs: Inputs) -> Figure:
    runs, (about,) = grouped(inputs.runs(Run), lambda run: run.kind), view.about.values()
    sized = [run for run in runs["protocol"] if run.n_hidden] or runs["protocol"]
    methods, reading = by_method(sized), by_method(runs.get("reading", []))
    figure = Figure(figsize=(style.PAGE, 3.3))
    left, right = figure.subplots(1, 2, width_ratios=[5, 4])
    heading, scale = score_axis(sized)
    for row, (method, ran) in enumerate(methods.items()):
        line, by_size = style.line(view.looks[method]), grouped(ran, lambda run: run.n_hidden)
        scores = scale * np.array([[run.test_score for run in each] for each in by_size.values()])
        spread = scores.std(axis=1, ddof=min(1, scores.shape[1] - 1))
        left.errorbar(list(by_size), scores.mean(axis=1), spread, capsize=2, **line)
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
    _size_axis(left, sorted({run.n_hidden for run in sized}))
    left.set(xlabel="Hidden units", ylabel=heading, title=style.literal(about.label))
    left.legend(loc="lower right")

    right.plot([], "ko", label="This run")
    right.plot([], "ko", markerfacecolor="white", label="The paper, on MNIST")
    if reading:
        right.plot([], "k+", label="Closest reading, found after the fact")
    _size_axis(right, [16, 64, 256, 1024])
    right.margins(x=0.2)
    right.set_yticks(range(len(methods)), labels=[style.literal(view.looks.label(name)) for name in methods])
    right.set(xlabel="Hidden units", title="Units needed for 90%", ylim=(len(methods) + 0.4, -0.6))
    right.legend(loc="lower left", fontsize=7.5, handlelength=1)
    return figure


def sensitivity(view: View, inputs: Inputs) -> Figure:
    notes = {
        (each.experiment, each.name): ", ".join(
            f"{judged.examined.claim.id} {judged.verdict}"
            for judged in each.verdicts
            if judged.verdict != "not tested"
        )
        for each in variations(view, inputs)
    }
    return draw_variations(view, inputs.runs(Run), lambda *key: notes[key[0], key[1]])
