"""How much a difference between two methods owes to the test rows, for runs that all share them."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from shallownets.stats.estimates import Estimate, student

RESAMPLES = 200  # enough for a standard error (Efron and Tibshirani, 1993)
BLOCKS = 5  # Few and long, so that their errors are nearly independent.

Statistic = Callable[[np.ndarray], float]  # of the test rows with these numbers


class Spread(NamedTuple):
    variance: float
    degrees: int


def bootstrap(statistic: Statistic, groups: np.ndarray) -> Spread:
    """Whole groups are drawn with replacement. `groups` has each row's."""
    rows, (levels, group_of) = np.arange(len(groups)), np.unique(groups, return_inverse=True)
    count, rng = len(levels), np.random.default_rng(0)

    def drawn() -> np.ndarray:
        return rows.repeat(np.bincount(rng.integers(count, size=count), minlength=count)[group_of])

    draws = np.array([statistic(drawn()) for _ in range(RESAMPLES)])
    draws = draws[np.isfinite(draws)]  # A metric such as ROC AUC is not defined when a draw has one class.
    if count < 2 or len(draws) < 2:
        return Spread(math.inf, 1)
    return Spread(draws.var(ddof=1) * count / (count - 1), count - 1)


def consecutive_blocks(statistic: Statistic, times: np.ndarray) -> Spread:
    """The jackknife over consecutive blocks of a time series. Rows of the same time share a block.

    For a mean over the rows, this is Student's t on the blocks' means. Leaving a block out also suits a
    metric that one block alone would not define, or would put on a scale of its own, as ROC AUC and R².
    """
    levels, places = np.unique(times, return_inverse=True)
    if (count := min(BLOCKS, len(levels))) < 2:
        return Spread(math.inf, 1)
    block_of = places * count // len(levels)
    without = np.array([statistic(np.flatnonzero(block_of != block)) for block in range(count)])
    return Spread((count - 1) * without.var() if np.isfinite(without).all() else math.inf, count - 1)


def with_seeds(
    by_seed: np.ndarray, rows: Spread, resolution: float, alpha: float
) -> tuple[Estimate, Estimate]:
    """The mean difference, with the spread between seeds added to the rows'; and with endless seeds."""
    of_rows, of_seeds = max(rows.variance, resolution**2), by_seed.var(ddof=1) / len(by_seed)
    # The degrees of freedom of a sum of two variances (Welch and Satterthwaite).
    share = of_seeds / (of_rows + of_seeds)
    degrees = 1 / (share**2 / (len(by_seed) - 1) + (1 - share) ** 2 / rows.degrees)
    now = student(by_seed.mean(), math.sqrt(of_rows + of_seeds), degrees, alpha)
    return now.no_finer_than(resolution), student(by_seed.mean(), math.sqrt(of_rows), rows.degrees, alpha)
