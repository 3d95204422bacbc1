"""From validated arrays and sample weights to a `Problem`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from shallownets.fitting.duplicates import as_bytes, first_equal_row
from shallownets.problem import Matrix, Problem

# Tables up to this size are also made dense and sorted, so that their fit is the same to the last digit for
# any row order and storage. For larger ones that would cost as much as the fit.
SMALL_ROWS = 20_000
SMALL_CELLS = 2_000_000
MOST_LEVELS = 5  # A column with no more distinct values is discrete, even if they are fractions.


class Batch(NamedTuple):
    """Rows as the caller gave them, with the fields of a `Problem`."""

    X: Matrix
    T: np.ndarray
    weights: np.ndarray
    widths: tuple[int, ...]

    def joined(self, later: "Batch") -> "Batch":
        parts = [self.X, later.X]
        dense = not any(map(sparse.issparse, parts))
        X = np.vstack(parts) if dense else sparse.vstack(list(map(sparse.csr_array, parts)))
        return Batch(X, np.vstack([self.T, later.T]), np.append(self.weights, later.weights), self.widths)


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


def checked_groups(groups: ArrayLike | None, weights: np.ndarray) -> np.ndarray | None:
    """Group labels as whole numbers (N,), or a ValueError that says what is wrong with them."""
    if groups is None:
        return None
    labels = np.asarray(groups)
    if labels.shape != weights.shape:
        raise ValueError(f"groups has shape {labels.shape}; expected {weights.shape}, one label a row.")
    try:
        distinct, numbers = np.unique(labels, return_inverse=True)
        complete = (distinct == distinct).all()
    except TypeError:  # None and pandas' NA cannot be ordered.
        complete = False
    if not complete:
        raise ValueError("groups must have a label for every row, and all labels must be of one type.")
    if not np.ptp(numbers[weights > 0]):
        raise ValueError("groups holds only one group, so none can be held out. Leave groups out.")
    return numbers


def holds_measurements(X: Matrix) -> bool:
    """Whether two or more columns each hold fractions and more than five distinct values. NaN is a gap.

    Rows of such a table hardly ever coincide by chance, so equal rows are taken for copies.
    """
    if sparse.issparse(X):
        X = sparse.csc_array(X)
        stored = np.split(X.data, X.indptr[1:-1])
        columns = (np.append(each, 0) if len(each) < X.shape[0] else each for each in stored if len(each))
    else:
        columns = iter(X.T)
    fractional = (values for values in columns if (np.floor(values) < values).any())
    measured = (True for values in fractional if len(np.unique(values[~np.isnan(values)])) > MOST_LEVELS)
    return next(measured, False) and next(measured, False)


def make_problem(
    X: Matrix,
    T: np.ndarray,
    weights: np.ndarray,
    widths: tuple[int, ...] = (),
    groups: np.ndarray | None = None,
    copies: bool | None = None,
) -> Problem:
    """Drop rows of zero weight, and merge equal rows of the same group.

    Equal rows are `copies` of one observation, or else separate observations, which a fold may part.
    By default they are copies if X `holds_measurements`. A weight never makes more observations.
    """
    labels = np.zeros(len(T), np.intp) if groups is None else groups
    if not weights.all():
        kept = np.flatnonzero(weights)
        X, T, weights, labels = X[kept], T[kept], weights[kept], labels[kept]
    if sparse.issparse(X):
        X = sparse.csr_array(X, copy=True)
        X.sum_duplicates()
        X.eliminate_zeros()
    counts, first = np.ones(len(T), np.int64), first_equal_row(X)
    if len(shared := np.flatnonzero(np.bincount(first)[first] > 1)):
        copies = holds_measurements(X) if copies is None else copies
        # A row's observations share its weight equally, so those of unequal weight stay apart.
        keys = [first[shared], T[shared], labels[shared], *([] if copies else [weights[shared]])]
        first[shared] = shared[first_equal_row(np.column_stack(keys))]
        rows = np.unique(first)
        X, T, labels, weights = X[rows], T[rows], labels[rows], np.bincount(first, weights)[rows]
        counts = counts[rows] if copies else np.bincount(first)[rows]
    if len(T) <= SMALL_ROWS and len(T) * (X.shape[1] + T.shape[1]) <= SMALL_CELLS:
        X = X.toarray() if sparse.issparse(X) else X
        ranks = np.unique(weights / counts, return_inverse=True)[1]  # The order ignores the weights' unit.
        order = np.argsort(as_bytes(np.column_stack([X, T, labels, ranks])))
        X, T, labels, weights, counts = X[order], T[order], labels[order], weights[order], counts[order]
    # With this unit, the weights sum to Kish's effective sample size.
    unit = float(np.average(weights / counts, weights=weights / weights.max()))
    repeats = counts if counts.max() > 1 else None
    return Problem(X, T, weights / unit, widths, repeats, unit, None if groups is None else labels)
