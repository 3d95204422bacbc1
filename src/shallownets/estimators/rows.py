"""From validated arrays and sample weights to a `Problem`."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from shallownets.problem import Matrix, Problem

# Tables up to this size are put in a canonical form. Sorting larger ones would cost as much as fitting them.
SMALL_ROWS = 20_000
SMALL_CELLS = 2_000_000


def checked_weights(sample_weight: ArrayLike | None, n_rows: int) -> np.ndarray:
    """Sample weights as a float64 array (N,), or a ValueError that says what is wrong with them."""
    weights = np.asarray(1.0 if sample_weight is None else sample_weight, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}; expected ({n_rows},), one weight a row.")
    if not np.isfinite(weights).all() or weights.min() < 0:
        raise ValueError("sample_weight must be finite and not negative.")
    if not weights.any():
        raise ValueError("Every sample weight is zero; at least one must be positive.")
    return weights


def make_problem(X: Matrix, T: np.ndarray, weights: np.ndarray, groups: tuple[int, ...] = ()) -> Problem:
    """Drop rows of zero weight. In a small table, also merge equal rows and sort them.

    A fit on a small table is then exactly the same for any row order, for dense and sparse input, and for a
    weight of 3 and three copies. Nor can a copy of a training row leak into the rows held out from it.
    """
    if not weights.all():
        kept = np.flatnonzero(weights)
        X, T, weights = X[kept], T[kept], weights[kept]
    counted = False
    if len(T) <= SMALL_ROWS and len(T) * (X.shape[1] + T.shape[1]) <= SMALL_CELLS:
        X, T, weights = _merge_equal_rows(X.toarray() if sparse.issparse(X) else X, T, weights)
        counted = bool(weights.max() > 1 and (weights % 1 == 0).all() and _is_discrete(X))
    elif sparse.issparse(X):
        X = sparse.csr_array(X)
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
    unit = 1.0 if counted else float(weights.mean())
    return Problem(X, T, weights / unit, groups, counted, unit)


def _merge_equal_rows(
    X: np.ndarray, T: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    table = np.ascontiguousarray(np.hstack([X, T]))
    as_bytes = table.view(np.dtype((np.void, table.itemsize * table.shape[1]))).ravel()
    _, first, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
    return X[first], T[first], np.bincount(inverse, weights)


def _is_discrete(X: np.ndarray) -> bool:
    """Could independent rows be equal by chance? Equal rows of measurements are copies, not more evidence."""
    levels = 1 + np.count_nonzero(np.diff(np.sort(X, axis=0), axis=0), axis=0)
    whole = (X % 1 == 0).all(axis=0)
    few_cells = np.log(levels).sum() <= 3 * np.log(len(X))
    return bool(few_cells and (whole | (levels <= len(X) / 2)).all())
