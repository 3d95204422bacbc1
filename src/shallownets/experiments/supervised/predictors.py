"""Fitted models, and the form in which a record keeps one.

A model takes encoded rows, and gives class numbers or values. Records name these classes and this module.
"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from shallownets import slfn
from shallownets.common.errors import InputError
from shallownets.common.typed import Model
from shallownets.datasets import prepared
from shallownets.experiments.supervised.config import Learner
from shallownets.experiments.supervised.sample import SeedData
from shallownets.runs.packed import to_text
from shallownets.runs.plain import to_plain

if TYPE_CHECKING:
    import pandas as pd

_SUM_TOLERANCE = 0.01  # Probabilities may have been rounded.


Features: TypeAlias = "np.ndarray | pd.DataFrame"


class Predictor(Protocol):
    def predict(self, X: Features, /) -> np.ndarray: ...


class SolverNetwork(NamedTuple):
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


def predictions(predictor: Predictor, X: Features, n_classes: int, name: str = "The model") -> np.ndarray:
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


def probabilities(
    predictor: Predictor, X: Features, n_classes: int, name: str = "The model"
) -> np.ndarray | None:
    """A column for every class, whether or not the training rows had it. None if the model gives none."""
    if not (n_classes and hasattr(predictor, "predict_proba")):
        return None
    found = np.zeros((len(X), n_classes))
    classes = np.asarray(predictor.classes_).astype(int)  # type: ignore[attr-defined]
    found[:, classes] = predictor.predict_proba(X)
    if (found < 0).any() or (np.abs(found.sum(axis=1) - 1) > _SUM_TOLERANCE).any():
        raise InputError(
            f"{name} gives probabilities that are negative, or do not sum to 1 over the classes."
        )
    return found


class Stored(Model, frozen=True):
    summary: dict[str, Any] | None  # how the CSV was read; None for other data
    encoder: dict[str, Any] | None  # None where the model takes its rows as they come
    input_scale: float
    raw: bool
    classes: tuple[str, ...]
    plain: Any = None
    pickled: str | None = None  # a user's own estimator, which has no plain form


def store(predictor: Predictor, sample: SeedData, learner: Learner, folder: Path | None) -> dict[str, Any]:
    try:
        model = {"plain": to_plain(predictor)}
    except TypeError:
        import cloudpickle

        model = {"pickled": to_text(cloudpickle.dumps(predictor))}
    summary = folder / prepared.SUMMARY if folder else None
    return Stored(
        summary=json.loads(summary.read_bytes())[0] if summary and summary.exists() else None,
        encoder=sample.encoder.model_dump(mode="json") if not learner.raw and sample.encoder else None,
        input_scale=sample.data.input_scale,
        raw=learner.raw,
        classes=sample.rows.layout.classes,
        **model,
    ).model_dump()
