"""The score that every run records, and the time that its test takes."""

import math
from collections.abc import Callable
from copy import deepcopy
from time import process_time
from typing import Literal, TypedDict, TypeVar

import numpy as np

from shallownets.runs.packed import Packed
from shallownets.runs.run import Predictions, Task
from shallownets.runs.workers import worker_seconds

_TIMINGS = range(3, 20)
_TIMING_SECONDS = 0.03

Rows = TypeVar("Rows")


class Scores(TypedDict):
    metric: Literal["accuracy", "rmse"]
    train_score: float
    test_score: float
    train_rows: int
    test_rows: int
    test_seconds: float
    predictions: Predictions


def accuracy(truth: np.ndarray, predicted: np.ndarray) -> float:
    return math.nan if np.isnan(predicted).any() else float(np.mean(predicted == truth))


@np.errstate(over="ignore", invalid="ignore")
def rmse(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.sqrt(np.mean((predicted - truth) ** 2)))


def handed(rows: Rows, foreign: bool) -> Rows:
    """Code from outside the package gets a copy each time, since it may change what it is given."""
    return deepcopy(rows) if foreign else rows


def _tested(predict: Callable[[Rows], np.ndarray], X: Rows, foreign: bool) -> tuple[np.ndarray, float]:
    """The first answer, and the best of several CPU times: one short timing is mostly cold caches."""
    answers: list[np.ndarray] = []
    timings: list[float] = []
    before = worker_seconds() if foreign else 0.0
    while len(timings) < _TIMINGS.start or (len(timings) < _TIMINGS.stop and sum(timings) < _TIMING_SECONDS):
        rows, began = handed(X, foreign), process_time()
        predicted = predict(rows)
        timings.append(process_time() - began)
        answers = answers or [predicted]
    of_workers = worker_seconds() - before if foreign else 0.0
    return answers[0], min(timings) + of_workers / len(timings)


def scores(
    predict: Callable[[Rows], np.ndarray],
    split: tuple[Rows, np.ndarray, Rows, np.ndarray],
    task: Task,
    probabilities: np.ndarray | None = None,
    groups: np.ndarray | None = None,
    foreign: bool = False,
) -> Scores:
    """`predict` gives class numbers or values. `probabilities` and `groups` are the test rows'."""
    X_train, y_train, X_test, y_test = split
    score = rmse if task == "regression" else accuracy
    predicted, test_seconds = _tested(predict, X_test, foreign)
    train_score = score(y_train, predict(handed(X_train, foreign)))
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
        test_seconds=test_seconds,
        predictions=predictions,
    )
