"""The keys of an experiment on a data set, and the settings that each of its runs and jobs takes.

A run's fingerprint covers all its settings, so none of those is only for display.
"""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from shallownets.common.errors import nearest
from shallownets.common.typed import ConfigModel, Count, Model, NonNegative, Positive, Share
from shallownets.datasets.catalog import DATASETS
from shallownets.datasets.csv.options import CsvOptions
from shallownets.experiments.suite import ExperimentConfig
from shallownets.runs.run import BASELINE, Task
from shallownets.slfn.line_search import LINE_SEARCHES

LineSearchName: TypeAlias = Literal[*LINE_SEARCHES]  # type: ignore[valid-type]

PENALTY_KEYS = ("n_units", "alpha", "learning_rate", "epochs")


class Sensitivity(ConfigModel, frozen=True):
    ridge: tuple[NonNegative, ...] = ()
    noise: tuple[NonNegative, ...] = ()
    init_range: tuple[Positive, ...] = ()
    input_scale: tuple[Positive, ...] = ()
    step_factor: tuple[Positive, ...] = ()
    line_search: tuple[LineSearchName, ...] = ()


class SupervisedConfig(ExperimentConfig, CsvOptions, frozen=True):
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
    line_search: LineSearchName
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


class SolverSettings(Model, frozen=True, extra="allow", allow_inf_nan=False):
    """What every solver is given. Other keys are its own parameters."""

    n_hidden: Count = 1
    iterations: Count = 1
    ridge: NonNegative = 0
    init_range: Positive = 1
    step: Positive = 1
    line_search: LineSearchName = "wolfe"


class DataSettings(Model, frozen=True):
    task: Task
    samples: int | None = None  # of SinC, which is generated for each seed
    noise: float = 0.0
    rescale: bool  # map each feature to [−1, 1], and standardise a regression target
    input_scale: float
    test_share: float
    folds: int | None = None
    fold: int | None = None


class Learner(Model, frozen=True):
    algorithm: str
    family: Literal["solver", "penalty", "estimator", "linear"]
    function: str
    grouped: bool = False
    raw: bool = False
    needs_step: bool = False  # it reads a step, and the config gives none
    params: dict[str, Any] = {}  # noqa: RUF012
    tune: dict[str, list[Any]] = {}  # noqa: RUF012


class Training(Model, frozen=True):
    experiment: str
    kind: str
    variation: str = BASELINE
    data: DataSettings
    learner: Learner
    tuning_metric: str | None = None
    step_factor: float = 1.0
    keep_model: bool = False
    retime: bool = False  # for runs that judge claims about time


class StepSearch(Model, frozen=True):
    training: Training
    tuning_seeds: int


class Bundled(Model, frozen=True):
    dataset: str
    task: Task
    test_rows: int


class UserCsv(Model, frozen=True):
    options: CsvOptions
    groups: str | None = None
    order_by: str | None = None
    digests: dict[str, str]  # of `csv`, and of `test_csv` if there is one
