"""What a pruning run is to do, and what it finds."""

from shallownets.runs.run import Number, Run
from shallownets.typed import Model


class PenaltyPath(Model, frozen=True):
    experiment: str
    problem: str


class PathPoint(Run, frozen=True):
    problem: str
    lam: Number
    units_left: int
    chosen: bool  # the model that the pruning solver picks by itself
