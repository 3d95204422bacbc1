"""A paired bootstrap over test rows, for runs that all share them."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from shallownets.runs.metrics import Answers
from shallownets.stats.estimates import Estimate, student

RESAMPLES = 200  # enough for a standard error (Efron and Tibshirani, 1993)


def bootstrap(
    pairs: Sequence[tuple[Answers, Answers]],
    difference: Callable[[Answers, Answers], float],
    groups: np.ndarray | None,
    resolution: float,
    alpha: float,
) -> tuple[Estimate, Estimate]:
    """The mean difference over seeds; and what endless seeds would leave of its uncertainty.

    Rows, or whole groups, are drawn with replacement. The spread between seeds is added to theirs.
    """
    rows = np.arange(len(pairs[0][0].truth))
    _, group_of = np.unique(rows if groups is None else groups, return_inverse=True)
    count, rng = group_of.max() + 1, np.random.default_rng(0)

    def resampled() -> float:
        drawn = rows.repeat(np.bincount(rng.integers(count, size=count), minlength=count)[group_of])
        return float(np.mean([difference(first.take(drawn), second.take(drawn)) for first, second in pairs]))

    by_seed = np.array([difference(*pair) for pair in pairs])
    draws = np.array([resampled() for _ in range(RESAMPLES)])
    draws = draws[np.isfinite(draws)]  # A metric such as ROC AUC is not defined when a draw has one class.
    spread = draws.var(ddof=1) * count / (count - 1) if count > 1 and len(draws) > 1 else math.inf
    of_rows, of_seeds = max(spread, resolution**2), by_seed.var(ddof=1) / len(pairs)
    # The degrees of freedom of a sum of two variances (Welch and Satterthwaite).
    row_degrees, share = max(count - 1, 1), of_seeds / (of_rows + of_seeds)
    degrees = 1 / (share**2 / (len(pairs) - 1) + (1 - share) ** 2 / row_degrees)
    now = student(by_seed.mean(), math.sqrt(of_rows + of_seeds), degrees, alpha)
    return now.no_finer_than(resolution), student(by_seed.mean(), math.sqrt(of_rows), row_degrees, alpha)
