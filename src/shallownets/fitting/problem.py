"""The weighted rows that an estimator hands to its solver."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

Matrix = Any  # a C-ordered NumPy array or a SciPy CSR array, float32 or float64


@dataclass(frozen=True)
class Problem:
    """Inputs X (N, d), targets T (N, k) and positive row weights (N,) in float64.

    `widths` is empty for regression. For classification it gives, for each output, how many
    columns of T it takes: one 0/1 column for two classes, or else one-hot columns.

    The weights sum to the effective sample size. Multiplying them by `weight_unit` gives back the caller's.
    `counts` (N,) is how many equal observations each row stands for; None means one each.
    `groups` (N,) numbers the sets of rows that are held out together; None means that rows are independent.
    """

    X: Matrix
    T: np.ndarray
    weights: np.ndarray
    widths: tuple[int, ...] = ()
    counts: np.ndarray | None = None
    weight_unit: float = 1.0
    groups: np.ndarray | None = None

    @property
    def observations(self) -> np.ndarray:
        """(N,): `counts`, or ones."""
        return np.ones(len(self.T), np.int64) if self.counts is None else self.counts

    def subset(self, counts: np.ndarray) -> Self:
        """So many of each row's observations (N,), with their share of its weight. A mask picks rows."""
        rows = np.flatnonzero(counts)
        own = self.observations[rows]
        kept = own if counts.dtype == bool else counts[rows]
        weights = self.weights[rows] * (kept / own)
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, X=self.X[rows], T=self.T[rows], weights=weights, counts=kept, groups=groups)

    def folds(self, n_folds: int, n_used: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Deal the observations, or whole groups, into folds that are stratified by class.

        Gives the rows' counts (N,) in each of the first `n_used` folds, but for those that are empty.
        """
        width = self.widths[0] if self.widths else 0
        classes = self.T[:, :width] @ np.arange(1, width + 1)
        if self.groups is not None:
            group = np.unique(self.groups, return_inverse=True)[1]
            dealt = _deal(np.bincount(group, classes) / np.bincount(group), n_folds, rng)[group]
            folds = [self.observations * (dealt == index) for index in range(n_used)]
        else:
            folds, further, dealt = [], self.observations - 1, _deal(classes, n_folds, rng)
            for index in range(n_used):
                # Repeats fall at random. Dealt evenly, they would make every fold a copy of the others.
                repeats = rng.binomial(further, 1 / (n_folds - index))
                further = further - repeats
                folds.append(repeats + (dealt == index))
        return [fold for fold in folds if fold.any()]


def _deal(strata: np.ndarray, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """A fold's number for each item. Each stratum is shuffled, and then dealt in turn."""
    order = rng.permutation(len(strata))
    dealt = np.empty(len(strata), np.intp)
    dealt[order[np.argsort(strata[order], kind="stable")]] = np.arange(len(strata)) % n_folds
    return dealt


def output_slices(widths: tuple[int, ...]) -> list[slice]:
    """The columns of T that belong to each output."""
    return [slice(end - width, end) for width, end in zip(widths, np.cumsum(widths).tolist(), strict=True)]
