"""Linear views of the inputs to train on. Each folds into the first layer, and leaves a plain network."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import eigh

from shallownets.problem import Matrix
from shallownets.scaling import Scaling
from shallownets.slfn.inputs import row_blocks
from shallownets.slfn.threads import ordered_map

MOST_AXES, MOST_SPARSE_AXES = 3200, 1024  # Finding more would take longer than training.
KEPT_VARIANCE = 0.89
WILD = 30  # A scaled value beyond this is an outlier, or from a very heavy tail.


class Bases:
    """The views of X (N, d), by name. Each is worked out when it is first asked for.

    "scaled" keeps everything. "reduced" keeps the leading principal components, a little evened out, and
    exists if the columns are largely redundant. "whitened" gives every direction the same variance, and
    exists if some have very little.
    """

    def __init__(self, X: Matrix, scaling: Scaling) -> None:
        self.X, self.scaling = X, scaling
        self._inputs: dict[str, Matrix] = {}

    def offers(self, name: str) -> bool:
        return name == "scaled" or self.matrix(name) is not None

    def matrix(self, name: str) -> Matrix | None:
        """(d, m), which takes scaled inputs to the view. None for "scaled" means that they are the view."""
        return getattr(self, f"_{name}")

    def inputs(self, name: str) -> Matrix:
        """The view (N, m), in the dtype of X. Only the scaled view of sparse X is sparse."""
        if name not in self._inputs:
            self._inputs[name] = self._view(self.matrix(name))
        return self._inputs[name]

    def has_outliers(self) -> bool:
        scaled = self.inputs("scaled") if self.matrix("scaled") is None else self.scaling.transform(self.X)
        return bool(max(scaled.max(), -scaled.min()) > WILD)

    def fold(self, name: str, layer: np.ndarray) -> np.ndarray:
        """Turn a layer (m + 1, L) on the view into the same layer (d + 1, L) on X."""
        matrix = self.matrix(name)
        return self.scaling.fold(layer if matrix is None else np.vstack([matrix @ layer[:-1], layer[-1]]))

    def _view(self, matrix: Matrix | None) -> Matrix:
        X = self.X
        if matrix is None:
            return self.scaling.transform(X)
        if sparse.issparse(matrix):
            return self.scaling.transform(X) @ matrix
        # No scaled copy of X is made.
        layer = np.vstack([matrix, np.zeros(matrix.shape[1])])
        layer = np.ascontiguousarray(self.scaling.fold(layer), X.dtype)
        view = np.empty((X.shape[0], matrix.shape[1]), X.dtype)
        for _ in ordered_map(lambda block: block.times(layer, out=view[block.rows]), row_blocks(X)):
            pass
        return view

    @cached_property
    def _axes(self) -> tuple[np.ndarray, np.ndarray]:
        """Falling variances (m,) and their axes (d, m), less those that are only rounding."""
        n_rows, n_columns = self.X.shape
        if min(n_rows, n_columns) > MOST_AXES or (sparse.issparse(self.X) and n_columns > MOST_SPARSE_AXES):
            return np.empty(0), np.empty((n_columns, 0))
        count = max(4096, 5 * n_columns)
        rows = np.sort(np.random.default_rng(0).permutation(n_rows)[:count])
        sample = self.X[rows].toarray() if sparse.issparse(self.X) else self.X[rows]
        sample = self.scaling.transform(sample if n_columns > 256 else sample.astype(np.float64))
        wide = n_columns > len(rows)
        tame = np.abs(sample).max(axis=1) <= WILD
        if not wide and 0.5 < tame.mean() < 1:  # An outlier would claim an axis for itself.
            sample = sample[tame]
        variances, axes = eigh((sample @ sample.T if wide else sample.T @ sample) / len(sample), driver="evd")
        rounding = max(20 * np.finfo(sample.dtype).eps, 1e3 * np.finfo(self.X.dtype).eps ** 2) * variances[-1]
        kept = np.flatnonzero(variances > rounding)[::-1]
        variances, axes = variances[kept], axes[:, kept]
        return variances, sample.T @ axes / np.sqrt(len(rows) * variances) if wide else axes

    @cached_property
    def _scaled(self) -> Matrix | None:
        n_rows, n_columns = self.X.shape
        if sparse.issparse(self.X):  # Empty columns would only take up memory.
            used = np.flatnonzero(np.isfinite(self.scaling.scale))
            identity = sparse.eye_array(n_columns, dtype=self.X.dtype, format="csr")
            return identity[:, used] if 0 < len(used) < n_columns else None
        # With more columns than rows, the rows' own span holds all that can be learnt.
        return self._axes[1] if n_columns > 2 * n_rows and len(self._axes[0]) else None

    @cached_property
    def _reduced(self) -> np.ndarray | None:
        if self.X.shape[1] < 32 or not len(self._axes[0]):
            return None
        variances, axes = self._axes
        count = 1 + int(np.searchsorted(np.cumsum(variances), KEPT_VARIANCE * variances.sum()))
        if count > len(variances) / 2:
            return None
        count = max(count, 16)
        evened = variances[:count] ** 0.8
        return axes[:, :count] * np.sqrt(evened / evened.mean() / variances[:count])

    @cached_property
    def _whitened(self) -> np.ndarray | None:
        if sparse.issparse(self.X) and self.X.nnz < 0.05 * np.prod(self.X.shape):
            return None  # The view would dwarf the data.
        variances, axes = self._axes
        count = min(len(variances), self.X.shape[0] // 4)  # Any more, and the rows could not pin them down.
        if count < 2 or variances[count - 1] > 0.02 * variances.mean():
            return None
        return axes[:, :count] / np.sqrt(variances[:count])
