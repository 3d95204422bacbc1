"""Methods ranked over data sets, as in Demšar (2006)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import stats

from shallownets.experiments.comparison.hypotheses import data_sets
from shallownets.experiments.suite import ReportContext
from shallownets.experiments.supervised.report import as_loss
from shallownets.runs.metrics import score_of
from shallownets.runs.run import Run, grouped

_ROUNDING = 1e-9  # relative: the same scores, summed in another order


def _ranked(losses: pd.Series) -> pd.Series:
    """Losses that differ only by rounding share a rank."""
    ordered = losses.sort_values()
    is_new = ~np.isclose(ordered, ordered.shift(), rtol=_ROUNDING, atol=0)
    return pd.Series(is_new.cumsum(), ordered.index).rank().reindex(losses.index)


def row_label(context: ReportContext, method: str, size: int) -> str:
    return context.styles.label(method) + f" with {size} units" * bool(size)


@dataclass(frozen=True)
class Ranking:
    context: ReportContext
    runs: Sequence[Run]

    def _by_cell(self, summary: Callable[[list[Run]], float]) -> pd.DataFrame:
        """A row for each method and size, and a column for each experiment."""
        cells = grouped(self.runs, lambda run: (run.method, run.n_hidden, run.experiment))
        found = {key: summary(runs) for key, runs in cells.items()}
        rows = pd.MultiIndex.from_tuples(
            dict.fromkeys(key[:2] for key in found), names=["algorithm", "n_hidden"]
        )
        values = [[found.get((row[0], row[1], name), math.nan) for name in self.context.info] for row in rows]
        return pd.DataFrame(values, rows, list(self.context.info))

    @cached_property
    def means(self) -> pd.DataFrame:
        """Of each experiment's first metric."""

        def mean(runs: list[Run]) -> float:
            metric = self.context.info[runs[0].experiment].first_metric
            return float(np.mean([score_of(run, metric) for run in runs]))

        return self._by_cell(mean)

    @cached_property
    def diverged(self) -> pd.DataFrame:
        return self._by_cell(lambda runs: sum(run.status == "diverged" for run in runs)) > 0

    @cached_property
    def losses(self) -> pd.DataFrame:
        """Infinite where a run diverged: its score may be that of its start, which is ELM's."""
        signs = [as_loss(1, info.first_metric) for info in self.context.info.values()]
        return (self.means * signs).mask(self.diverged, math.inf)

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """Of the rows that have a loss in every experiment, with a column for each data set.

        The experiments on one data set are no independent evidence, so their mean ranks are ranked again.
        """
        by_experiment = self.losses.dropna().apply(_ranked)
        return by_experiment.T.groupby(np.array(data_sets(self.context.info.values()))).mean().T.rank()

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
