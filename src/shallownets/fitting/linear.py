"""Ridge or logistic regression, written as a network. It is the baseline that the others have to beat."""

from typing import Any

import numpy as np
from scipy.special import expit, softmax

from shallownets.fitting.lbfgs import lbfgs_points
from shallownets.fitting.model import Iterations, Network, Settings, constant_outputs, row_losses
from shallownets.fitting.problem import Problem, output_slices
from shallownets.slfn.objective import Point

ITERATIONS = 200
TOLERANCE = 1e-5  # converged, once three iterations lower the loss by less than this fraction


class LinearObjective:
    """The summed loss of X̃W plus `alpha / 2` times the squared slopes, for W (d + 1, k)."""

    def __init__(self, problem: Problem, alpha: float) -> None:
        self.problem, self.alpha = problem, alpha
        self.X = problem.X.astype(np.float64, copy=False)

    def at(self, weights: np.ndarray) -> Point:
        """The point's second field holds its outputs (N, k), for the gradient."""
        outputs = np.asfortranarray(self.X @ weights[:-1] + weights[-1])  # Reducing rows is faster so.
        loss = row_losses(outputs, self.problem.T, self.problem.widths) @ self.problem.weights
        return Point(weights, outputs, loss + self.alpha / 2 * np.vdot(weights[:-1], weights[:-1]))

    def gradient(self, point: Point) -> np.ndarray:
        errors = point.output_weights.copy(order="F")
        for columns in output_slices(self.problem.widths):
            logits = errors[:, columns]
            errors[:, columns] = expit(logits) if logits.shape[1] == 1 else softmax(logits, axis=1)
        errors -= self.problem.T
        errors *= self.problem.weights[:, None]
        return np.vstack([self.X.T @ errors + self.alpha * point.weights[:-1], errors.sum(axis=0)])


def linear(problem: Problem, settings: Settings, rng: np.random.Generator) -> Iterations:
    """By L-BFGS. The network has only the units that it needs: two ReLUs for each output."""
    objective: Any = LinearObjective(problem, settings.alpha)
    start = np.vstack([np.zeros((problem.X.shape[1], problem.T.shape[1])), constant_outputs(problem)])
    point = objective.at(start)
    losses, points = [point.loss], lbfgs_points(objective, point)
    for _ in range(settings.max_iter or ITERATIONS):
        point = next(points, point)
        losses.append(point.loss)
        yield _as_network(point.weights, settings.n_hidden), point.loss / problem.weights.sum()
        if len(losses) > 3 and losses[-4] - losses[-1] <= TOLERANCE * losses[-1]:
            return "converged"
    return "max_iterations"


def _as_network(layer: np.ndarray, most_units: int) -> Network:
    """z = relu(z) − relu(−z). With too few units for every output, the leading directions are kept."""
    slopes, mixing = layer[:-1], np.eye(layer.shape[1])
    if 2 * len(mixing) > most_units:
        mixing = np.linalg.svd(slopes.T @ slopes)[2][: most_units // 2]
        slopes = slopes @ mixing.T
    hidden = np.vstack([np.hstack([slopes, -slopes]), np.zeros(2 * len(mixing))])
    return Network(hidden, np.vstack([mixing, -mixing, layer[-1]]), "relu")
