"""The figures that the sections beyond the papers quote."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from shallownets.experiments.kind import View
from shallownets.experiments.supervised.facts import mean_scores, score_words
from shallownets.jobs.inputs import Inputs
from shallownets.reporting.prose import Prose
from shallownets.runs.run import Run, by_method, grouped
from shallownets.words import number


class Contest(NamedTuple):
    label: str
    size: int
    results: list[str]


class Contests(NamedTuple):
    rivals: list[Contest]
    estimators: list[Contest]


def _is_estimator(run: Run) -> bool:
    return run.algorithm.startswith("estimator_")


def _work(runs: Sequence[Run], in_seconds: bool) -> str:
    if in_seconds or not runs[0].solves:
        return f"{number(float(np.mean([run.cpu_seconds for run in runs])), 2)} s"
    return f"{np.mean([run.solves or 0 for run in runs]):.0f} solves"


def _contests(view: View, runs: Sequence[Run], estimators: bool) -> Iterator[Contest]:
    """The newcomers beside CG, at their largest size."""
    for name, each in grouped(runs, lambda run: run.experiment).items():
        if new := [run for run in each if run.kind == "improved" and _is_estimator(run) == estimators]:
            size, beside = max(run.n_hidden for run in new), ("cg",) if estimators else ("usa", "cg")
            shown = [
                run
                for run in [*new, *(run for run in each if run.method in beside)]
                if run.n_hidden in (0, size)
            ]
            results = [
                f"{view.looks.label(method)} {score_words(mean_scores(ran)[method], ran[0].metric)} in "
                + _work(ran, estimators)
                for method, ran in by_method(shown).items()
            ]
            yield Contest(view.about[name].label, size, results)


def prose(view: View, inputs: Inputs) -> Prose:
    runs = inputs.runs(Run)
    facts = Contests(*(list(_contests(view, runs, estimators)) for estimators in (False, True)))
    return Prose("experiments/beyond/section.md.jinja", facts)
