"""The figures of a user's study."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from shallownets.experiments.comparison.hypotheses import experiments_words
from shallownets.experiments.comparison.ranking import Ranking, row_label
from shallownets.experiments.suite import ReportContext
from shallownets.experiments.supervised.figures import draw_variations
from shallownets.experiments.supervised.report import metric_words, tabled
from shallownets.jobs.job import Inputs
from shallownets.reporting import style
from shallownets.runs.metrics import score_of
from shallownets.runs.run import Run, grouped


def scores(context: ReportContext, inputs: Inputs) -> Figure:
    (info,), rows = (
        context.info.values(),
        grouped(tabled(context, inputs), lambda run: (run.method, run.n_hidden)),
    )
    figure = Figure(figsize=(style.COLUMN + 1, 1.1 + 0.24 * len(rows)))
    axes, names = figure.subplots(), []
    scale = 100 if info.first_metric == "accuracy" else 1
    for row, ((method, size), runs) in enumerate(rows.items()):
        method_style, found = (
            context.styles[method],
            scale * np.array([score_of(run, info.first_metric) for run in runs]),
        )
        axes.plot(
            found,
            [row] * len(found),
            linestyle="",
            marker=method_style.marker,
            color=method_style.color,
            alpha=0.45,
        )
        axes.plot(found.mean(), row, "k|", markersize=12, markeredgewidth=1.6)
        diverged = sum(run.status == "diverged" for run in runs)
        names.append(
            style.literal(row_label(context, method, size) + f" ({diverged} diverged)" * bool(diverged), 44)
        )
    axes.set_yticks(range(len(names)), labels=names)
    axes.set(xlabel=f"Test {metric_words(info.first_metric)}", ylim=(len(names) - 0.4, -0.6))
    axes.set_title(style.literal(info.label, 55))
    return figure


def sensitivity(context: ReportContext, inputs: Inputs) -> Figure:
    return draw_variations(context, inputs.runs(Run), lambda experiment, variation: "")


def ranks(context: ReportContext, inputs: Inputs) -> Figure:
    from scikit_posthocs import critical_difference_diagram

    ranking, alpha = Ranking(context, tabled(context, inputs)), context.claims.alpha
    mean_ranks, distance = ranking.mean_ranks, ranking.critical_difference(alpha)
    figure = Figure(figsize=(style.PAGE, 1.3 + 0.13 * len(mean_ranks)))
    axes = figure.subplots()
    if len(mean_ranks) < 2:
        axes.set_axis_off()
        axes.set_title("Fewer than two methods have a score on every data set.")
        return figure
    # Labels are the diagram's keys, so each gets a different number of spaces of no width.
    labels = [
        style.literal(row_label(context, *row)) + "\u200b" * place
        for place, row in enumerate(mean_ranks.index)
    ]
    gaps = np.abs(np.subtract.outer(mean_ranks.to_numpy(), mean_ranks.to_numpy()))
    alike = (gaps <= distance) | (not ranking.friedman_p < alpha)
    critical_difference_diagram(
        pd.Series(mean_ranks.to_numpy(), labels),
        pd.DataFrame(alike.astype(float), labels, labels),
        ax=axes,
        label_fmt_left="{label} ({rank:.2f}) ",
        label_fmt_right=" ({rank:.2f}) {label}",
        color_palette={
            label: context.styles[row[0]].color for label, row in zip(labels, mean_ranks.index, strict=True)
        },
        crossbar_props={"linewidth": 2.5},
    )
    axes.grid(False)
    axes.spines["top"].set_visible(True)
    over = experiments_words(len(context.info), ranking.ranks.shape[1])
    axes.set_title(f"Mean rank over {over}; the critical difference is {distance:.2f}")
    return figure
