"""The figures that the sections beyond the papers quote."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from shallownets.experiments.beyond.specs import PathPoint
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


class Pruned(NamedTuple):
    label: str
    units: float
    error: float
    papers_error: float  # at its best λ
    partly_pruned: int  # the paper's runs that leave some units but not all
    papers_runs: int


class Facts(NamedTuple):
    improvements: list[Improvement]
    pruning: list[Pruned]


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


def _pruning(view: View, points: Sequence[PathPoint]) -> Iterator[Pruned]:
    for problem, each in grouped(points, lambda point: point.problem).items():
        chosen, online = [p for p in each if p.chosen], [p for p in each if p.algorithm == "online"]
        medians = [np.median([p.test_score for p in at]) for at in grouped(online, lambda p: p.lam).values()]
        most = max(point.units_left for point in online)
        yield Pruned(
            view.about[problem].label,
            float(np.median([point.units_left for point in chosen])),
            float(np.median([point.test_score for point in chosen])),
            float(np.nanmin(medians)),
            sum(0 < point.units_left < most for point in online),
            len(online),
        )


def prose(view: View, inputs: Inputs) -> Prose:
    runs = inputs.runs(Run)
    points = [PathPoint.model_validate(run.model_dump()) for run in runs if run.kind == "pruning"]
    others = [run for run in runs if run.kind != "pruning"]
    facts = Facts(list(_improvements(view, others)), list(_pruning(view, points)))
    return Prose("experiments/beyond/section.md.jinja", facts)
