"""The keys of a user's own experiment."""

from typing import Annotated, Any, Self

from pydantic import (
    Field,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
    field_serializer,
    model_validator,
)

from shallownets.common.errors import nearest
from shallownets.common.typed import Count, NonNegative
from shallownets.experiments.methods import Values
from shallownets.experiments.supervised.config import PENALTY_KEYS, SolverSettings, SupervisedConfig

# From the strongest, which wins a tie.
AUTO_RIDGES = [10.0, 1.0, 0.1, 1e-3, 1e-6]
_RIDGE_SCHEMA = {"anyOf": [{"type": "number", "minimum": 0}, {"const": "auto"}]}


def _auto_or(value: object, check: ValidatorFunctionWrapHandler) -> float | None:
    return None if value == "auto" else check(value)


class ComparisonConfig(SupervisedConfig, frozen=True):
    ridge: Annotated[NonNegative | None, WrapValidator(_auto_or), WithJsonSchema(_RIDGE_SCHEMA)]  # type: ignore[assignment]
    improved: tuple[str, ...] = ("auto", "tabular")
    tune: dict[str, Values]
    grid: dict[str, Values]
    metrics: tuple[str, ...]
    folds: Annotated[Count, Field(ge=2)] | None
    test_csv: str | None
    groups: str | None
    order_by: str | None

    @field_serializer("ridge")
    def _ridge_as_written(self, ridge: float | None) -> float | str:
        return "auto" if ridge is None else ridge

    @classmethod
    def with_defaults(cls, given: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
        """A value that the experiment sets is not tuned or swept just because the defaults say so."""
        fixed = {key for key, value in given.items() if value not in ("auto", None)}
        lists = {
            name: {key: values for key, values in defaults[name].items() if key not in fixed}
            for name in ("tune", "grid")
            if isinstance(defaults.get(name), dict)
        }
        return defaults | lists | given

    @model_validator(mode="after")
    def _check(self) -> Self:
        known = [*SolverSettings.model_fields, *PENALTY_KEYS]
        for key in self.tune.keys() | self.grid.keys():
            if key not in known:
                raise ValueError(
                    f"`tune` and `grid` cannot have {key!r} here. {nearest(key, known)} "
                    "A method's own parameter goes in its entry under `methods`."
                )
        splits = [key for key in ("folds", "test_csv", "order_by") if getattr(self, key)]
        if self.folds and len(splits) > 1:
            raise ValueError(f"`folds` and `{splits[1]}` are two ways to split the rows. Keep one.")
        if self.groups and self.order_by:
            raise ValueError("`groups` and `order_by` are two ways to split the rows. Keep one.")
        for key in ("test_csv", "groups", "order_by"):
            if getattr(self, key) and self.dataset and not self.csv:
                raise ValueError(f"`{key}` needs `csv`.")
        return self

    @property
    def tuned(self) -> dict[str, list[Any]]:
        return ({"ridge": AUTO_RIDGES} if self.ridge is None else {}) | self.tune
