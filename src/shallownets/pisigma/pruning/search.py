"""A good start for the penalty path.

A product with too many units seldom finds a good minimum from a random start: a surplus factor's zeros cut
through the data, and cannot leave without first spoiling the fit. So the start is built up from few units.
"""

from collections.abc import Iterator

import numpy as np

from shallownets.pisigma.product import ProductPoint, Rows
from shallownets.pisigma.pruning.criterion import Candidate, affordable_units
from shallownets.pisigma.pruning.marquardt import Descent

_MOST_ROUNDS = 12
_MOST_IDLE_ROUNDS = 4
_IDLE_CELLS = 100_000  # larger tables get fewer rounds that find nothing better
_LOOKAHEAD = 2  # units beyond the best size so far
_SOLVED = 1e-9  # an expected error that no other start can usefully beat


def padded(factors: np.ndarray, units: int, rng: np.random.Generator) -> np.ndarray:
    """The same product, near enough, with `units` units. The new ones are almost constant."""
    return np.vstack([factors, _random_units(units - len(factors), factors.shape[1] - 1, 100.0, rng)])


def search(rows: Rows, start: Candidate, most_units: int, rng: np.random.Generator) -> Candidate:
    """The best of `start`, of one unit or none, and of rough fits of each size from many starts."""
    best, idle = start, 0
    patience = np.clip(_IDLE_CELLS // (len(rows.y) * rows.n_inputs), 1, _MOST_IDLE_ROUNDS)
    most_units = min(most_units, max(rows.n_inputs, affordable_units(rows)))  # No larger size has a start.
    by_size = {start.product.n_units: start}
    for _ in range(_MOST_ROUNDS):
        before = best.score
        for size in range(max(2, best.product.n_units - 1), most_units + 1):
            # While little is explained, the target may be a high-order product that smaller ones cannot see.
            if best.error < _SOLVED or (size > best.product.n_units + _LOOKAHEAD and best.error < 0.5):
                break
            for point in _fits(rows, size, by_size.get(size - 1), rng):
                found = Candidate.at(point, rows, rival=best.score)
                by_size[size] = min(by_size.get(size, found), found, key=lambda each: each.score)
                best = min(best, found, key=lambda each: each.score)
        idle = 0 if best.score < before - 0.02 * rows.count else idle + 1
        if idle == patience:
            break
    return best


def _fits(
    rows: Rows, size: int, smaller: Candidate | None, rng: np.random.Generator
) -> Iterator[ProductPoint]:
    d = rows.n_inputs
    if size <= d:
        # A plain product of inputs has so few weights that it is tried even on a tiny table.
        yield ProductPoint(rows, np.eye(size, d + 1)[:, np.append(rng.permutation(d), d)])
    if size > affordable_units(rows):
        return
    starts = [_random_units(size, d, rng.choice([0.0, 1.0, 4.0]), rng)]
    if smaller:
        starts.append(
            np.vstack([smaller.product.factors, _random_units(1, d, rng.choice([0.0, 100.0]), rng)])
        )
    for factors in starts:
        yield Descent(rows, factors).run(iterations=30, tol=1e-2)


def _random_units(units: int, inputs: int, bias: float, rng: np.random.Generator) -> np.ndarray:
    return np.c_[rng.standard_normal((units, inputs)) / np.sqrt(inputs), np.full(units, bias)]
