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


class Improvement(NamedTuple):
    label: str
    size: int
    results: list[str]


def _improvements(view: View, runs: Sequence[Run]) -> Iterator[Improvement]:
    for name, each in grouped(runs, lambda run: run.experiment).items():
        size = max(run.n_hidden for run in each if run.kind == "improved")
        shown = [
            run
            for run in each
            if run.n_hidden in (0, size) and (run.kind == "improved" or run.method == "cg")
        ]
        seconds = {method: np.mean([run.seconds for run in ran]) for method, ran in by_method(shown).items()}
        results = [
            f"{view.looks.label(method)} {score_words(mean, shown[0].metric)} in "
            f"{number(float(seconds[method]), 2)} s"
            for method, mean in mean_scores(shown).items()
        ]
        yield Improvement(view.about[name].label, size, results)


def prose(view: View, inputs: Inputs) -> Prose:
    facts = list(_improvements(view, inputs.runs(Run)))
    return Prose("experiments/beyond/section.md.jinja", facts)
