"""A job as the Snakefile sees it, and the task that its process is handed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from shallownets.jobs.code import Code
from shallownets.jobs.costs import Cost
from shallownets.jobs.receipt import Recipe, short_hash
from shallownets.runs.provenance import Observed
from shallownets.typed import Model

# What the main process tells its jobs. On a cluster they read the Snakefile again, with other arguments.
ORIGIN_VARIABLE = "SHALLOWNETS_ORIGIN"  # the folder that the user's paths are relative to
STARTED_VARIABLE = "SHALLOWNETS_STARTED"  # when the sources were read, in nanoseconds
FORCED_VARIABLE = "SHALLOWNETS_FORCED"  # set by --force, --forceall and --forcerun


class Task(Model, frozen=True):
    step: str  # "module:function", which takes its settings and `Paths`
    settings: dict[str, Any]
    locations: dict[str, Any]
    code: Code
    inputs: list[str]
    input_fingerprints: list[str]
    receipt: str
    outputs: list[str]
    entry_points: tuple[str, ...] = ()  # all the study's, so that an edit to another is told apart

    @property
    def recipe(self) -> Recipe:
        code = self.code
        return Recipe(
            settings=self.settings,
            sources=code.sources,
            libraries=code.libraries,
            inputs=self.input_fingerprints,
        )


class Paths(NamedTuple):
    inputs: list[Path]  # the receipts of the jobs that this one needs
    receipt: Path
    outputs: list[Path]
    task: Task


class Made(NamedTuple):
    """What a step gives back if it made more than its outputs, or if runs will read them."""

    files: list[Path]
    content: str
    observed: Sequence[Observed] = ()  # behind the files that an earlier job made


@dataclass(frozen=True, eq=False)
class Job:
    rule: str
    step: str
    settings: BaseModel
    code: Code
    pattern: str  # the receipt's path, with {} for the fingerprint
    needs: tuple["Job", ...] = ()
    output_patterns: tuple[str, ...] = ()
    locations: dict[str, Any] = field(default_factory=dict)  # where to look, which changes no result
    cost: Cost = field(default_factory=Cost)
    experiment: str = ""
    kind: str = ""  # of its runs; empty for a job that trains nothing

    @property
    def method(self) -> str:
        """A training job's receipt lies in a folder that is named after its method."""
        return Path(self.pattern).parent.name

    @cached_property
    def recipe(self) -> Recipe:
        return Recipe(
            settings=self.settings.model_dump(mode="json"),
            sources=self.code.sources,
            libraries=self.code.libraries,
            inputs=[job.fingerprint for job in self.needs],
        )

    @cached_property
    def fingerprint(self) -> str:
        return short_hash([self.pattern, vars(self.recipe)])

    @cached_property
    def receipt(self) -> str:
        return self.pattern.format(self.fingerprint)

    @property
    def outputs(self) -> list[str]:
        return [pattern.format(self.fingerprint) for pattern in self.output_patterns]

    @cached_property
    def task(self) -> Task:
        return Task(
            step=self.step,
            settings=self.recipe.settings,
            locations=self.locations,
            code=self.code,
            inputs=[job.receipt for job in self.needs],
            input_fingerprints=self.recipe.inputs,
            receipt=self.receipt,
            outputs=self.outputs,
        )
