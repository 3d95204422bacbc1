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

from shallownets.files import write_text
from shallownets.sources import dependencies, source_digest
from shallownets.study import paths
from shallownets.study.costs import Cost
from shallownets.study.plan import Plan, is_record, made_under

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
        return is_record(self.outputs[0])

    @cached_property
    def fingerprint(self) -> str:
        return _hash([self.step, _code(self.step), self.settings, [job.fingerprint for job in self.needs]])

    @cached_property
    def is_current(self) -> bool:
        if not all(Path(output).exists() for output in self.outputs):
            return False
        # Snakemake would not remake a deleted record behind a finished table.
        records_stand = self.is_record or all(job.is_current for job in self.needs if job.is_record)
        return records_stand and made_under(self.outputs[0]) == self.fingerprint

    @property
    def upstream(self) -> list[str]:
        """The files that Snakemake must have made first."""
        needs = self.needs
        if self.is_record and self.is_current:
            # Its fingerprint covers its inputs, so making the same input again is no reason to train again.
            # Snakemake's ancient() would say so too, but then it overlooks stale jobs further down.
            needs = [job for job in needs if job.is_current and job.made_at <= self.made_at]
        return [output for job in needs for output in job.outputs]

    @property
    def made_at(self) -> float:
        return max(Path(output).stat().st_mtime for output in self.outputs)

    @cached_property
    def _plan(self) -> str:
        inputs = {job.outputs[0]: job.fingerprint for job in self.needs}
        plan = Plan(
            self.step, self.fingerprint, _code(self.step), self.settings, self.locations, inputs, self.outputs
        )
        return json.dumps(vars(plan))

    @cached_property
    def plan_file(self) -> Path:
        return paths.PLANS / f"{_hash(self._plan)}.json"

    def write_plan(self) -> None:
        """The file tells the step what to do, and its date tells Snakemake whether to do it."""
        if not self.plan_file.is_file() or self.plan_file.read_text(errors="replace") != self._plan:
            write_text(self.plan_file, self._plan)
        if self.is_current:
            os.utime(self.plan_file, (1, 1))
        elif any(Path(output).exists() for output in self.outputs):
            self.plan_file.touch()
