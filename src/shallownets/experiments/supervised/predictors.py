"""Fitted models, which take encoded rows and give class numbers or values. Records store them by name."""

from typing import Any, NamedTuple

import numpy as np

from shallownets import slfn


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


def predictions(predictor: Any, X: Any, n_classes: int) -> np.ndarray:
    """Some estimators give a column, and some give classes as floats."""
    return np.ravel(predictor.predict(X)).astype(np.int64 if n_classes else np.float64)


def probabilities(predictor: Any, X: Any, n_classes: int) -> np.ndarray | None:
    """A column for every class, whether or not the training rows had it. None if the model gives none."""
    if not (n_classes and hasattr(predictor, "predict_proba")):
        return None
    given = predictor.predict_proba(X)
    found = np.zeros((len(given), n_classes))
    found[:, np.asarray(predictor.classes_, dtype=int)] = given
    return found
