"""The figures that paper B's section of the report quotes."""

from dataclasses import dataclass
from typing import Any

from shallownets.datasets.csv.summary import TableSummary
from shallownets.experiments.kind import About, View
from shallownets.experiments.paper_b import published
from shallownets.experiments.paper_b.crossings import crossing
from shallownets.experiments.supervised.facts import Ranking, mean_scores, ranking, score_words, tables_read
from shallownets.jobs.inputs import Inputs
from shallownets.reporting.prose import Prose
from shallownets.runs.run import BASELINE, Run, by_method, grouped


@dataclass(frozen=True)
class Result:
    about: About
    settings: dict[str, Any]
    departures: dict[str, object]  # the paper's values, where ours differ
    ranking: Ranking
    steps: dict[int, float]  # USA's, by size
    descents: list[str]  # the mean test scores of USA, steepest descent and CG at the smallest size
    crossings: list[str]  # of ELM, USA and CG
    closest_crossings: list[str]
    read: list[TableSummary]


def _result(name: str, view: View, runs: list[Run], read: list[TableSummary]) -> Result:
    settings, kinds = view.settings[name], grouped(runs, lambda run: run.kind)
    baseline = mean_scores([run for run in kinds.get("sensitivity", []) if run.variation == BASELINE])
    descents = [
        score_words(baseline[key], kinds["protocol"][0].metric)
        for key in ("usa", "sd", "cg")
        if key in baseline
    ]
    protocol, reading = by_method(kinds["protocol"]), by_method(kinds.get("reading", []))
    on_mnist = name in published.IMAGES and view.about[name].data == "paper"
    crossed = published.ALGORITHMS if on_mnist and protocol.keys() >= set(published.ALGORITHMS) else ()
    return Result(
        view.about[name],
        settings,
        {key: value for key, value in published.SETTINGS[name].items() if settings[key] not in (value, None)},
        ranking(view, kinds["protocol"]),
        steps={run.n_hidden: run.step for run in protocol.get("usa", []) if run.step},
        descents=descents if len(descents) == 3 else [],
        crossings=[str(crossing(protocol[key])) for key in crossed],
        closest_crossings=[str(crossing(reading.get(key) or protocol[key])) for key in crossed if reading],
        read=read,
    )


def prose(view: View, inputs: Inputs) -> Prose:
    runs, read = grouped(inputs.runs(Run), lambda run: run.experiment), tables_read(inputs.data())
    names = [name for covered in published.TABLES.values() for name in covered if name in runs]
    results = {name: _result(name, view, runs[name], read.get(name, [])) for name in names}
    return Prose("experiments/paper_b/section.md.jinja", results)
