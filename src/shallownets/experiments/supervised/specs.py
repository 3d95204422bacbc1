"""What one run is to do. Its fingerprint covers all of this, so nothing here is only for display."""

from typing import Any, Literal

from shallownets.datasets.csv.options import CsvOptions
from shallownets.runs.run import BASELINE, Task
from shallownets.typed import Model


class Data(Model, frozen=True):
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
    data: Data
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
