"""Scaling of inputs and targets, which folds back into a layer's weights."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from shallownets.fitting.problem import Matrix

SAMPLE_CELLS, FEWEST_SAMPLE_ROWS = 2**17, 256
OUTLIER_FENCE = 10  # where robust scaling clips deviations, in their upper quartiles
# No scale is a smaller share of its column's centre than this, so that rounding errors are not magnified.
RESOLUTION = 1e-10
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
        """The standard one of `input_scalings`."""
        return cls(**vars(input_scalings(X).standard))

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


class InputScalings(NamedTuple):
    """Whether a column's far values are its signal or stray entries, only the targets can tell.

    `standard` suits the first case and `robust`, which clips them before it measures, the second.
    """

    standard: Scaling
    robust: Scaling

    def precision(self, dtype: np.dtype) -> np.dtype:
        """`dtype`, unless an offset such as a date's would cost a folded layer over half its digits."""
        offset = np.max(np.abs(self.robust.center) / self.robust.scale)
        return dtype if offset * np.sqrt(np.finfo(dtype).eps) < 1 else np.dtype(np.float64)


def input_scalings(X: Matrix) -> InputScalings:
    """Scale each column of X (N, d) by how far it typically moves when it leaves its median.

    For a bell-shaped column that is the standard deviation. But a column that is nearly always zero, such as
    a rare category or a border pixel, is not blown up.
    """
    if not sparse.issparse(X):
        return _dense_scalings(X)
    filled = np.bincount(X.indices, X.data != 0, X.shape[1])
    squares = np.bincount(X.indices, np.square(X.data, dtype=np.float64), X.shape[1])
    scale = np.where(squares > 0, np.sqrt(squares / np.maximum(filled, 1)), np.inf)
    scalings = InputScalings(*(Scaling(np.zeros(len(scale)), scale.copy()) for _ in range(2)))
    if (uneven := squares * filled > 4 * np.bincount(X.indices, np.abs(X.data), X.shape[1]) ** 2).any():
        # A few far values dominate these columns' squares, and hardly move their geometric means.
        entries = np.flatnonzero(uneven[X.indices] & (X.data != 0))
        columns, sizes = X.indices[entries], np.abs(X.data[entries], dtype=np.float64)
        typical = np.exp(np.bincount(columns, np.log(sizes))[columns] / filled[columns])
        clipped = np.bincount(columns, np.minimum(sizes, OUTLIER_FENCE * typical) ** 2)
        scalings.robust.scale[columns] = np.sqrt(clipped[columns] / filled[columns])
    # Centring only the columns that are over half full at most doubles the stored entries.
    if len(full := np.flatnonzero(filled > X.shape[0] / 2)):
        for scaling, dense in zip(scalings, _dense_scalings(X[:, full].toarray()), strict=True):
            scaling.center[full], scaling.scale[full] = dense.center, dense.scale
    return scalings


def _dense_scalings(X: np.ndarray) -> InputScalings:
    if len(X) > (size := max(SAMPLE_CELLS // X.shape[1], FEWEST_SAMPLE_ROWS)):
        # With each column's extremes in the sample, no rare value goes unseen.
        rows = np.random.default_rng(0).choice(len(X), size, replace=False)
        X = np.vstack([X[rows], *_extremes(X)])
    columns = np.array(X.T, order="C")
    columns.sort()
    median = columns[:, len(X) // 2].copy()
    columns -= median[:, None]
    sizes = np.abs(columns)
    sizes.sort()
    moved = np.count_nonzero(sizes, axis=1)
    fence = OUTLIER_FENCE * sizes[np.arange(len(sizes)), -1 - moved // 4].clip(
        max=sizes[:, -1] / OUTLIER_FENCE
    )

    def within(limit: np.ndarray) -> Scaling:
        deviations = columns.clip(-limit[:, None], limit[:, None], out=sizes)
        deviations /= np.where(limit > 0, limit, 1)[:, None]  # Their squares could overflow otherwise.
        shift = deviations.mean(axis=1).astype(np.float64)
        variance = np.einsum("ij,ij->i", deviations, deviations) / np.maximum(moved, 1) - shift**2
        scale = np.maximum(limit * np.sqrt(variance.clip(min=0)), RESOLUTION * np.abs(median))
        return Scaling(median + limit * shift, np.where(moved > 0, scale, np.inf))

    return InputScalings(within(sizes[:, -1].copy()), within(fence))


def _extremes(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's least and greatest value, taken over blocks of rows that stay in the cache."""
    blocks = np.array_split(X, min(X.size // 2**17 + 1, len(X)))
    lows, highs = zip(*((block.min(axis=0), block.max(axis=0)) for block in blocks), strict=True)
    return np.min(lows, axis=0), np.max(highs, axis=0)
