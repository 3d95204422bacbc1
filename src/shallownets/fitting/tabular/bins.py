"""Each cell of a table as a position among its column's rows of a lookup table.

A number's rows are its knots, and then one for a gap. A value between two knots has a fractional position.
A category's rows are one for a gap, one for each level, and one for all other levels.
"""

from typing import NamedTuple, Self

import numpy as np

from shallownets.common.jit import compiled

REACH = 10.0  # training ranges beyond either end, up to which a number still has an effect


class Bins(NamedTuple):
    """The columns are the numbers, and then the categories."""

    first: np.ndarray  # (columns + 1,): where each column's rows start
    knots: np.ndarray  # (the numbers' rows,): the value at each, halved so that no difference overflows
    n_numbers: int

    @classmethod
    def fit(cls, numbers: np.ndarray, n_levels: list[int], n_bins: int) -> Self:
        """From numbers (N, n) with NaN for gaps, and each category's number of levels."""
        knots = [np.append(_knots(column, n_bins), np.nan) for column in numbers.T]
        sizes = [*map(len, knots), *(count + 2 for count in n_levels)]
        return cls(np.cumsum([0, *sizes]), np.concatenate([[], *knots]), len(knots))

    def rows(self, column: int) -> slice:
        return slice(self.first[column], self.first[column + 1])

    def positions(self, numbers: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """(N, columns) in float32, from numbers (N, n) and level codes (N, c) with −1 for a gap."""
        positions = np.empty((len(numbers), len(self.first) - 1), np.float32)
        _locate(np.require(numbers.T, requirements=["C", "W"]), self.knots, self.first, positions)
        np.add(codes, 1, out=positions[:, self.n_numbers :], casting="unsafe")
        return positions


def _knots(values: np.ndarray, n_bins: int) -> np.ndarray:
    """Quantiles of the distinct values, which copies of a row cannot move, and a far knot at either end."""
    distinct = np.unique(values[~np.isnan(values)] / 2)
    if not len(distinct):
        distinct = np.zeros(1)
    inner = distinct[np.linspace(0, len(distinct) - 1, min(n_bins + 1, len(distinct))).round().astype(int)]
    limit = np.finfo(float).max / 2
    with np.errstate(over="ignore"):
        reach = REACH * (inner[-1] - inner[0])
        return np.concatenate([[inner[0] - reach], inner, [inner[-1] + reach]]).clip(-limit, limit)


@compiled()
def _locate(columns: np.ndarray, knots: np.ndarray, first: np.ndarray, positions: np.ndarray) -> None:
    block = 256  # rows whose positions stay in the cache while each column is written
    below = np.empty(block, np.uint64)
    for start in range(0, len(positions), block):
        for column in range(len(columns)):
            values, own = columns[column, start : start + block], knots[first[column] : first[column + 1] - 1]
            # A binary search with no branches, for the whole block at once, so that the loads overlap.
            below[:] = 0
            left = len(own) - 1
            while left > 1:
                half = np.uint64(left // 2)
                for i in range(len(values)):
                    below[i] += half * np.uint64(own[below[i] + half] <= values[i] / 2)
                left -= left // 2
            for i in range(len(values)):
                low, high = own[below[i]], own[below[i] + np.uint64(1)]
                fraction = min(max((values[i] / 2 - low) / (high - low), 0.0), 1.0) if high > low else 0.0
                positions[start + i, column] = len(own) if np.isnan(values[i]) else below[i] + fraction
