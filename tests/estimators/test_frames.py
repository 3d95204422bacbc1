"""DataFrames of pandas, polars and Arrow, checked against the one that was fitted; and labels."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import shallownets as nets
from shallownets.fitting import memory

LIBRARIES = {"pandas": lambda frame: frame, "polars": pl.from_pandas, "arrow": pa.Table.from_pandas}
FAMILIES = {
    "ELM": {"n_hidden": 8},
    "SLFN": {"n_hidden": 4, "solver": "linear"},
    "PiSigma": {"n_units": 1},
    "Tabular": {"n_networks": 1, "budget": 0.2},
}
every_library = pytest.mark.parametrize("convert", LIBRARIES.values(), ids=LIBRARIES)
every_family = pytest.mark.parametrize("family", FAMILIES)


def make(family, task="Regressor"):
    return getattr(nets, family + task)(**FAMILIES[family], random_state=0)


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    x, hours = rng.normal(size=120).round(3), rng.integers(24 * 900, size=120)
    when = pd.Timestamp("2021-01-01", tz="UTC") + pd.to_timedelta(hours, "h")
    frame = pd.DataFrame({"x": x, "when": when, "wait": pd.to_timedelta(hours % 7, "min"), "flag": x > 1})
    return frame, x + hours / 5000


@every_family
@pytest.mark.parametrize("task", ["Regressor", "Classifier"])
def test_any_library_unit_and_zone_give_the_same_model(table, family, task):
    frame, y = table
    y = y > 2 if task == "Classifier" else y
    if family == "Tabular":
        frame["shop"] = pd.Categorical(np.resize(["b", "c", "a", None], 120), ["c", "b", "a"])
        frame["town"] = np.resize(["Bath", "Ayr", None], 120)
        frame["rooms"] = pd.array(np.resize([1, 2, None, 4, 5], 120), "Int64")
    model = make(family, task).fit(frame, y)
    assert model.score(frame, y) > 0.8
    method = "decision_function" if task == "Classifier" else "predict"
    expected = getattr(model, method)(frame)
    moved = frame.assign(when=frame["when"].dt.tz_convert("Asia/Tokyo").dt.as_unit("ms"))
    for other, target in (pl.from_pandas(moved), pl.Series(y)), (pa.table(moved), pa.chunked_array([y])):
        np.testing.assert_array_equal(getattr(model, method)(other), expected)
        refitted = pickle.loads(pickle.dumps(make(family, task).fit(other, target)))
        np.testing.assert_array_equal(getattr(refitted, method)(frame), expected)
        assert refitted.feature_names_in_.tolist() == list(frame)


@every_family
@every_library
def test_other_columns_and_other_kinds_are_refused(table, family, convert):
    frame, y = table
    model = make(family).fit(convert(frame), y)
    for rows, message in [
        (frame.iloc[:, ::-1], "same order"),
        (frame.rename(columns={"x": "z"}), "z"),
        (frame.drop(columns="wait"), "wait"),
        (frame.assign(when=frame["when"].dt.tz_localize(None)), "'when'.*time zone"),
        (frame.assign(when=1.6e9), "'when' held dates"),
        (frame.assign(x=frame["when"]), "'x' held numbers"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(convert(rows))


@every_family
@pytest.mark.parametrize("names", [[2021, 2022], [0, 1], [0.5, 1.5], [("a", 1), ("a", 2)]])
def test_names_that_are_no_strings_are_checked_too(family, names):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=names)
    model = make(family).fit(frame, frame.iloc[:, 0])
    np.testing.assert_array_equal(model.predict(frame.to_numpy()), model.predict(frame))
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame.iloc[:, ::-1])
    assert len(model.fit(frame.to_numpy(), frame.iloc[:, 0]).predict(frame.iloc[:, ::-1])) == 40


@every_family
def test_numbers_and_dates_in_text_are_read(table, family):
    frame, y = table
    frame = frame[["x"]].assign(day=frame["when"].dt.tz_localize(None).dt.normalize())
    text = pd.DataFrame({"x": frame["x"].astype(str), "day": frame["day"].dt.strftime("%m/%d/%Y")})
    model = make(family).fit(text, y)
    np.testing.assert_array_equal(model.predict(text), make(family).fit(frame, y).predict(frame))
    np.testing.assert_array_equal(model.predict(frame), model.predict(text))
    with pytest.raises(ValueError, match="'x' holds numbers, but the row at index 0 has 'lots'"):
        model.fit(text.assign(x=["lots", *text["x"][1:]]), y)


def test_a_model_of_numbers_names_the_column_that_it_cannot_take(table):
    frame, y = table
    with pytest.raises(ValueError, match=r"'town' holds text.*TabularClassifier"):
        make("ELM").fit(frame.assign(town="Bath"), y)
    with pytest.raises(ValueError, match=r"'x' has a gap.*index 3 has '\?'"):
        make("ELM").fit(frame.assign(x=frame["x"].astype(object).mask(frame.index == 3, "?")), y)
    with pytest.raises(TypeError, match="Collect it"):
        make("ELM").fit(pl.from_pandas(frame).lazy(), y)


def test_a_model_of_numbers_takes_categories_of_numbers_as_those_numbers(table):
    frame, y = table[0][["x", "flag"]], table[1]
    expected = make("ELM").fit(frame, y).predict(frame)
    categories = frame.astype("category")
    np.testing.assert_array_equal(make("ELM").fit(categories, y).predict(categories), expected)


def test_later_batches_are_checked_against_the_first(table):
    frame, y = table
    model = make("ELM").partial_fit(pl.from_pandas(frame[:80]), y[:80]).partial_fit(frame[80:], y[80:])
    assert model.score(frame, y) > 0.9
    with pytest.raises(ValueError, match="same order"):
        model.partial_fit(pa.record_batch(frame.iloc[:, ::-1]), y)


LONG = [123456789012345678, 123456789012345679]


@every_family
@pytest.mark.parametrize(
    ("classes", "wrap"),
    [
        (LONG, lambda labels: pd.Series(labels, dtype="Int64")),
        (LONG, lambda labels: pd.array(labels, "int64[pyarrow]")),
        (LONG, lambda labels: pd.Series(labels, dtype="Int64").astype("category")),
        (LONG, lambda labels: pd.DataFrame({"y": labels}, dtype="UInt64")),
        (LONG, pl.Series),
        ([False, True], lambda labels: pd.Series(labels, dtype="boolean")),
        (["no", "yes"], lambda labels: pl.Series(labels, dtype=pl.Categorical)),
    ],
)
def test_labels_come_back_as_they_were_given(family, classes, wrap):
    X = np.linspace(-1, 1, 40)[:, None]
    labels = [classes[int(x > 0)] for x in X[:, 0]]
    model = make(family, "Classifier").fit(X, wrap(labels))
    found = model.predict([[-0.9], [0.9]]).tolist()
    assert found == classes
    assert type(found[0]) is type(classes[0])
    assert model.score(X, wrap(labels[::-1])) < 0.2


def test_a_missing_label_is_refused():
    with pytest.raises(ValueError, match="y contains NaN, at index 2"):
        make("ELM", "Classifier").fit(np.eye(3), pd.Series([0, 1, None], dtype="Int64"))


@every_family
def test_too_many_classes_for_the_memory_are_refused_before_they_are_encoded(family, monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 4e9)
    with pytest.raises(ValueError, match=r"5,000 classes in 40,000 rows would need about 8\.0 GB"):
        make(family, "Classifier").fit(np.arange(40_000.0)[:, None], np.arange(40_000) % 5000)


def test_a_saved_model_picks_its_columns_from_any_frame():
    folder = Path(__file__).parents[1] / "runs/format2"
    rows = pl.read_csv(folder / "wine.csv", try_parse_dates=True)
    rows = rows.select(reversed(rows.columns)).with_columns(pl.col("colour").cast(pl.Categorical))
    for record, expected in json.loads((folder / "predictions.json").read_bytes()).items():
        model = nets.load_model(folder / record)
        for frame in rows, rows.to_arrow():
            assert model.predict(frame).tolist() == pytest.approx(expected, abs=1e-4)
    with pytest.raises(ValueError, match="'colour'"):
        model.predict(rows.drop("colour"))
    with pytest.raises(ValueError, match="as a DataFrame"):
        model.predict(rows.to_numpy())
