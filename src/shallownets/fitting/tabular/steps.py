"""Mini-batch steps of Adam for one network, compiled.

`state` (4, P) and `scales` (4, S) hold parameters, their gradient and Adam's two moments. The parameters of
`state` are a row of weights for each feature, the hidden biases, two rows for each output, and the output
biases. Those of `scales` are a learned factor for each feature, and then one for each column.
A feature's weights share one second moment, `state[3, feature]`, which saves most of Adam's square roots.

Each step turns the weights into a lookup table, and the table's gradient back into that of the weights.
For the ramps both are running sums.
"""

from typing import NamedTuple

import numpy as np

from shallownets.common.jit import compiled
from shallownets.fitting.adam_kernel import (
    FAST,
    MEMORY,
    MOMENTUM,
    ONE,
    TINY,
    ZERO,
    Array,
    Real,
    output_errors,
    update,
)
from shallownets.fitting.tabular.basis import Basis
from shallownets.fitting.tabular.lookup import (
    Cells,
    add_outputs,
    aligned_rows,
    cells_of,
    pre_activations,
    uncounted,
)
from shallownets.fitting.tabular.rows import (
    UNITS,
    gates,
    load,
    partners,
    relu,
    store,
    total,
    where_positive,
    where_within,
    zeros,
)

LARGEST_EXPONENT = np.float32(20)


class KernelLoss(NamedTuple):
    """A `losses.Loss` as the kernel takes it. The last three arrays have a float32 for each output."""

    widths: Array  # as in `Problem`
    spreads: Array  # (targets,) under the log link, and otherwise empty
    gamma: bool
    steepness: Array
    low: Array
    high: Array


@uncounted
def fill_table(table: Array, W: Array, scales: Array, basis: Basis, used: Array) -> None:
    """Write the rows of all numbers, of the levels that are `used`, and of the biases."""
    first, amplitude, line, ramp_mean = basis.first, basis.amplitude, basis.line, basis.ramp_mean
    for column in range(len(first) - 1):
        start, stop, scale = first[column], first[column + 1], scales[0, first[-1] + column]
        if column < basis.n_numbers:
            slope = scale * amplitude[start] * scales[0, start]
            ramps = zeros()
            for row in range(start + 1, stop - 1):
                ramps -= scale * amplitude[row] * scales[0, row] * ramp_mean[row] * load(W, row)
            store(table, start, ramps + slope * line[start] * load(W, start))
            for row in range(start + 1, stop - 1):
                ramps += scale * amplitude[row] * scales[0, row] * load(W, row)
                store(table, row, ramps + slope * line[row] * load(W, start))
            start = stop - 1
        for row in range(start, stop):
            if used[row]:
                store(table, row, scale * amplitude[row] * scales[0, row] * load(W, row))
    store(table, first[-1], load(W, first[-1]))


@uncounted
def _regression_errors(
    Y: Array, biases: Array, T: Array, weights: Array, rows: Array, objective: KernelLoss
) -> None:
    """Overwrite Y (B, k), the outputs less their biases, with the mean loss's gradient."""
    for j in range(Y.shape[1]):
        own = j if j < T.shape[1] else 0  # The further outputs are the first target's quantiles.
        steepness, low, high = objective.steepness[j], objective.low[j], objective.high[j]
        for i in range(len(rows)):
            output, target = Y[i, j] + biases[j], T[rows[i], own]
            residual = output - target
            if len(objective.spreads):
                spread = objective.spreads[own]
                residual = output - (target - ONE) / spread
                if j == own:
                    mean = np.exp(min(max(spread * output, -LARGEST_EXPONENT), LARGEST_EXPONENT))
                    residual = (mean - target) / (spread * mean if objective.gamma else spread)
            Y[i, j] = min(max(steepness * residual, low), high) * weights[rows[i]] / np.float32(len(rows))


@uncounted
def _output_gradient(state: Array, biases: int, Z: Array, errors: Array) -> None:
    """From ∂loss/∂outputs (B, k): the gradient from row `biases` on. Z is overwritten with ∂loss/∂Z."""
    W, gradient, outputs = state[0], state[1], errors.shape[1]
    plain, gated = biases + 1, biases + 1 + outputs
    for j in range(outputs):
        sums, gated_sums, bias = zeros(), zeros(), ZERO
        for i in range(len(errors)):
            slope = errors[i, j] * relu(load(Z, i))
            sums += slope
            gated_sums += slope * gates(load(Z, i))
            bias += errors[i, j]
        store(gradient, plain + j, sums)
        store(gradient, gated + j, gated_sums)
        gradient[(gated + outputs) * UNITS + j] = bias
    for i in range(len(errors)):
        sums, gated_sums, z = zeros(), zeros(), load(Z, i)
        for j in range(outputs):
            sums += errors[i, j] * load(W, plain + j)
            gated_sums += errors[i, j] * load(W, gated + j)
        as_gate = where_within(z, ONE, partners(gated_sums * relu(z)))
        store(Z, i, where_positive(z, sums + gated_sums * gates(z)) + as_gate)
    sums = zeros()
    for i in range(len(errors)):
        sums += load(Z, i)
    store(gradient, biases, sums)


@uncounted
def _table_gradient(gradient: Array, D: Array, cells: Cells, column: int) -> None:
    """Add each row of D, which is ∂loss/∂Z, to the rows that its cell read."""
    rows, upper = cells.rows[column], cells.upper[column]
    if cells.between[column]:
        for i in range(len(rows)):
            row, share, slope = rows[i], upper[i], load(D, i)
            store(gradient, row, load(gradient, row) + (ONE - share) * slope)
            store(gradient, row + 1, load(gradient, row + 1) + share * slope)
    else:
        for i in range(len(rows)):
            store(gradient, rows[i], load(gradient, rows[i]) + load(D, i))


@uncounted
def _number_gradient(gradient: Array, basis: Basis, column: int) -> None:
    """Turn the gradient of a number's table rows into that of its features, before their factors."""
    start, gap = basis.first[column], basis.first[column + 1] - 1
    value = zeros()
    for row in range(start + 1, gap - 1):
        value += basis.line[row] * load(gradient, row)
    # No training row lies on a far knot, so those two rows can hold sums for which there are no registers.
    store(gradient, start, value)
    store(gradient, gap - 1, load(gradient, basis.first[-1]) - load(gradient, gap))  # the sum over all knots
    above = zeros()
    for row in range(gap - 2, start, -1):
        above += load(gradient, row)
        store(gradient, row, above - basis.ramp_mean[row] * load(gradient, gap - 1))


@uncounted
def _train_column(
    state: Array,
    scales: Array,
    D: Array,
    cells: Cells,
    basis: Basis,
    column: int,
    used: Array,
    rate: Real,
    penalty: Real,
) -> None:
    """Step a column's weights that are `used`, and write the gradient of its scales."""
    W, gradient, means, squares = state[0], state[1], state[2], state[3]
    start, stop, own = basis.first[column], basis.first[column + 1], basis.first[-1] + column
    for row in range(start, stop):
        if used[row]:
            store(gradient, row, zeros())
    _table_gradient(gradient, D, cells, column)
    if column < basis.n_numbers:
        _number_gradient(gradient, basis, column)
    scale, own_slope, size = scales[0, own], ZERO, np.float32(cells.rows.shape[1])
    for row in range(start, stop):
        scales[1, row] = ZERO
        if not used[row] or basis.amplitude[row] == ZERO:
            continue
        weights, slopes = load(W, row), basis.amplitude[row] * load(gradient, row)
        slope = total(slopes * weights)
        scales[1, row] = slope * scale
        own_slope += slope * scales[0, row]
        # A level moves only in the batches that hold it, so its penalty is made up there.
        chance = ONE if column < basis.n_numbers else min(ONE, basis.share[row] * size + np.float32(1e-6))
        slopes = scale * scales[0, row] * slopes + penalty / chance * weights
        square = MEMORY * squares[row] + (ONE - MEMORY) * (total(slopes * slopes) / np.float32(UNITS) + TINY)
        mean = MOMENTUM * load(means, row) + (ONE - MOMENTUM) * slopes
        weights -= rate / np.sqrt(square) * mean
        squares[row] = square
        store(means, row, mean - where_within(mean, TINY, mean))
        store(W, row, weights - where_within(weights, TINY, weights))
    scales[1, own] = own_slope


@compiled(fastmath=FAST)
def take_steps(
    state: Array,
    scales: Array,
    basis: Basis,
    positions: Array,
    T: Array,
    weights: Array,
    objective: KernelLoss,
    batches: Array,
    rates: Array,
    scale_rate: Real,
    penalty: Real,
) -> None:
    """A step for each row of `batches` (steps, B), which indexes `positions`."""
    first, size, outputs = basis.first, batches.shape[1], len(objective.low)
    biases, columns = first[-1], len(first) - 1
    output, end = (biases + 1) * UNITS, (biases + 1 + 2 * outputs) * UNITS
    table, used = aligned_rows(biases + 1), np.ones(biases, np.bool_)
    Z, Y = aligned_rows(size), np.empty((size, outputs), np.float32)
    for step in range(len(batches)):
        rows, rate = batches[step], rates[step]
        cells = cells_of(positions, rows, first)
        used[first[basis.n_numbers] :] = False
        for column in range(basis.n_numbers, columns):
            for row in cells.rows[column]:
                used[row] = True

        fill_table(table, state[0], scales, basis, used)
        pre_activations(Z, table, cells)
        Y[:] = ZERO
        add_outputs(Y, Z, state[0, output:end])
        if len(objective.widths):
            output_errors(Y, state[0, end:], T, weights, rows, objective.widths)
        else:
            _regression_errors(Y, state[0, end:], T, weights, rows, objective)

        _output_gradient(state, biases, Z, Y)
        for column in range(columns):
            _train_column(state, scales, Z, cells, basis, column, used, rate, penalty)
        update(state, biases * UNITS, output, rate, ZERO)
        update(state, output, end, rate, penalty)
        update(state, end, end + outputs, rate, ZERO)
        update(scales, np.int64(0), scales.shape[1], rate * scale_rate, penalty)
