"""The runs that may judge paper B's claims."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from shallownets.experiments.kind import View
from shallownets.experiments.paper_b.published import ALGORITHMS
from shallownets.runs.run import Run, by_method, grouped
from shallownets.stats.judge import Judge
from shallownets.stats.verdicts import NotTested

_NAMES = {"sinc": "SinC", "diabetes": "Diabetes", "mnist": "MNIST", "digits": "MNIST"}


class Cell(NamedTuple):
    """The three algorithms' runs at one size of one table."""

    label: str
    size: int
    runs: dict[str, list[Run]]

    def __str__(self) -> str:
        return f"{self.label} with {self.size} units"


@dataclass(frozen=True)
class Runs:
    runs: Sequence[Run]
    view: View

    @property
    def judge(self) -> Judge:
        return Judge(self.view.claims)

    def _usable(self, names: Iterable[str], substitutes: bool) -> list[str]:
        allowed, about = ("paper", "substitute") if substitutes else ("paper",), self.view.about
        ran = [name for name in names if name in about and set(ALGORITHMS) <= set(about[name].methods)]
        return [name for name in ran if about[name].data in allowed]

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

    def of(self, experiment: str) -> list[Run]:
        return [run for run in self.runs if run.experiment == experiment and run.method in ALGORITHMS]

    def cells(self, *experiments: str) -> list[Cell]:
        return [
            Cell(self.view.about[name].label, size, by_method(runs))
            for name in experiments
            for size, runs in sorted(grouped(self.of(name), lambda run: run.n_hidden).items())
            if size not in self.view.about[name].extra_sizes
        ]
