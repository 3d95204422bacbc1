"""Save the resolved config, what the runs ran on, and what was found in each of the user's tables."""

import json
from collections import Counter, defaultdict
from typing import Any

import yaml

from shallownets.common.files import write_text
from shallownets.common.typed import Model
from shallownets.datasets import prepared
from shallownets.jobs.job import Inputs, JobSpec
from shallownets.runs.provenance import Provenance
from shallownets.runs.record import read_json


class Description(Model, frozen=True):
    config: dict[str, Any]
    files: list[str]  # that the study makes, from its folder


def describe(description: Description, job: JobSpec) -> None:
    # Records outlive commits and machines, so each fact is counted over them.
    facts: dict[str, Counter[str]] = defaultdict(Counter)
    inputs, seconds, count = Inputs(job.inputs), 0.0, 0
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
    write_text(job.outputs[0], config)
    write_text(job.outputs[1], json.dumps(summary | {"files": description.files}, indent=2) + "\n")
