"""A hidden layer of gated ReLU units, stored as lookup tables."""

from typing import Any, NamedTuple

import numpy as np

from shallownets.fitting.tabular import lookup
from shallownets.fitting.tabular.rows import UNITS


class LookupNetwork(NamedTuple):
    """The units come in blocks of `UNITS`, each with a table of its own."""

    first: np.ndarray  # as in `Bins`
    tables: np.ndarray  # (blocks, (table rows + 1) · UNITS) in float32
    output_weights: np.ndarray  # (blocks, 2 · k · UNITS) in float32
    output_biases: np.ndarray  # (k,)

    def __reduce__(self) -> tuple[Any, ...]:
        return _realigned, tuple(self)

    def outputs(self, positions: np.ndarray) -> np.ndarray:
        """(N, k) in float64."""
        sums = lookup.summed_outputs(self.tables, self.output_weights, positions, self.first)
        return np.add(sums, self.output_biases, dtype=np.float64)

    def mapped(self, matrix: np.ndarray, offsets: np.ndarray | float = 0) -> "LookupNetwork":
        """The network that gives `outputs @ matrix + offsets`. A vector (k,) stands for a diagonal matrix."""
        weights = self.output_weights.reshape(len(self.tables), 2, -1, UNITS)
        if matrix.ndim == 1:
            weights, biases = matrix[:, None] * weights, self.output_biases * matrix
        else:
            weights, biases = matrix.T @ weights, self.output_biases @ matrix
        weights = weights.astype(np.float32).reshape(len(weights), -1)
        return LookupNetwork(self.first, self.tables, weights, biases + offsets)

    def importances(self, positions: np.ndarray, widths: np.ndarray) -> np.ndarray:
        """The root mean square change of the outputs if a feature takes the value of the row before.

        Each feature has `widths` adjacent columns. The rows must be in random order.
        """
        rows, bounds = np.arange(len(positions)), np.cumsum([0, *widths])
        cells, others = (lookup.cells_of(positions, each, self.first) for each in (rows, np.roll(rows, 1)))
        return np.sqrt(lookup.swap_effects(self.tables, self.output_weights, cells, others, bounds))


def _realigned(first: np.ndarray, tables: np.ndarray, *output: np.ndarray) -> LookupNetwork:
    """Unpickled arrays start anywhere in a cache line, which slows prediction. Pickles name this function."""
    aligned = lookup.aligned_rows(tables.size // UNITS).reshape(tables.shape)
    aligned[:] = tables
    return LookupNetwork(first, aligned, *output)
