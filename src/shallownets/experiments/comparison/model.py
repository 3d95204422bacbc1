"""The models that a user's experiments keep in their records."""

import ast
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shallownets.datasets.csv.summary import TableSummary
from shallownets.datasets.csv.table import type_like
from shallownets.encoding.encoder import Encoder
from shallownets.errors import InputError
from shallownets.experiments.supervised.predictors import predictions, probabilities
from shallownets.experiments.supervised.stored import Stored
from shallownets.runs.packed import from_text
from shallownets.runs.plain import from_plain
from shallownets.runs.record import read_json


def _as_pandas_reads(labels: tuple[str, ...]) -> np.ndarray:
    """Labels that are all numbers or truth values, so that predictions compare equal to the CSV's column."""
    with suppress(ValueError, SyntaxError):
        values = [ast.literal_eval(label) for label in labels]
        if all(isinstance(value, int | float) for value in values) and tuple(map(str, values)) == labels:
            return np.array(values)
    return np.array(labels, dtype=object)


class SavedModel:
    """`predictor` takes encoded rows. `classes_` names the columns of `predict_proba`."""

    def __init__(self, stored: Stored) -> None:
        self.predictor = (
            pickle.loads(from_text(stored.pickled)) if stored.pickled else from_plain(stored.plain)
        )
        self.classes_ = _as_pandas_reads(stored.classes)
        self._stored = stored
        self._summary = TableSummary.model_validate(stored.summary) if stored.summary else None
        self._encoder = Encoder.model_validate(stored.encoder) if stored.encoder else None

    def _inputs(self, frame: Any) -> Any:
        if self._summary:
            frame = type_like(frame, self._summary)
        else:  # A bundled data set's columns have no names.
            frame = pd.DataFrame(np.asarray(frame, dtype=float)).add_prefix("x")
        if self._stored.raw:
            return frame
        return (
            self._encoder.transform(frame) if self._encoder else frame.to_numpy()
        ) * self._stored.input_scale

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        """Labels or values, from rows as the CSV had them. Columns are found by name."""
        found = predictions(self.predictor, self._inputs(frame), len(self.classes_))
        return self.classes_[found] if len(self.classes_) else found

    def predict_proba(self, frame: pd.DataFrame) -> np.ndarray:
        found = probabilities(self.predictor, self._inputs(frame), len(self.classes_))
        if found is None:
            raise InputError("This model gives no probabilities.")
        return found


def load_model(record: str | Path) -> SavedModel:
    """The model of one run of a user's experiment. `record` is a path from that column of runs.csv.

    The built-in methods' models are plain data. A user's own estimator is a pickle, so loading it runs code.
    """
    if not (stored := read_json(record).get("model")):
        raise InputError(
            f"The record {record} holds no model. Those of your own experiments do, from format 2 on."
        )
    return SavedModel(Stored.model_validate(stored))
