"""What a section of the report says of any experiment on a data set."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shallownets.datasets import prepared
from shallownets.datasets.csv.summary import TableSummary
from shallownets.experiments.kind import About, View
from shallownets.experiments.supervised.tables import as_loss
from shallownets.runs.run import Run, by_method
from shallownets.words import number


def score_words(value: float, metric: str | None) -> str:
    return f"{100 * value:.2f}%" if metric == "accuracy" else number(value)


def mean_scores(runs: Sequence[Run]) -> dict[str, float]:
    return {name: float(np.mean([run.test_score for run in each])) for name, each in by_method(runs).items()}


@dataclass(frozen=True)
class Ranking:
    """Mean test scores at the largest size, best first."""

    about: About
    size: int
    metric: str
    scores: list[str]
    diverged: int
    stalled: int


def ranking(view: View, runs: Sequence[Run]) -> Ranking:
    about, metric = view.about[runs[0].experiment], runs[0].metric or ""
    size = max(run.n_hidden for run in runs if run.n_hidden not in about.extra_sizes)
    runs = [run for run in runs if run.n_hidden in (0, size)]
    means = sorted(
        mean_scores(runs).items(), key=lambda each: np.nan_to_num(as_loss(each[1], metric), nan=np.inf)
    )
    scores = [f"{view.looks.label(name)} {score_words(mean, metric)}" for name, mean in means]
    troubles = (sum(run.status == status for run in runs) for status in ("diverged", "stalled"))
    return Ranking(about, size, "RMSE" if metric == "rmse" else metric, scores, *troubles)


def tables_read(folders: Sequence[Path]) -> dict[str, list[TableSummary]]:
    """By experiment, whose name the folder above a prepared CSV has."""
    return {folder.parent.name: found for folder in folders if (found := prepared.summaries(folder))}
