"""Generous estimates of a job's memory and time, for schedulers and for refusing what cannot fit."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

_PYTHON_BYTES = 500e6
_START_SECONDS = 20.0  # imports, and perhaps compilation
_SLOW_LOOP_FLOPS, _SLOW_BLAS_FLOPS = 5e9, 2e10


@dataclass(frozen=True)
class Cost:
    bytes: float = 0.0
    seconds: float = 0.0

    @property
    def is_short(self) -> bool:
        return self.seconds < 60

    @property
    def gigabytes(self) -> float:
        return (_PYTHON_BYTES + self.bytes) / 1e9

    def mem_mb(self, attempt: int) -> int:
        return round(1500 * self.gigabytes * attempt)

    def minutes(self, attempt: int) -> int:
        return (2 + round(2 * (_START_SECONDS + self.seconds) / 60)) * attempt


def in_turn(costs: Iterable[Cost]) -> Cost:
    costs = list(costs)
    return Cost(max(cost.bytes for cost in costs), sum(cost.seconds for cost in costs))


def of_data(shape: tuple[int, int]) -> Cost:
    cells = shape[0] * shape[1]
    return Cost(40.0 * cells, cells / 1e6)


def of_pisigma(run: dict[str, Any]) -> Cost:
    floats = 6 * run["samples"] * (3 + run["n_units"]) + 40 * run["epochs"]
    return Cost(8.0 * floats, 100 * run["epochs"] * run["samples"] * run["n_units"] / _SLOW_LOOP_FLOPS)


def of_slfn(shape: tuple[int, int], run: dict[str, Any]) -> Cost:
    """Room for the data twice, three (rows, units) matrices, the weights and the normal equations."""
    rows, features = shape
    # The linear baseline has no units, and the estimators choose their own number of iterations.
    n_hidden = run.get("n_hidden", 1)
    iterations = 0 if run.get("algorithm") == "elm" else run.get("iterations", 15)
    floats = rows * (2 * features + 3 * n_hidden) + 8 * features * n_hidden + 4 * n_hidden**2
    flops = 4 * rows * n_hidden * (features + n_hidden + 50) + n_hidden**3
    return Cost(8.0 * floats, (iterations + 1) * flops / _SLOW_BLAS_FLOPS)
