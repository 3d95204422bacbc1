"""What a suite is made of."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

# Environment variables that tell a contender where MNIST is: as arrays, and as its four files.
MNIST_VARIABLE = "BENCHMARK_MNIST"
MNIST_DIR_VARIABLE = "BENCHMARK_MNIST_DIR"


@dataclass(frozen=True)
class Contender:
    """One side of a comparison, run in a process of its own.

    `prepare(**arguments)` is a module-level function. It sets up, untimed, and returns `run(repeat)`, which
    is timed; `repeat` counts from 0 and can serve as a seed. `run` returns None, a dict of facts, or a
    function that gives the dict once the timer has stopped. Numbers among the facts are averaged over the
    repeats. The fact "seconds" replaces the timer's reading.
    """

    label: str
    prepare: Callable
    arguments: dict = field(default_factory=dict)
    peer: bool = False  # Runs in the peers' environment.
    threads: int | None = None  # Overrides the case's.


@dataclass(frozen=True)
class Case:
    """Contenders that take turns. The first is ours."""

    name: str
    contenders: list[Contender]
    threads: tuple[int, ...] = (1,)
    repeats: int = 5
    warm_up: bool = True  # One untimed run first. Work that takes under 10 ms is then timed in a loop.
    needs_mnist: bool = False
    plotted: bool = True  # False where the others are not rivals, such as ourselves on fewer rows.


def mnist():
    """X_train, y_train, X_test, y_test: float32 pixels in [0, 1], and integer labels."""
    with np.load(Path(os.environ[MNIST_VARIABLE])) as arrays:
        return tuple(arrays.values())
