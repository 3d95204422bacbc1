"""The runs that may judge paper B's claims, and the size at which their accuracy reaches 90%."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from shallownets.experiments.paper_b.config import ALGORITHMS, CONTROL, TARGET_ACCURACY
from shallownets.experiments.suite import ReportContext
from shallownets.runs.run import BASELINE, Run, by_method, grouped
from shallownets.stats.comparisons import Judge
from shallownets.stats.verdicts import NotTested

_NAMES = {"sinc": "SinC", "diabetes": "Diabetes", "mnist": "MNIST", "digits": "MNIST"}


class Cell(NamedTuple):
    """Each method's runs at one size of one table."""

    label: str
    size: int
    runs: dict[str, list[Run]]

    def __str__(self) -> str:
        return f"{self.label} with {self.size} units"


@dataclass(frozen=True)
class AlgorithmRuns:
    runs: Sequence[Run]
    context: ReportContext
    # The experiments and sizes that a claim has looked at. They show which readings bear on it.
    used: set[tuple[str, int]] = field(default_factory=set)

    @property
    def judge(self) -> Judge:
        return Judge(self.context.claims)

    def _usable(self, names: Iterable[str], substitutes: bool) -> list[str]:
        allowed, info = ("paper", "substitute") if substitutes else ("paper",), self.context.info
        ran = [name for name in names if name in info and set(ALGORITHMS) <= set(info[name].methods)]
        return [name for name in ran if info[name].data in allowed]

    def experiment(self, *names: str, substitutes: bool = False) -> str:
        """The first of these that ran all three algorithms on data that can judge the claim."""
        if usable := self._usable(names, substitutes):
            return usable[0]
        if self._usable(names, substitutes=True):
            raise NotTested(
                f"Other data ran in place of the paper's {_NAMES[names[0]]} data, and cannot judge this."
            )
        raise NotTested(f"This study does not run ELM, USA and CG on {_NAMES[names[0]]}.")

    def timed_experiments(self) -> list[str]:
        if not (usable := self._usable(_NAMES, substitutes=True)):
            raise NotTested("This study does not run ELM, USA and CG in any of paper B's experiments.")
        return usable

    def _take(self, experiment: str, methods: Sequence[str], size: int | None = None) -> list[Run]:
        runs = [run for run in self.runs if run.experiment == experiment and run.method in methods]
        runs = sorted((run for run in runs if size in (None, run.n_hidden)), key=lambda run: run.seed)
        self.used.update((experiment, run.n_hidden) for run in runs)
        return runs

    def of(self, experiment: str) -> list[Run]:
        """At every size, the extra ones included."""
        return self._take(experiment, ALGORITHMS)

    def sizes(self, experiment: str) -> list[int]:
        """Those of its table that ran."""
        ran = {run.n_hidden for run in self.runs if run.experiment == experiment and run.method in ALGORITHMS}
        return sorted(ran - set(self.context.info[experiment].extra_sizes))

    def cell(self, experiment: str, size: int) -> Cell:
        runs = self._take(experiment, (*ALGORITHMS, CONTROL), size)
        return Cell(self.context.info[experiment].label, size, by_method(runs))

    def cells(self, *experiments: str) -> list[Cell]:
        return [self.cell(name, size) for name in experiments for size in self.sizes(name)]


def read_as(runs: Sequence[Run], reading: str) -> list[Run]:
    """The runs that stand for a reading. Ours serve for the methods and experiments that it cannot affect."""
    found = []
    for of_experiment in grouped(runs, lambda run: run.experiment).values():
        changed = [run for run in of_experiment if run.variation == reading != BASELINE]
        methods, places = {run.method for run in changed}, {(run.n_hidden, run.seed) for run in changed}
        ours = [run for run in of_experiment if run.variation == BASELINE and run.method not in methods]
        found += changed + [run for run in ours if not changed or (run.n_hidden, run.seed) in places]
    return found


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
