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

    The weights sum to the number of independent observations. If `counted`, a row of weight 3
    is three observations; otherwise each row is one, and the weights average 1.
    Multiplying them by `weight_unit` gives back the caller's.
    """

    X: Matrix
    T: np.ndarray
    weights: np.ndarray
    groups: tuple[int, ...] = ()
    counted: bool = False
    weight_unit: float = 1.0

    def reweighted(self, weights: np.ndarray) -> Self:
        """The same rows under other weights (N,), less those whose weight is zero."""
        rows = np.flatnonzero(weights)
        return replace(self, X=self.X[rows], T=self.T[rows], weights=weights[rows])

    def fold_weights(self, n_folds: int, rng: np.random.Generator, n_used: int | None = None) -> np.ndarray:
        """Deal the observations into folds, class by class, and give the rows' weights in each: (n_folds, N).

        With `n_used`, give only the first so many folds.
        """
        if self.counted:
            counts = rng.multinomial(self.weights.astype(np.int64), [1 / n_folds] * n_folds)
            return counts.T[:n_used].astype(float)
        order = rng.permutation(len(self.T))
        if self.groups:
            first_output = self.T[:, : self.groups[0]] @ np.arange(1, self.groups[0] + 1)
            order = order[np.argsort(first_output[order], kind="stable")]
        folds = np.zeros((n_used or n_folds, len(order)))
        for index, fold in enumerate(folds):
            rows = order[index::n_folds]
            fold[rows] = self.weights[rows]
        return folds


def group_slices(groups: tuple[int, ...]) -> list[slice]:
    """The columns of T that belong to each output."""
    return [slice(end - width, end) for width, end in zip(groups, np.cumsum(groups).tolist(), strict=True)]
