"""The summary table of a user's study, and the numbers that its sections of the report quote."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shallownets.common.words import DASH, setting, with_spread
from shallownets.datasets.csv.summary import TableSummary
from shallownets.experiments.comparison.hypotheses import experiments_words
from shallownets.experiments.comparison.notices import of_rows
from shallownets.experiments.comparison.ranking import Ranking, row_label
from shallownets.experiments.suite import ExperimentInfo, ReportContext
from shallownets.experiments.supervised.report import (
    metric_words,
    score_text,
    score_words,
    tabled,
    tables_read,
)
from shallownets.jobs.job import Inputs
from shallownets.reporting.prose import Prose
from shallownets.reporting.table import Table, TableColumn, best_of
from shallownets.runs.run import Run, grouped

_LEADERS = 3


def summary(context: ReportContext, inputs: Inputs) -> Table:
    ranking = Ranking(context, tabled(context, inputs))
    mean_ranks = (
        ranking.mean_ranks.reindex(ranking.means.index).sort_values(kind="stable").rename("mean_rank")
    )
    means, losses, diverged = (
        each.loc[mean_ranks.index] for each in (ranking.means, ranking.losses, ranking.diverged)
    )

    def ranked(heading: str, lower_is_better: pd.Series, cells: list[str]) -> TableColumn:
        return TableColumn(heading, cells, best_of(list(lower_is_better), cells, [0] * len(cells)))

    columns = [
        TableColumn("Method", [context.styles.label(method) for method, _ in means.index]),
        TableColumn("Units", [str(size or DASH) for _, size in means.index]),
        ranked(
            "Mean rank",
            mean_ranks.mask(diverged.any(axis=1), math.inf),
            [with_spread(rank, math.nan, places=2) for rank in mean_ranks],
        ),
    ]
    for name, info in context.info.items():
        cells = [
            score_text(mean, math.nan, info.first_metric) + " (diverged)" * failed
            for mean, failed in zip(means[name], diverged[name], strict=True)
        ]
        columns.append(ranked(f"{info.label}: {metric_words(info.first_metric)}", losses[name], cells))
    return Table(pd.concat([means, mean_ranks], axis=1).reset_index(allow_duplicates=True), columns)


@dataclass(frozen=True)
class ExperimentFacts:
    info: ExperimentInfo
    settings: dict[str, Any]
    metric: str
    leaders: list[str]  # with their mean scores
    diverged: list[str]
    tuned: list[tuple[str, str, str]]  # a method, its commonest choice, and how often it was made
    read: list[TableSummary]
    notices: list[str]


@dataclass(frozen=True)
class ComparisonFacts:
    results: dict[str, ExperimentFacts]
    methods: int
    data_sets: str  # how many, in words
    leaders: list[str]  # with their mean ranks
    friedman_p: float
    alpha: float


def _result(
    name: str, ranking: Ranking, runs: list[Run], read: list[TableSummary], notices: list[str]
) -> ExperimentFacts:
    context, info, losses = ranking.context, ranking.context.info[name], ranking.losses[name]
    leaders = [
        f"{row_label(context, *row)} ({score_words(ranking.means[name][row], info.first_metric)})"
        for row in losses[np.isfinite(losses)].sort_values(kind="stable").index[:_LEADERS]
    ]
    diverged, tuned = [], []
    for row, each in grouped(runs, lambda run: (run.method, run.n_hidden)).items():
        if count := sum(run.status == "diverged" for run in each):
            diverged.append(f"{row_label(context, *row)} ({count} of {len(each)} runs)")
        if each[0].tuned:
            choices = Counter(
                ", ".join(f"{key} {setting(value)}" for key, value in run.tuned.items()) for run in each
            )
            choice, count = choices.most_common(1)[0]
            tuned.append((row_label(context, *row), choice, f"{count} of {len(each)}"))
    metric = metric_words(info.first_metric).removesuffix(" (%)")
    return ExperimentFacts(info, context.settings[name], metric, leaders, diverged, tuned, read, notices)


def prose(context: ReportContext, inputs: Inputs) -> Prose:
    ranking, read = Ranking(context, tabled(context, inputs)), tables_read(inputs.data())
    by_experiment = grouped(ranking.runs, lambda run: run.experiment)
    notices = {
        folder.parent.name: list(of_rows(by_experiment[folder.parent.name], folder))
        for folder in inputs.data()
    }
    facts = ComparisonFacts(
        {
            name: _result(name, ranking, runs, read.get(name, []), notices.get(name, []))
            for name, runs in by_experiment.items()
        },
        methods=len({run.method for run in ranking.runs}),
        data_sets=experiments_words(len(context.info), ranking.ranks.shape[1]),
        leaders=[
            f"{row_label(context, *row)} ({rank:.2f})"
            for row, rank in ranking.mean_ranks.items()
            if not ranking.diverged.any(axis=1)[row]
        ][:_LEADERS],
        friedman_p=ranking.friedman_p,
        alpha=context.claims.alpha,
    )
    return Prose("experiments/comparison/section.md.jinja", facts)
