"""The tables and figures of a user's study."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from shallownets.experiments.comparison.questions import experiments_words
from shallownets.experiments.comparison.ranking import Ranking, row_label
from shallownets.experiments.kind import View
from shallownets.experiments.supervised.figures import draw_variations
from shallownets.experiments.supervised.tables import metric_words, score_text, tabled
from shallownets.jobs.inputs import Inputs
from shallownets.reporting import style
from shallownets.reporting.table import Column, Table, best_of
from shallownets.runs.metrics import score_of
from shallownets.runs.run import Run, grouped
from shallownets.words import DASH, with_spread


def scores(view: View, inputs: Inputs) -> Figure:
    (about,), rows = (
        view.about.values(),
        grouped(tabled(view, inputs), lambda run: (run.method, run.n_hidden)),
    )
    figure = Figure(figsize=(style.COLUMN + 1, 1.1 + 0.24 * len(rows)))
    axes, names = figure.subplots(), []
    scale = 100 if about.first_metric == "accuracy" else 1
    for row, ((method, size), runs) in enumerate(rows.items()):
        look, found = (
            view.looks[method],
            scale * np.array([score_of(run, about.first_metric) for run in runs]),
        )
        axes.plot(found, [row] * len(found), linestyle="", marker=look.marker, color=look.color, alpha=0.45)
        axes.plot(found.mean(), row, "k|", markersize=12, markeredgewidth=1.6)
        diverged = sum(run.status == "diverged" for run in runs)
        names.append(
            style.literal(row_label(view, method, size) + f" ({diverged} diverged)" * bool(diverged), 44)
        )
    axes.set_yticks(range(len(names)), labels=names)
    axes.set(xlabel=f"Test {metric_words(about.first_metric)}", ylim=(len(names) - 0.4, -0.6))
    axes.set_title(style.literal(about.label, 55))
    return figure


def sensitivity(view: View, inputs: Inputs) -> Figure:
    return draw_variations(view, inputs.runs(Run), lambda experiment, variation: "")


def summary(view: View, inputs: Inputs) -> Table:
    ranking = Ranking(view, tabled(view, inputs))
    mean_ranks = (
        ranking.mean_ranks.reindex(ranking.means.index).sort_values(kind="stable").rename("mean_rank")
    )
    means, losses, diverged = (
        each.loc[mean_ranks.index] for each in (ranking.means, ranking.losses, ranking.diverged)
    )

    def ranked(heading: str, lower_is_better: pd.Series, cells: list[str]) -> Column:
        return Column(heading, cells, best_of(list(lower_is_better), cells, [0] * len(cells)))

    columns = [
        Column("Method", [view.looks.label(method) for method, _ in means.index]),
        Column("Units", [str(size or DASH) for _, size in means.index]),
        ranked(
            "Mean rank",
            mean_ranks.mask(diverged.any(axis=1), math.inf),
            [with_spread(rank, math.nan, places=2) for rank in mean_ranks],
        ),
    ]
    for name, about in view.about.items():
        cells = [
            score_text(mean, math.nan, about.first_metric) + " (diverged)" * failed
            for mean, failed in zip(means[name], diverged[name], strict=True)
        ]
        columns.append(ranked(f"{about.label}: {metric_words(about.first_metric)}", losses[name], cells))
    return Table(pd.concat([means, mean_ranks], axis=1).reset_index(allow_duplicates=True), columns)


def ranks(view: View, inputs: Inputs) -> Figure:
    from scikit_posthocs import critical_difference_diagram

    ranking, alpha = Ranking(view, tabled(view, inputs)), view.claims.alpha
    mean_ranks, distance = ranking.mean_ranks, ranking.critical_difference(alpha)
    figure = Figure(figsize=(style.PAGE, 1.3 + 0.13 * len(mean_ranks)))
    axes = figure.subplots()
    if len(mean_ranks) < 2:
        axes.set_axis_off()
        axes.set_title("Fewer than two methods have a score on every data set.")
        return figure
    # Labels are the diagram's keys, so each gets a different number of spaces of no width.
    labels = [
        style.literal(row_label(view, *row)) + "\u200b" * place for place, row in enumerate(mean_ranks.index)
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
            label: view.looks[row[0]].color for label, row in zip(labels, mean_ranks.index, strict=True)
        },
        crossbar_props={"linewidth": 2.5},
    )
    axes.grid(False)
    axes.spines["top"].set_visible(True)
    over = experiments_words(len(view.about), ranking.ranks.shape[1])
    axes.set_title(f"Mean rank over {over}; the critical difference is {distance:.2f}")
    return figure
