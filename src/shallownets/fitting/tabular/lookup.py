"""The forward pass, compiled. All in float32.

The hidden layer is a lookup table with a row of `UNITS` numbers for each knot and level, and the biases last.
A cell costs one or two rows, however many bins or levels its column has.

A unit adds relu(z) · (u + v · hard_tanh(z′)) to an output, where z′ is its partner's pre-activation. The
output layer has a row of u for each output, and then a row of v for each.
"""

from typing import NamedTuple

import numpy as np

from shallownets.common.jit import compiled
from shallownets.fitting.adam_kernel import FAST, ONE, ZERO, Array
from shallownets.fitting.tabular.rows import UNITS, gates, load, relu, store, total

BATCH = 512  # rows whose hidden units stay in the L2 cache
GROUP = 4  # columns whose part of the table stays near the L1 cache

# For functions that allocate nothing. Counting references to their arrays would take much of the time.
uncounted = compiled(fastmath=FAST, _nrt=False)


class Cells(NamedTuple):
    """A batch of positions, split once for all the passes over it."""

    rows: Array  # (columns, B): the table's row at or below each
    upper: Array  # (columns, B): the share of the next row
    between: Array  # (columns,): whether any of those shares is above 0


@compiled(fastmath=FAST)
def cells_of(positions: Array, chosen: Array, first: Array) -> Cells:
    """The `chosen` rows of positions (N, columns)."""
    shape = positions.shape[1], len(chosen)
    rows, upper, between = (
        np.empty(shape, np.uint32),
        np.empty(shape, np.float32),
        np.empty(shape[0], np.bool_),
    )
    for column in range(len(rows)):
        for i in range(len(chosen)):
            upper[column, i] = positions[np.uint64(chosen[i]), column]
        start, found = np.int32(first[column]), False
        for i in range(len(chosen)):
            below = np.int32(upper[column, i])
            rows[column, i] = start + below
            upper[column, i] -= np.float32(below)
            found |= upper[column, i] > ZERO
        between[column] = found
    return Cells(rows, upper, between)


@uncounted
def _add_columns(Z: Array, table: Array, cells: Cells, start: int, stop: int, sign: np.float32) -> None:
    rows, upper, between = cells
    for i in range(rows.shape[1]):
        sums = sign * load(Z, i)
        for column in range(np.uint64(start), np.uint64(stop)):
            row, share = rows[column, i], upper[column, i]
            if between[column]:
                sums += (ONE - share) * load(table, row)
                sums += share * load(table, row + 1)
            else:
                sums += load(table, row)
        store(Z, i, sign * sums)


@uncounted
def pre_activations(Z: Array, table: Array, cells: Cells) -> None:
    columns, size = cells.rows.shape
    for i in range(size):
        store(Z, i, load(table, len(table) // UNITS - 1))
    for start in range(0, columns, GROUP):
        _add_columns(Z, table, cells, start, min(start + GROUP, columns), ONE)


@uncounted
def add_outputs(Y: Array, Z: Array, output: Array) -> None:
    """Add the outputs of the units with pre-activations Z to Y (B, k)."""
    count = Y.shape[1]
    for i in range(len(Y)):
        hidden = relu(load(Z, i))
        products = hidden * gates(load(Z, i))
        for j in range(count):
            Y[i, j] += total(hidden * load(output, j) + products * load(output, count + j))


@uncounted
def fill_activations(H: Array, Z: Array, place: int, stride: int) -> None:
    """Write what u and v multiply to rows `place` and `place + 1` of every `stride` rows of H."""
    for i in range(len(Z) // UNITS):
        hidden = relu(load(Z, i))
        store(H, i * stride + place, hidden)
        store(H, i * stride + place + 1, hidden * gates(load(Z, i)))


@compiled()
def aligned_rows(count: int) -> Array:
    """A matrix of zeros that starts at a cache line, so that no load spans two."""
    memory = np.zeros((count + 1) * UNITS, np.float32)
    start = -np.int64(memory.ctypes.data) % 64 // 4
    return memory[start : start + count * UNITS]


@compiled(fastmath=FAST)
def summed_outputs(tables: Array, outputs: Array, positions: Array, first: Array) -> Array:
    """(N, k): the sum over blocks, each a row of `tables` and of `outputs`, without output biases."""
    Y = np.zeros((len(positions), outputs.shape[1] // (2 * UNITS)), np.float32)
    Z = aligned_rows(min(BATCH, len(Y)))
    for start in range(0, len(Y), BATCH):
        cells = cells_of(positions, np.arange(start, min(start + BATCH, len(Y))), first)
        for block in range(len(tables)):
            pre_activations(Z, tables[block], cells)
            add_outputs(Y[start : start + BATCH], Z, outputs[block])
    return Y


@compiled(fastmath=FAST)
def swap_effects(tables: Array, outputs: Array, cells: Cells, others: Cells, bounds: Array) -> Array:
    """The mean squared change in `summed_outputs` if the columns between two `bounds` take the `others`."""
    size = cells.rows.shape[1]
    Z, swapped = aligned_rows(len(tables) * size).reshape(len(tables), -1), aligned_rows(size)
    before = np.zeros((size, outputs.shape[1] // (2 * UNITS)), np.float32)
    after, squares = np.empty_like(before), np.zeros(len(bounds) - 1)
    for block in range(len(tables)):
        pre_activations(Z[block], tables[block], cells)
        add_outputs(before, Z[block], outputs[block])
    for feature in range(len(squares)):
        after[:] = ZERO
        for block in range(len(tables)):
            for i in range(size):
                store(swapped, i, load(Z[block], i))
            _add_columns(swapped, tables[block], cells, bounds[feature], bounds[feature + 1], -ONE)
            _add_columns(swapped, tables[block], others, bounds[feature], bounds[feature + 1], ONE)
            add_outputs(after, swapped, outputs[block])
        for i in range(size):
            for j in range(after.shape[1]):
                squares[feature] += (after[i, j] - before[i, j]) ** 2
    return squares / size
