"""Run one of paper B's methods, and record its progress."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from inspect import signature
from time import perf_counter
from typing import Any

import numpy as np

from shallownets.slfn.activations import activation_named
from shallownets.slfn.inputs import as_inputs, require_finite, row_blocks, skips_zeros
from shallownets.slfn.line_search import LINE_SEARCHES, inner
from shallownets.slfn.methods import METHODS, Method, extreme_learning_machine
from shallownets.slfn.objective import Objective
from shallownets.slfn.threads import one_blas_thread
from shallownets.status import Status


@dataclass(frozen=True)
class Fit:
    """A trained network: weights (d + 1, L) and output_weights (L, k).

    loss[0] is F at the start and loss[i] follows iteration i. seconds[i] is the time that it took to get
    there, set-up included and callbacks left out. `solves` counts the least-squares solves for the output
    weights, and `gradients` the gradients of F.
    """

    weights: np.ndarray
    output_weights: np.ndarray
    loss: np.ndarray
    seconds: np.ndarray
    status: Status
    solves: int
    gradients: int


@one_blas_thread()
@np.errstate(over="ignore", invalid="ignore")
def train(
    X: Any,
    T: np.ndarray,
    weights: np.ndarray,
    method: str | Method = "cg",
    iterations: int = 15,
    ridge: float = 1e-3,
    step: float | None = None,
    activation: str = "logistic",
    callback: Callable[[int, float], object] | None = None,
    sample_weight: np.ndarray | None = None,
    line_search: str = "wolfe",
) -> Fit:
    """Minimise F = ‖σ([X 1] W) U − T‖² + ridge·‖U‖², in float32 if X is float32 and otherwise in float64.

    X: (N, d), dense or SciPy-sparse. T: (N, k). weights: (d + 1, L), the start, its last row the biases.
    `ridge=0` takes the pseudo-inverse. `method` is a name in METHODS or a function like those. It gets
    `step`, and `line_search` if it has that parameter. `callback(iteration, loss)` follows each iteration.

    The status is "diverged" if F ends above its start by more than rounding explains, or if a step
    overflows. The fit always holds the last finite point.
    """
    began = perf_counter()
    if not callable(method) and method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if line_search not in LINE_SEARCHES:
        raise ValueError(f"line_search must be one of {', '.join(LINE_SEARCHES)}, not {line_search!r}")
    move = method if callable(method) else METHODS[method]
    if "line_search" in signature(move).parameters:
        move = partial(move, line_search=line_search)
    if iterations < 0:
        raise ValueError(f"iterations must not be negative, but is {iterations}")
    objective = Objective(
        X, T, ridge, activation, sample_weight, gradients=move is not extreme_learning_machine
    )
    point = objective.at(require_finite("weights", weights))
    if not np.isfinite(point.loss):
        raise ValueError(f"X, T or weights hold values so large that {point.weights.dtype} overflows")
    loss, seconds = [point.loss], [perf_counter() - began]
    # Copies, since a method may write into a point after it has handed it over.
    network = point.weights.copy(), point.output_weights.copy()
    iterates = move(objective, point, step)
    status: Status = "max_iterations"
    for iteration in range(1, iterations + 1):
        began = perf_counter()
        try:
            reached = next(iterates)
        except StopIteration as stop:
            status = stop.value or "converged"
            seconds[-1] += perf_counter() - began
            break
        if not (np.isfinite(reached.loss) and np.isfinite(reached.weights).all()):
            status = "diverged"
            break
        point, network = reached, (reached.weights.copy(), reached.output_weights.copy())
        loss.append(point.loss)
        seconds.append(seconds[-1] + perf_counter() - began)
        if callback:
            callback(iteration, point.loss)
    rounding = np.sqrt(np.finfo(objective.T.dtype).eps * inner(objective.T, objective.T))
    if np.sqrt(loss[-1]) - np.sqrt(loss[0]) > rounding:
        status = "diverged"
    return Fit(*network, np.array(loss), np.array(seconds), status, objective.solves, objective.gradients)


def warm_up(X: Any, units: int = 2) -> None:
    """Load whatever `train` and `predict` will need for X, so that a timer around them leaves it out."""
    if skips_zeros(X := as_inputs(X)):
        weights = np.ones((X.shape[1] + 1, units), X.dtype)
        for reused in (False, True):
            block = row_blocks(X, reused)[0]
            block.transposed_times(block.hidden(weights, activation_named("logistic")))
    train(np.eye(2), np.eye(2), np.ones((3, 2)), iterations=1)
