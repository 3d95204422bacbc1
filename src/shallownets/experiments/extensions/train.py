"""Units left and test error along the penalty path, for paper A's method and for the pruning solver."""

import math
from collections.abc import Iterator
from functools import partial
from time import perf_counter
from typing import NamedTuple

import numpy as np

from shallownets import pisigma
from shallownets.common.status import Status
from shallownets.datasets.products import PROBLEMS
from shallownets.datasets.split import Split
from shallownets.experiments.extensions.plan import PathPoint, PenaltyPath
from shallownets.jobs.job import Inputs
from shallownets.jobs.training import Trained
from shallownets.pisigma.pruning import PruningSolver
from shallownets.runs.run import stream
from shallownets.runs.scoring import rmse

UNITS, EPOCHS = 6, 2000
STRENGTHS = np.logspace(-7, 3, 11)
RATES = 0.1 / 3.0 ** np.arange(12)


class _Found(NamedTuple):
    lam: float
    units_left: int
    test_score: float
    status: Status | None = None


def _pruning_path(split: Split, rng: np.random.Generator) -> Iterator[_Found]:
    solver = PruningSolver(split.X_train, split.y_train, rng, n_units=UNITS)
    # Its alpha stands beside a mean over a target of variance 1; the paper's λ stands beside a sum.
    lam_per_alpha = len(split.y_train) * split.y_train.var()
    best = solver.best()
    path = zip(STRENGTHS, solver.path(STRENGTHS / lam_per_alpha), strict=True)
    for lam, fit in [(best.alpha * lam_per_alpha, best), *path]:
        yield _Found(lam, fit.product.n_units, rmse(split.y_test, fit.product.predict(split.X_test)))


def _online_path(split: Split, rng: np.random.Generator) -> Iterator[_Found]:
    X, X_test = (np.c_[inputs, -np.ones(len(inputs))] for inputs in (split.X_train, split.X_test))
    # From [−1, 1], a product of six factors diverges at almost any rate.
    start = rng.uniform(-0.5, 0.5, (UNITS, X.shape[1]))
    train = partial(
        pisigma.train_online, X, split.y_train, start, penalty="group_lasso", epochs=EPOCHS, tol=0
    )

    def training_error(eta: float) -> float:
        fit = train(lam=0, eta=eta)
        return math.inf if fit.status == "diverged" else fit.data_loss[-1]

    best_rate = min(RATES, key=training_error)
    for lam in STRENGTHS:
        for eta in RATES[np.argmax(best_rate == RATES) :]:
            if (fit := train(lam=lam, eta=eta)).status != "diverged":
                break
        # A gradient step never lands on zero: a unit that is gone hovers within η·λ/M of it.
        left = np.sum(np.linalg.norm(fit.weights, axis=1) > max(1e-3, 2 * eta * lam / len(X)))
        yield _Found(lam, int(left), rmse(split.y_test, pisigma.predict(X_test, fit.weights)), fit.status)


def trace_paths(path: PenaltyPath, seed: int, inputs: Inputs) -> Trained:
    split, points = PROBLEMS[path.problem](stream(seed, "data")), []
    for algorithm, trace in (("pruning", _pruning_path), ("online", _online_path)):
        began = perf_counter()
        for place, found in enumerate(trace(split, stream(seed, "weights"))):
            point = PathPoint(
                experiment=path.experiment,
                kind="pruning",
                problem=path.problem,
                algorithm=algorithm,
                seed=seed,
                chosen=algorithm == "pruning" and place == 0,
                seconds=perf_counter() - began,
                **found._asdict(),
            )
            points.append(point)
            began = perf_counter()
    return Trained(points)
