"""Mini-batch steps for one network, compiled. The loss and Adam's update are those of `adam_kernel`.

`state` (4, P) and `scales` (4, S) hold parameters, their gradient and Adam's two moments. The parameters of
`state` are a row of weights for each feature, the hidden biases, a row for each output, and the output
biases. Those of `scales` are a learned factor for each feature, and then one for each column.

Each step turns the weights into a lookup table, and the table's gradient back into that of the weights.
For the ramps both are running sums.
"""

import numpy as np

from shallownets.fitting.adam_kernel import FAST, ONE, ZERO, Array, Real, output_errors, update
from shallownets.fitting.tabular.basis import Basis
from shallownets.fitting.tabular.lookup import (
    Cells,
    add_outputs,
    aligned_rows,
    cells_of,
    pre_activations,
    uncounted,
)
from shallownets.fitting.tabular.rows import UNITS, load, relu, store, total, where_positive, zeros
from shallownets.jit import compiled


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
def _output_gradient(state: Array, biases: int, Z: Array, errors: Array) -> None:
    """From ∂loss/∂outputs (B, k): the gradient from row `biases` on. Z is overwritten with ∂loss/∂Z."""
    W, gradient, outputs = state[0], state[1], errors.shape[1]
    for j in range(outputs):
        sums, bias = zeros(), ZERO
        for i in range(len(errors)):
            sums += errors[i, j] * relu(load(Z, i))
            bias += errors[i, j]
        store(gradient, biases + 1 + j, sums)
        gradient[(biases + 1 + outputs) * UNITS + j] = bias
    for i in range(len(errors)):
        sums = zeros()
        for j in range(outputs):
            sums += errors[i, j] * load(W, biases + 1 + j)
        store(Z, i, where_positive(load(Z, i), sums))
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
def _column_gradient(
    state: Array, scales: Array, D: Array, cells: Cells, basis: Basis, column: int, used: Array
) -> None:
    """The gradient of a column's weights that are `used`, and of its scales."""
    W, gradient, own = state[0], state[1], basis.first[-1] + column
    start, stop = basis.first[column], basis.first[column + 1]
    for row in range(start, stop):
        if used[row]:
            store(gradient, row, zeros())
    _table_gradient(gradient, D, cells, column)
    if column < basis.n_numbers:
        _number_gradient(gradient, basis, column)
    scale, own_slope = scales[0, own], ZERO
    for row in range(start, stop):
        slope = ZERO
        if used[row]:
            slope = basis.amplitude[row] * total(load(gradient, row) * load(W, row))
            store(gradient, row, scale * basis.amplitude[row] * scales[0, row] * load(gradient, row))
        scales[1, row] = slope * scale
        own_slope += slope * scales[0, row]
    scales[1, own] = own_slope


@uncounted
def _update_column(
    state: Array, basis: Basis, column: int, used: Array, size: int, rate: Real, penalty: Real
) -> None:
    start, stop = basis.first[column], basis.first[column + 1]
    if column < basis.n_numbers:
        update(state, start * UNITS, stop * UNITS, rate, penalty)
        return
    for row in range(start, stop):
        if used[row]:  # A level moves only in the batches that hold it, so its penalty is made up there.
            chance = min(ONE, basis.share[row] * np.float32(size) + np.float32(1e-6))
            update(state, row * UNITS, (row + 1) * UNITS, rate, penalty / chance)


@compiled(fastmath=FAST)
def take_steps(
    state: Array,
    scales: Array,
    basis: Basis,
    positions: Array,
    T: Array,
    weights: Array,
    widths: Array,
    batches: Array,
    rates: Array,
    scale_rate: Real,
    penalty: Real,
) -> float:
    """A step for each row of `batches` (steps, B), which indexes `positions`. Returns the total loss."""
    first, size, outputs = basis.first, batches.shape[1], T.shape[1]
    biases, columns = first[-1], len(first) - 1
    output, end = (biases + 1) * UNITS, (biases + 1 + outputs) * UNITS
    table, used = aligned_rows(biases + 1), np.ones(biases, np.bool_)
    Z, Y = aligned_rows(size), np.empty((size, outputs), np.float32)
    loss = 0.0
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
        loss += output_errors(Y, state[0, end:], T, weights, rows, widths)

        _output_gradient(state, biases, Z, Y)
        for column in range(columns):
            _column_gradient(state, scales, Z, cells, basis, column, used)
            _update_column(state, basis, column, used, size, rate, penalty)
        update(state, biases * UNITS, output, rate, ZERO)
        update(state, output, end, rate, penalty)
        update(state, end, end + outputs, rate, ZERO)
        update(scales, np.int64(0), scales.shape[1], rate * scale_rate, penalty)
    return loss
