"""What one training run found, and the random streams of its seed. A paper may add fields of its own."""

import math
import zlib
from collections.abc import Callable, Hashable, Iterable
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import BeforeValidator

from shallownets.common.status import Status
from shallownets.common.typed import Model
from shallownets.runs.packed import Packed

BASELINE = "protocol"  # the `variation` of a run that varies nothing

# JSON has null where a diverged run has NaN or infinity.
Number = Annotated[float, BeforeValidator(lambda value: math.nan if value is None else value)]
Task = Literal["classification", "regression"]


class Predictions(Model, frozen=True):
    """The test rows' targets and predictions. Classes are numbered from 0."""

    truth: Packed
    predicted: Packed
    probabilities: Packed | None = None  # (rows, classes)
    groups: Packed | None = None


class History(Model, frozen=True):
    """The objective at the start and after each iteration, and the work that it took to get there."""

    loss: tuple[Number, ...]
    seconds: tuple[Number, ...] = ()
    cpu_seconds: tuple[Number, ...] = ()
    solves: tuple[int, ...] = ()


class Run(Model, frozen=True, extra="allow"):
    experiment: str
    kind: str  # what the run is for, such as protocol or sensitivity
    variation: str = BASELINE
    algorithm: str
    penalty: str | None = None
    n_hidden: int = 0  # 0 for a method that has no size, or tunes it
    seed: int
    fold: int | None = None

    status: Status | None = None
    units: int | None = None  # that the fitted network has, whatever size it started at
    iterations_run: int | None = None
    solves: int | None = None  # of paper B's output layer, by least squares
    gradients: int | None = None
    seconds: Number
    cpu_seconds: Number = math.nan
    tuning_seconds: Number = 0.0  # the fits that chose this run's settings
    test_seconds: Number = math.nan  # CPU time
    metric: Literal["accuracy", "rmse"] | None = None
    train_score: Number = math.nan
    test_score: Number = math.nan
    train_rows: int = 0
    test_rows: int = 0
    loss: Number = math.nan
    step: float | None = None
    tuned: dict[str, Any] = {}  # noqa: RUF012
    history: History | None = None
    predictions: Predictions | None = None

    record: str = ""  # the file that it was read from

    @property
    def method(self) -> str:
        return self.penalty or self.algorithm


AnyRun = TypeVar("AnyRun", bound=Run)
Key = TypeVar("Key", bound=Hashable)


def grouped(runs: Iterable[AnyRun], key: Callable[[AnyRun], Key]) -> dict[Key, list[AnyRun]]:
    """The runs that share each key, in order of appearance."""
    groups: dict[Key, list[AnyRun]] = {}
    for run in runs:
        groups.setdefault(key(run), []).append(run)
    return groups


def by_method(runs: Iterable[AnyRun]) -> dict[str, list[AnyRun]]:
    return grouped(runs, lambda run: run.method)


def under(runs: Iterable[AnyRun], variation: str) -> list[AnyRun]:
    """One variation's runs. A method that the variation cannot affect ran only in the baseline."""
    groups = grouped(runs, lambda run: run.variation)
    varied = by_method(groups[variation])
    return groups[variation] + [run for run in groups.get(BASELINE, []) if run.method not in varied]


def stream(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])
