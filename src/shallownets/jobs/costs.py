"""Generous estimates of a job's memory and time, for schedulers and for refusing what cannot fit."""

from collections.abc import Iterable
from dataclasses import dataclass

_PYTHON_BYTES = 500e6
_START_SECONDS = 20.0  # imports, and perhaps compilation
SHORT_SECONDS = 60.0


@dataclass(frozen=True)
class Cost:
    bytes: float = 0.0
    seconds: float = 0.0

    @property
    def gigabytes(self) -> float:
        return (_PYTHON_BYTES + self.bytes) / 1e9

    @property
    def is_short(self) -> bool:
        return self.seconds < SHORT_SECONDS

    def repeated(self, times: float) -> "Cost":
        return Cost(self.bytes, times * self.seconds)

    def mem_mb(self, attempt: int) -> int:
        return round(1500 * self.gigabytes * attempt)

    def minutes(self, attempt: int) -> int:
        return (2 + round(2 * (_START_SECONDS + self.seconds) / 60)) * attempt


def in_turn(costs: Iterable[Cost]) -> Cost:
    costs = list(costs)
    return Cost(max(cost.bytes for cost in costs), sum(cost.seconds for cost in costs))


def short_batches(seeds: range, cost: Cost) -> list[range]:
    """The seeds, in as few short jobs as will hold them. `cost` is one seed's."""
    size = max(int(SHORT_SECONDS / max(cost.seconds, 1e-3)), 1)
    return [seeds[start : start + size] for start in range(0, len(seeds), size)]
