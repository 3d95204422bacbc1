"""A date's place in the day, the week and the year, as further numbers beside it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shallownets.encoding.specs import NumberSpec

DAY = 86_400.0
PERIODS = (DAY, 7 * DAY, 365.2425 * DAY)


class Cycle(NamedTuple):
    place: int  # of the date among the numbers
    period: float
    repeated: bool  # whether training went through it twice


def cycles_of(specs: Sequence[NumberSpec]) -> list[Cycle]:
    return [
        Cycle(place, period, spec.high - spec.low >= 2 * period)
        for place, spec in enumerate(specs)
        for period in PERIODS
        if spec.kind == "date"
    ]


def with_cycles(numbers: np.ndarray, cycles: Sequence[Cycle]) -> np.ndarray:
    """Numbers (N, n), with a column after each date for each of its cycles."""
    if not cycles:
        return numbers
    places, lengths, _ = map(np.array, zip(*cycles, strict=True))
    return np.insert(numbers, places + 1, numbers[:, places] % lengths, axis=1)
