"""Paper B's tables, and the numbers that its section of the report quotes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shallownets.common.words import DASH, span
from shallownets.datasets.csv.summary import TableSummary
from shallownets.experiments.paper_b.config import ALGORITHMS, IMAGES, SETTINGS, TABLES
from shallownets.experiments.paper_b.evidence import crossing
from shallownets.experiments.suite import ExperimentInfo, ReportContext
from shallownets.experiments.supervised.report import by_size, tables_read
from shallownets.jobs.job import Inputs
from shallownets.reporting.prose import Prose
from shallownets.reporting.table import Table, TableColumn
from shallownets.runs.run import Run, by_method, grouped
from shallownets.stats.comparisons import TEST_ACCURACY, TRAIN_ACCURACY


def table(context: ReportContext, inputs: Inputs) -> Table:
    """With the work that each run took, which does not depend on the machine."""
    scores = by_size(context, inputs)
    work = [
        TableColumn(
            name.title(), [_count(mean) for mean in scores.plain[f"{name}_mean"]], [False] * len(scores.plain)
        )
        for name in ("solves", "gradients")
    ]
    trials = [run for run in inputs.runs(Run) if run.kind == "step_search"]
    searches = grouped(trials, lambda run: (run.experiment, run.algorithm, run.n_hidden))
    solves = [
        sum(trial.solves or 0 for trial in each)
        for (experiment, algorithm, size), each in searches.items()
        if algorithm == "usa" and size not in context.info[experiment].extra_sizes
    ]
    each = " at each size" * (len(solves) > 1)
    caption = f"Finding USA's step took {span(solves)} more solves{each}; CG needs no such search."
    *columns, counts = scores.columns
    return replace(scores, columns=[*columns, *work, counts], caption=caption * bool(solves))


def _count(mean: float) -> str:
    return f"{round(mean, 1):g}" if np.isfinite(mean) else DASH


@dataclass(frozen=True)
class PaperBFacts:
    info: ExperimentInfo
    settings: dict[str, Any]
    departures: dict[str, object]  # the paper's values, where ours differ
    steps: dict[int, float]  # USA's, by size
    training_rows: int
    overfits: bool  # CG is above ELM in training accuracy, and below it in test accuracy
    closest_crossings: list[str]  # of ELM, USA and CG
    read: list[TableSummary]


def _facts(name: str, context: ReportContext, runs: list[Run], read: list[TableSummary]) -> PaperBFacts:
    settings, kinds = context.settings[name], grouped(runs, lambda run: run.kind)
    protocol, reading = by_method(kinds["protocol"]), by_method(kinds.get("closest_reading", []))
    overfits = False
    if protocol.keys() >= {"elm", "cg"} and runs[0].metric == "accuracy":
        gains = [
            each.mean(protocol["cg"]) - each.mean(protocol["elm"]) for each in (TRAIN_ACCURACY, TEST_ACCURACY)
        ]
        overfits = gains[0] > 0 > gains[1]
    on_mnist = name in IMAGES and context.info[name].data == "paper"
    crossed = ALGORITHMS if on_mnist and protocol.keys() >= set(ALGORITHMS) else ()
    return PaperBFacts(
        context.info[name],
        settings,
        {key: value for key, value in SETTINGS[name].items() if settings[key] not in (value, None)},
        steps={run.n_hidden: run.step for run in protocol.get("usa", []) if run.step},
        training_rows=runs[0].train_rows,
        overfits=overfits,
        closest_crossings=[str(crossing(reading.get(key) or protocol[key])) for key in crossed if reading],
        read=read,
    )


def prose(context: ReportContext, inputs: Inputs) -> Prose:
    runs, read = grouped(inputs.runs(Run), lambda run: run.experiment), tables_read(inputs.data())
    names = [name for covered in TABLES.values() for name in covered if name in runs]
    results = {name: _facts(name, context, runs[name], read.get(name, [])) for name in names}
    return Prose("experiments/paper_b/section.md.jinja", results)
