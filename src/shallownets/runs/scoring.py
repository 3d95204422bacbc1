"""The score that every run records, and the time that its test takes."""

from collections.abc import Callable
from time import process_time
from typing import Any, TypedDict

import numpy as np

from shallownets.runs.packed import Packed
from shallownets.runs.run import Predictions, Task

_TIMINGS = range(3, 20)
_TIMING_SECONDS = 0.03


class Scores(TypedDict):
    metric: Any
    train_score: float
    test_score: float
    train_rows: int
    test_rows: int
    test_seconds: float
    predictions: Predictions


def accuracy(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.mean(predicted == truth))


@np.errstate(over="ignore", invalid="ignore")
def rmse(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.sqrt(np.mean((predicted - truth) ** 2)))


def scores(
    predict: Callable[[Any], np.ndarray],
    split: tuple[Any, np.ndarray, Any, np.ndarray],
    task: Task,
    probabilities: np.ndarray | None = None,
    groups: np.ndarray | None = None,
) -> Scores:
    """`predict` gives class numbers or values. `probabilities` and `groups` are the test rows'."""
    X_train, y_train, X_test, y_test = split
    score = rmse if task == "regression" else accuracy
    train_score = score(y_train, predict(X_train))
    # One timing of a few milliseconds is mostly cold caches, so the test keeps its best of several.
    timings: list[float] = []
    while len(timings) < _TIMINGS.start or (len(timings) < _TIMINGS.stop and sum(timings) < _TIMING_SECONDS):
        began = process_time()
        predicted = predict(X_test)
        timings.append(process_time() - began)
    predictions = Predictions(
        truth=Packed.of(y_test),
        predicted=Packed.of(predicted),
        probabilities=None if probabilities is None else Packed.of(probabilities),
        groups=None if groups is None else Packed.of(groups),
    )
    return Scores(
        metric="rmse" if task == "regression" else "accuracy",
        train_score=train_score,
        test_score=score(y_test, predicted),
        train_rows=len(y_train),
        test_rows=len(y_test),
        test_seconds=min(timings),
        predictions=predictions,
    )
