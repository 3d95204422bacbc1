"""What a claim's test is given, and what it gives back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd

from shallownets.study.claims.comparisons import Comparison, Judge
from shallownets.study.runs import where


class NotRun(LookupError):
    """The config leaves out something that the claim is about."""


@dataclass(frozen=True)
class Evidence:
    runs: pd.DataFrame  # of the protocol, or of one variation of it
    judge: Judge
    table_sizes: dict[str, list[int]]  # by experiment
    pseudo_inverse: pd.DataFrame | None = None  # SinC at ridge 0, when `runs` are at another ridge

    def of(self, **wanted: object) -> pd.DataFrame:
        runs = where(self.runs, **wanted)
        if runs.empty:
            names = (" or ".join(value) if isinstance(value, list) else value for value in wanted.values())
            raise NotRun(f"no runs of {', '.join(map(str, names))}")
        return runs

    def first_of(self, experiments: Iterable[str]) -> str | None:
        return next((name for name in experiments if (self.runs["experiment"] == name).any()), None)


@dataclass(frozen=True)
class Claim:
    id: str
    statement: str
    source: str  # where the paper makes it
    test: str
    compare: Callable[[Evidence], Iterable[Comparison]]
    accuracy_on: tuple[
        str, ...
    ] = ()  # the experiments that can judge it, best first, if it needs the real data
    timed: bool = False
