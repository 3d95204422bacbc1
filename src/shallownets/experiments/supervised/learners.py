"""From a method's name and an experiment's settings to the learners that its runs fit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from shallownets.common.errors import InputError
from shallownets.common.typed import check_names
from shallownets.experiments.methods import MethodConfig, Uses, Variant, checked_reference, combinations, uses
from shallownets.experiments.suite import PlanContext
from shallownets.experiments.supervised.config import (
    PENALTY_KEYS,
    Learner,
    SolverSettings,
    SupervisedConfig,
)
from shallownets.runs.run import Task


@dataclass(frozen=True)
class Learners:
    context: PlanContext
    name: str
    settings: SupervisedConfig
    task: Task
    # An experiment's own lists, for each method that has the key. With no `tune`, a method's is ignored too.
    grid: Mapping[str, list[Any]] = field(default_factory=dict)
    tune: Mapping[str, list[Any]] | None = None

    def __post_init__(self) -> None:
        for key in ("algorithms", "controls"):
            check_names(f"experiments.{self.name}.{key}", getattr(self.settings, key), self.context.methods)

    def _method(self, name: str) -> tuple[MethodConfig, str]:
        method = self.context.methods[name]
        return method, checked_reference(name, method, self.task, self.context.origin)

    def _keys(self, name: str) -> list[str]:
        """The experiment's settings that a method takes."""
        method, reference = self._method(name)
        if method.family != "solver":
            return list(PENALTY_KEYS) if method.family == "penalty" else []
        used = uses(reference, self.context.origin)
        return [key for key in SolverSettings.model_fields if key not in Uses._fields or getattr(used, key)]

    def is_affected(self, name: str, key: str) -> bool:
        """Whether a variation of that key can change the method's results."""
        return key in ("noise", "input_scale") or key.removesuffix("_factor") in self._keys(name)

    def _lists(self, name: str) -> tuple[dict[str, list[Any]], dict[str, list[Any]]]:
        """The grid and the values to tune. What the method itself says of a key comes first."""
        method, _ = self._method(name)
        own_tune = {} if self.tune is None else method.tune
        free = set(self._keys(name)) - {*method.params, *method.grid, *own_tune}
        grid = {key: values for key, values in self.grid.items() if key in free}
        tune = {key: values for key, values in (self.tune or {}).items() if key in free - grid.keys()}
        return grid | method.grid, tune | own_tune

    def variants(self, names: Iterable[str]) -> list[Variant]:
        return [Variant(name, point) for name in names for point in combinations(self._lists(name)[0])]

    def of(self, name: str, sizes: Sequence[int], changed: Mapping[str, Any] | None = None) -> list[Learner]:
        """A learner for each point of the method's grid and, if it has a size to set, for each size."""
        (method, reference), keys = self._method(name), self._keys(name)
        changed = {key: value for key, value in (changed or {}).items() if key in keys}
        tune = {key: values for key, values in self._lists(name)[1].items() if key not in changed}
        base = {
            key: getattr(self.settings, key) for key in keys if getattr(self.settings, key, None) is not None
        }
        found = {}
        for variant in self.variants([name]):
            for size in [{"n_hidden": size} for size in sizes] if "n_hidden" in keys else [{}]:
                params = {
                    k: v
                    for k, v in (base | size | method.params | variant.point | changed).items()
                    if k not in tune
                }
                if method.family == "solver":
                    self._check(name, params, tune)
                found[repr((variant, params))] = Learner(
                    algorithm=variant.name,
                    family=method.family,
                    function=reference,
                    grouped=method.grouped,
                    raw=method.raw,
                    needs_step="step" in keys and "step" not in {*params, *tune},
                    params=params,
                    tune=tune,
                )
        return list(found.values())

    def _check(self, name: str, params: dict[str, Any], tune: dict[str, list[Any]]) -> None:
        try:
            for chosen in combinations(tune):
                SolverSettings.model_validate(params | chosen)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(
                f"`experiments.{self.name}`: {name}'s `{first['loc'][0]}` cannot be {first['input']!r}. "
                f"{first['msg']}."
            ) from None

    def improved(self, choice: str) -> list[Learner]:
        """The estimators, as a user gets them. The prefix keeps their cg apart from the paper's."""
        algorithm, role = (
            f"estimator_{choice}",
            "Classifier" if self.task == "classification" else "Regressor",
        )
        if choice == "tabular":
            function = f"shallownets:Tabular{role}"
            return [Learner(algorithm=algorithm, family="estimator", function=function, raw=True)]
        if choice != "auto":
            from shallownets.fitting.solvers import SOLVERS  # It loads Numba, so only when it must.

            check_names(f"experiments.{self.name}.improved", [choice], ["auto", "tabular", *SOLVERS])
        function = f"shallownets:SLFN{role}"
        return [
            Learner(
                algorithm=algorithm,
                family="estimator",
                function=function,
                params={"n_hidden": size, "solver": choice},
            )
            for size in self.settings.n_hidden
        ]
