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
    UNITS,
    add_outputs,
    add_row,
    at,
    clear_row,
    inlined,
    pre_activations,
    set_row,
    uncounted,
)
from shallownets.jit import compiled


@inlined
def _factor(scales: Array, basis: Basis, column: int, row: int) -> Real:
    return basis.amplitude[row] * scales[0, row] * scales[0, basis.first[-1] + column]


@uncounted
def fill_table(table: Array, W: Array, scales: Array, basis: Basis, used: Array) -> None:
    """Write the rows of all numbers, of the levels that are `used`, and of the biases."""
    for column in range(len(basis.first) - 1):
        start, stop = basis.first[column], basis.first[column + 1]
        if column < basis.n_numbers:
            slope = _factor(scales, basis, column, start)
            set_row(table, start, slope * basis.line[start], W, start)
            for row in range(start + 1, stop - 1):
                add_row(table, start, -_factor(scales, basis, column, row) * basis.ramp_mean[row], W, row)
            for row in range(start + 1, stop - 1):
                rise = slope * (basis.line[row] - basis.line[row - 1])
                ramp = _factor(scales, basis, column, row)
                for unit in range(UNITS):
                    change = rise * W[at(start, unit)] + ramp * W[at(row, unit)]
                    table[at(row - 1, UNITS + unit)] = table[at(row - 1, unit)] + change
            start = stop - 1
        for row in range(start, stop):
            if used[row]:
                set_row(table, row, _factor(scales, basis, column, row), W, row)
    set_row(table, basis.first[-1], ONE, W, basis.first[-1])


@uncounted
def _output_gradient(state: Array, biases: int, H: Array, errors: Array, D: Array) -> None:
    """From ∂loss/∂outputs (B, k): the gradient from row `biases` on, and ∂loss/∂Z in D."""
    W, gradient, outputs = state[0], state[1], errors.shape[1]
    end = (biases + 1 + outputs) * UNITS
    for index in range(biases * UNITS, end + outputs):
        gradient[index] = ZERO
    for i in range(len(errors)):
        set_row(D, i, errors[i, 0], W, biases + 1)
        for j in range(1, outputs):
            add_row(D, i, errors[i, j], W, biases + 1 + j)
        for j in range(outputs):
            add_row(gradient, biases + 1 + j, errors[i, j], H, i)
            gradient[end + j] += errors[i, j]
    for index in range(len(D)):
        D[index] = D[index] if H[index] > ZERO else ZERO
    for i in range(len(errors)):
        add_row(gradient, biases, ONE, D, i)


@uncounted
def _number_gradient(gradient: Array, D: Array, positions: Array, basis: Basis, column: int) -> None:
    """The gradient of a number's features, before their factors."""
    start, gap = basis.first[column], basis.first[column + 1] - 1
    for i in range(len(positions)):
        below = np.int32(positions[i])
        upper = positions[i] - np.float32(below)
        for unit in range(UNITS):
            slope = D[at(i, unit)]
            gradient[at(start + below, unit)] += slope - upper * slope
            gradient[at(start + below, UNITS + unit)] += upper * slope
    # No training row lies on a far knot, so the first row is free to collect the value's gradient.
    for row in range(gap - 2, start, -1):
        add_row(gradient, start, basis.line[row], gradient, row)
        for unit in range(UNITS):
            gradient[at(row, unit)] += gradient[at(row, UNITS + unit)]
    for row in range(start + 2, gap - 1):
        add_row(gradient, row, -basis.ramp_mean[row], gradient, start + 1)


@uncounted
def _column_gradient(
    state: Array, scales: Array, D: Array, positions: Array, basis: Basis, column: int, used: Array
) -> None:
    """The gradient of a column's weights that are `used`, and of its scales."""
    W, gradient, own = state[0], state[1], basis.first[-1] + column
    start, stop = basis.first[column], basis.first[column + 1]
    if column < basis.n_numbers:
        for index in range(at(start, 0), at(stop, 0)):
            gradient[index] = ZERO
        _number_gradient(gradient, D, positions, basis, column)
    else:
        for row in range(start, stop):
            if used[row]:
                clear_row(gradient, row)
        for i in range(len(positions)):
            add_row(gradient, start + np.int32(positions[i]), ONE, D, i)
    scales[1, own] = ZERO
    for row in range(start, stop):
        scales[1, row] = ZERO
        if used[row]:
            factor, slope = _factor(scales, basis, column, row), ZERO
            for unit in range(UNITS):
                slope += gradient[at(row, unit)] * W[at(row, unit)]
                gradient[at(row, unit)] *= factor
            scales[1, row] = slope * basis.amplitude[row] * scales[0, own]
            scales[1, own] += slope * basis.amplitude[row] * scales[0, row]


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
    groups: Array,
    batches: Array,
    rates: Array,
    scale_rate: Real,
    penalty: Real,
    kept: Array,
    offsets: Array,
) -> float:
    """A step for each row of `batches` (steps, B), which lists rows of `positions`. Returns the total loss.

    A step's dropout mask is the slice of `kept` that starts at its entry of `offsets`.
    """
    first, size, outputs = basis.first, batches.shape[1], T.shape[1]
    biases, columns = first[-1], len(first) - 1
    output, end = (biases + 1) * UNITS, (biases + 1 + outputs) * UNITS
    table, used = np.zeros(output, np.float32), np.ones(biases, np.bool_)
    H, D = np.empty(size * UNITS, np.float32), np.empty(size * UNITS, np.float32)
    batch, Y = np.empty((columns, size), np.float32), np.empty((size, outputs), np.float32)
    loss = 0.0
    for step in range(len(batches)):
        rows, rate, mask = batches[step], rates[step], kept[offsets[step] :]
        for i in range(size):
            for column in range(columns):
                batch[column, i] = positions[np.uint64(rows[i]), column]
        used[first[basis.n_numbers] :] = False
        for column in range(basis.n_numbers, columns):
            for i in range(size):
                used[first[column] + np.int32(batch[column, i])] = True

        fill_table(table, state[0], scales, basis, used)
        pre_activations(H, table, batch, first, basis.n_numbers)
        for index in range(len(H)):
            H[index] = H[index] if mask[index] & (H[index] > ZERO) else ZERO
        Y[:] = ZERO
        add_outputs(Y, H, state[0, output:end])
        loss += output_errors(Y, state[0, end:], T, weights, rows, groups)

        _output_gradient(state, biases, H, Y, D)
        for column in range(columns):
            _column_gradient(state, scales, D, batch[column], basis, column, used)
            _update_column(state, basis, column, used, size, rate, penalty)
        update(state, biases * UNITS, output, rate, ZERO)
        update(state, output, end, rate, penalty)
        update(state, end, end + outputs, rate, ZERO)
        update(scales, np.int64(0), scales.shape[1], rate * scale_rate, penalty)
    return loss
