"""How many independent observations a repeated or weighted row stands for.

A row that occurs a hundred times may be one observation that was copied or upweighted, or a hundred that
coincide, as the cells of XOR do. Copies must stay on one side of a held-out split, and observations must not.
So a row counts for as many observations as chance would have made equal to it, and at least for one.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.special import exprel

from shallownets.fitting.duplicates import first_equal_row
from shallownets.problem import Matrix

SINGLE_QUANTILE = 0.1  # A row this far up the weights is taken for a single observation.
ALLOWANCE = 1000  # further observations that a table is granted if nothing in it contradicts them


def count_observations(X: Matrix, T: np.ndarray, weights: np.ndarray, most: np.ndarray) -> np.ndarray:
    """Whole numbers (N,) from 1 to `most` (N,), for distinct rows [X T] of these total weights (N,)."""
    shares = weights / weights.sum()
    cell, target = first_equal_row(X), first_equal_row(T)
    cell_share, target_share = (np.bincount(group, shares)[group] for group in (cell, target))

    # The sample size follows from the light rows, whatever the unit of the weights. But if every cell shows
    # every target, or only ever one, then even the lightest row may be many observations.
    n_cells, n_targets = len(np.unique(cell)), len(np.unique(target))
    conflicts, absent = len(T) - n_cells, n_cells * n_targets - len(T)
    allowance = ALLOWANCE * (1 + conflicts) / (1 + min(conflicts, absent)) ** 3
    least_size = 1 / np.quantile(shares, SINGLE_QUANTILE, method="lower")

    # A cell's chance is that of its values if the columns were independent.
    chance, most_levels = np.ones(len(T)), 2
    for column_chances, levels in _value_chances(X, shares):
        chance, most_levels = chance * column_chances, max(most_levels, levels)
        if (least_size + allowance) * chance.max() < 1:
            break
    allowance /= most_levels - 1  # Many levels suggest measurements.
    seen = chance[np.unique(cell)]
    # A value that only one row has owes its chance to that row's own weight, and so shows nothing.
    size = _size_by_coverage(seen, least_size) * max(1 - most_levels / len(T), 0) + allowance

    # Each of three estimates of a row's observations is too low for some tables, so the largest is taken.
    # By independence, though a rare class may be usual in some cell:
    by_chance = size * np.minimum(chance * np.maximum(target_share, 1 / n_targets), shares)
    # By the cell's other targets, which show that it recurs even if the columns depend on each other:
    implied_share = (cell_share - shares) * target_share / np.maximum(1 - target_share, shares)
    by_other_targets = (least_size + allowance) * np.minimum(implied_share, shares)
    # As a lookup table, whose target follows from the cell. A few copies look the same, hence the root:
    by_lookup = np.minimum(allowance * chance * seen.sum() / (1 + conflicts) ** 3, np.sqrt(most) // 1)
    expected = np.max([by_chance, by_other_targets, by_lookup], axis=0)
    return np.minimum(expected, most).clip(min=1).astype(np.int64)


def _size_by_coverage(seen: np.ndarray, size: float) -> float:
    """The largest sample size, up to `size`, that would have missed all but the cells of these chances."""
    # The sum is Horvitz and Thompson's estimate of the chance of the cells that such a sample misses.
    while size > len(seen) and np.sum(1 / exprel(size * seen)) / size < 1 - seen.sum():
        size *= 0.8
    return size


def _value_chances(X: Matrix, shares: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    """For ever larger sets of columns: the product of each row's values' shares (N,), and the most levels."""
    order = np.arange(X.shape[1])
    if X.shape[0] <= ALLOWANCE and not sparse.issparse(X):
        # A column's copy or complement, as one-hot encoding makes, does not make a cell any less likely.
        shapes = np.abs(X - X[0]).T
        order = np.unique(first_equal_row(shapes / (shapes.max(axis=1, keepdims=True) + np.float32(1e-30))))
    order = np.random.default_rng(0).permutation(order)
    for columns in np.split(order, 2 ** np.arange((len(order) - 1).bit_length())):
        part = sparse.coo_array(X[:, columns])
        _, first, value = np.unique(part.col + 1j * part.data, return_index=True, return_inverse=True)
        zero_share = 1 - np.bincount(part.col, shares[part.row], len(columns))
        log_zero = np.log(zero_share.clip(min=1e-300))
        log_odds = np.log(np.bincount(value, shares[part.row])[value]) - log_zero[part.col]
        levels = np.bincount(part.col[first], minlength=len(columns)) + (zero_share > shares.min() / 2)
        yield np.exp(log_zero.sum() + np.bincount(part.row, log_odds, len(shares))), int(levels.max())
