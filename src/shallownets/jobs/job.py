"""A job from plan to receipt: what it costs, what its process is given, and what it leaves behind."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ValidationError

from shallownets.common.errors import InputError
from shallownets.common.files import file_digest, write_text
from shallownets.common.typed import Model
from shallownets.jobs.code import Code, bound
from shallownets.runs.provenance import Observed
from shallownets.runs.record import read_json
from shallownets.runs.run import AnyRun

_PYTHON_BYTES = 500e6
_START_SECONDS = 20.0  # imports, and perhaps compilation
SHORT_SECONDS = 60.0

# What the main process tells its jobs. On a cluster they read the Snakefile again, with other arguments.
STARTED_VARIABLE = "SHALLOWNETS_STARTED"  # when the sources were read, in nanoseconds
FORCED_VARIABLE = "SHALLOWNETS_FORCED"  # set by --force, --forceall and --forcerun


@dataclass(frozen=True)
class Cost:
    """A generous estimate of memory and time, for schedulers and for refusing what cannot fit."""

    bytes: float = 0.0
    seconds: float = 0.0

    @property
    def gigabytes(self) -> float:
        return (_PYTHON_BYTES + self.bytes) / 1e9

    @property
    def is_short(self) -> bool:
        return self.seconds < SHORT_SECONDS

    def repeated(self, times: float) -> "Cost":
        return Cost(self.bytes, times * self.seconds)

    def mem_mb(self, attempt: int) -> int:
        return round(1500 * self.gigabytes * attempt)

    def minutes(self, attempt: int) -> int:
        return (2 + round(2 * (_START_SECONDS + self.seconds) / 60)) * attempt


def in_turn(costs: Iterable[Cost]) -> Cost:
    costs = list(costs)
    return Cost(max(cost.bytes for cost in costs), sum(cost.seconds for cost in costs))


def short_hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


class JobRecipe(Model, frozen=True):
    """All that a job's results depend on, but for a user's code. Its hash is the job's fingerprint."""

    settings: dict[str, Any]
    sources: dict[str, str]
    libraries: dict[str, str]
    inputs: list[str]  # their fingerprints


class File(Model, frozen=True):
    path: str  # from the receipt's folder
    sha256: str
    changed_ns: int

    @classmethod
    def of(cls, path: Path, folder: Path) -> Self:
        relative = os.path.relpath(path, folder)
        return cls(path=relative, sha256=file_digest(path), changed_ns=path.stat().st_ctime_ns)

    def is_whole(self, folder: Path) -> bool:
        path = folder / self.path
        try:
            # No program can set a file's time of last change back, so an equal one spares the hashing.
            return path.stat().st_ctime_ns == self.changed_ns or file_digest(path) == self.sha256
        except (FileNotFoundError, IsADirectoryError):
            return False


class Receipt(Model, frozen=True):
    """The output that has the job's fingerprint in its name, and lists the files that the job made."""

    recipe: JobRecipe
    content: str  # stands for the results in the fingerprints of the runs that read them
    files: list[File]
    inputs: tuple[str, ...] = ()  # the receipts that it read, from the study's root
    input_contents: tuple[str, ...] = ()
    observed: tuple[Observed, ...] = ()  # what a user's code used

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None if it is missing or damaged."""
        try:
            return cls.model_validate_json(path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def write(self, path: Path) -> None:
        write_text(path, self.model_dump_json())

    def paths(self, path: Path) -> Iterator[Path]:
        return (Path(os.path.normpath(path.parent / file.path)) for file in self.files)


def receipt_at(path: Path) -> Receipt:
    if not (receipt := Receipt.read(path)):
        raise InputError(f"{path} is missing or damaged. Run the workflow again.")
    return receipt


class Inputs:
    """What a job reads: the files of the jobs that it needs."""

    def __init__(self, receipts: Sequence[Path]) -> None:
        self._receipts = receipts

    def records(self) -> Iterator[Path]:
        for path in self._receipts:
            if path.suffix == ".runs":
                yield from receipt_at(path).paths(path)

    def runs(self, model: type[AnyRun]) -> list[AnyRun]:
        return [
            model.model_validate({**run, "record": str(path)})
            for path in self.records()
            for run in read_json(path)["runs"]
        ]

    def data(self) -> list[Path]:
        """The folders of the prepared data sets."""
        return [path.parent for path in self._receipts if path.suffix == ".data"]


class JobSpec(Model, frozen=True):
    """What a job's process is handed."""

    function: str
    recipe: JobRecipe
    code: Code
    locations: dict[str, Any]
    inputs: list[Path]  # the receipts of the jobs that this one needs
    receipt: Path
    outputs: list[Path]
    entry_points: tuple[str, ...] = ()  # all the study's, so that an edit to another is told apart

    def under(self, root: Path) -> Self:
        inputs, outputs = ([root / path for path in paths] for paths in (self.inputs, self.outputs))
        return self.model_copy(update={"inputs": inputs, "receipt": root / self.receipt, "outputs": outputs})


class JobResult(NamedTuple):
    """What a job's function gives back if it made more than its outputs, or if runs will read them."""

    files: list[Path]
    content: str
    observed: Sequence[Observed] = ()  # behind the files that an earlier job made


@dataclass(frozen=True, eq=False)
class Job:
    """A job as the Snakefile sees it. Its function takes the settings and a `JobSpec`."""

    rule: str
    function: str  # "module:name"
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
    def recipe(self) -> JobRecipe:
        return JobRecipe(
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
    def spec(self) -> JobSpec:
        return JobSpec(
            function=self.function,
            recipe=self.recipe,
            code=self.code,
            locations=self.locations,
            inputs=[Path(job.receipt) for job in self.needs],
            receipt=Path(self.receipt),
            outputs=list(map(Path, self.outputs)),
        )


@dataclass(frozen=True)
class Call:
    """A function that a job is to call: `function(settings, inputs)`, or with a seed between them to train.

    It is named in text, so that the Snakefile need not import what it uses.
    """

    function: str
    settings: BaseModel
    needs: Sequence[Job] = ()
    folder: str = ""  # for a training run's records, under its method's


class SerializedCall(Model, frozen=True):
    function: str
    settings: dict[str, Any]
    reads: list[int]  # the places of its needs among the job's inputs
    folder: str

    def run(self, receipts: Sequence[Path], *seed: int) -> Any:
        return bound(self.function, self.settings)(*seed, Inputs([receipts[place] for place in self.reads]))


def serialized(calls: Sequence[Call]) -> tuple[list[SerializedCall], tuple[Job, ...]]:
    """The calls as one job's settings hold them, and all that this job needs."""
    needs = tuple(dict.fromkeys(job for call in calls for job in call.needs))
    places = {job: place for place, job in enumerate(needs)}
    found = [
        SerializedCall(
            function=call.function,
            settings=call.settings.model_dump(mode="json"),
            reads=[places[job] for job in call.needs],
            folder=re.sub(r"[^A-Za-z0-9=,.+-]+", "_", call.folder)[:100],
        )
        for call in calls
    ]
    return found, needs
