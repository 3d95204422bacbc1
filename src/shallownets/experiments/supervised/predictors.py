"""Fitted models, which take encoded rows and give class numbers or values. Records store them by name."""

from typing import Any, NamedTuple

import numpy as np

from shallownets import slfn
from shallownets.errors import InputError

_SUM_TOLERANCE = 0.01  # Probabilities may have been rounded.


class Network(NamedTuple):
    """Paper B's. Its outputs are no probabilities."""

    weights: np.ndarray
    output_weights: np.ndarray
    classifies: bool
    centre: float
    spread: float

    def predict(self, X: np.ndarray) -> np.ndarray:
        outputs = slfn.predict(X, self.weights, self.output_weights)
        return outputs.argmax(axis=1) if self.classifies else outputs[:, 0] * self.spread + self.centre


class Linear(NamedTuple):
    weights: np.ndarray
    intercept: float

    def predict(self, X: np.ndarray) -> np.ndarray:
        return X @ self.weights + self.intercept


class Logistic(NamedTuple):
    weights: np.ndarray  # (features, classes)
    intercepts: np.ndarray
    classes_: np.ndarray

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        logits = X @ self.weights + self.intercepts
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[(X @ self.weights + self.intercepts).argmax(axis=1)]


def predictions(predictor: Any, X: Any, n_classes: int, name: str = "The model") -> np.ndarray:
    """Some estimators give a column, and some give classes as floats. Classes stay floats beside a NaN."""
    found = np.ravel(predictor.predict(X)).astype(np.float64)
    if len(found) != len(X):
        raise InputError(f"{name} must predict one value for each row, but gives {len(found)} for {len(X)}.")
    if not n_classes or np.isnan(found).any():
        return found
    if ((found != np.rint(found)) | (found < 0) | (found >= n_classes)).any():
        raise InputError(
            f"{name} predicts values that are not among the classes, which it was given as the numbers 0 to "
            f"{n_classes - 1}. If it is a regressor, name a classifier in its place."
        )
    return found.astype(np.int64)


def probabilities(predictor: Any, X: Any, n_classes: int, name: str = "The model") -> np.ndarray | None:
    """A column for every class, whether or not the training rows had it. None if the model gives none."""
    if not (n_classes and hasattr(predictor, "predict_proba")):
        return None
    found = np.zeros((len(X), n_classes))
    found[:, np.asarray(predictor.classes_, dtype=int)] = predictor.predict_proba(X)
    if (found < 0).any() or (np.abs(found.sum(axis=1) - 1) > _SUM_TOLERANCE).any():
        raise InputError(
            f"{name} gives probabilities that are negative, or do not sum to 1 over the classes."
        )
    return found
