"""The keys of `experiments.pisigma`. The defaults are in config/config.yaml."""

from typing import Annotated

from pydantic import Field

from shallownets.experiments.kind import Experiment
from shallownets.experiments.paper_a.specs import Protocol
from shallownets.typed import Count, NonNegative, Positive, Settings

NAME = "pisigma"

Interval = Annotated[tuple[float, ...], Field(min_length=2, max_length=2)]


class Sensitivity(Settings, frozen=True):
    interval: tuple[Interval, ...] = ()
    encoding: tuple[str, ...] = ()
    activation: tuple[str, ...] = ()
    init_range: tuple[Positive, ...] = ()
    eta: tuple[Positive, ...] = ()
    lam: tuple[Positive, ...] = ()


class PiSigma(Experiment, frozen=True):
    penalties: Annotated[tuple[str, ...], Field(min_length=1)]
    controls: tuple[str, ...]
    claim_seeds: Annotated[int, Field(ge=0, le=10_000)]
    n_units: Count
    samples: Annotated[Count, Field(ge=2)]
    lam: NonNegative
    eta: Positive
    epochs: Count
    tol: NonNegative
    interval: Interval
    encoding: str
    activation: str
    init_range: Positive
    smoothing: Positive
    sensitivity: Sensitivity
    pruning: tuple[str, ...]

    @property
    def protocol(self) -> Protocol:
        return Protocol(**self.model_dump(include=set(Protocol.model_fields)))
