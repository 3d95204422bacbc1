"""One fit of a method to a sample's training rows. Times leave out loading and compiling."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from inspect import signature
from time import perf_counter, process_time
from typing import TYPE_CHECKING, Any

import numpy as np

from shallownets import slfn
from shallownets.common.errors import InputError
from shallownets.common.status import Status
from shallownets.experiments.supervised.config import Learner
from shallownets.experiments.supervised.predictors import Linear, Logistic, Predictor, SolverNetwork
from shallownets.experiments.supervised.sample import SeedData
from shallownets.jobs.code import load, locate, origin
from shallownets.runs.run import History, stream
from shallownets.runs.scoring import handed
from shallownets.runs.workers import worker_seconds

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

log = logging.getLogger(__name__)

PAPERS_UNITS = 3
_MAX_ITER = 1000
_WORST_FIRST: tuple[Status, ...] = ("diverged", "stalled", "max_iterations", "converged")
_SOLVER_KEYS = ("n_hidden", "init_range", "iterations", "ridge", "step", "line_search")
_LOSS_TOLERANCE = 1e-3  # of the loss's root, which leaves room for a solver that works in float32


@dataclass
class Fitted:
    predictor: Predictor = field(init=False)
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    status: Status | None = None
    history: History | None = None
    step: float | None = None
    units: int | None = None
    solves: int | None = None
    gradients: int | None = None
    solver: str | None = None  # the one that an estimator chose

    @property
    def loss(self) -> float:
        return self.history.loss[-1] if self.history and self.history.loss else math.nan


def is_foreign(learner: Learner) -> bool:
    """Whether code from outside the package gets the rows. A penalty only ever sees a number."""
    return learner.family in ("solver", "estimator") and bool(locate(learner.function, origin())[2])


@contextmanager
def _timed(learner: Learner) -> Iterator[Fitted]:
    of_workers = worker_seconds if is_foreign(learner) else lambda: 0.0
    fitted, workers_began, began, cpu_began = Fitted(), of_workers(), perf_counter(), process_time()
    yield fitted
    fitted.seconds += perf_counter() - began
    fitted.cpu_seconds += process_time() - cpu_began + of_workers() - workers_began


def _solver(learner: Learner, params: dict[str, Any]) -> Callable[..., Any]:
    """With its own parameters, and each of the experiment's settings that it has a parameter for."""
    method = load(learner.function, origin())
    names = list(signature(method).parameters)
    for name, meaning in zip(names, ("objective", "point", "step"), strict=False):
        if name != meaning and (name in _SOLVER_KEYS or name in params):
            raise InputError(
                f"{learner.function}: a solver's first three parameters get the objective, the point and the "
                f"step, so `{name}` would get the {meaning}. Put it after those three."
            )
    own = {key: value for key, value in params.items() if key not in _SOLVER_KEYS or key in names[3:]}
    return partial(method, **own) if own else method


@np.errstate(over="ignore", invalid="ignore")
def _check_loss(name: str, fit: slfn.Fit, X: np.ndarray, T: np.ndarray, ridge: float) -> None:
    """F of the network that will be scored, computed anew, must be the loss that its solver reported."""
    U = np.asarray(fit.output_weights, np.float64)
    errors = slfn.predict(X, fit.weights, U) - T.astype(np.float64)
    actual, reported = np.vdot(errors, errors) + ridge * np.vdot(U, U), fit.loss[-1]
    # Without a ridge the output weights can be huge, and multiply the rounding of the hidden outputs.
    rounding = np.finfo(X.dtype).eps * np.sqrt(len(X) * len(U) * np.vdot(U, U))
    if not abs(np.sqrt(actual) - np.sqrt(reported)) <= _LOSS_TOLERANCE * np.sqrt(reported) + rounding:
        raise InputError(
            f"{name} reported a loss of {reported:.4g}, but the network that it left has a loss of "
            f"{actual:.4g}. A solver must yield the weights, output weights and loss of one network, as "
            "`objective.at(weights)` gives them, and must not change them, the rows or the activation."
        )


def fit_solver(learner: Learner, params: dict[str, Any], sample: SeedData) -> Fitted:
    X, y, n_classes = *sample.encoded[:2], len(sample.rows.layout.classes)
    # The network's output has no bias, so a table's target is standardised along with its features.
    centre, spread = (y.mean(), y.std() or 1.0) if sample.data.rescale and not n_classes else (0.0, 1.0)
    T = y[:, None] == np.arange(y.max() + 1) if n_classes else (y[:, None] - centre) / spread
    shared = {key: params[key] for key in ("iterations", "ridge", "step", "line_search") if key in params}
    shape, foreign = (X.shape[1] + 1, params["n_hidden"]), is_foreign(learner)
    start = params["init_range"] * stream(sample.seed, "weights").uniform(-1, 1, shape)
    train = partial(
        slfn.train, handed(X, foreign), T.astype(X.dtype), start.astype(X.dtype), _solver(learner, params)
    )
    slfn.warm_up(X, shape[1])
    with _timed(learner) as fitted:
        fit = train(
            **shared,
            rng=stream(sample.seed, "solver"),
            callback=lambda i, loss: log.info("iteration %d of %d, F = %.6g", i, shared["iterations"], loss),
        )
    if foreign:
        _check_loss(learner.algorithm, fit, X, T.astype(X.dtype), params["ridge"])
    fitted.predictor = SolverNetwork(
        fit.weights, fit.output_weights, bool(n_classes), float(centre), float(spread)
    )
    fitted.history = History(
        loss=tuple(fit.loss),
        seconds=tuple(fit.seconds),
        cpu_seconds=tuple(fit.cpu_seconds),
        solves=tuple(fit.solves_so_far.tolist()),
    )
    fitted.seconds, fitted.status, fitted.step = fit.seconds[-1], fit.status, shared.get("step")
    fitted.units, fitted.solves, fitted.gradients = fit.weights.shape[1], fit.solves, fit.gradients
    return fitted


def _fit_estimator(learner: Learner, estimator: "BaseEstimator", sample: SeedData) -> Fitted:
    from numba.core.event import install_timer

    X, y = handed((sample.raw if learner.raw else sample.encoded)[:2], is_foreign(learner))
    # An estimator that holds out rows must keep a group together, as the test split does.
    groups = np.array([] if sample.rows.groups is None else sample.rows.groups[sample.division.train])
    takes_groups = "groups" in signature(estimator.fit).parameters and len(np.unique(groups)) > 1
    options = {"groups": groups} if takes_groups else {}
    compiling: list[float] = []
    with install_timer("numba:compiler_lock", compiling.append), _timed(learner) as fitted:
        estimator.fit(X, y, **options)
    share = 1 - sum(compiling) / fitted.seconds
    fitted.seconds, fitted.cpu_seconds = share * fitted.seconds, share * fitted.cpu_seconds
    fitted.predictor = estimator
    sizes = [np.asarray(getattr(estimator, name, None)) for name in ("n_hidden_", "n_units_", "n_hidden")]
    fitted.units = next((int(size.sum()) for size in sizes if size.dtype.kind == "i"), None)
    statuses = list(np.ravel(getattr(estimator, "status_", [])))
    fitted.status = next((status for status in _WORST_FIRST if status in statuses), None)
    return fitted


def fit_estimator(learner: Learner, params: dict[str, Any], sample: SeedData) -> Fitted:
    from sklearn.base import clone

    made = load(learner.function, origin())
    # A class, a function that makes an estimator, or an estimator such as a pipeline.
    is_instance = hasattr(made, "fit") and not isinstance(made, type)
    estimator = clone(made).set_params(**params) if is_instance else made(**params)
    known = estimator.get_params()
    unset = [key for key, value in known.items() if key.split("__")[-1] == "random_state" and value is None]
    # CatBoost lists only the parameters that were given.
    unset += {"random_state"} & signature(type(estimator)).parameters.keys() - known.keys()
    estimator.set_params(**dict.fromkeys(unset, sample.seed))
    fitted = _fit_estimator(learner, estimator, sample)
    fitted.solver = str(estimator.solver_) if hasattr(estimator, "solver_") else None
    return fitted


def fit_penalty(learner: Learner, params: dict[str, Any], sample: SeedData) -> Fitted:
    from shallownets.estimators.pisigma import PiSigmaClassifier, PiSigmaRegressor
    from shallownets.experiments.penalties import penalty_from

    network = PiSigmaClassifier if sample.rows.layout.classes else PiSigmaRegressor
    of_network = {key: value for key, value in params.items() if key in signature(network).parameters}
    own = {key: value for key, value in params.items() if key not in of_network}
    penalty = penalty_from(learner.function, learner.grouped, own, of_network)
    settings: dict[str, Any] = {"n_units": PAPERS_UNITS, "solver": "online", "random_state": sample.seed}
    estimator = network(**settings | of_network, penalty=penalty)
    fitted = _fit_estimator(learner, estimator, sample)
    estimator.set_params(penalty=learner.algorithm)  # A function cannot be stored, and predicting needs none.
    return fitted


def fit_linear(learner: Learner, params: dict[str, Any], sample: SeedData) -> Fitted:
    """Logistic regression, or ridge regression with a leave-one-out penalty."""
    from sklearn.linear_model import LogisticRegression, RidgeCV
    from sklearn.preprocessing import StandardScaler

    X, y, classifies = *sample.encoded[:2], bool(sample.rows.layout.classes)
    model = LogisticRegression(max_iter=_MAX_ITER) if classifies else RidgeCV([10.0**k for k in range(-4, 5)])
    with _timed(learner) as fitted:
        model.fit((scaler := StandardScaler()).fit_transform(X), y)
    weights = (model.coef_ / scaler.scale_).T
    intercept = model.intercept_ - scaler.mean_ @ weights
    fitted.predictor, fitted.status = Linear(weights, intercept), "converged"
    if classifies:
        first = len(model.classes_) - weights.shape[1]  # Of two classes, the first has a logit of 0.
        fitted.predictor = Logistic(
            np.pad(weights, [(0, 0), (first, 0)]), np.pad(intercept, (first, 0)), model.classes_
        )
        fitted.status = "max_iterations" if model.n_iter_.max() >= _MAX_ITER else "converged"
    return fitted


FITS = {"solver": fit_solver, "estimator": fit_estimator, "penalty": fit_penalty, "linear": fit_linear}
