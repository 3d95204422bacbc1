"""Line searches: each finds a step along a descent direction at which F is lower."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from shallownets.slfn.objective import Objective, Point

DECREASE = 1e-4
CURVATURE = 0.4  # Below ½, which keeps Fletcher–Reeves directions descending.
MAX_TRIALS = 20
MAX_HALVINGS = 60


class LinePoint(NamedTuple):
    """A point on the line. Backtracking needs neither its slope nor its gradient, and leaves them out."""

    step: float
    point: Point
    slope: float = math.nan
    gradient: np.ndarray = np.empty(0)


def inner(a: np.ndarray, b: np.ndarray) -> float:
    """Σ a∘b, in float64 so that the squares of a float32 gradient cannot overflow."""
    return float(np.vdot(a.astype(np.float64, copy=False), b.astype(np.float64, copy=False)))


def _parabola_minimum(best: LinePoint, step: float, loss: float) -> float:
    """The lowest step of the parabola with best's loss and slope, and `loss` at `step`; inf if none."""
    width = step - best.step
    rise = loss - best.point.loss - best.slope * width
    return best.step - best.slope * width * width / (2 * rise) if rise > 0 else math.inf


def wolfe(objective: Objective, start: LinePoint, direction: np.ndarray, step: float) -> LinePoint:
    """A step that meets the strong Wolfe conditions. Searches from `start`, trying `step` first.

    If rounding or a kink keeps the conditions from being met, the answer is the lowest point that was found,
    which may be `start`. So F never rises.
    """
    best = start
    bound: tuple[float, float] | None = None  # The step and loss of a point beyond the minimum.
    for _ in range(MAX_TRIALS):
        point = objective.at(start.point.weights + step * direction)
        if point.loss < min(best.point.loss, start.point.loss + DECREASE * step * start.slope):
            gradient = objective.gradient(point)
            previous, best = best, LinePoint(step, point, inner(gradient, direction), gradient)
            if abs(best.slope) <= -CURVATURE * start.slope:
                break
            if best.slope * (best.step - previous.step) > 0:
                bound = previous.step, previous.point.loss
        else:
            bound = step, point.loss
        if bound is None:
            step = min(max(_parabola_minimum(best, previous.step, previous.point.loss), 1.2 * step), 8 * step)
        else:
            width = bound[0] - best.step
            if abs(width * best.slope) <= np.finfo(direction.dtype).eps * best.point.loss:
                break  # What is left to gain would be lost in rounding.
            fraction = (_parabola_minimum(best, *bound) - best.step) / width
            step = best.step + width * (min(max(fraction, 0.1), 0.9) if math.isfinite(fraction) else 0.1)
    return best


def _backtrack(
    objective: Objective, start: LinePoint, direction: np.ndarray, step: float, interpolate: bool
) -> LinePoint:
    """The first of ever shorter steps that lowers F enough, or else `start`."""
    for _ in range(MAX_TRIALS if interpolate else MAX_HALVINGS):
        point = objective.at(start.point.weights + step * direction)
        if point.loss < start.point.loss + DECREASE * step * start.slope:
            return LinePoint(step, point)
        lowest = _parabola_minimum(start, step, point.loss) if interpolate else math.inf
        step = min(max(lowest, step / 10), step / 2)
    return start


def armijo(objective: Objective, start: LinePoint, direction: np.ndarray, step: float) -> LinePoint:
    """Backtracking from `step`, to the parabola's minimum each time (Nocedal and Wright, section 3.5)."""
    return _backtrack(objective, start, direction, step, interpolate=True)


def halving(objective: Objective, start: LinePoint, direction: np.ndarray, step: float) -> LinePoint:
    """Backtracking through 1, ½, ¼, …, whatever `step` is. It cannot move where good steps are far longer."""
    return _backtrack(objective, start, direction, 1.0, interpolate=False)


LineSearch = Callable[[Objective, LinePoint, np.ndarray, float], LinePoint]
LINE_SEARCHES: dict[str, LineSearch] = {"wolfe": wolfe, "armijo": armijo, "halving": halving}
