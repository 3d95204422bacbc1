"""What every training step shares: scoring, timing, progress and the record."""

import sys
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

from shallownets.datasets.split import Split
from shallownets.study import records
from shallownets.study.plan import Plan
from shallownets.study.provenance import provenance

_CONSOLE_SECONDS = 10.0


def rmse(predicted: np.ndarray, y: np.ndarray) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        return float(np.sqrt(np.mean((predicted - y) ** 2)))


def scores(predict: Callable[[np.ndarray], np.ndarray], split: Split, task: str) -> dict[str, Any]:
    """`predict` gives labels or values."""
    score = rmse if task == "regression" else lambda predicted, y: float(np.mean(predicted == y))
    train_score = score(predict(split.X_train), split.y_train)
    # Other jobs interrupt a timing of a few milliseconds, so the test keeps its best of several.
    timings: list[float] = []
    while len(timings) < 3 or (len(timings) < 20 and sum(timings) < 0.03):
        began = perf_counter()
        predicted = predict(split.X_test)
        timings.append(perf_counter() - began)
    return {
        "metric": "rmse" if task == "regression" else "accuracy",
        "train_score": train_score,
        "test_score": score(predicted, split.y_test),
        "test_seconds": min(timings),
    }


def progress(plan: Plan) -> Callable[[str], None]:
    """Every message goes to the log, and one every few seconds to the console."""
    shown = perf_counter()

    def say(message: str) -> None:
        nonlocal shown
        print(message, file=sys.stderr, flush=True)
        if perf_counter() - shown > _CONSOLE_SECONDS:
            print(f"{plan.outputs[0]}: {message}", flush=True)
            shown = perf_counter()

    return say


def save(plan: Plan, runs: list[records.Run]) -> None:
    """Each run holds its own settings beside its results."""
    job = {key: plan.settings[key] for key in ("kind", "experiment", "seed")}
    record = {"fingerprint": plan.fingerprint, **job, "provenance": provenance(plan.code), "runs": runs}
    records.write(plan.outputs[0], record)
