"""The figures that paper B's section of the report quotes."""

from dataclasses import dataclass
from typing import Any

from shallownets.datasets.csv.summary import TableSummary
from shallownets.experiments.kind import About, View
from shallownets.experiments.paper_b import published
from shallownets.experiments.paper_b.crossings import crossing
from shallownets.experiments.supervised.facts import tables_read
from shallownets.jobs.inputs import Inputs
from shallownets.reporting.prose import Prose
from shallownets.runs.run import Run, by_method, grouped
from shallownets.stats.judge import TEST_ACCURACY, TRAIN_ACCURACY


@dataclass(frozen=True)
class Result:
    about: About
    settings: dict[str, Any]
    departures: dict[str, object]  # the paper's values, where ours differ
    steps: dict[int, float]  # USA's, by size
    training_rows: int
    overfits: bool  # CG is above ELM in training accuracy, and below it in test accuracy
    closest_crossings: list[str]  # of ELM, USA and CG
    read: list[TableSummary]


def _result(name: str, view: View, runs: list[Run], read: list[TableSummary]) -> Result:
    settings, kinds = view.settings[name], grouped(runs, lambda run: run.kind)
    protocol, reading = by_method(kinds["protocol"]), by_method(kinds.get("closest_reading", []))
    overfits = False
    if protocol.keys() >= {"elm", "cg"} and runs[0].metric == "accuracy":
        gains = [
            each.mean(protocol["cg"]) - each.mean(protocol["elm"]) for each in (TRAIN_ACCURACY, TEST_ACCURACY)
        ]
        overfits = gains[0] > 0 > gains[1]
    on_mnist = name in published.IMAGES and view.about[name].data == "paper"
    crossed = published.ALGORITHMS if on_mnist and protocol.keys() >= set(published.ALGORITHMS) else ()
    return Result(
        view.about[name],
        settings,
        {key: value for key, value in published.SETTINGS[name].items() if settings[key] not in (value, None)},
        steps={run.n_hidden: run.step for run in protocol.get("usa", []) if run.step},
        training_rows=runs[0].train_rows,
        overfits=overfits,
        closest_crossings=[str(crossing(reading.get(key) or protocol[key])) for key in crossed if reading],
        read=read,
    )


def prose(view: View, inputs: Inputs) -> Prose:
    runs, read = grouped(inputs.runs(Run), lambda run: run.experiment), tables_read(inputs.data())
    names = [name for covered in published.TABLES.values() for name in covered if name in runs]
    results = {name: _result(name, view, runs[name], read.get(name, [])) for name in names}
    return Prose("experiments/paper_b/section.md.jinja", results)
