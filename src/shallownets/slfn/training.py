"""Run one of paper B's methods, and record its progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from inspect import signature
from time import perf_counter, process_time
from typing import Any, get_args

import numpy as np

from shallownets.common.status import Status
from shallownets.slfn.activations import OwnActivation, activation_named
from shallownets.slfn.inputs import as_inputs, require_finite, row_blocks, skips_zeros
from shallownets.slfn.line_search import LINE_SEARCHES, inner
from shallownets.slfn.methods import METHODS, Iterates, Method, extreme_learning_machine
from shallownets.slfn.objective import Objective, Point
from shallownets.slfn.threads import one_blas_thread

_WHAT_TO_YIELD = "A solver must be a generator that does `yield objective.at(weights)` after each iteration"


@dataclass(frozen=True)
class Fit:
    """A trained network and the history of its training, as `slfn.train` returns them.

    Attributes
    ----------
    weights : ndarray of shape (d + 1, L)
        The hidden weights, with the biases in the last row.
    output_weights : ndarray of shape (L, k)
        The least-squares output weights. The output layer has no biases.
    loss : ndarray
        F at the start, and after each iteration.
    seconds : ndarray
        The wall time that it took to reach each loss, with set-up and without callbacks.
    cpu_seconds : ndarray
        The same in CPU time.
    status : str
        "converged", "max_iterations", "max_solves", "max_seconds", "stalled" or "diverged".
    solves_so_far : ndarray
        The least-squares solves for the output weights that it took to reach each loss.
    gradients : int
        The gradients of F that were computed.
    """

    weights: np.ndarray
    output_weights: np.ndarray
    loss: np.ndarray
    seconds: np.ndarray
    cpu_seconds: np.ndarray
    status: Status
    solves_so_far: np.ndarray
    gradients: int

    @property
    def solves(self) -> int:
        """The least-squares solves in all."""
        return int(self.solves_so_far[-1])


class _LimitReached(BaseException):
    """Passes through a solver, also one that catches `Exception`. Its argument is the status."""


class _Meter:
    """The work that a run has done, with the clocks stopped during callbacks."""

    def __init__(self, max_solves: float, max_seconds: float) -> None:
        self._max_solves, self._max_seconds = max_solves, max_seconds
        self._zero = np.array([perf_counter(), process_time()])

    def clocks(self) -> np.ndarray:
        return np.array([perf_counter(), process_time()]) - self._zero

    @contextmanager
    def paused(self) -> Iterator[None]:
        before = self.clocks()
        yield
        self._zero += self.clocks() - before

    def check(self, solves: int) -> None:
        if solves > self._max_solves:
            raise _LimitReached("max_solves")
        if self.clocks()[1] > self._max_seconds:
            raise _LimitReached("max_seconds")


def _started(
    move: Method, objective: Objective, point: Point, step: float | None, **offered: object
) -> Iterates:
    """The method gets each of `offered` that it has a parameter for, and no value bound to."""
    free = signature(move).parameters.keys() - getattr(move, "keywords", {}).keys()
    asked = {name: value for name, value in offered.items() if name in free}
    iterates = move(objective, point, step, **asked)
    if not isinstance(iterates, Iterator):
        raise TypeError(f"{_WHAT_TO_YIELD}, but this one returned {type(iterates).__name__}.")
    return iterates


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
    activation: str | OwnActivation = "logistic",
    callback: Callable[[int, float], object] | None = None,
    sample_weight: np.ndarray | None = None,
    line_search: str = "wolfe",
    max_solves: int | None = None,
    max_seconds: float | None = None,
    rng: np.random.Generator | int | None = 0,
) -> Fit:
    """Minimise F = ‖σ([X 1] W) U − T‖² + ridge·‖U‖² by one of paper B's methods, or by your own.

    Parameters
    ----------
    X : array or SciPy sparse matrix of shape (N, d)
        The inputs. Everything is computed in float32 if X is float32, and otherwise in float64.
    T : ndarray of shape (N, k)
        The targets.
    weights : ndarray of shape (d + 1, L)
        The starting hidden weights, with the biases in the last row.
    method : {"elm", "usa", "ausa", "cg", "sd"} or generator function, default="cg"
        Your own takes `(objective, point, step)` and yields the point after each iteration. It also gets
        `line_search` and `rng` if it has those parameters.
    iterations : int, default=15
        The most iterations.
    ridge : float, default=1e-3
        The penalty on the output weights. 0 takes the pseudo-inverse.
    step : float, optional
        The fixed step of "usa" and "ausa".
    activation : {"logistic", "tanh", "relu"} or function, default="logistic"
        Your own takes an array and gives its values and its slopes.
    callback : function, optional
        Called as `callback(iteration, loss)` after each iteration.
    sample_weight : ndarray of shape (N,), optional
        A factor on each row's squared error.
    line_search : {"wolfe", "armijo", "halving"}, default="wolfe"
        How "cg" and "sd" find their steps.
    max_solves : int, optional
        A limit on the least-squares solves. The fit holds the last point that was within it.
    max_seconds : float, optional
        The same for CPU time.
    rng : Generator or int, default=0
        The random numbers of a method that asks for them.

    Returns
    -------
    fit : Fit
        Its status is "diverged" if F ends above its start by more than rounding explains, or if a step
        overflows. It always holds the last finite point.

    Examples
    --------
    >>> import numpy as np
    >>> from shallownets import slfn
    >>> X = np.linspace(-10, 10, 200)[:, None]
    >>> start = np.random.default_rng(0).uniform(-1, 1, (2, 10))
    >>> fit = slfn.train(X, np.sinc(X / np.pi), start, "cg", iterations=5)
    >>> fit.status, bool(fit.loss[-1] < fit.loss[0])
    ('max_iterations', True)
    """
    meter = _Meter(*(np.inf if limit is None else limit for limit in (max_solves, max_seconds)))
    if not callable(method) and method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if line_search not in LINE_SEARCHES:
        raise ValueError(f"line_search must be one of {', '.join(LINE_SEARCHES)}, not {line_search!r}")
    if iterations < 0:
        raise ValueError(f"iterations must not be negative, but is {iterations}")
    if not all(limit is None or limit > 0 for limit in (max_solves, max_seconds)):
        raise ValueError("max_solves and max_seconds must be above 0")
    move = method if callable(method) else METHODS[method]
    objective = Objective(
        X, T, ridge, activation, sample_weight, gradients=move is not extreme_learning_machine
    )
    point = objective.at(require_finite("weights", weights))
    if not np.isfinite(point.loss):
        raise ValueError(f"X, T or weights hold values so large that {point.weights.dtype} overflows")
    objective.before_solve = lambda: meter.check(objective.solves + 1)

    def work() -> tuple[float, ...]:
        return *meter.clocks(), objective.solves, objective.gradients

    # Copies, since a method may write into a point after it has handed it over.
    network, loss, spent = (point.weights.copy(), point.output_weights.copy()), [point.loss], [work()]
    status: Status = "max_iterations"
    try:
        iterates = _started(
            move, objective, point, step, line_search=line_search, rng=np.random.default_rng(rng)
        )
        for iteration in range(1, iterations + 1):
            point = next(iterates)
            if not all(hasattr(point, name) for name in Point._fields):
                raise TypeError(f"{_WHAT_TO_YIELD}, but this one yielded {type(point).__name__}.")
            meter.check(objective.solves)
            if not (np.isfinite(point.loss) and np.isfinite(point.weights).all()):
                status, spent[-1] = "diverged", work()
                break
            network = point.weights.copy(), point.output_weights.copy()
            loss.append(point.loss)
            spent.append(work())
            if callback:
                with meter.paused():
                    callback(iteration, point.loss)
    except StopIteration as stop:
        if stop.value is not None and str(stop.value) not in get_args(Status):
            raise TypeError(f"{_WHAT_TO_YIELD}, and return nothing but a status.") from None
        status, spent[-1] = stop.value or "converged", work()
    except _LimitReached as limit:
        (status,) = limit.args
    rounding = np.sqrt(np.finfo(objective.T.dtype).eps * inner(objective.T, objective.T))
    if np.sqrt(loss[-1]) - np.sqrt(loss[0]) > rounding:
        status = "diverged"
    seconds, cpu_seconds, solves, gradients = np.transpose(spent)
    return Fit(*network, np.array(loss), seconds, cpu_seconds, status, solves.astype(int), int(gradients[-1]))


def warm_up(X: Any, units: int = 2) -> None:
    """Load whatever `train` and `predict` will need for X, so that a timer around them leaves it out."""
    if skips_zeros(X := as_inputs(X)):
        weights = np.ones((X.shape[1] + 1, units), X.dtype)
        for reused in (False, True):
            block = row_blocks(X, reused)[0]
            block.transposed_times(block.hidden(weights, activation_named("logistic")))
    train(np.eye(2), np.eye(2), np.ones((3, 2)), iterations=1)
