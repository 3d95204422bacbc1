"""A network with output biases, what it is trained with, and how it is scored."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shallownets.common.status import Status
from shallownets.fitting.problem import Matrix, Problem, output_slices
from shallownets.slfn.network import predict


class Network(NamedTuple):
    """Layers (d + 1, L) and (L + 1, k), each with its biases in the last row."""

    hidden: np.ndarray
    output: np.ndarray
    activation: str

    def outputs(self, X: Matrix) -> np.ndarray:
        """(N, k) from X (N, d). The biases keep their precision, since targets may lie far from zero."""
        X = X.astype(np.result_type(X.dtype, self.hidden.dtype), copy=False)
        return predict(X, self.hidden, self.output[:-1], self.activation) + self.output[-1]


@dataclass(frozen=True)
class Settings:
    """One run of a solver. `None` leaves the choice to the solver.

    It minimises the summed loss plus `alpha / 2` times the squared weights. `length` multiplies the solver's
    own number of iterations. `noise` is the standard deviation of what Adam adds to the inputs.
    """

    solver: str
    n_hidden: int
    activation: str
    alpha: float
    max_iter: int | None = None
    learning_rate: float | None = None
    transform: str = "scaled"
    noise: float = 0.0
    length: float = 1


# A solver yields its network and mean loss after each iteration, at least once, and returns a status.
Iterations = Generator[tuple[Network, float], None, Status]


def random_layer(n_inputs: int, gains: np.ndarray, row_norm: float, rng: np.random.Generator) -> np.ndarray:
    """A layer (d + 1, L) whose units see a spread of about `gains` (L,) from centred rows of this norm."""
    layer = rng.standard_normal((n_inputs + 1, len(gains)))
    layer *= gains
    layer[:-1] /= row_norm
    return layer


def typical_norm(X: Matrix) -> float:
    """The median length of the rows of X that are not zero, from a sample of them."""
    rows = X[:: X.shape[0] // 512 + 1].astype(np.float64)
    squares = (rows * rows).sum(axis=1)
    return float(np.sqrt(np.median(squares[squares > 0]))) if squares.any() else 1.0


def row_losses(outputs: np.ndarray, T: np.ndarray, widths: tuple[int, ...]) -> np.ndarray:
    """(..., N) from outputs (..., N, k): logits' cross-entropy, or for regression half the squared error."""
    if not widths:
        return np.square(outputs - T).sum(axis=-1) / 2
    losses = -(outputs * T).sum(axis=-1)
    for columns in output_slices(widths):
        logits = outputs[..., columns]
        lone = logits.shape[-1] == 1  # A lone column is a softmax against a logit of zero.
        top = np.maximum(logits[..., 0], 0) if lone else logits.max(axis=-1)
        losses += top + np.log(np.exp(logits - top[..., None]).sum(axis=-1) + (np.exp(-top) if lone else 0))
    return losses


def mean_loss(outputs: np.ndarray, problem: Problem) -> float:
    return float(row_losses(outputs, problem.T, problem.widths) @ problem.weights / problem.weights.sum())


def constant_outputs(problem: Problem) -> np.ndarray:
    """The best outputs (k,) that ignore the inputs: the targets' means, or the logits of the class priors."""
    total, sums = problem.weights.sum(), problem.weights @ problem.T
    if not problem.widths:
        return sums / total
    lone = np.repeat(problem.widths, problem.widths) == 1
    return np.log(sums + 0.5) - np.log(np.where(lone, total - sums, total / len(sums)) + 0.5)
