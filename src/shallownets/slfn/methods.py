"""Paper B's ways to move the hidden weights.

A method takes the objective, the starting point and the user's step. It yields the point after each iteration
for as long as it is asked to, and returns a status if it can go no further. To add one, list it in METHODS.
"""

import math
from collections.abc import Callable, Generator
from functools import partial

from shallownets.slfn.line_search import Trial, inner, search
from shallownets.slfn.objective import Objective, Point
from shallownets.status import Status

Iterates = Generator[Point, None, Status]
Method = Callable[[Objective, Point, float | None], Iterates]


def extreme_learning_machine(objective: Objective, point: Point, step: float | None) -> Iterates:
    """The hidden weights stay as they are (Huang, Zhu and Siew, 2006)."""
    yield from ()
    return "converged"


def upper_layer_solution_aware(objective: Objective, point: Point, step: float | None) -> Iterates:
    """Gradient descent with a fixed step (Yu and Deng, 2012)."""
    if step is None or not 0 < step < math.inf:
        raise ValueError(f"usa needs a step that is positive and finite, not {step}")
    while True:
        point = objective.at(point.weights - float(step) * objective.gradient(point))
        yield point


def line_search_descent(objective: Objective, point: Point, step: float | None, conjugate: bool) -> Iterates:
    """Fletcher–Reeves conjugate gradients, or steepest descent."""
    gradient = objective.gradient(point)
    direction, squared_norm = -gradient, inner(gradient, gradient)
    gain = point.loss / 4  # What the slope promises over the first trial step.
    while squared_norm > 0 and point.loss > 0:
        slope = inner(gradient, direction)
        if not slope < 0:  # Only after a search that could not meet the Wolfe conditions.
            direction, slope = -gradient, -squared_norm
        found = search(objective, Trial(0.0, point, slope, gradient), direction, gain / -slope)
        if found.step == 0:
            return "stalled"
        point, gradient, gain = found.point, found.gradient, found.step * -slope
        yield point
        previous, squared_norm = squared_norm, inner(gradient, gradient)
        direction = squared_norm / previous * direction - gradient if conjugate else -gradient
    return "converged"


METHODS: dict[str, Method] = {
    "elm": extreme_learning_machine,
    "usa": upper_layer_solution_aware,
    "cg": partial(line_search_descent, conjugate=True),
    "sd": partial(line_search_descent, conjugate=False),
}
