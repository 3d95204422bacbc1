"""Save the resolved config, what the runs ran on, and what was found in each of the user's tables."""

import json
from collections import Counter, defaultdict
from typing import Any

import yaml

from shallownets.datasets import prepared
from shallownets.files import write_text
from shallownets.jobs.inputs import Inputs
from shallownets.jobs.job import Paths
from shallownets.runs.provenance import Provenance
from shallownets.runs.record import read_json
from shallownets.study.orders import Description


def describe(description: Description, paths: Paths) -> None:
    # Records outlive commits and machines, so each fact is counted over them.
    facts: dict[str, Counter[Any]] = defaultdict(Counter)
    inputs, seconds, count = Inputs(paths.inputs), 0.0, 0
    for record in map(read_json, inputs.records()):
        provenance, count = Provenance.model_validate(record["provenance"]), count + 1
        seconds += sum(run["seconds"] + run["tuning_seconds"] for run in record["runs"])
        for key in ("commit", "python", "system", "cpu"):
            facts[key][getattr(provenance, key) or "unknown"] += 1
        facts["blas"].update(provenance.blas)
        for library, version in provenance.libraries.items():
            facts[library][version] += 1
    tables = {
        folder.parent.name: prepared.summaries(folder)[0].model_dump(mode="json") for folder in inputs.data()
    }
    summary = {"records": count, "training_seconds": seconds, "ran_on": facts, "tables": tables}
    config = yaml.safe_dump(description.config, sort_keys=False, default_flow_style=None, allow_unicode=True)
    write_text(paths.outputs[0], config)
    write_text(paths.outputs[1], json.dumps(summary | {"files": description.files}, indent=2) + "\n")
