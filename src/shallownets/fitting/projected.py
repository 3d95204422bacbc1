"""Solvers on paper B's projected objective, in which least squares supplies the output weights."""

from collections.abc import Callable
from itertools import islice

import numpy as np

from shallownets.fitting.model import Iterations, Network, Settings, random_layer, typical_norm
from shallownets.fitting.problem import Problem
from shallownets.slfn.line_search import inner
from shallownets.slfn.methods import METHODS, Iterates
from shallownets.slfn.objective import Objective, Point

TOLERANCE = 1e-3  # converged, once ten iterations lower the loss by less than this fraction


class DecayedObjective(Objective):
    """F(W) + ridge·‖W‖², biases aside. The hidden weights could otherwise grow to get round the ridge."""

    def at(self, weights: np.ndarray) -> Point:
        point = super().at(weights)
        return point._replace(loss=point.loss + self.ridge * inner(point.weights[:-1], point.weights[:-1]))

    def gradient(self, point: Point) -> np.ndarray:
        gradient = super().gradient(point)
        gradient[:-1] += 2 * self.ridge * point.weights[:-1]
        return gradient


def iterate(
    method: Callable[[Objective, Point], Iterates],
    iterations: int,
    problem: Problem,
    settings: Settings,
    rng: np.random.Generator,
) -> Iterations:
    """Run a method from random hidden weights, for `iterations` unless the settings say otherwise."""
    X = problem.X
    objective = DecayedObjective(X, problem.T, settings.alpha, settings.activation, problem.weights)
    gains = np.full(settings.n_hidden, 2.0 if settings.activation == "logistic" else 1.0)
    point = objective.at(random_layer(X.shape[1], gains, typical_norm(X), rng))

    def report(point: Point) -> tuple[Network, float]:
        output = np.vstack([point.output_weights, np.zeros_like(point.output_weights[0])])
        return Network(point.weights, output, settings.activation), point.loss / 2 / problem.weights.sum()

    losses, points = [point.loss], method(objective, point)
    for _ in range(settings.max_iter or round(settings.length * iterations)):
        try:
            reached = next(points)
        except StopIteration as stop:
            if len(losses) == 1:
                yield report(point)
            return stop.value
        if not np.isfinite(reached.loss):
            yield report(point)
            return "diverged"
        point = reached
        losses.append(point.loss)
        yield report(point)
        if (
            len(losses) > 10
            and 0 <= losses[-11] - losses[-1] < TOLERANCE * losses[-1]
            and point.loss <= losses[0]
        ):
            return "converged"
    return "diverged" if losses[-1] > losses[0] else "max_iterations"


def conjugate_gradients(problem: Problem, settings: Settings, rng: np.random.Generator) -> Iterations:
    return iterate(lambda objective, point: METHODS["cg"](objective, point, None), 50, problem, settings, rng)


def fixed_steps(problem: Problem, settings: Settings, rng: np.random.Generator) -> Iterations:
    """USA. Unless a step is given, it is a third of the largest that lowers F five times running."""

    def method(objective: Objective, point: Point) -> Iterates:
        return METHODS["usa"](objective, point, settings.learning_rate or _safe_step(objective, point))

    return iterate(method, 50, problem, settings, rng)


def _safe_step(objective: Objective, point: Point) -> float:
    gradient = objective.gradient(point)
    squared_norm = inner(gradient, gradient)
    if not (squared_norm > 0 and point.loss > 0):
        return 1.0
    step = point.loss / squared_norm  # Were F a plane, this step would take it to zero.
    for _ in range(12):
        losses = [point.loss, *(p.loss for p in islice(METHODS["usa"](objective, point, step), 5))]
        step /= 3
        if (np.diff(losses) <= 0).all():
            break
    return step
