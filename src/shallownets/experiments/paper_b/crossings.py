"""The number of hidden units at which test accuracy reaches 90%."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shallownets.experiments.paper_b.published import TARGET_ACCURACY
from shallownets.runs.run import Run, grouped


class Crossing(NamedTuple):
    """Bounds on the size. They are equal when two sizes that ran enclose it."""

    low: float
    high: float

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.low:.0f}"
        return f"at most {self.high:.0f}" if self.low == 0 else f"more than {self.low:.0f}"


def crossing(runs: Sequence[Run]) -> Crossing:
    """Where the mean first reaches the target, by interpolation in the logarithm of the size."""
    by_size = grouped(sorted(runs, key=lambda run: run.n_hidden), lambda run: run.n_hidden)
    sizes = np.array(list(by_size), dtype=float)
    accuracy = np.array([np.mean([run.test_score for run in each]) for each in by_size.values()])
    reached = np.flatnonzero(accuracy >= TARGET_ACCURACY)
    if not len(reached):
        return Crossing(sizes[-1], math.inf)
    if reached[0] == 0:
        return Crossing(0.0, sizes[0])
    around = slice(reached[0] - 1, reached[0] + 1)
    size = math.exp(np.interp(TARGET_ACCURACY, accuracy[around], np.log(sizes[around])))
    return Crossing(size, size)
