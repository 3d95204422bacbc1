"""Metrics, computed from the predictions that a record keeps."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from shallownets.common.errors import InputError
from shallownets.runs.run import Run, Task
from shallownets.runs.scoring import accuracy, rmse

DEFAULT: dict[Task, str] = {"classification": "accuracy", "regression": "rmse"}


class Answers(NamedTuple):
    truth: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "Answers":
        chances = None if self.probabilities is None else self.probabilities[rows]
        return Answers(self.truth[rows], self.predicted[rows], chances)


@dataclass(frozen=True)
class Metric:
    compute: Callable[[Answers], float]  # NaN where it is not defined
    higher_is_better: bool
    task: Task

    def loss(self, answers: Answers) -> float:
        """Lower is better, and 0 is perfect."""
        return 1 - self.compute(answers) if self.higher_is_better else self.compute(answers)


# Metrics that need no scikit-learn. A new one is one entry.
METRICS = {
    "accuracy": Metric(lambda answers: accuracy(answers.truth, answers.predicted), True, "classification"),
    "rmse": Metric(lambda answers: rmse(answers.truth, answers.predicted), False, "regression"),
}
_REGRESSION_ENDINGS = ("error", "error_score", "deviance", "r2", "explained_variance")
_SYNONYMS = {"root_mean_squared_error": "rmse", "brier_score_loss": "brier_score"}


@cache
def scorers() -> dict[str, str]:
    """scikit-learn's scorers, by their own names, their functions' and without the `neg_` of a loss."""
    from sklearn.metrics import get_scorer_names

    names = {name.removeprefix("neg_"): name for name in get_scorer_names()}
    return names | {f"{name}_score": full for name, full in names.items() if not name.endswith("_score")}


def canonical(name: str) -> str:
    name = name if name in METRICS else name.removeprefix("neg_")
    name = name if name in METRICS else scorers().get(name, name).removeprefix("neg_")
    return _SYNONYMS.get(name, name)


def _stored_estimator(task: Task, answers: Answers, classes: np.ndarray) -> object:
    """A scorer asks an estimator for its answers, so this one gives the stored ones."""
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

    def predict(self: object, X: object) -> np.ndarray:
        return answers.predicted

    def predict_proba(self: object, X: object) -> np.ndarray | None:
        return answers.probabilities

    members = {"predict": predict, "classes_": classes}
    members |= {} if answers.probabilities is None else {"predict_proba": predict_proba}
    return type(
        "Stored", (RegressorMixin if task == "regression" else ClassifierMixin, BaseEstimator), members
    )()


def _by_scorer(name: str, task: Task, answers: Answers) -> float:
    from sklearn.metrics import get_scorer, log_loss

    truth, predicted, probabilities = answers
    classes = np.union1d(truth, predicted) if probabilities is None else np.arange(probabilities.shape[1])
    try:
        with warnings.catch_warnings(action="ignore"):
            if name == "neg_log_loss" and probabilities is not None:  # Its scorer fails if a class is absent.
                return float(log_loss(truth, probabilities, labels=classes))
            score = get_scorer(name)(_stored_estimator(task, answers, classes), None, truth)
    except AttributeError:
        if probabilities is not None:
            raise
        return math.nan  # It needs them.
    except ValueError as error:
        lacks_a_class = task == "classification" and len(np.unique(truth)) < max(len(classes), 2)
        if lacks_a_class or not all(np.isfinite(part).all() for part in answers if part is not None):
            return math.nan
        raise InputError(
            f"The metric {name.removeprefix('neg_')!r} does not suit this data: {error}"
        ) from None
    return float(score) * (-1 if name.startswith("neg_") else 1)


def metric_named(name: str) -> Metric:
    """`name` is canonical."""
    if name in METRICS:
        return METRICS[name]
    scorer = scorers()[name]
    task: Task = "regression" if name.endswith(_REGRESSION_ENDINGS) else "classification"
    return Metric(partial(_by_scorer, scorer, task), not scorer.startswith("neg_"), task)


def answers_of(run: Run) -> Answers:
    assert run.predictions, "only a step search and a pruning path keep none"
    truth, predicted, chances = (
        run.predictions.truth,
        run.predictions.predicted,
        run.predictions.probabilities,
    )
    return Answers(truth.array(), predicted.array(), chances.array() if chances else None)


def score_of(run: Run, name: str) -> float:
    return run.test_score if name == run.metric else metric_named(name).compute(answers_of(run))
