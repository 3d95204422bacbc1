"""The features that each column stands for, and so how a network's weights make up its lookup table.

A number's features are its standardised value, a ramp from 0 to 1 across each bin (the piecewise-linear
encoding of Gorishniy, Rubachev and Babenko, 2022) and a gap indicator. A category's are one-hot.
A column has as many features as table rows: the value takes the first, and a ramp that of its upper knot.
"""

from typing import NamedTuple, Self

import numpy as np

from shallownets.fitting.tabular.bins import Bins
from shallownets.fitting.tabular.recipe import Recipe


class Basis(NamedTuple):
    """The last four arrays have a float32 for each table row."""

    first: np.ndarray
    n_numbers: int
    share: np.ndarray  # of the training weight, that falls on the row
    line: np.ndarray  # the standardised value at a knot
    ramp_mean: np.ndarray  # which is subtracted from the ramp
    amplitude: np.ndarray  # a fixed factor on the feature; 0 if training never saw it vary

    @classmethod
    def fit(cls, bins: Bins, positions: np.ndarray, weights: np.ndarray, recipe: Recipe, clip: float) -> Self:
        share, line, ramp_mean, amplitude = np.zeros((4, bins.first[-1]))
        bin_amplitude = recipe.bin_amplitude / np.sqrt(1 + recipe.bin_prior / weights.sum())
        for column in range(positions.shape[1]):
            rows = bins.rows(column)
            counts = _row_weights(positions[:, column], weights, rows.stop - rows.start)
            share[rows] = counts / counts.sum()
            if np.count_nonzero(counts) < 2:
                continue
            if column >= bins.n_numbers:
                amplitude[rows] = counts / (counts + recipe.level_prior + 1e-300)
                continue
            knots, known = slice(rows.start, rows.stop - 1), counts[:-1] / counts[:-1].sum()
            line[knots] = _standardised(bins.knots[knots], known, clip)
            ramp_mean[knots] = np.cumsum(known[::-1])[::-1]
            # The ramps to the two far knots stay at 0, so only the value goes on beyond the training range.
            ramps = amplitude[rows.start + 2 : rows.stop - 2]
            ramps[:] = bin_amplitude * (8 / max(len(ramps), 8)) ** recipe.bin_decay
            amplitude[rows.start], amplitude[rows.stop - 1] = recipe.line_amplitude, counts[-1] > 0
        return cls(bins.first, bins.n_numbers, *np.array([share, line, ramp_mean, amplitude], np.float32))


def _row_weights(positions: np.ndarray, weights: np.ndarray, n_rows: int) -> np.ndarray:
    below = positions.astype(np.intp)
    upper = weights * (positions - below)
    return np.bincount(below, weights - upper, n_rows) + np.bincount(below + 1, upper, n_rows + 1)[:-1]


def _standardised(knots: np.ndarray, shares: np.ndarray, clip: float) -> np.ndarray:
    """The knots' z-scores under these shares, softly clipped as in Holzmüller and others (2024)."""
    if knots[-2] == knots[1]:
        return np.zeros(len(knots))
    scores = (knots - knots[1]) / (knots[-2] - knots[1])
    scores -= shares @ scores
    scores /= np.sqrt(shares @ scores**2 + 1e-12)
    scores /= np.hypot(1, scores / clip)
    return scores - shares @ scores
