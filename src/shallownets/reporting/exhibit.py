"""An experiment's tables, figures, listings, claims and prose, as calls to make later."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from shallownets.jobs.calls import bound
from shallownets.jobs.inputs import Inputs
from shallownets.jobs.job import Job, Paths
from shallownets.typed import Model

Form = Literal["table", "figure", "listing"]


@dataclass(frozen=True)
class Part:
    """`function(view, inputs)`. It is named in text so that the Snakefile need not import what it uses."""

    function: str
    view: BaseModel  # the settings that it reads
    needs: Sequence[Job] = ()


@dataclass(frozen=True)
class Exhibit:
    """Its function gives a `Table`, a Matplotlib figure or, for a listing, a DataFrame."""

    form: Form
    name: str
    part: Part
    caption: str = ""
    heading: str = ""  # where it stands in its paper
    target: str = ""  # the named target that makes it


class Call(Model, frozen=True):
    """A `Part`, as its job is handed it."""

    function: str
    view: dict[str, Any]
    reads: list[int]  # among the job's inputs

    def __call__(self, paths: Paths) -> Any:
        return self.given(paths.inputs)

    def given(self, inputs: Sequence[Path]) -> Any:
        return bound(self.function, self.view)(Inputs([inputs[index] for index in self.reads]))


class Order(Model, frozen=True):
    """The settings of a job that makes an output from parts."""

    name: str
    calls: list[Call]
    caption: str = ""
    alpha: float | None = None
