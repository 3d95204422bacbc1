"""The figures that a user's sections of the report quote."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from shallownets.datasets.csv.summary import TableSummary
from shallownets.experiments.comparison.notices import of_rows
from shallownets.experiments.comparison.questions import experiments_words
from shallownets.experiments.comparison.ranking import Ranking, row_label
from shallownets.experiments.kind import About, View
from shallownets.experiments.supervised.facts import score_words, tables_read
from shallownets.experiments.supervised.tables import metric_words, tabled
from shallownets.jobs.inputs import Inputs
from shallownets.reporting.prose import Prose
from shallownets.runs.run import Run, grouped
from shallownets.words import setting

_LEADERS = 3


@dataclass(frozen=True)
class Result:
    about: About
    settings: dict[str, Any]
    metric: str
    leaders: list[str]  # with their mean scores
    diverged: list[str]
    tuned: list[tuple[str, str, str]]  # a method, its commonest choice, and how often it was made
    read: list[TableSummary]
    notices: list[str]


@dataclass(frozen=True)
class Facts:
    results: dict[str, Result]
    methods: int
    data_sets: str  # how many, in words
    leaders: list[str]  # with their mean ranks
    friedman_p: float
    alpha: float


def _result(
    name: str, ranking: Ranking, runs: list[Run], read: list[TableSummary], notices: list[str]
) -> Result:
    view, about, losses = ranking.view, ranking.view.about[name], ranking.losses[name]
    leaders = [
        f"{row_label(view, *row)} ({score_words(ranking.means[name][row], about.first_metric)})"
        for row in losses[np.isfinite(losses)].sort_values(kind="stable").index[:_LEADERS]
    ]
    diverged, tuned = [], []
    for row, each in grouped(runs, lambda run: (run.method, run.n_hidden)).items():
        if count := sum(run.status == "diverged" for run in each):
            diverged.append(f"{row_label(view, *row)} ({count} of {len(each)} runs)")
        if each[0].tuned:
            choices = Counter(
                ", ".join(f"{key} {setting(value)}" for key, value in run.tuned.items()) for run in each
            )
            choice, count = choices.most_common(1)[0]
            tuned.append((row_label(view, *row), choice, f"{count} of {len(each)}"))
    metric = metric_words(about.first_metric).removesuffix(" (%)")
    return Result(about, view.settings[name], metric, leaders, diverged, tuned, read, notices)


def prose(view: View, inputs: Inputs) -> Prose:
    ranking, read = Ranking(view, tabled(view, inputs)), tables_read(inputs.data())
    by_experiment = grouped(ranking.runs, lambda run: run.experiment)
    notices = {
        folder.parent.name: list(of_rows(by_experiment[folder.parent.name], folder))
        for folder in inputs.data()
    }
    facts = Facts(
        {
            name: _result(name, ranking, runs, read.get(name, []), notices.get(name, []))
            for name, runs in by_experiment.items()
        },
        methods=len({run.method for run in ranking.runs}),
        data_sets=experiments_words(len(view.about), ranking.ranks.shape[1]),
        leaders=[
            f"{row_label(view, *row)} ({rank:.2f})"
            for row, rank in ranking.mean_ranks.items()
            if not ranking.diverged.any(axis=1)[row]
        ][:_LEADERS],
        friedman_p=ranking.friedman_p,
        alpha=view.claims.alpha,
    )
    return Prose("experiments/comparison/section.md.jinja", facts)
