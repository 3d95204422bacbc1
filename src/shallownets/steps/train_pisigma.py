"""Train paper A's network on G(x): one run of the protocol, or one seed's sensitivity study."""

import math
from time import perf_counter
from typing import Any

import numpy as np

from shallownets import pisigma
from shallownets.datasets.synthetic import encode, g, g_samples
from shallownets.steps.recording import progress, save, scores
from shallownets.study.plan import Plan
from shallownets.study.records import Run
from shallownets.study.seeds import stream

_CURVE_POINTS = 401
_SETTLED_WITHIN = 0.1
_ROUNDING = 1e-12


def _summarise(fit: Any) -> Run:
    """What the claims need of the histories, which only the protocol's runs keep whole."""

    def rises(history: np.ndarray) -> int:
        return int(np.sum(history[1:] > history[:-1] * (1 + _ROUNDING)))

    unsettled = np.flatnonzero(fit.data_loss > fit.data_loss[-1] * (1 + _SETTLED_WITHIN))
    return {
        "loss": fit.loss[-1],
        "data_loss": fit.data_loss[-1],
        "grad_norm": fit.grad_norm[-1],
        "start_grad_norm": fit.grad_norm[0],
        "loss_rises": rises(fit.loss),
        "grad_norm_rises": rises(fit.grad_norm),
        "epochs_to_settle": unsettled[-1] + 1 if len(unsettled) else 1,
        "unit_norms": np.linalg.norm(fit.weights, axis=1),
    }


@np.errstate(over="ignore", invalid="ignore")
def _train(run: Run, seed: int, keep_history: bool) -> Run:
    split = g_samples(run["samples"], run["interval"], run["encoding"])
    start = run["init_range"] * stream(seed, "weights").uniform(
        -1, 1, (run["n_units"], split.X_train.shape[1])
    )
    options = {key: run[key] for key in ("penalty", "lam", "eta", "epochs", "activation", "smoothing")}
    pisigma.train_online(split.X_train, split.y_train, start, tol=math.inf, **options)  # compiles, and stops
    began = perf_counter()
    fit = pisigma.train_online(split.X_train, split.y_train, start, tol=run["tol"], **options)
    seconds = perf_counter() - began

    def predict(X: np.ndarray) -> np.ndarray:
        return pisigma.predict(X, fit.weights, run["activation"])

    result = {**run, "label": "G(x)", "algorithm": "online", "n_hidden": run["n_units"], "status": fit.status}
    result |= {"seconds": seconds, **scores(predict, split, "regression"), **_summarise(fit)}
    if keep_history:
        x = np.linspace(run["interval"][0], run["interval"][1], _CURVE_POINTS)
        result["weights"] = fit.weights
        result["curve"] = {"x": x, "target": g(x), "fit": predict(encode(x, run["encoding"]))}
        result["history"] = {"loss": fit.loss, "data_loss": fit.data_loss, "grad_norm": fit.grad_norm}
    return result


def run(plan: Plan) -> None:
    say, results = progress(plan), []
    for settings in plan.settings["runs"]:
        results.append(_train(settings, plan.settings["seed"], plan.settings["kind"] == "protocol"))
        say(f"{settings['penalty']}, {settings['variation']}: E = {results[-1]['loss']:.6g}")
    save(plan, results)
