"""The weighted rows that an estimator hands to its solver."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

Matrix = Any  # a C-ordered NumPy array or a SciPy CSR array, float32 or float64


@dataclass(frozen=True)
class Problem:
    """Inputs X (N, d), targets T (N, k) and positive row weights (N,) in float64.

    `groups` is empty for regression. For classification it gives, for each output, how many
    columns of T it takes: one 0/1 column for two classes, or else one-hot columns.

    The weights sum to the effective sample size. Multiplying them by `weight_unit` gives back the caller's.
    `counts` (N,) is how many independent observations each row stands for; None means one each.
    """

    X: Matrix
    T: np.ndarray
    weights: np.ndarray
    groups: tuple[int, ...] = ()
    counts: np.ndarray | None = None
    weight_unit: float = 1.0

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
        return replace(self, X=self.X[rows], T=self.T[rows], weights=weights, counts=kept)

    def folds(self, n_folds: int, n_used: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Deal the observations into folds, class by class. Gives the rows' counts (N,) in the first few."""
        order = rng.permutation(len(self.T))
        if self.groups:
            first_output = self.T[:, : self.groups[0]] @ np.arange(1, self.groups[0] + 1)
            order = order[np.argsort(first_output[order], kind="stable")]
        folds, further = [], self.observations - 1
        for index in range(n_used):
            # Repeats fall at random. Dealt evenly, they would make every fold a copy of the others.
            fold = rng.binomial(further, 1 / (n_folds - index))
            further = further - fold
            fold[order[index::n_folds]] += 1
            folds.append(fold)
        return [fold for fold in folds if fold.any()]


def group_slices(groups: tuple[int, ...]) -> list[slice]:
    """The columns of T that belong to each output."""
    return [slice(end - width, end) for width, end in zip(groups, np.cumsum(groups).tolist(), strict=True)]
