"""What one of paper A's runs is to do, and what it finds."""

from typing import Any

from shallownets.runs.packed import Packed
from shallownets.runs.run import Number, Run
from shallownets.typed import Model

PAPERS_PENALTIES = ("l2", "l12", "group_lasso")


class Protocol(Model, frozen=True):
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


class Training(Model, frozen=True):
    experiment: str
    kind: str
    variation: str
    penalty: str
    function: str
    grouped: bool
    params: dict[str, Any]
    protocol: Protocol


class Descent(Model, frozen=True):
    """What the claims need of a history."""

    start: Number
    end: Number
    largest_rise: Number  # above its lowest value until then


class Descents(Model, frozen=True):
    """A history as a plot shows it that starts before the first epoch, and one that starts after it."""

    before: Descent
    after: Descent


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
    error: Descents
    gradient: Descents
    epochs_to_settle: int
    weights: tuple[tuple[Number, ...], ...]
    unit_norms: tuple[Number, ...]
    curves: Curves | None = None
