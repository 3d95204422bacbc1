"""The features that each column stands for, and so how a network's weights make up its lookup table.

A number's features are its standardised value, a ramp from 0 to 1 across each bin (the piecewise-linear
encoding of Gorishniy, Rubachev and Babenko, 2022) and a gap indicator. A category's are one-hot.
A column has as many features as table rows: the value takes the first, and a ramp that of its upper knot.
"""

from collections.abc import Collection
from typing import NamedTuple, Self

import numpy as np

from shallownets.fitting.tabular.bins import Bins
from shallownets.fitting.tabular.recipe import Recipe, Style


class Basis(NamedTuple):
    """The last four arrays have a float32 for each table row."""

    first: np.ndarray
    n_numbers: int
    share: np.ndarray  # of the training weight, that falls on the row
    line: np.ndarray  # the standardised value at a knot
    ramp_mean: np.ndarray  # which is subtracted from the ramp
    amplitude: np.ndarray  # a fixed factor on the feature; 0 if training never saw it vary

    @classmethod
    def fit(
        cls,
        bins: Bins,
        shares: np.ndarray,
        rows: float,
        recipe: Recipe,
        style: Style,
        ignored: Collection[int],
    ) -> Self:
        """From `row_shares`, and the effective number of rows. The `ignored` columns get no features."""
        line, ramp_mean, amplitude = np.zeros((3, bins.first[-1]))
        bin_amplitude = style.bin_amplitude / np.sqrt(1 + recipe.bin_prior / rows)
        for column in range(len(bins.first) - 1):
            own = bins.rows(column)
            counts = rows * shares[own]
            if np.count_nonzero(counts) < 2 or column in ignored:
                continue
            if column >= bins.n_numbers:
                amplitude[own] = counts / (counts + recipe.level_prior + 1e-300)
                continue
            knots, known = slice(own.start, own.stop - 1), counts[:-1] / counts[:-1].sum()
            line[knots] = _standardised(bins.knots[knots], known, style.clip)
            ramp_mean[knots] = np.cumsum(known[::-1])[::-1]
            # The ramps to the two far knots stay at 0, so only the value goes on beyond the training range.
            ramps = amplitude[own.start + 2 : own.stop - 2]
            ramps[:] = bin_amplitude * (8 / max(len(ramps), 8)) ** style.bin_decay
            amplitude[own.start], amplitude[own.stop - 1] = recipe.line_amplitude, counts[-1] > 0
        return cls(bins.first, bins.n_numbers, *np.array([shares, line, ramp_mean, amplitude], np.float32))


def row_shares(bins: Bins, positions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of the weight that falls on each table row. A column's shares sum to 1."""
    shares = []
    for column, size in zip(positions.T, np.diff(bins.first), strict=True):
        below = column.astype(np.intp)
        upper = weights * (column - below)
        shares.append(
            np.bincount(below, weights - upper, size) + np.bincount(below + 1, upper, size + 1)[:-1]
        )
    return np.concatenate(shares) / weights.sum()


def _standardised(knots: np.ndarray, shares: np.ndarray, clip: float) -> np.ndarray:
    """The knots' z-scores under these shares, softly clipped as in Holzmüller and others (2024)."""
    if knots[-2] == knots[1]:
        return np.zeros(len(knots))
    scores = (knots - knots[1]) / (knots[-2] - knots[1])
    scores -= shares @ scores
    scores /= np.sqrt(shares @ scores**2 + 1e-12)
    scores /= np.hypot(1, scores / clip)
    return scores - shares @ scores
