"""Methods ranked over data sets, as in Demšar (2006)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import stats

from shallownets.experiments.kind import View
from shallownets.experiments.supervised.tables import as_loss
from shallownets.runs.metrics import score_of
from shallownets.runs.run import Run, grouped


def row_label(view: View, method: str, size: int) -> str:
    return view.looks.label(method) + f" with {size} units" * bool(size)


@dataclass(frozen=True)
class Ranking:
    view: View
    runs: Sequence[Run]

    @cached_property
    def means(self) -> pd.DataFrame:
        """The first metric's mean, with a row for each method and size and a column for each experiment."""
        cells = grouped(self.runs, lambda run: (run.method, run.n_hidden, run.experiment))
        found = {
            key: np.mean([score_of(run, self.view.about[key[2]].first_metric) for run in runs])
            for key, runs in cells.items()
        }
        rows = pd.MultiIndex.from_tuples(
            dict.fromkeys(key[:2] for key in found), names=["algorithm", "n_hidden"]
        )
        values = [[found.get((row[0], row[1], name), math.nan) for name in self.view.about] for row in rows]
        return pd.DataFrame(values, rows, list(self.view.about))

    @cached_property
    def losses(self) -> pd.DataFrame:
        return self.means * [as_loss(1, about.first_metric) for about in self.view.about.values()]

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """Of the rows that have a score on every data set."""
        return self.losses.dropna().rank()

    @cached_property
    def mean_ranks(self) -> pd.Series:
        return self.ranks.mean(axis=1).sort_values(kind="stable")

    @cached_property
    def friedman_p(self) -> float:
        """Whether any methods differ. For two methods, Friedman's test is the sign test."""
        methods, tables = self.ranks.shape
        if methods < 2 or tables < 2 or (self.ranks.nunique() == 1).all():
            return math.nan
        if methods == 2:
            wins, losses = (self.ranks == 1).sum(axis=1)
            return stats.binomtest(wins, wins + losses).pvalue
        return stats.friedmanchisquare(*self.ranks.to_numpy()).pvalue

    def critical_difference(self, alpha: float) -> float:
        """Nemenyi's: mean ranks further apart than this differ."""
        methods, tables = self.ranks.shape
        if methods < 2:
            return math.inf
        return stats.studentized_range.isf(alpha, methods, np.inf) * math.sqrt(
            methods * (methods + 1) / (12 * tables)
        )
