"""The forward pass, compiled. All in float32.

The hidden layer is a lookup table with a row of `UNITS` numbers for each knot and level, and the biases last.
A cell costs one or two rows, however many bins or levels its column has. Matrices are flat arrays of rows.
"""

import numpy as np

from shallownets.fitting.adam_kernel import FAST, ONE, ZERO, Array, Real
from shallownets.jit import compiled

UNITS = 64  # a constant, so that the loops over it are unrolled
BLOCK = 64  # rows whose hidden units stay in the L1 cache

inlined = compiled(fastmath=FAST, inline="always")
# For functions that allocate nothing. Counting references to their arrays would take much of the time.
uncounted = compiled(fastmath=FAST, _nrt=False)


@inlined
def at(row: int, unit: int) -> np.uint64:
    """An index into a flat matrix. It is unsigned, because Numba tests signed ones for wrapping."""
    return np.uint64(row) * np.uint64(UNITS) + np.uint64(unit)


@inlined
def clear_row(A: Array, row: int) -> None:
    for unit in range(UNITS):
        A[at(row, unit)] = ZERO


@inlined
def set_row(A: Array, row: int, factor: Real, B: Array, source: int) -> None:
    for unit in range(UNITS):
        A[at(row, unit)] = factor * B[at(source, unit)]


@inlined
def add_row(A: Array, row: int, factor: Real, B: Array, source: int) -> None:
    for unit in range(UNITS):
        A[at(row, unit)] += factor * B[at(source, unit)]


@uncounted
def add_column(Z: Array, table: Array, positions: Array, start: int, is_number: bool, sign: Real) -> None:
    """Add to each row of Z the table's value at its position (B,), in the column that starts at `start`."""
    for i in range(len(positions)):
        below = np.int32(positions[i])
        row = start + below
        if is_number:
            upper = sign * (positions[i] - np.float32(below))
            lower = sign - upper
            for unit in range(UNITS):
                Z[at(i, unit)] += lower * table[at(row, unit)] + upper * table[at(row, UNITS + unit)]
        else:
            add_row(Z, i, sign, table, row)


@uncounted
def pre_activations(Z: Array, table: Array, batch: Array, first: Array, n_numbers: int) -> None:
    """Fill Z from a batch of positions (columns, B)."""
    for i in range(batch.shape[1]):
        set_row(Z, i, ONE, table, first[-1])
    for column in range(len(batch)):
        add_column(Z, table, batch[column], first[column], column < n_numbers, ONE)


@uncounted
def add_outputs(Y: Array, Z: Array, output: Array) -> None:
    """Add relu(Z) @ outputᵀ to Y (B, k)."""
    for i in range(len(Y)):
        for j in range(Y.shape[1]):
            total = ZERO
            for unit in range(UNITS):
                value = Z[at(i, unit)]
                total += (value if value > ZERO else ZERO) * output[at(j, unit)]
            Y[i, j] += total


@compiled(fastmath=FAST)
def summed_outputs(tables: Array, outputs: Array, positions: Array, first: Array, n_numbers: int) -> Array:
    """(N, k): the sum over networks, each a row of `tables` and of `outputs`, without output biases."""
    Y = np.zeros((len(positions), outputs.shape[1] // UNITS), np.float32)
    Z = np.empty(BLOCK * UNITS, np.float32)
    for network in range(len(tables)):
        for start in range(0, len(positions), BLOCK):
            batch = np.ascontiguousarray(positions[start : start + BLOCK].T)
            pre_activations(Z, tables[network], batch, first, n_numbers)
            add_outputs(Y[start : start + BLOCK], Z, outputs[network])
    return Y


@compiled(fastmath=FAST)
def swap_effects(tables: Array, outputs: Array, batch: Array, first: Array, n_numbers: int) -> Array:
    """(columns, B, k): the change in `summed_outputs` if a column of the batch is moved on by one row."""
    size = batch.shape[1]
    Z = np.empty(size * UNITS, np.float32)
    before = np.zeros((size, outputs.shape[1] // UNITS), np.float32)
    after = np.zeros((len(batch), *before.shape), np.float32)
    for network in range(len(tables)):
        table = tables[network]
        pre_activations(Z, table, batch, first, n_numbers)
        add_outputs(before, Z, outputs[network])
        for column in range(len(batch)):
            swapped, moved = Z.copy(), np.empty(size, np.float32)
            for i in range(size):
                moved[i] = batch[column, i - 1]
            add_column(swapped, table, batch[column], first[column], column < n_numbers, -ONE)
            add_column(swapped, table, moved, first[column], column < n_numbers, ONE)
            add_outputs(after[column], swapped, outputs[network])
    return after - before
