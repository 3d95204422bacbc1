"""Integrated gradients (Sundararajan, Taly and Yan, 2017) of a lookup network, in closed form.

The path is straight in the hidden layer's inputs: it starts with every column at the mean of its table rows,
and ends at the row's own. Along it, a unit's gradient is piecewise linear, with three breaks at the most.
"""

import numpy as np

from shallownets.common.jit import compiled
from shallownets.fitting.adam_kernel import FAST, HALF, ONE, TINY, ZERO, Array, Real
from shallownets.fitting.tabular.lookup import (
    BATCH,
    add_outputs,
    aligned_rows,
    cells_of,
    pre_activations,
    uncounted,
)
from shallownets.fitting.tabular.network import LookupNetwork
from shallownets.fitting.tabular.rows import PAIRS, UNITS, load, total


def contributions(network: LookupNetwork, shares: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """(N, columns + 1), for a network of one output: what each column adds to the baseline, which is last.

    `shares` weights the table rows in their column's mean.
    """
    first = network.first
    found, baseline = np.zeros((len(positions), len(first)), np.float32), np.zeros((1, 1), np.float32)
    for table, output in zip(network.tables, network.output_weights, strict=True):
        rows = table.reshape(-1, UNITS)
        means = np.add.reduceat(rows[:-1] * shares[:, None], first[:-1], dtype=np.float32)
        start = means.sum(axis=0) + rows[-1]
        _add_contributions(found, table, output, means.ravel(), start, positions, first)
        add_outputs(baseline, start, output)
    sums = found.astype(np.float64)
    sums[:, -1] = baseline[0] + network.output_biases
    return sums


@compiled(fastmath=FAST, inline="always")
def _between(value: Real, low: Real, high: Real) -> Real:
    return min(max(value, low), high)


@uncounted
def _mean_slopes(slopes: Array, ends: Array, start: Array, output: Array, own: int, other: int) -> None:
    """The path's mean gradient for half the units: by their inputs in row 0, and by their gates in row 1."""
    for j in range(PAIRS):
        z, gate = start[own + j], start[other + j]
        rise, gate_rise = ends[own + j] - z, ends[other + j] - gate
        rise, gate_rise = rise if abs(rise) > TINY else TINY, gate_rise if abs(gate_rise) > TINY else TINY
        # The unit is active for t from `low` to `high`, and its gate is also linear from `left` to `right`.
        kink = _between(-z / rise, ZERO, ONE)
        low, high = (kink, ONE) if rise > ZERO else (ZERO, kink)
        lower, upper = (
            _between((-ONE - gate) / gate_rise, low, high),
            _between((ONE - gate) / gate_rise, low, high),
        )
        left, right = min(lower, upper), max(lower, upper)
        middle = HALF * (left + right)
        saturated = (high - right) - (left - low)
        gate_sum = (right - left) * (gate + middle * gate_rise) + (
            saturated if gate_rise > ZERO else -saturated
        )
        plain, gated = output[own + j], output[UNITS + own + j]
        slopes[own + j] = plain * (high - low) + gated * gate_sum
        slopes[UNITS + other + j] = gated * (right - left) * (z + middle * rise)


@compiled(fastmath=FAST)
def _add_contributions(
    found: Array, table: Array, output: Array, means: Array, start: Array, positions: Array, first: Array
) -> None:
    Z, slopes = aligned_rows(BATCH), aligned_rows(2)
    for begin in range(0, len(positions), BATCH):
        cells = cells_of(positions, np.arange(begin, min(begin + BATCH, len(positions))), first)
        pre_activations(Z, table, cells)
        for i in range(cells.rows.shape[1]):
            _mean_slopes(slopes, Z[i * UNITS :], start, output, 0, PAIRS)
            _mean_slopes(slopes, Z[i * UNITS :], start, output, PAIRS, 0)
            slope = load(slopes, 0) + load(slopes, 1)
            for column in range(len(first) - 1):
                row, upper = cells.rows[column, i], cells.upper[column, i]
                change = (ONE - upper) * load(table, row) + upper * load(table, row + 1) - load(means, column)
                found[begin + i, column] += total(slope * change)
