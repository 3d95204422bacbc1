"""A job, the fingerprint of all that its result depends on, and whether the result on disk has it.

Snakemake cannot see imported code, and forgets settings when .snakemake/ is deleted. So each job takes a plan
file as an input, and that file is dated so that Snakemake finds it newer than the outputs exactly when they
were made under another fingerprint.
"""

import hashlib
import json
import os
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from shallownets.errors import InputError
from shallownets.files import write_text
from shallownets.sources import dependencies, source_digest
from shallownets.study import paths, records
from shallownets.study.costs import Cost
from shallownets.study.plan import stamp_path

_LIBRARIES = {name: name for name in ("numpy", "scipy", "numba", "pandas", "matplotlib")}
_LIBRARIES["sklearn"] = "scikit-learn"
_version = cache(version)


@cache
def _code(step: str) -> dict[str, Any]:
    module = f"shallownets.steps.{step}"
    imported = {name.partition(".")[0] for name in dependencies(module)}
    libraries = {library: _version(library) for name, library in _LIBRARIES.items() if name in imported}
    return {"source": source_digest(module), "libraries": libraries}


def _hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Job:
    step: str  # a module of shallownets.steps
    outputs: list[str]
    settings: dict[str, Any]
    needs: list["Job"] = field(default_factory=list)
    locations: dict[str, Any] = field(default_factory=dict)  # where to look, which changes no result
    cost: Cost = field(default_factory=Cost)

    @property
    def is_record(self) -> bool:
        return self.outputs[0].startswith("results/")

    @cached_property
    def fingerprint(self) -> str:
        return _hash([self.step, _code(self.step), self.settings, [job.fingerprint for job in self.needs]])

    @cached_property
    def is_current(self) -> bool:
        try:
            if self.is_record:
                return records.read(self.outputs[0])["fingerprint"] == self.fingerprint
            stamp = stamp_path(self.outputs[0]).read_text(errors="replace")
        except (FileNotFoundError, InputError):
            return False
        # Snakemake would not remake a deleted record behind a finished table.
        return stamp == self.fingerprint and all(job.is_current for job in self.needs if job.is_record)

    @cached_property
    def plan_file(self) -> str:
        """Write the file that tells the step what to do, and Snakemake whether to do it."""
        plan = {
            "step": self.step,
            "fingerprint": self.fingerprint,
            "code": _code(self.step),
            "settings": self.settings,
            "locations": self.locations,
            "inputs": [job.outputs[0] for job in self.needs],
            "outputs": self.outputs,
        }
        path, text = paths.PLANS / f"{_hash(plan)}.json", json.dumps(plan)
        if not path.is_file() or path.read_text(errors="replace") != text:
            write_text(path, text)
        if self.is_current:
            os.utime(path, (1, 1))
        elif any(Path(output).exists() for output in self.outputs):
            path.touch()
        return str(path)
