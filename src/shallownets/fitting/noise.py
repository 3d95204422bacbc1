"""Noise for Adam to add to its inputs, served as slices of one table so that it costs next to nothing."""

import numpy as np
from scipy import sparse

from shallownets.fitting.problem import Problem
from shallownets.slfn.threads import ordered_map

GAUSSIAN_VALUES = 2**15
CELL_ROWS, MOST_CELLS = 25, 256  # for each class
LOCAL_SHARE = 2.0  # times the Gaussian noise's standard deviation


class InputNoise:
    """A row's noise is the sum of two slices of `table`, each as long as the row.

    One is Gaussian. For classes, the other is how a nearby row of the same class departs from the mean of
    its neighbours, which is a direction in which that class is known to vary.
    """

    def __init__(self, problem: Problem, deviation: float, rng: np.random.Generator) -> None:
        n_rows, self._width = problem.X.shape
        self._rng, self._gaussian, self._local = rng, deviation > 0, deviation > 0 and bool(problem.widths)
        parts = [np.zeros(self._width, np.float32)]
        if self._gaussian:
            parts.append(deviation * rng.standard_normal(GAUSSIAN_VALUES + self._width, np.float32))
        if self._local:
            cell = _cells(problem, rng)
            order, sizes = np.argsort(cell, kind="stable"), np.bincount(cell)
            self._size, self._first = sizes[cell], (np.cumsum(sizes) - sizes)[cell]
            shares = (1 / self._size).astype(problem.X.dtype)
            means = sparse.csr_array((shares, (cell, np.arange(n_rows)))) @ problem.X
            departures = problem.X[order]
            departures -= np.repeat(means, sizes, axis=0)
            departures *= LOCAL_SHARE * deviation
            parts.append(departures.ravel())
        self.table = np.concatenate(parts, dtype=np.float32)

    def offsets(self, rows: np.ndarray, share: float = 1.0) -> np.ndarray:
        """Where the slices start for these row numbers: (..., 2). All but a `share` start at 0, on zeros."""
        offsets = np.zeros((*rows.shape, 2), np.int64)
        if self._gaussian:
            offsets[..., 0] = self._width + self._rng.integers(GAUSSIAN_VALUES, size=rows.shape)
        if self._local:
            member = self._first[rows] + (self._rng.random(rows.shape) * self._size[rows]).astype(np.int64)
            offsets[..., 1] = GAUSSIAN_VALUES + (2 + member) * self._width
        return offsets * (self._rng.random(offsets.shape) < share) if self._gaussian else offsets


def _cells(problem: Problem, rng: np.random.Generator) -> np.ndarray:
    """A number (N,) for each row: which of some random rows with the same labels it is nearest to."""
    # Sums of whole numbers are exact, so equal rows of T get equal codes.
    _, label = np.unique(problem.T @ rng.integers(2**32, size=problem.T.shape[1]), return_inverse=True)
    order = rng.permutation(len(label))
    order = order[np.argsort(label[order], kind="stable")]
    classes = np.split(order, np.cumsum(np.bincount(label))[:-1])

    def nearest(rows: np.ndarray) -> np.ndarray:
        anchors = problem.X[rows[: min(len(rows) // CELL_ROWS + 1, MOST_CELLS)]]
        halves = np.square(anchors).sum(axis=1) / 2
        blocks = np.array_split(rows, len(rows) // 1024 + 1)
        return rows[
            np.concatenate([(problem.X[block] @ anchors.T - halves).argmax(axis=1) for block in blocks])
        ]

    anchor = np.empty(len(label), np.int64)
    anchor[order] = np.concatenate(list(ordered_map(nearest, classes)))
    return np.unique(anchor, return_inverse=True)[1]
