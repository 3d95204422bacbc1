"""The models that a user's experiments keep in their records."""

import ast
import pickle
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from narwhals.typing import IntoDataFrame
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from shallownets.common.errors import InputError
from shallownets.datasets.csv.reuse import type_like
from shallownets.datasets.csv.summary import TableSummary
from shallownets.encoding.encoder import Encoder
from shallownets.encoding.frames import as_pandas
from shallownets.experiments.supervised.predictors import Stored, predictions, probabilities
from shallownets.runs.packed import from_text
from shallownets.runs.plain import from_plain
from shallownets.runs.record import read_json
from shallownets.runs.saved import ESTIMATOR_KEY


def _as_pandas_reads(labels: tuple[str, ...]) -> np.ndarray:
    """Labels that are all numbers or truth values, so that predictions compare equal to the CSV's column."""
    with suppress(ValueError, SyntaxError):
        values = [ast.literal_eval(label) for label in labels]
        if all(isinstance(value, int | float) for value in values) and tuple(map(str, values)) == labels:
            return np.array(values)
    return np.array(labels, dtype=object)


class SavedModel:
    """The model of one run of a study, with the rules by which its training file was read.

    `load_model` makes it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of the columns of `predict_proba`. It is empty for regression.
    predictor : object
        The fitted model itself. It takes rows that have been encoded, and gives class numbers.
    """

    def __init__(self, stored: Stored) -> None:
        self.predictor = (
            pickle.loads(from_text(stored.pickled)) if stored.pickled else from_plain(stored.plain)
        )
        self.classes_ = _as_pandas_reads(stored.classes)
        self._stored = stored
        self._summary = TableSummary.model_validate(stored.summary) if stored.summary else None
        self._encoder = Encoder.model_validate(stored.encoder) if stored.encoder else None

    def _inputs(self, rows: IntoDataFrame | ArrayLike) -> pd.DataFrame | np.ndarray:
        frame = as_pandas(rows)
        if not self._summary:  # A bundled data set's columns have no names.
            frame = pd.DataFrame(np.asarray(rows if frame is None else frame, dtype=float)).add_prefix("x")
        elif frame is None:
            raise InputError("This model finds its columns by name, so give it the rows as a DataFrame.")
        else:
            frame = type_like(frame, self._summary)
        if self._stored.raw:
            return frame
        return (
            self._encoder.transform(frame) if self._encoder else frame.to_numpy()
        ) * self._stored.input_scale

    def predict(self, frame: IntoDataFrame | ArrayLike) -> np.ndarray:
        """Predict a label or a value for each row.

        Parameters
        ----------
        frame : DataFrame of pandas, polars or Arrow
            Rows as the training file had them. Columns are found by name, and others are ignored. A model of
            a bundled data set takes an array, since its columns have no names.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            The predictions.
        """
        found = predictions(self.predictor, self._inputs(frame), len(self.classes_))
        return self.classes_[found] if len(self.classes_) else found

    def predict_proba(self, frame: IntoDataFrame | ArrayLike) -> np.ndarray:
        """Estimate the probability of each class.

        Parameters
        ----------
        frame : DataFrame of pandas, polars or Arrow
            Rows as for `predict`.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            The columns follow `classes_`.

        Raises
        ------
        ValueError
            If the model is a regressor, or a classifier that gives no probabilities.
        """
        found = probabilities(self.predictor, self._inputs(frame), len(self.classes_))
        if found is None:
            raise InputError("This model gives no probabilities.")
        return found


def load_model(record: str | Path) -> SavedModel | BaseEstimator:
    """Load an estimator that `save_model` wrote, or the model of one run of your own experiment.

    This package's models are plain data, so loading one runs no code from the file. A run's estimator from
    another package is a pickle: load it only from people you trust.

    Parameters
    ----------
    record : str or Path
        The file that `save_model` wrote, or a run's record. The column `record` of `runs.csv` has each
        run's path, and that of `improved_runs.csv` has those of the SLFN and Tabular estimators.

    Returns
    -------
    model : estimator or SavedModel
        The estimator that was saved. A run gives a SavedModel, which has `predict`, `predict_proba` and
        `classes_`, and reads rows as the training file was read.

    Raises
    ------
    ValueError
        If the file is damaged, or the record holds no model.

    See Also
    --------
    save_model : Writes a fitted estimator.

    Examples
    --------
    >>> import shallownets
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> shallownets.save_model(shallownets.ELMClassifier(random_state=0).fit(X, y), "iris.json")
    >>> shallownets.load_model("iris.json").predict(X[[0, 60, 120]])
    array([0, 1, 2])

    After a study of your own has run, each of its runs has a model.

    >>> import pandas as pd
    >>> runs = pd.read_csv("reports/cellar/runs.csv")  # doctest: +SKIP
    >>> model = shallownets.load_model(runs["record"].iloc[0])  # doctest: +SKIP
    >>> model.predict(pd.read_csv("new_wines.csv"))  # doctest: +SKIP
    """
    if ESTIMATOR_KEY in (content := read_json(record)):
        return from_plain(content[ESTIMATOR_KEY])
    if not (stored := content.get("model")):
        raise InputError(
            f"The record {record} holds no model. Those of your own experiments do, from format 2 on."
        )
    return SavedModel(Stored.model_validate(stored))
