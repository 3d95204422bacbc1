"""Train paper A's network on G(x)."""

import math
from functools import partial
from time import perf_counter, process_time

import numpy as np

from shallownets import pisigma
from shallownets.datasets.synthetic import encode, g, g_samples
from shallownets.experiments.paper_a.config import (
    Curves,
    CurveSummaries,
    CurveSummary,
    PiSigmaRun,
    PiSigmaTraining,
    Protocol,
)
from shallownets.experiments.penalties import penalty_from
from shallownets.jobs.job import Inputs
from shallownets.jobs.training import Trained
from shallownets.pisigma.activations import ACTIVATIONS
from shallownets.runs.packed import Packed
from shallownets.runs.run import stream
from shallownets.runs.scoring import scores

_CURVE_POINTS = 401
_SETTLED_WITHIN = 0.1
_HISTORY_POINTS = 600  # More would not show in a figure.
_REMOVED_NORM = 0.01
_RANGE_USED = 0.9  # of a bounded activation's


def _descent(history: np.ndarray) -> CurveSummary:
    return CurveSummary(
        start=history[0], end=history[-1], largest_rise=np.max(history - np.minimum.accumulate(history))
    )


def _descents(history: np.ndarray) -> CurveSummaries:
    return CurveSummaries(before=_descent(history), after=_descent(history[min(1, len(history) - 1) :]))


def _within_reach(y: np.ndarray, targets: np.ndarray, activation: str) -> np.ndarray:
    """y on a scale at which the activation can reach all the training `targets`."""
    low, high = ACTIVATIONS[activation](np.array([-np.inf, np.inf]))[0]
    if math.isinf(high):
        return y
    centred = (y - (targets.min() + targets.max()) / 2) / (np.ptp(targets) or 1)
    return (low + high) / 2 + _RANGE_USED * (high - low) * centred


def _least_data_loss(protocol: Protocol, X: np.ndarray, y: np.ndarray) -> float:
    """With g the identity, the network is a polynomial in x, and cannot fit better than the best one."""
    if protocol.activation != "identity":
        return math.nan
    degree = protocol.n_units * (2 if protocol.encoding == "square" else 1)
    best = np.polynomial.Chebyshev.fit(X[:, 0], y, min(degree, len(y) - 1), full=True)[0]
    return float(np.sum((best(X[:, 0]) - y) ** 2) / 2)


@np.errstate(over="ignore", invalid="ignore")
def train(training: PiSigmaTraining, seed: int, inputs: Inputs) -> Trained:
    protocol = training.protocol
    X, y, X_test, y_test = g_samples(protocol.samples, protocol.interval, protocol.encoding)
    scaled = partial(_within_reach, targets=y, activation=protocol.activation)
    y, y_test = scaled(y), scaled(y_test)
    start = protocol.init_range * stream(seed, "weights").uniform(-1, 1, (protocol.n_units, X.shape[1]))
    options = protocol.model_dump(
        include={"lam", "eta", "eta_decay", "shuffle", "epochs", "activation", "smoothing"}
    )
    taken = Protocol.model_fields.keys() - training.params.keys()
    penalty = penalty_from(training.function, training.grouped, training.params, taken, protocol.smoothing)
    pisigma.train_online(X, y, start, penalty=penalty, tol=math.inf, **options)  # compiles, and stops
    began, cpu_began = perf_counter(), process_time()
    fit = pisigma.train_online(
        X, y, start, penalty=penalty, tol=protocol.tol, rng=stream(seed, "order"), **options
    )
    seconds, cpu_seconds = perf_counter() - began, process_time() - cpu_began

    predict = partial(pisigma.predict, weights=fit.weights, activation=protocol.activation)
    curves = None
    if training.kind in ("protocol", "falling_rate"):
        x = np.linspace(protocol.interval[0], protocol.interval[1], _CURVE_POINTS)
        epochs = np.unique(np.geomspace(1, protocol.epochs + 1, _HISTORY_POINTS).round().astype(int)) - 1
        reached = epochs.clip(max=len(fit.loss) - 1)  # A run that stopped early keeps its last value.
        arrays = (
            epochs,
            fit.loss[reached],
            fit.data_loss[reached],
            fit.grad_norm[reached],
            x,
            scaled(g(x)),
            predict(encode(x, protocol.encoding)),
        )
        curves = Curves(**dict(zip(Curves.model_fields, map(Packed.of, arrays), strict=True)))
    unsettled = np.flatnonzero(fit.data_loss > fit.data_loss[-1] * (1 + _SETTLED_WITHIN))
    run = PiSigmaRun(
        **training.model_dump(include={"experiment", "kind", "variation", "penalty"}),
        algorithm="online",
        n_hidden=protocol.n_units,
        seed=seed,
        status=fit.status,
        units=int(np.sum(np.linalg.norm(fit.weights, axis=1) >= _REMOVED_NORM)),
        iterations_run=len(fit.loss) - 1,
        seconds=seconds,
        cpu_seconds=cpu_seconds,
        lam=protocol.lam,
        loss=fit.loss[-1],
        data_loss=fit.data_loss[-1],
        least_data_loss=_least_data_loss(protocol, X, y),
        grad_norm=fit.grad_norm[-1],
        error=_descents(fit.loss),
        gradient=_descents(fit.grad_norm),
        epochs_to_settle=unsettled[-1] + 1 if len(unsettled) else 1,
        weights=fit.weights.tolist(),
        unit_norms=np.linalg.norm(fit.weights, axis=1).tolist(),
        curves=curves,
        **scores(predict, (X, y, X_test, y_test), "regression"),
    )
    return Trained([run])
