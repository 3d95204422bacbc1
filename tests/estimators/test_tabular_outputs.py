"""Explanations and ONNX graphs, for every kind of output that the Tabular pair has."""

import json
import lzma
import pickle
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier
from sklearn.inspection import partial_dependence

from shallownets import TabularClassifier, TabularRegressor


def table(rows, seed, days):
    rng = np.random.default_rng(seed)
    day = pd.Timestamp("1969-06-01") + pd.to_timedelta(rng.uniform(*days, rows), "D")
    frame = pd.DataFrame(
        {
            "town": rng.choice(np.array(["Aa", "Bö", "Cc", None]), rows),
            "t0": np.where(
                rng.random(rows) < 0.1, np.nan, rng.lognormal(size=rows)
            ),  # a name of the graph's own
            "day": day.where(rng.random(rows) > 0.02),
            "wait": pd.to_timedelta(rng.integers(9, size=rows), "h"),
            "member": rng.random(rows) < 0.5,
            "same": 7.0,
            "empty": np.nan,
        }
    )
    elapsed = np.array((day - pd.Timestamp("1969-06-01")).days)
    signal = (frame["town"] == "Aa") + np.log(frame["t0"].fillna(1)) * frame["member"]
    shocks = np.random.default_rng(0).normal(size=10_000)[elapsed // 20] + 6 * (abs(elapsed - 630) < 30)
    noisy = signal.to_numpy() + rng.normal(0, 0.1, rows)
    return frame, noisy + elapsed / 200, noisy + shocks


CASES = {
    "trend": (TabularRegressor(2), lambda trend, _: trend),
    "shocks": (TabularRegressor(2), lambda _, shocks: shocks),
    "two targets": (TabularRegressor(2), lambda *both: np.column_stack(both)),
    "quantiles": (TabularRegressor(2, loss="gamma", quantiles=[0.9, 0.1, 0.5]), lambda y, _: np.exp(y / 2)),
    "two classes": (TabularClassifier(2), lambda y, _: np.where(y > 2, "b", "a")),
    "three classes": (TabularClassifier(2), lambda y, _: np.array(["a", "b", "c"])[np.digitize(y, [1, 3])]),
    "labels": (TabularClassifier(2), lambda *both: (np.column_stack(both) > 1).astype(int)),
    "two outputs": (TabularClassifier(2), lambda a, b: np.column_stack([np.digitize(a, [1, 3]), b > 0])),
}


@cache
def fitted(name):
    """A model, and new rows with unseen levels, far numbers, and dates on both sides of training's."""
    frame, *targets = table(1500, 0, (0, 800))
    new = table(600, 1, (-200, 1100))[0].assign(same=8.0, empty=1.0).set_axis(np.arange(600) * 2)
    new.iloc[:20, 0], new.iloc[10:30, 1] = "Zz", np.linspace(-50, 500, 20)
    model, target = CASES[name]
    return model.set_params(random_state=0).fit(frame, target(*targets)), new


def test_the_cases_cover_both_treatments_of_later_dates():
    assert fitted("trend")[0]._forecast.slopes.any()
    assert fitted("shocks")[0]._forecast.undated is not None


@pytest.mark.parametrize("name", CASES)
def test_contributions_add_up_to_the_output(name):
    model, new = fitted(name)
    outputs = model.decision_function(new) if is_classifier(model) else model.predict(new)
    outputs = np.log(outputs) if name == "quantiles" else outputs
    output = None if outputs.ndim == 1 else "b" if name == "three classes" else 1
    found = model.explain(new, output)
    assert list(found) == [*new, "baseline"] and found.index.equals(new.index)
    np.testing.assert_allclose(found.sum(axis=1), outputs if output is None else outputs[:, 1], atol=1e-5)
    assert not found[["same", "empty"]].to_numpy().any()


def test_contributions_are_the_terms_of_an_additive_target():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"shop": rng.choice(["p", "q"], 2000), "x": rng.normal(size=2000), "noise": rng.random(2000)}
    )
    terms = pd.DataFrame({"shop": 4.0 * (X["shop"] == "p"), "x": 2 * X["x"], "noise": 0.0})
    found = (
        TabularRegressor(random_state=0).fit(X, 50 + terms.sum(axis=1) + rng.normal(0, 0.3, 2000)).explain(X)
    )
    assert (found[list(X)] - (terms - terms.mean())).abs().mean().max() < 0.15
    assert found["baseline"].to_numpy() == pytest.approx(52, abs=0.3)


def test_a_trend_beyond_training_is_credited_to_the_date():
    model, new = fitted("trend")
    rows = pd.concat([new[40:41].assign(day=pd.Timestamp(day)) for day in ("1972-06-01", "1973-05-31")])
    change = model.explain(rows).diff().iloc[1]
    assert change["day"] == pytest.approx(364 / 200, rel=0.3)
    assert change.drop("day").abs().max() < 0.1


def test_either_of_two_classes_can_be_explained():
    model, new = fitted("two classes")
    pd.testing.assert_frame_equal(model.explain(new, "b"), model.explain(new))
    pd.testing.assert_frame_equal(model.explain(new, "a"), -model.explain(new))


@pytest.mark.parametrize(
    ("name", "output"),
    [("three classes", None), ("three classes", 1), ("two targets", None), ("quantiles", 1)],
)
def test_an_output_that_the_model_lacks_is_refused(name, output):
    model, new = fitted(name)
    with pytest.raises(ValueError, match="output must be"):
        model.explain(new, output)


def test_partial_dependence_accepts_the_pair():
    model, new = fitted("trend")
    rows = new[30:].dropna(subset="town")
    found = partial_dependence(model, rows, ["town"], categorical_features=["town"])
    assert found["grid_values"][0].tolist() == ["Aa", "Bö", "Cc"]
    assert np.diff(found["average"][0]) == pytest.approx([-1, 0], abs=0.15)


def test_shap_accepts_the_pair():
    shap = pytest.importorskip("shap")
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), columns=["x", "noise"])
    explainer = shap.Explainer(TabularRegressor(2, random_state=0).fit(X, 3 * X["x"]), X[:50])
    # Running the explainer would compile shap's own kernels, which takes longer than all other tests here.
    np.testing.assert_allclose(explainer.model(X[:5]), 3 * X["x"][:5], atol=0.1)


def served(model, frame):
    """The outputs of ONNX Runtime."""
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    onnx.checker.check_model(proto := model.to_onnx(), full_check=True)
    inputs = {}
    for name, column in frame.items():
        column = column - pd.Timestamp(0) if column.dtype.kind == "M" else column
        column = column.dt.total_seconds() if column.dtype.kind == "m" else column
        is_number = column.dtype.kind in "biuf"
        inputs[str(name)] = column.to_numpy(float) if is_number else column.fillna("").to_numpy(object)
    return runtime.InferenceSession(proto.SerializeToString()).run(None, inputs)


@pytest.mark.parametrize("name", CASES)
def test_onnx_runtime_gives_the_same_outputs(name):
    model, new = fitted(name)
    expected = model(new) if name == "two outputs" else [model(new)]
    expected += [model.predict_quantiles(new)] if name == "quantiles" else []
    for found, own in zip(served(model, new), expected, strict=True):
        np.testing.assert_allclose(found, own, atol=1e-4 * own[30:].std(), rtol=1e-5, strict=True)
    if name == "three classes":
        assert json.loads(model.to_onnx().metadata_props[0].value) == ["a", "b", "c"]


@pytest.mark.parametrize("columns", [["town"], ["same"], ["t0"]])
def test_onnx_takes_a_table_of_one_kind_and_a_single_row(columns):
    frame, y, _ = table(100, 0, (0, 9))
    model = TabularRegressor(1, random_state=0).fit(frame[columns], y)
    np.testing.assert_allclose(
        served(model, frame[columns][:1])[0], model.predict(frame[columns][:1]), rtol=1e-5
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_model_of_an_earlier_release_can_be_explained_and_exported():
    with lzma.open(Path(__file__).parent / "pickles/0.2.0.pickle.xz") as file:
        stored, expected, columns = pickle.load(file)[3][8]
    model, frame = pickle.loads(stored), pd.DataFrame(columns)
    np.testing.assert_allclose(model.explain(frame).sum(axis=1), expected, atol=1e-4)
    np.testing.assert_allclose(served(model, frame.astype({"iso": "M8[s]"}))[0], expected, atol=1e-4)
