"""The keys of `experiments.pisigma`. The defaults are in config/config.yaml."""

from typing import Annotated

from pydantic import Field

from shallownets.experiments.kind import Experiment, Seeds
from shallownets.experiments.paper_a.specs import Protocol
from shallownets.typed import Count, NonNegative, Positive, Settings

NAME = "pisigma"

Interval = Annotated[tuple[float, ...], Field(min_length=2, max_length=2)]


class Readings(Settings, frozen=True):
    """What the paper leaves open."""

    interval: tuple[Interval, ...] = ()
    encoding: tuple[str, ...] = ()
    activation: tuple[str, ...] = ()
    init_range: tuple[Positive, ...] = ()
    shuffle: tuple[bool, ...] = ()


class Sensitivity(Readings, frozen=True):
    eta: tuple[Positive, ...] = ()
    eta_decay: tuple[NonNegative, ...] = ()
    lam: tuple[Positive, ...] = ()


class FallingRate(Settings, frozen=True):
    """A long run of Group Lasso at a falling rate, beside one as long at the constant rate."""

    eta_decay: Positive
    epochs: Count


class PiSigma(Experiment, frozen=True):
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
    readings: Readings
    sensitivity: Sensitivity
    falling_rate: FallingRate | None
    pruning: tuple[str, ...]

    @property
    def protocol(self) -> Protocol:
        return Protocol(**self.model_dump(include=set(Protocol.model_fields)))
