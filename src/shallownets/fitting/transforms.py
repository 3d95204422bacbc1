"""Linear transforms of the inputs to train on. Each folds into the first layer of the network."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import eigh

from shallownets.fitting.problem import Matrix
from shallownets.scaling import InputScalings, Scaling
from shallownets.slfn.inputs import row_blocks
from shallownets.slfn.threads import ordered_map

MOST_AXES, MOST_SPARSE_AXES = 3200, 1024  # principal axes; finding more would take longer than training
KEPT_VARIANCE, FEWEST_KEPT = 0.94, 16  # by the reduced transform; more trains slower, and less loses signal
FAR = 100.0  # robust scales from the centre, beyond which a value may be a stray entry


class InputTransforms:
    """The transforms of X (N, d), by name. Each is worked out when it is first asked for.

    "scaled" keeps everything. So does "robust", which exists if some column has outliers. "reduced" keeps the
    leading principal components, and exists if the columns are largely redundant. "whitened" gives every
    direction the same variance, and exists if some have very little.
    """

    def __init__(self, X: Matrix, scalings: InputScalings) -> None:
        self.X, self.scalings = X, scalings
        self._inputs: dict[str, Matrix] = {}

    def offers(self, name: str) -> bool:
        if name == "robust":
            return bool((self.scalings.standard.scale > 2 * self.scalings.robust.scale).any())
        return name == "scaled" or self.matrix(name) is not None

    def matrix(self, name: str) -> Matrix | None:
        """(d, m), which multiplies the scaled inputs. None leaves them as they are."""
        return getattr(self, f"_{name}")

    def width(self, name: str) -> tuple[float, bool]:
        """The entries that a transformed row stores, and whether it is dense."""
        matrix = self.matrix(name)
        if isinstance(matrix, np.ndarray):
            return matrix.shape[1], True
        return self.X.size / self.X.shape[0], not sparse.issparse(self.X)

    def inputs(self, name: str) -> Matrix:
        """The transformed rows (N, m), in the dtype of X. Only scaling keeps sparse X sparse."""
        if name not in self._inputs:
            with np.errstate(over="ignore"):
                self._inputs[name] = inputs = self._apply(self.matrix(name), self._scaling(name))
            if name == "robust":  # A saturated unit's output stays the same, and its gradient finite.
                values = inputs.data if sparse.issparse(inputs) else inputs
                values.clip(-FAR, FAR, out=values)
        return self._inputs[name]

    def fold(self, name: str, layer: np.ndarray) -> np.ndarray:
        """Turn a layer (m + 1, L) on the transformed rows into the same layer (d + 1, L) on X."""
        matrix = self.matrix(name)
        return self._scaling(name).fold(
            layer if matrix is None else np.vstack([matrix @ layer[:-1], layer[-1]])
        )

    def _scaling(self, name: str) -> Scaling:
        return self.scalings.robust if name == "robust" else self.scalings.standard

    def _apply(self, matrix: Matrix | None, scaling: Scaling) -> Matrix:
        X = self.X
        if matrix is None:
            return scaling.transform(X)
        if sparse.issparse(matrix):
            return scaling.transform(X) @ matrix
        # No scaled copy of X is made.
        layer = np.vstack([matrix, np.zeros(matrix.shape[1])])
        layer = np.ascontiguousarray(scaling.fold(layer), X.dtype)
        result = np.empty((X.shape[0], matrix.shape[1]), X.dtype)
        for _ in ordered_map(lambda block: block.times(layer, out=result[block.rows]), row_blocks(X)):
            pass
        return result

    @cached_property
    def _axes(self) -> tuple[np.ndarray, np.ndarray]:
        """Falling variances (m,) and their axes (d, m), less those that are only rounding."""
        n_rows, n_columns = self.X.shape
        if min(n_rows, n_columns) > MOST_AXES or (sparse.issparse(self.X) and n_columns > MOST_SPARSE_AXES):
            return np.empty(0), np.empty((n_columns, 0))
        count = max(4096, 5 * n_columns)
        rows = np.sort(np.random.default_rng(0).permutation(n_rows)[:count])
        sample = self.X[rows].toarray() if sparse.issparse(self.X) else self.X[rows]
        # Where it is quick, float64 resolves fainter axes.
        sample = self.scalings.standard.transform(sample if n_columns > 256 else sample.astype(np.float64))
        wide = n_columns > len(rows)
        variances, axes = eigh((sample @ sample.T if wide else sample.T @ sample) / len(sample), driver="evd")
        rounding = max(20 * np.finfo(sample.dtype).eps, 1e-10) * variances[-1]
        kept = np.flatnonzero(variances > rounding)[::-1]
        variances, axes = variances[kept], axes[:, kept]
        return variances, sample.T @ axes / np.sqrt(len(rows) * variances) if wide else axes

    @cached_property
    def _robust(self) -> Matrix | None:
        if not sparse.issparse(self.X):
            return None
        used = np.flatnonzero(np.isfinite(self.scalings.standard.scale))  # Empty columns only take up memory.
        identity = sparse.eye_array(self.X.shape[1], dtype=self.X.dtype, format="csr")
        return identity[:, used] if 0 < len(used) < self.X.shape[1] else None

    @cached_property
    def _scaled(self) -> Matrix | None:
        n_rows, n_columns = self.X.shape
        if sparse.issparse(self.X):
            return self._robust
        # With more columns than rows, the rows' own span holds all that can be learnt.
        return self._axes[1] if n_columns > 2 * n_rows and len(self._axes[0]) else None

    @cached_property
    def _reduced(self) -> np.ndarray | None:
        if self.X.shape[1] < 2 * FEWEST_KEPT or not len(self._axes[0]):
            return None
        variances, axes = self._axes
        count = 1 + int(np.searchsorted(np.cumsum(variances), KEPT_VARIANCE * variances.sum()))
        if count > len(variances) / 2:
            return None
        count = max(count, FEWEST_KEPT)
        evened = variances[:count] ** 0.8  # Faint components get more say, short of whitening.
        return axes[:, :count] * np.sqrt(evened / evened.mean() / variances[:count])

    @cached_property
    def _whitened(self) -> np.ndarray | None:
        if sparse.issparse(self.X) and self.X.nnz < 0.05 * np.prod(self.X.shape):
            return None  # A dense copy would dwarf the data.
        variances, axes = self._axes
        count = min(
            len(variances), self.X.shape[0] // 4
        )  # With fewer rows, the faintest axes are only noise.
        if count < 2 or variances[count - 1] > 0.02 * variances.mean():
            return None
        return axes[:, :count] / np.sqrt(variances[:count])
