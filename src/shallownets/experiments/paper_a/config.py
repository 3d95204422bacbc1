"""The config's keys for this paper, the settings of one run, and what that run records."""

from typing import Annotated, Any

from pydantic import Field

from shallownets.common.typed import ConfigModel, Count, Model, NonNegative, Positive
from shallownets.experiments.suite import ExperimentConfig, Seeds
from shallownets.reporting.labels import DASHES, MethodStyle
from shallownets.runs.packed import Packed
from shallownets.runs.run import Number, Run

# A config that differs from these departs from the paper.
PUBLISHED = {
    "n_units": 3,
    "samples": 101,
    "lam": 1e-4,
    "eta": 4e-4,
    "eta_decay": 0,
    "epochs": 5000,
    "tol": 1e-4,
}

NAME = "pisigma"

Interval = Annotated[tuple[float, ...], Field(min_length=2, max_length=2)]

PAPERS_PENALTIES = ("l2", "l12", "group_lasso")


STYLES = {
    "l2": MethodStyle(label="L2", color="#E69F00", linestyle=DASHES[3], marker="v"),
    "l12": MethodStyle(label="L1/2", color="#009E73", linestyle=DASHES[2], marker="D"),
    "group_lasso": MethodStyle(label="Group Lasso", color="#0072B2", linestyle=DASHES[0], marker="P"),
    "smooth_l12": MethodStyle(label="Smooth L1/2", color="#CC79A7", linestyle=DASHES[1], marker="<"),
    "smooth_group_lasso": MethodStyle(
        label="Smooth Group Lasso", color="#56B4E9", linestyle=DASHES[4], marker=">"
    ),
    "none": MethodStyle(label="No penalty", color="#555555", linestyle=DASHES[5], marker="X"),
}
LISTINGS = {"falling_rate": ("falling_rate_runs", "experiment variation penalty seed loss grad_norm status")}
TOLERANCE = "pisigma_relative"  # its key under `verify`
TABLE_MEASURES = {"loss": "loss", "data_loss": "data_loss", "test_rmse": "test_score"}  # and the runs' fields


def label(method: str) -> str:
    return STYLES[method].label


class Protocol(Model, frozen=True):
    """The settings that a run's result depends on."""

    n_units: int
    samples: int
    lam: float
    eta: float
    eta_decay: float
    shuffle: bool
    epochs: int
    tol: float
    interval: tuple[float, ...]
    encoding: str
    activation: str
    init_range: float
    smoothing: float


class PiSigmaReadings(ConfigModel, frozen=True):
    """What the paper leaves open."""

    interval: tuple[Interval, ...] = ()
    encoding: tuple[str, ...] = ()
    activation: tuple[str, ...] = ()
    init_range: tuple[Positive, ...] = ()
    shuffle: tuple[bool, ...] = ()


class PiSigmaSensitivity(PiSigmaReadings, frozen=True):
    eta: tuple[Positive, ...] = ()
    eta_decay: tuple[NonNegative, ...] = ()
    lam: tuple[Positive, ...] = ()


class FallingRate(ConfigModel, frozen=True):
    """A long run of Group Lasso at a falling rate, beside one as long at the constant rate."""

    eta_decay: Positive
    epochs: Count


class PiSigmaConfig(ExperimentConfig, frozen=True):
    penalties: Annotated[tuple[str, ...], Field(min_length=1)]
    controls: tuple[str, ...]
    claim_seeds: Seeds
    reading_seeds: Seeds | None
    n_units: Count
    samples: Annotated[Count, Field(ge=2)]
    lam: NonNegative
    eta: Positive
    eta_decay: NonNegative
    shuffle: bool
    epochs: Count
    tol: NonNegative
    interval: Interval
    encoding: str
    activation: str
    init_range: Positive
    smoothing: Positive
    readings: PiSigmaReadings
    sensitivity: PiSigmaSensitivity
    falling_rate: FallingRate | None
    pruning: tuple[str, ...]

    @property
    def protocol(self) -> Protocol:
        return Protocol(**self.model_dump(include=set(Protocol.model_fields)))


class PiSigmaTraining(Model, frozen=True):
    experiment: str
    kind: str
    variation: str
    penalty: str
    function: str
    grouped: bool
    params: dict[str, Any]
    protocol: Protocol


class CurveSummary(Model, frozen=True):
    """What the claims need of a history."""

    start: Number
    end: Number
    largest_rise: Number  # above its lowest value until then


class CurveSummaries(Model, frozen=True):
    """A history as a plot shows it that starts before the first epoch, and one that starts after it."""

    before: CurveSummary
    after: CurveSummary


class Curves(Model, frozen=True):
    """Only the runs that are drawn keep these. The histories are given at `epochs`."""

    epochs: Packed
    loss: Packed
    data_loss: Packed
    grad_norm: Packed
    x: Packed
    target: Packed
    fit: Packed


class PiSigmaRun(Run, frozen=True):
    lam: float
    data_loss: Number
    least_data_loss: Number  # of any polynomial of the network's degree; NaN unless g is the identity
    grad_norm: Number
    error: CurveSummaries
    gradient: CurveSummaries
    epochs_to_settle: int
    weights: tuple[tuple[Number, ...], ...]
    unit_norms: tuple[Number, ...]
    curves: Curves | None = None
