"""A date's place in the day, the week and the year, as further numbers beside it."""

import numpy as np

from shallownets.encoding.specs import NumberSpec

DAY = 86_400.0
PERIODS = (DAY, 7 * DAY, 365.2425 * DAY)


def periods(spec: NumberSpec) -> list[float]:
    """Those that training went through twice. One round cannot tell a cycle from a trend."""
    return [period for period in PERIODS if spec.kind == "date" and spec.high - spec.low >= 2 * period]


def with_cycles(numbers: np.ndarray, specs: list[NumberSpec]) -> np.ndarray:
    """Numbers (N, len(specs)), with a column after each date for each of its `periods`."""
    cycles = [(place, period) for place, spec in enumerate(specs) for period in periods(spec)]
    if not cycles:
        return numbers
    places, lengths = map(np.array, zip(*cycles, strict=True))
    return np.insert(numbers, places + 1, numbers[:, places] % lengths, axis=1)
