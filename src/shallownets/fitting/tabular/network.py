"""A hidden layer of ReLU units, stored as lookup tables."""

from typing import NamedTuple

import numpy as np

from shallownets.fitting.tabular import lookup


class LookupNetwork(NamedTuple):
    """The units come in blocks of `lookup.UNITS`, one for each network that was averaged into this one."""

    first: np.ndarray  # as in `Bins`
    n_numbers: int
    tables: np.ndarray  # (blocks, (table rows + 1) · UNITS) in float32
    output_weights: np.ndarray  # (blocks, k · UNITS) in float32
    output_biases: np.ndarray  # (k,)

    def outputs(self, positions: np.ndarray) -> np.ndarray:
        """(N, k) in float64."""
        sums = lookup.summed_outputs(self.tables, self.output_weights, positions, self.first, self.n_numbers)
        return np.add(sums, self.output_biases, dtype=np.float64)

    def importances(self, positions: np.ndarray) -> np.ndarray:
        """(columns,): the root mean square change of the outputs if a column takes another row's value.

        The rows must be in random order.
        """
        squares = np.zeros(positions.shape[1])
        for start in range(0, len(positions), lookup.BLOCK):
            batch = np.ascontiguousarray(positions[start : start + lookup.BLOCK].T)
            effects = lookup.swap_effects(self.tables, self.output_weights, batch, self.first, self.n_numbers)
            squares += np.square(effects).sum(axis=(1, 2))
        return np.sqrt(squares / len(positions))
