"""Save the resolved config, what the runs ran on, and what was found in each of the user's tables."""

import json
from collections import Counter, defaultdict
from typing import Any

import yaml

from shallownets.datasets import prepared
from shallownets.files import write_text
from shallownets.study import records
from shallownets.study.plan import Plan


def run(plan: Plan) -> None:
    # Records outlive commits and machines, so each fact is counted over them.
    facts: dict[str, Counter[Any]] = defaultdict(Counter)
    seconds = 0.0
    for record in map(records.read, plan.records):
        provenance = record["provenance"]
        seconds += sum(run["seconds"] for run in record["runs"])
        for key in ("commit", "python", "system", "cpu"):
            facts[key][provenance[key] or "unknown"] += 1
        facts["blas"].update(provenance["blas"])
        for library, version in provenance["libraries"].items():
            facts[library][version] += 1
    tables = {folder.name: about for folder in plan.prepared if (about := prepared.about(folder))}
    summary = {"records": len(plan.records), "training_seconds": seconds, "ran_on": facts, "tables": tables}
    summary["files"] = plan.settings["files"]
    write_text(
        plan.outputs[0], yaml.safe_dump(plan.settings["config"], sort_keys=False, default_flow_style=None)
    )
    write_text(plan.outputs[1], json.dumps(summary, indent=2) + "\n")
