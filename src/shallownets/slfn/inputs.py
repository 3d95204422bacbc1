"""The inputs X, cut into blocks of rows, and their two products with X̃ = [X 1]."""

from itertools import pairwise
from typing import Any

import numpy as np

BLOCK_ROWS = 4096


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
    """Some consecutive rows of X."""

    def __init__(self, X: Any, rows: slice) -> None:
        self.rows = rows
        self.X = X[rows]

    def times(self, weights: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """X̃W: (n, L) from weights (d + 1, L). Raises ValueError if these rows are not finite."""
        dense = isinstance(self.X, np.ndarray)
        Z = np.add(self.X @ weights[:-1], weights[-1], out=out)
        if not np.isfinite(Z[:, 0]).all():
            require_finite("X", self.X if dense else self.X.data)
        return Z

    def transposed_times(self, D: np.ndarray) -> np.ndarray:
        """X̃ᵀD: (d + 1, L) from D (n, L)."""
        return np.vstack([self.X.T @ D, D.sum(axis=0)])


def row_blocks(X: Any, reused: bool = False) -> list[Block]:
    """Equal blocks of `as_inputs(X)`. `reused` says that each will be multiplied many times."""
    count = -(-X.shape[0] // BLOCK_ROWS)
    edges = [X.shape[0] * index // count for index in range(count + 1)]
    return [Block(X, slice(*pair)) for pair in pairwise(edges)]
