"""One fitted estimator in a file of its own, in the format of the run records."""

import json
from pathlib import Path

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from shallownets.common.files import write_text
from shallownets.runs.plain import is_ours, to_plain
from shallownets.runs.record import FORMAT, sealed

ESTIMATOR_KEY = "estimator"


def save_model(model: BaseEstimator, path: str | Path) -> None:
    """Write a fitted estimator as plain data, which `load_model` opens without running code from the file.

    Parameters
    ----------
    model : estimator
        Any of the eight estimators of this package, once it is fitted.
    path : str or Path
        The file to write, which is JSON with a checksum. An existing file is replaced only if all goes well.

    Raises
    ------
    TypeError
        If the model is of another class, such as a pipeline, or holds a value that is not plain data.
    NotFittedError
        If the model has not been fitted.

    See Also
    --------
    load_model : Gives the estimator back.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn.datasets import load_iris
    >>> from shallownets import TabularClassifier, load_model, save_model
    >>> X, y = load_iris(return_X_y=True)
    >>> model = TabularClassifier(random_state=0).fit(X, y)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(model, pathlib.Path(folder, "iris.json"))
    ...     loaded = load_model(pathlib.Path(folder, "iris.json"))
    >>> loaded.predict(X[[0, 60, 120]])
    array([0, 1, 2])
    """
    if not (isinstance(model, BaseEstimator) and is_ours(type(model).__module__)):
        raise TypeError(f"save_model takes an estimator of shallownets, not a {type(model).__name__}.")
    check_is_fitted(model)
    text = json.dumps({"format": FORMAT, ESTIMATOR_KEY: to_plain(model)}, allow_nan=False)
    write_text(path, sealed(text.removesuffix("}")))
