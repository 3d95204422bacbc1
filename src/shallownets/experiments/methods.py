"""Methods by name. The built-in ones are described as a user's are, under the config's `methods`."""

import ast
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from shallownets.common.errors import InputError
from shallownets.common.typed import ConfigModel, Value
from shallownets.common.words import setting
from shallownets.jobs.code import locate, reference_to
from shallownets.jobs.tracing import parsed, source_path
from shallownets.pisigma.penalties import PENALTIES
from shallownets.reporting.labels import MethodStyle, MethodStyles, default_style
from shallownets.runs.run import Task
from shallownets.slfn.methods import METHODS

# A job depends on the entry that it takes from these, and not on the others.
REGISTRIES = (
    "shallownets.slfn.methods:METHODS",
    "shallownets.slfn.line_search:LINE_SEARCHES",
    "shallownets.pisigma.penalties:PENALTIES",
)

Family = Literal["solver", "penalty", "estimator"]
Values = Annotated[
    list[Value], Field(min_length=1), BeforeValidator(lambda v: v if isinstance(v, list) else [v])
]


class StyleConfig(ConfigModel, frozen=True):
    color: str | None = None
    linestyle: str | None = None
    marker: str | None = None


class MethodConfig(ConfigModel, frozen=True):
    solver: str | None = None
    penalty: str | None = None
    estimator: str | dict[Task, str] | None = None
    grouped: bool = False
    raw: bool = False
    label: str | None = None
    style: StyleConfig = StyleConfig()
    params: dict[str, Value] = {}  # noqa: RUF012
    grid: dict[str, Values] = {}  # noqa: RUF012
    tune: dict[str, Values] = {}  # noqa: RUF012

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, (self.solver, self.penalty, self.estimator))) != 1:
            raise ValueError("a method needs exactly one of `solver`, `penalty` and `estimator`.")
        keys = [*self.params, *self.grid, *self.tune]
        if twice := [key for key in keys if keys.count(key) > 1]:
            raise ValueError(f"{twice[0]!r} can be under only one of `params`, `grid` and `tune`.")
        return self

    @property
    def family(self) -> Family:
        return "solver" if self.solver else "penalty" if self.penalty else "estimator"

    def reference(self, task: Task = "regression") -> str | None:
        if isinstance(self.estimator, dict):
            return self.estimator.get(task)
        return self.solver or self.penalty or self.estimator


BUILT_IN = {name: MethodConfig(solver=reference_to(function)) for name, function in METHODS.items()} | {
    name: MethodConfig(penalty=reference_to(penalty.curve), grouped=penalty.grouped)
    for name, penalty in PENALTIES.items()
}


def all_methods(own: Mapping[str, MethodConfig]) -> dict[str, MethodConfig]:
    """A user's `solver` or `penalty` may name a built-in one, to run it with other parameters."""
    methods = dict(BUILT_IN)
    for name, method in own.items():
        if name in BUILT_IN or name == "linear" or name.startswith("estimator_"):
            raise InputError(f"`methods.{name}`: a built-in method has that name. Choose another.")
        base = BUILT_IN.get(method.solver or method.penalty or "")
        if base and base.family == method.family:
            method = method.model_copy(update=base.model_dump(include={"solver", "penalty", "grouped"}))
        methods[name] = method
    return methods


def checked_reference(name: str, method: MethodConfig, task: Task, origin: Path) -> str:
    """Only that its file or module exists. An error inside it is left to its own jobs."""
    key, reference = f"`methods.{name}.{method.family}`", method.reference(task)
    if reference is None:
        raise InputError(f"{key} names no estimator for {task}.")
    module, function, folders = locate(reference, origin)
    if not (module and function.isidentifier()):
        raise InputError(f'{key} must be "file.py:name" or "module:name", not {reference!r}.')
    if len(folders) == 2 and not (file := folders[0] / f"{module}.py").is_file():
        raise InputError(f"{key}: there is no file {file}. Paths are relative to where you run the command.")
    if not source_path(module, folders) and not find_spec(module.partition(".")[0]):
        raise InputError(f"{key}: there is no module named {module!r}. Install it, or correct the name.")
    return reference


class Uses(NamedTuple):
    step: bool
    line_search: bool


def uses(reference: str, origin: Path) -> Uses:
    """Which settings a solver reads. One whose source does not show it is given both."""
    module, name, folders = locate(reference, origin)
    source = parsed(module, folders)
    node = source.definitions[name][-1].node if source and name in source.definitions else None
    if not isinstance(node, ast.FunctionDef) or len(parameters := node.args.posonlyargs + node.args.args) < 3:
        return Uses(True, True)
    names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    return Uses(parameters[2].arg in names, "line_search" in names)


def combinations(grid: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


class Variant(NamedTuple):
    """One row of a table: a method at one point of its grid."""

    method: str
    point: dict[str, Any]

    @property
    def suffix(self) -> str:
        values = ", ".join(f"{key}={setting(value)}" for key, value in self.point.items())
        return f" ({values})" if values else ""

    @property
    def name(self) -> str:
        return self.method + self.suffix


def method_of(variant_name: str) -> str:
    return variant_name.partition(" (")[0]


def styles_of(
    variants: Iterable[Variant], methods: Mapping[str, MethodConfig], declared: Mapping[str, MethodStyle]
) -> MethodStyles:
    """A method keeps its style in every figure. The points of a grid share its colour."""
    own: dict[str, MethodStyle] = {}
    order = [name for name in methods if name not in BUILT_IN]
    for variant in variants:
        method = methods[variant.method]
        if variant.name in own or (variant.method in BUILT_IN and not variant.point):
            continue
        place = order.index(variant.method) if variant.method in order else 0
        method_style = declared.get(variant.method) or default_style(variant.method, place)
        changes = {"label": method.label or method_style.label, **method.style.model_dump(exclude_none=True)}
        own[variant.method] = method_style = method_style.model_copy(update=changes)
        if variant.point:
            siblings = sum(name != variant.method == method_of(name) for name in own)
            changes = {"label": method_style.label + variant.suffix, "color": method_style.color}
            own[variant.name] = default_style("", place + siblings).model_copy(update=changes)
    return MethodStyles(own={**declared, **own})
