"""The keys of an experiment on a data set."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from shallownets.datasets.catalog import DATASETS
from shallownets.datasets.csv.options import CsvOptions
from shallownets.errors import nearest
from shallownets.experiments.kind import Experiment
from shallownets.runs.run import Task
from shallownets.typed import Count, NonNegative, Positive, Settings, Share

LineSearch = Literal["wolfe", "armijo", "halving"]


class Sensitivity(Settings, frozen=True):
    ridge: tuple[NonNegative, ...] = ()
    noise: tuple[NonNegative, ...] = ()
    init_range: tuple[Positive, ...] = ()
    input_scale: tuple[Positive, ...] = ()
    step_factor: tuple[Positive, ...] = ()
    line_search: tuple[LineSearch, ...] = ()


class Supervised(Experiment, CsvOptions, frozen=True):
    """The defaults are in config/config.yaml."""

    dataset: str | None = None
    csv: str | None = None
    label: str | None = None
    samples: Annotated[Count, Field(ge=2)] | None = None
    noise: NonNegative | None = None
    input_scale: Positive
    test_share: Share

    algorithms: Annotated[tuple[str, ...], Field(min_length=1)]
    controls: tuple[str, ...]
    improved: tuple[str, ...] = ("auto",)
    n_hidden: Annotated[tuple[Count, ...], Field(min_length=1)]
    extra_hidden: tuple[Count, ...]
    iterations: Count
    ridge: NonNegative
    step: Positive | None
    line_search: LineSearch
    init_range: Positive
    sensitivity: Sensitivity

    @classmethod
    def with_defaults(cls, given: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
        taken = cls.model_fields.keys() - ({"csv"} if given.get("dataset") else set())
        return {key: value for key, value in defaults.items() if key in taken} | given

    @model_validator(mode="after")
    def _check_data(self) -> Self:
        if self.csv and self.target is None:
            raise ValueError("it needs `target`: the name of the column to predict.")
        if not self.csv and self.dataset and self.dataset not in DATASETS:
            raise ValueError(f"`dataset` cannot be {self.dataset!r}. {nearest(self.dataset, DATASETS)}")
        generated = self.samples is not None or self.noise is not None or self.sensitivity.noise
        if generated and not self.csv and self.dataset not in ("sinc", None):
            raise ValueError("only generated SinC data takes `samples` and `noise`.")
        return self

    @property
    def known_task(self) -> Task | None:
        """A CSV that stands in for a data set of the catalog has its task."""
        return (self.task if self.csv else None) or (DATASETS[self.dataset].task if self.dataset else None)
