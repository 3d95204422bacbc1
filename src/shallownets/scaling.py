"""Scaling of inputs and targets, which folds back into a layer's weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from shallownets.problem import Matrix

SAMPLE_ROWS = 1024
FEWEST_DEVIATIONS = 16  # with fewer in the sample, a column is measured on all rows
OUTLIER_FENCE = 10  # in upper quartiles of the deviations
TINY = np.finfo(np.float64).tiny


@dataclass(frozen=True)
class Scaling:
    """`(x - center) / scale`, column by column. Both are float64 (d,); a constant input's scale is inf."""

    center: np.ndarray
    scale: np.ndarray

    @classmethod
    def identity(cls, n_columns: int) -> Self:
        return cls(np.zeros(n_columns), np.ones(n_columns))

    @classmethod
    def of_targets(cls, T: np.ndarray, weights: np.ndarray) -> Self:
        """The weighted mean and standard deviation of T (N, k)."""
        center = weights @ T / weights.sum()
        deviations = T - center
        unit = np.abs(deviations).max(axis=0) + TINY
        scale = unit * np.sqrt(weights @ (deviations / unit) ** 2 / weights.sum())
        return cls(center, np.where(scale > 1e-14 * np.abs(center), scale, 1.0))

    @classmethod
    def of_inputs(cls, X: Matrix) -> Self:
        """Scale each column of X (N, d) by how far it typically moves when it leaves its median.

        For a bell-shaped column that is the standard deviation. But outliers do not squash the other values,
        and a column that is nearly always zero, such as a rare category or a border pixel, is not blown up.
        """
        if not sparse.issparse(X):
            return cls(*_dense_statistics(X))
        filled = np.bincount(X.indices, X.data != 0, X.shape[1])
        squares = np.bincount(X.indices, np.square(X.data, dtype=np.float64), X.shape[1])
        center = np.zeros(X.shape[1])
        scale = np.where(squares > 0, np.sqrt(squares / np.maximum(filled, 1)), np.inf)
        # Centring only the columns that are over half full at most doubles the stored entries.
        full = np.flatnonzero(filled > X.shape[0] / 2)
        if len(full):
            center[full], scale[full] = _dense_statistics(X[:, full].toarray())
        return cls(center, scale)

    def transform(self, X: Matrix) -> Matrix:
        """A scaled copy of X (N, d), in its dtype. Sparse input stays sparse."""
        center, factor = self.center.astype(X.dtype), (1 / self.scale).astype(X.dtype)
        if not sparse.issparse(X):
            scaled = X - center
            scaled *= factor
            return scaled
        ones = sparse.csr_array(np.ones((X.shape[0], 1), X.dtype))
        scaled = sparse.csr_array(X - ones @ sparse.csr_array(center[None]))
        scaled.data *= factor[scaled.indices]
        return scaled

    def fold(self, layer: np.ndarray) -> np.ndarray:
        """Turn a layer (d + 1, L) on scaled inputs, biases last, into the same layer on raw inputs."""
        slopes = layer[:-1] / self.scale[:, None]
        return np.vstack([slopes, layer[-1] - self.center @ slopes])

    def unfold(self, layer: np.ndarray) -> np.ndarray:
        """Turn a layer (L + 1, k) that gives scaled targets, biases last, into one that gives raw targets."""
        layer = layer * self.scale
        layer[-1] += self.center
        return layer


def _dense_statistics(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n_rows, n_columns = X.shape
    sampled = n_rows > SAMPLE_ROWS
    rows = np.random.default_rng(0).choice(n_rows, SAMPLE_ROWS, replace=False) if sampled else slice(None)
    columns = np.array(X[rows].T, order="C")
    columns.sort()
    median = columns[:, columns.shape[1] // 2].astype(np.float64)
    deviations = columns - median[:, None]
    sizes = np.abs(deviations)
    sizes.sort()
    moved = np.count_nonzero(sizes, axis=1)
    quartile = sizes[np.arange(n_columns), -1 - moved // 4] + TINY
    deviations /= quartile[:, None]
    deviations.clip(-OUTLIER_FENCE, OUTLIER_FENCE, out=deviations)
    shift = deviations.mean(axis=1)
    squares = np.einsum("ij,ij->i", deviations, deviations)
    scale = quartile * np.sqrt(np.maximum(squares / np.maximum(moved, 1) - shift**2, 0))
    rare = moved < FEWEST_DEVIATIONS
    if sampled and rare.any():
        scale[rare] = _ranges(X, np.flatnonzero(rare))
    # Variation in the last digit or two is rounding, and the folded weights could not resolve it.
    varies = scale > 4 * np.finfo(X.dtype).eps * np.abs(median)
    return median + quartile * shift, np.where(varies, scale, np.inf)


def _ranges(X: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Largest less smallest value, taken over blocks of rows that stay in the cache."""
    step = 2**18 // X.shape[1] + 16
    high = low = X[0, columns].astype(np.float64)
    for first in range(0, len(X), step):
        block = X[first : first + step, columns]
        high, low = np.maximum(high, block.max(axis=0)), np.minimum(low, block.min(axis=0))
    return high - low
