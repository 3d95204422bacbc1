"""Paper B's ways to move the hidden weights.

A method takes the objective, the starting point, the user's step and any parameters of its own. It yields the
point after each iteration for as long as it is asked to, and may return a status if it can go no further.
"""

import math
from collections.abc import Callable, Generator

from shallownets.common.status import Status
from shallownets.slfn.line_search import LINE_SEARCHES, LinePoint, inner
from shallownets.slfn.objective import Objective, Point

Iterates = Generator[Point, None, Status]
Method = Callable[..., Iterates]


def extreme_learning_machine(objective: Objective, point: Point, step: float | None) -> Iterates:
    """The hidden weights stay as they are (Huang, Zhu and Siew, 2006)."""
    yield from ()
    return "converged"


def upper_layer_solution_aware(objective: Objective, point: Point, step: float | None) -> Iterates:
    """Gradient descent with a fixed step (Yu and Deng, 2012)."""
    length = _checked(step)
    while True:
        point = objective.at(point.weights - length * objective.gradient(point))
        yield point


def accelerated_usa(
    objective: Objective, point: Point, step: float | None, lookahead: bool = False
) -> Iterates:
    """USA's step, taken from a point that is extrapolated as in FISTA (Yu and Deng, 2012).

    With `lookahead` it yields the extrapolated points. They are solved for anyway, which halves the solves.
    """
    length, previous, m = _checked(step), point.weights, 1.0
    while True:
        weights = point.weights - length * objective.gradient(point)
        if not lookahead:
            yield objective.at(weights)
        following = (1 + math.sqrt(1 + 4 * m * m)) / 2
        point = objective.at(weights + (m - 1) / following * (weights - previous))
        previous, m = weights, following
        if lookahead:
            yield point


def _checked(step: float | None) -> float:
    if step is None or not 0 < step < math.inf:
        raise ValueError(f"usa needs a step that is positive and finite, not {step}")
    return float(step)


def _descend(objective: Objective, point: Point, line_search: str, conjugate: bool) -> Iterates:
    search = LINE_SEARCHES[line_search]
    gradient = objective.gradient(point)
    direction, squared_norm = -gradient, inner(gradient, gradient)
    # What the slope promises over the first trial. Later it is what the last step promised, so that the trial
    # follows the scale of the problem (Nocedal and Wright, equation 3.60).
    gain = point.loss / 4
    while squared_norm > 0 and point.loss > 0:
        slope = inner(gradient, direction)
        if not slope < 0:  # A restart, after a step that does not meet the Wolfe conditions.
            direction, slope = -gradient, -squared_norm
        found = search(objective, LinePoint(0.0, point, slope, gradient), direction, gain / -slope)
        if found.step == 0:
            return "stalled"
        point, gain = found.point, found.step * -slope
        yield point
        gradient = found.gradient if found.gradient.size else objective.gradient(point)
        previous, squared_norm = squared_norm, inner(gradient, gradient)
        direction = squared_norm / previous * direction - gradient if conjugate else -gradient
    return "converged"


def conjugate_gradients(
    objective: Objective, point: Point, step: float | None, line_search: str = "wolfe"
) -> Iterates:
    """Fletcher–Reeves directions, with the step from a line search."""
    return _descend(objective, point, line_search, conjugate=True)


def steepest_descent(
    objective: Objective, point: Point, step: float | None, line_search: str = "wolfe"
) -> Iterates:
    return _descend(objective, point, line_search, conjugate=False)


METHODS: dict[str, Method] = {
    "elm": extreme_learning_machine,
    "usa": upper_layer_solution_aware,
    "ausa": accelerated_usa,
    "cg": conjugate_gradients,
    "sd": steepest_descent,
}
