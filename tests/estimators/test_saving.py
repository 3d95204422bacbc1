"""`save_model` and `load_model`."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge

import shallownets
from shallownets import ELMRegressor, TabularRegressor, load_model, save_model

rng = np.random.default_rng(0)
X = pd.DataFrame(
    {"a": rng.normal(size=80), "b": rng.normal(size=80), "day": pd.date_range("2020", periods=80)}
)
Y = X["a"] * X["b"] + np.arange(80) / 20


def reloaded(model, folder):
    save_model(model, folder / "model.json")
    json.loads((folder / "model.json").read_text())
    return load_model(str(folder / "model.json"))


@pytest.mark.parametrize("task", ["Regressor", "Classifier"])
@pytest.mark.parametrize("family", ["ELM", "SLFN", "PiSigma", "Tabular"])
def test_each_estimator_comes_back_whole(family, task, tmp_path):
    y = Y if task == "Regressor" else np.where(Y > 2, "höch", "low")
    model = getattr(shallownets, family + task)(4, random_state=np.random.RandomState(0)).fit(X, y)
    loaded = reloaded(model, tmp_path)
    assert type(loaded) is type(model) and vars(loaded).keys() == vars(model).keys()
    for method in {"predict", "predict_proba", "explain"} & set(dir(model)):
        np.testing.assert_array_equal(getattr(loaded, method)(X), getattr(model, method)(X))
    np.testing.assert_array_equal(loaded.fit(X, y).predict(X), model.fit(X, y).predict(X))


def test_quantiles_come_back(tmp_path):
    model = TabularRegressor(2, loss="gamma", quantiles=np.array([0.9, 0.1])).fit(X, np.exp(Y))
    np.testing.assert_array_equal(reloaded(model, tmp_path).predict_quantiles(X), model.predict_quantiles(X))


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_a_streamed_model_goes_on_learning(storage, tmp_path):
    rows = storage(X[["a", "b"]].to_numpy())
    model = ELMRegressor(8, random_state=0).partial_fit(rows[:3], Y[:3]).partial_fit(rows[3:6], Y[3:6])
    both = [each.partial_fit(rows[6:], Y[6:]).predict(rows) for each in (reloaded(model, tmp_path), model)]
    np.testing.assert_array_equal(*both)


@pytest.mark.parametrize(
    "labels",
    [pd.to_datetime(["2020", "2021"]), [True, False], [10**18, 1]],
)
def test_labels_of_any_kind_come_back(labels, tmp_path):
    model = shallownets.ELMClassifier(4).fit(X, pd.Series(labels).repeat(40))
    np.testing.assert_array_equal(reloaded(model, tmp_path).predict(X), model.predict(X), strict=True)


def test_what_cannot_be_saved_or_loaded_is_refused_and_nothing_is_lost(tmp_path):
    path, model = tmp_path / "model.json", ELMRegressor(4).fit(X, Y)
    save_model(model, path)
    for bad, error in [(Ridge().fit([[0], [1]], [0, 1]), TypeError), (ELMRegressor(), NotFittedError)]:
        with pytest.raises(error):
            save_model(bad, path)
    np.testing.assert_array_equal(load_model(path).predict(X), model.predict(X))
    path.write_text(path.read_text().replace("4", "5", 1))
    with pytest.raises(ValueError, match="damaged"):
        load_model(path)
