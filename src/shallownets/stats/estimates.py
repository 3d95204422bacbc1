"""Estimates of an effect, each with an interval and the tests that go with it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import stats

RESAMPLES = 200  # enough for a standard error (Efron and Tibshirani, 1993)
BLOCKS = 5  # Few and long, so that their errors are nearly independent.

Statistic = Callable[[np.ndarray], float]  # of the test rows with these numbers


@dataclass(frozen=True)
class Estimate:
    """`p_above(x)` is one-sided, and small when the effect lies above x. `p_below` mirrors it."""

    effect: float
    low: float
    high: float
    p_above: Callable[[float], float]
    p_below: Callable[[float], float]

    def no_finer_than(self, resolution: float) -> "Estimate":
        """Runs that agree exactly still cannot place an effect more finely than their score resolves."""
        low, high = self.effect - resolution, self.effect + resolution
        return replace(
            self,
            low=min(self.low, low),
            high=max(self.high, high),
            p_above=lambda x: self.p_above(x) if x < low else 1.0,
            p_below=lambda x: self.p_below(x) if x > high else 1.0,
        )


def student(mean: float, error: float, degrees: float, alpha: float) -> Estimate:
    reach = error * stats.t.isf(alpha / 2, degrees)
    return Estimate(
        mean,
        mean - reach,
        mean + reach,
        lambda x: float(stats.t.sf((mean - x) / error, degrees)),
        lambda x: float(stats.t.sf((x - mean) / error, degrees)),
    )


def paired_t(
    differences: np.ndarray, resolution: float, alpha: float, overlap: float = 0.0, count: float | None = None
) -> Estimate:
    """Student's t. `count` asks what that many pairs of the same spread would give.

    For splits of one table, `overlap` is test rows ÷ training rows (Nadeau and Bengio, 2003).
    """
    count = count or len(differences)
    # A few coarse scores often differ by the same amount by chance, so the spread has the same floor.
    error = max(differences.std(ddof=1), resolution) * math.sqrt(1 / count + overlap)
    return student(differences.mean(), error, count - 1, alpha).no_finer_than(resolution)


def paired_t_between(lows: np.ndarray, highs: np.ndarray, resolution: float, alpha: float) -> Estimate:
    """Of differences that are known only between bounds. Each test takes those that favour it least."""
    least, most = (
        paired_t(each, resolution, alpha) if np.isfinite(each).all() else None for each in (lows, highs)
    )
    known = [each.effect for each in (least, most) if each]
    return Estimate(
        float(np.mean(known)) if known else math.nan,
        least.low if least else -math.inf,
        most.high if most else math.inf,
        least.p_above if least else lambda x: 1.0,
        most.p_below if most else lambda x: 1.0,
    )


def binomial(successes: int, trials: int, alpha: float) -> Estimate:
    """A share, by the exact test of Clopper and Pearson."""
    low, high = stats.binomtest(successes, trials).proportion_ci(1 - alpha)
    return Estimate(
        successes / trials,
        low,
        high,
        lambda x: float(stats.binom.sf(successes - 1, trials, x)),
        lambda x: float(stats.binom.cdf(successes, trials, x)),
    )


def wilcoxon(differences: np.ndarray, resolution: float, alpha: float) -> Estimate:
    """The signed-rank test, with the estimate and interval of Hodges and Lehmann."""

    def p_value(x: float, side: str) -> float:
        shifted = differences - x
        return float(stats.wilcoxon(shifted, alternative=side).pvalue) if shifted.any() else 1.0

    count = len(differences)
    walsh = np.sort(np.add.outer(differences, differences)[np.triu_indices(count)] / 2)
    # The distribution of the sum of the positive ranks, one rank at a time.
    chances = np.ones(1)
    for rank in range(1, count + 1):
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    outside = int(np.sum(np.cumsum(chances) < alpha / 2))
    low, high = (walsh[outside - 1], walsh[-outside]) if outside else (-math.inf, math.inf)
    found = Estimate(
        float(np.median(walsh)), low, high, lambda x: p_value(x, "greater"), lambda x: p_value(x, "less")
    )
    return found.no_finer_than(resolution)


class Spread(NamedTuple):
    """How much a difference between two methods owes to the test rows, for runs that all share them."""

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
