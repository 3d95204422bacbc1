"""L-BFGS (Liu and Nocedal, 1989) on the projected objective."""

from collections import deque

import numpy as np

from shallownets.fitting.model import Iterations, Settings
from shallownets.fitting.problem import Problem
from shallownets.fitting.projected import iterate
from shallownets.slfn.line_search import LinePoint, inner, wolfe
from shallownets.slfn.methods import Iterates
from shallownets.slfn.objective import Objective, Point

HISTORY = 20

# A step, the change in the gradient over it, and their inner product.
Pair = tuple[np.ndarray, np.ndarray, float]


def lbfgs(problem: Problem, settings: Settings, rng: np.random.Generator) -> Iterations:
    return iterate(lbfgs_points, 100, problem, settings, rng)


def lbfgs_points(objective: Objective, point: Point) -> Iterates:
    """The point after each iteration. Of the objective it needs only `at` and `gradient`."""
    history: deque[Pair] = deque(maxlen=HISTORY)
    gradient = objective.gradient(point)
    while (squared_norm := inner(gradient, gradient)) > 0 and point.loss > 0:
        direction = -(
            _newton_step(gradient, history) if history else point.loss / 4 / squared_norm * gradient
        )
        found = wolfe(objective, LinePoint(0.0, point, inner(gradient, direction), gradient), direction, 1.0)
        if found.step == 0:
            if not history:
                return "stalled"
            history.clear()
            continue
        step, change = found.point.weights - point.weights, found.gradient - gradient
        if (curvature := inner(step, change)) > 0:
            history.append((step, change, curvature))
        point, gradient = found.point, found.gradient
        yield point
    return "converged"


def _newton_step(gradient: np.ndarray, history: deque[Pair]) -> np.ndarray:
    """The two-loop recursion: the gradient times the inverse Hessian that the history implies."""
    result, shares = gradient.copy(), []
    for step, change, curvature in reversed(history):
        shares.append(inner(step, result) / curvature)
        result -= shares[-1] * change
    _, change, curvature = history[-1]
    result *= curvature / inner(change, change)
    for (step, change, curvature), share in zip(history, reversed(shares), strict=True):
        result += (share - inner(change, result) / curvature) * step
    return result
