"""Units left and test error along the penalty path, for paper A's method and for the pruning solver."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter

import numpy as np

from shallownets import pisigma
from shallownets.datasets.products import gabor, parity, planted_product
from shallownets.datasets.split import Split
from shallownets.datasets.synthetic import g_samples
from shallownets.pisigma.pruning import PruningSolver
from shallownets.steps.recording import progress, rmse, save
from shallownets.study.plan import Plan
from shallownets.study.records import Run
from shallownets.study.seeds import stream

UNITS, EPOCHS = 6, 2000
STRENGTHS = np.logspace(-7, 3, 11)
RATES = 0.1 / 3.0 ** np.arange(12)


def _g(rng: np.random.Generator) -> Split:
    split = g_samples(101, (-2, 2), "square")
    return split._replace(X_train=split.X_train[:, :-1], X_test=split.X_test[:, :-1])


PROBLEMS: dict[str, tuple[str, Callable[[np.random.Generator], Split]]] = {
    "g": ("G(x)", _g),
    "planted": ("3 planted factors", partial(planted_product, factors=3, features=5, rows=300)),
    "parity": ("4-bit parity", partial(parity, bits=4)),
    "gabor": ("Gabor function", gabor),
}


def _pruning_path(split: Split, rng: np.random.Generator) -> Iterator[Run]:
    solver = PruningSolver(split.X_train, split.y_train, rng, n_units=UNITS)
    # Its alpha stands beside a mean over a target of variance 1; the paper's λ stands beside a sum.
    lam_per_alpha = len(split.y_train) * split.y_train.var()
    best = solver.best()
    path = zip(STRENGTHS, solver.path(STRENGTHS / lam_per_alpha), strict=True)
    for lam, fit in [(best.alpha * lam_per_alpha, best), *path]:
        error = rmse(fit.product.predict(split.X_test), split.y_test)
        yield {"algorithm": "pruning", "lam": lam, "units_left": fit.product.n_units, "test_score": error}


def _online_path(split: Split, rng: np.random.Generator) -> Iterator[Run]:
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
        error = rmse(pisigma.predict(X_test, fit.weights), split.y_test)
        yield {
            "algorithm": "online",
            "lam": lam,
            "eta": eta,
            "units_left": left,
            "test_score": error,
            "status": fit.status,
        }


def run(plan: Plan) -> None:
    seed, say, results = plan.settings["seed"], progress(plan), []
    for settings in plan.settings["runs"]:
        label, generate = PROBLEMS[settings["problem"]]
        split = generate(stream(seed, "data"))
        for trace in (_pruning_path, _online_path):
            began = perf_counter()
            for i, point in enumerate(trace(split, stream(seed, "weights"))):
                chosen = trace is _pruning_path and i == 0
                results.append(
                    {**settings, "label": label, **point, "chosen": chosen, "seconds": perf_counter() - began}
                )
                began = perf_counter()
        say(f"{label}: done")
    save(plan, results)
