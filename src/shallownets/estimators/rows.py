"""From validated arrays and sample weights to a `Problem`."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from shallownets.fitting.duplicates import as_bytes, first_equal_row
from shallownets.fitting.problem import Matrix, Problem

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


def holds_measurements(X: Matrix) -> np.ndarray:
    """(N,): the rows that would hardly recur by chance, so that equal ones are copies. NaN is a gap.

    There are none unless two or more columns each hold fractions and more than five distinct values.
    Nor does a row count that has only the commonest value, or a gap, in each such column. Where columns are
    mostly zero, such rows are a large part of the table.
    """
    X = X.toarray() if sparse.issparse(X) and X.shape[0] * X.shape[1] <= SMALL_CELLS else X
    if len(list(islice(_measured_columns(X), 2))) < 2:
        return np.zeros(X.shape[0], bool)
    if sparse.issparse(X):  # Its commonest value is zero.
        return (X.floor() != X).sum(axis=1) > 0
    distinct = np.unique(first_equal_row(X))  # Copies must not make their own values the commonest.
    measured = np.zeros(len(X), bool)
    sample = X[distinct[:: len(distinct) * X.shape[1] // SMALL_CELLS + 1]]
    for column, values, counts in _measured_columns(sample):
        commonest = values[counts.argmax()] if counts.max() > 1 else np.nan
        measured |= (X[:, column] != commonest) & ~np.isnan(X[:, column])
        if measured.all():
            break
    return measured


def _measured_columns(X: Matrix) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """The place of each column that holds measurements, its distinct values, and their counts."""
    if sparse.issparse(X):
        X = sparse.csc_array(X)
        fractions = np.flatnonzero(np.floor(X.data) < X.data)
        fractional = np.unique(np.searchsorted(X.indptr, fractions, "right") - 1)
        stored = ((place, X.data[X.indptr[place] : X.indptr[place + 1]]) for place in fractional)
        columns = ((place, np.append(own, 0) if len(own) < X.shape[0] else own) for place, own in stored)
    else:
        columns = ((place, own) for place, own in enumerate(X.T) if (np.floor(own) < own).any())
    for place, own in columns:
        values, counts = np.unique(own[~np.isnan(own)], return_counts=True)
        if len(values) > MOST_LEVELS:
            yield place, values, counts


def make_problem(
    X: Matrix,
    T: np.ndarray,
    weights: np.ndarray,
    widths: tuple[int, ...] = (),
    groups: np.ndarray | None = None,
    copies: np.ndarray | None = None,
) -> Problem:
    """Drop rows of zero weight, and merge equal rows of the same group.

    Equal rows are copies of one observation where the mask `copies` says so, which by default is where X
    `holds_measurements`. The others are separate observations, which a fold may part. A weight makes none.
    """
    labels = np.zeros(len(T), np.intp) if groups is None else groups
    if not weights.all():
        kept = np.flatnonzero(weights)
        X, T, weights, labels = X[kept], T[kept], weights[kept], labels[kept]
        copies = None if copies is None else copies[kept]
    if sparse.issparse(X):
        X = sparse.csr_array(X, copy=True)
        X.sum_duplicates()
        X.eliminate_zeros()
    counts, first = np.ones(len(T), np.int64), first_equal_row(X)
    if len(shared := np.flatnonzero(np.bincount(first)[first] > 1)):
        copies = holds_measurements(X) if copies is None else copies
        # A row's observations share its weight equally, so those of unequal weight stay apart.
        keys = [first[shared], T[shared], labels[shared], np.where(copies, 0, weights)[shared]]
        first[shared] = shared[first_equal_row(np.column_stack(keys))]
        rows = np.unique(first)
        X, T, labels, weights = X[rows], T[rows], labels[rows], np.bincount(first, weights)[rows]
        counts = np.where(copies[rows], 1, np.bincount(first)[rows])
    if len(T) <= SMALL_ROWS and len(T) * (X.shape[1] + T.shape[1]) <= SMALL_CELLS:
        X = X.toarray() if sparse.issparse(X) else X
        ranks = np.unique(weights / counts, return_inverse=True)[1]  # The order ignores the weights' unit.
        order = np.argsort(as_bytes(np.column_stack([X, T, labels, ranks])))
        X, T, labels, weights, counts = X[order], T[order], labels[order], weights[order], counts[order]
    # With this unit, the weights sum to Kish's effective sample size.
    unit = float(np.average(weights / counts, weights=weights / weights.max()))
    repeats = counts if counts.max() > 1 else None
    return Problem(X, T, weights / unit, widths, repeats, unit, None if groups is None else labels)
