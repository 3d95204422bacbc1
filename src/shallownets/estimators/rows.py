"""From validated arrays and sample weights to a `Problem`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from shallownets.fitting.duplicates import as_bytes, first_equal_row
from shallownets.fitting.repeats import count_observations
from shallownets.problem import Matrix, Problem

# Tables up to this size are also made dense and sorted, so that their fit is the same to the last digit for
# any row order and storage. For larger ones that would cost as much as the fit.
SMALL_ROWS = 20_000
SMALL_CELLS = 2_000_000


class Batch(NamedTuple):
    """Rows as the caller gave them, with the fields of a `Problem`."""

    X: Matrix
    T: np.ndarray
    weights: np.ndarray
    groups: tuple[int, ...]

    def joined(self, later: "Batch") -> "Batch":
        parts = [self.X, later.X]
        dense = not any(map(sparse.issparse, parts))
        X = np.vstack(parts) if dense else sparse.vstack(list(map(sparse.csr_array, parts)))
        return Batch(X, np.vstack([self.T, later.T]), np.append(self.weights, later.weights), self.groups)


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


def make_problem(
    X: Matrix, T: np.ndarray, weights: np.ndarray, groups: tuple[int, ...] = (), whole: bool = True
) -> Problem:
    """Drop rows of zero weight, and merge equal rows: a weight of 3 and three copies give one problem.

    Unless these are the `whole` data, they cannot show that a weight is a count, and it is not taken for one.
    """
    if not weights.all():
        kept = np.flatnonzero(weights)
        X, T, weights = X[kept], T[kept], weights[kept]
    if sparse.issparse(X):
        X = sparse.csr_array(X, copy=True)
        X.sum_duplicates()
        X.eliminate_zeros()
    most = np.maximum(weights, 1) if whole else np.ones(len(weights))  # observations in each row
    first = first_equal_row(X)
    if len(shared := np.flatnonzero(np.bincount(first)[first] > 1)):
        first[shared] = shared[first_equal_row(np.column_stack([first[shared], T[shared]]))]
        rows = np.unique(first)
        X, T = X[rows], T[rows]
        weights, most = np.bincount(first, weights)[rows], np.bincount(first, most)[rows]
    if len(T) <= SMALL_ROWS and len(T) * (X.shape[1] + T.shape[1]) <= SMALL_CELLS:
        X = X.toarray() if sparse.issparse(X) else X
        order = np.argsort(as_bytes(np.hstack([X, T])))
        X, T, weights, most = X[order], T[order], weights[order], most[order]
    counts = count_observations(X, T, weights, most) if most.max() > 1 else None
    # With this unit, the weights sum to Kish's effective sample size.
    unit = float(np.average(weights if counts is None else weights / counts, weights=weights / weights.max()))
    return Problem(X, T, weights / unit, groups, counts, unit)
