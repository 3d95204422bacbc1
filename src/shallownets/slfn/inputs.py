"""The inputs X, cut into blocks of rows, and their two products with X̃ = [X 1]."""

import warnings
from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from shallownets.slfn.activations import Activation

BLOCK_ROWS = 2048


def as_inputs(X: Any) -> Any:
    """X as an array or a SciPy CSR matrix: in float32 if it is so already, and otherwise in float64."""
    X = X.tocsr() if hasattr(X, "tocsr") else np.asarray(X)
    if X.ndim != 2 or 0 in X.shape:
        raise ValueError(f"X must have shape (rows, features), with at least one of each, not {X.shape}")
    return X if X.dtype in (np.float32, np.float64) else X.astype(np.float64)


def as_matrix(name: str, values: Any, rows: int, dtype: Any) -> np.ndarray:
    """A C-ordered array of `dtype` with this many rows, or a ValueError."""
    matrix = np.ascontiguousarray(values, dtype=dtype)
    if matrix.ndim != 2 or len(matrix) != rows or not matrix.size:
        raise ValueError(f"{name} must be a matrix of {rows} rows, but has shape {matrix.shape}")
    return matrix


def require_finite(name: str, values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise ValueError(f"{name} holds NaN or infinity")
    return values


class Block:
    """Some consecutive rows of X. Its products take and give arrays of X's dtype."""

    def __init__(self, X: Any, rows: slice) -> None:
        self.rows = rows
        self._whole = X

    @property
    def X(self) -> Any:
        return self._whole[self.rows]  # On demand, since slicing a sparse matrix copies it.

    def _product(self, dense: np.ndarray, out: np.ndarray, transposed: bool) -> None:
        X = self.X.T if transposed else self.X
        if isinstance(X, np.ndarray):
            np.matmul(X, dense, out=out)
        else:
            out[:] = X @ dense

    def _without_biases(self, weights: np.ndarray, out: np.ndarray | None) -> np.ndarray:
        if out is None:
            out = np.empty((self.rows.stop - self.rows.start, weights.shape[1]), self._whole.dtype)
        self._product(weights[:-1], out, transposed=False)
        if not np.isfinite(out[:, 0]).all():  # Far cheaper than a pass over X, and NaN or inf always shows.
            require_finite("X", self.X if isinstance(self.X, np.ndarray) else self.X.data)
        return out

    def times(self, weights: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """X̃W: (n, L) from weights (d + 1, L). Raises ValueError if these rows are not finite."""
        out = self._without_biases(weights, out)
        out += weights[-1]
        return out

    def hidden(
        self, weights: np.ndarray, activation: Activation, out: np.ndarray | None = None
    ) -> np.ndarray:
        """H = σ(X̃W), as for `times`."""
        return activation.apply(self.times(weights, out))

    def transposed_times(self, D: np.ndarray) -> np.ndarray:
        """X̃ᵀD: (d + 1, L) from D (n, L)."""
        out = np.empty((self._whole.shape[1] + 1, D.shape[1]), self._whole.dtype)
        self._product(D, out[:-1], transposed=True)
        np.matmul(np.ones(len(D), D.dtype), D, out=out[-1])
        return out


class ZeroSkippingBlock(Block):
    """A block whose products run in the compiled kernel. If `reused`, it keeps its compressed forms."""

    def __init__(self, X: Any, rows: slice, reused: bool) -> None:
        super().__init__(X, rows)
        self._reused = reused
        self._compressed: dict[bool, Any] = {}

    def _product(self, dense: np.ndarray, out: np.ndarray, transposed: bool) -> None:
        from shallownets.slfn import sparse  # Only large inputs are worth the wait for Numba.

        matrix = self._compressed.get(transposed)
        if matrix is None:
            X = np.ascontiguousarray(self.X if isinstance(self.X, np.ndarray) else self.X.toarray())
            if not (self._reused or transposed) and sparse.suits_one_pass(dense):
                return sparse.multiply_in_one_pass(X, dense, out)
            matrix = sparse.compress(X.T if transposed else X)
            if self._reused:
                self._compressed[transposed] = sparse.Compressed(*map(np.copy, matrix))
        sparse.multiply(matrix, dense, out)

    def hidden(
        self, weights: np.ndarray, activation: Activation, out: np.ndarray | None = None
    ) -> np.ndarray:
        from shallownets.slfn import sparse

        if activation.tanh_gain is None or weights.dtype != np.float32:
            return super().hidden(weights, activation, out)
        out = self._without_biases(weights, out)
        sparse.add_and_squash(out, weights[-1].copy(), np.float32(activation.tanh_gain))
        return out


@cache
def _kernel_works(dtype: np.dtype) -> bool:
    """Try the kernel on a small product. It is built on Numba's internals, which a new version may change."""
    X = np.arange(35, dtype=dtype).reshape(5, 7) % 3
    try:
        from shallownets.slfn import sparse

        if not (sparse.multiply(sparse.compress(X), X.T, np.empty((5, 5), dtype)) == X @ X.T).all():
            raise ArithmeticError("wrong product")
    except Exception as error:
        warnings.warn(f"Using BLAS, as the faster kernel for sparse data failed: {error!r}", stacklevel=2)
        return False
    return True


def skips_zeros(X: Any) -> bool:
    """Whether X is large, and so sparse that the compiled kernel beats both BLAS and SciPy."""
    rows, features = X.shape
    if rows * features < 2**22 or not 128 <= features <= 4096:  # Wider, and a panel leaves the cache.
        return False
    if isinstance(X, np.ndarray):
        return bool(np.mean(X[:: rows // 64 + 1] != 0) < 0.25)
    return X.nnz > 0.05 * rows * features


def row_blocks(X: Any, reused: bool = False, units: int = 128) -> list[Block]:
    """Equal blocks of `as_inputs(X)`, to be multiplied by about `units` columns, many times if `reused`."""
    kind: Callable[[Any, slice], Block] = Block
    if skips_zeros(X) and _kernel_works(X.dtype):
        kind, size = partial(ZeroSkippingBlock, reused=reused), BLOCK_ROWS
    else:
        # Few units need more rows to outweigh Python's overhead. A block's share of the gradient,
        # (d + 1, L), should cost no more to add up than its H.
        size = max(BLOCK_ROWS * 128 // min(max(units, 32), 128), X.shape[1])
    count = -(-X.shape[0] // size)
    edges = [X.shape[0] * index // count for index in range(count + 1)]
    return [kind(X, slice(*pair)) for pair in pairwise(edges)]
