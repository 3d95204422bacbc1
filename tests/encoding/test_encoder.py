import pickle
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder

from shallownets.encoding.encoder import Encoder


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "size": np.where(rng.random(200) < 0.2, np.nan, rng.lognormal(size=200)),
            "colour": rng.choice(["red", "green", "blue"], 200),
            "rooms": rng.integers(1, 9, 200),
        }
    )


@pytest.mark.parametrize("names", [["size", "colour", "rooms"], ["size", "rooms"], ["colour"]])
def test_it_agrees_with_scikit_learn(frame, names):
    train, test = frame[names][:150], frame[150:]
    steps = [
        (OneHotEncoder() if name == "colour" else SimpleImputer(strategy="median"), [name]) for name in names
    ]
    peer = make_pipeline(make_column_transformer(*steps, sparse_threshold=0), MinMaxScaler((-1, 1))).fit(
        train
    )
    encoder = Encoder.fit(train)
    np.testing.assert_allclose(encoder.transform(test), peer.transform(test[names]), atol=1e-12)
    np.testing.assert_array_equal(encoder.transform(test[:1]), encoder.transform(test)[:1])
    assert encoder.transform(test, np.float32).dtype == np.float32


def test_it_is_plain_data(frame):
    encoder = Encoder.fit(frame)
    for copy in Encoder.model_validate_json(encoder.model_dump_json()), pickle.loads(pickle.dumps(encoder)):
        np.testing.assert_array_equal(copy.transform(frame), encoder.transform(frame))
    assert encoder.sources == ["size", "colour", "colour", "colour", "rooms"]


def test_rare_and_unseen_levels_share_an_output_and_a_gap_has_none():
    train = pd.DataFrame({"town": pd.Categorical(list("bbbaaccd"), list("zbacd"))})
    test = pd.DataFrame({"town": ["a", "c", "d", "z", None]})
    encoder = Encoder.fit(train, max_levels=2)
    assert encoder.outputs == ["town=b", "town=a", "town=(other)"]
    assert encoder.compact(test).codes[:, 0].tolist() == [1, 2, 2, 2, -1]
    assert encoder.transform(test).tolist() == [[-1, 1, -1], *[[-1, -1, 1]] * 3, [-1, -1, -1]]
    assert [encoder.compact(test[row : row + 1]).codes.item() for row in range(5)] == [1, 2, 2, 2, -1]
    assert Encoder.fit(train[:5]).transform(test[3:]).tolist() == [[-1, -1]] * 2


def test_a_column_of_names_has_a_bounded_width():
    names = pd.DataFrame({"name": [f"n{i // 2}" for i in range(1000)]})
    assert Encoder.fit(names).transform(names).shape == (1000, 65)


DAYS = pd.Series(pd.to_datetime(["2020-01-01", None, "2020-01-02", "2020-01-05"]))


@pytest.mark.parametrize(
    "column",
    [
        pd.array([0, None, 1, 4], "Int64"),
        pd.array([0, None, 1, 4], "Float32"),
        pd.array([0, None, 1, 4], "int64[pyarrow]"),
        pd.Series([0, pd.NA, 1.0, 4], dtype=object),
        [Decimal(0), None, Decimal(1), Decimal(4)],
        [-1.5e308, np.nan, -0.75e308, 1.5e308],
        DAYS,
        DAYS.astype("datetime64[s]"),
        DAYS.dt.tz_localize("Asia/Tokyo"),
        DAYS.dt.to_period("D"),
        DAYS - DAYS[0],
        [date(2020, 1, 1), None, date(2020, 1, 2), date(2020, 1, 5)],
        ["2020-01-01", None, "2020-01-02", "2020-01-05"],
        pd.Series(["2020-01-01T09:00+09:00", "", "2020-01-02 00:00:00", "2020-01-05"], dtype=object),
    ],
)
def test_every_kind_of_quantity(column):
    frame = pd.DataFrame({"x": column})
    encoder = Encoder.fit(frame)
    np.testing.assert_allclose(encoder.transform(frame)[:, 0], [-1, -0.5, -0.5, 1])
    np.testing.assert_allclose(encoder.transform(pd.DataFrame({"x": [None]})), [[-0.5]])
    assert np.isnan(encoder.compact(frame).numbers[:, 0]).tolist() == [False, True, False, False]


@pytest.mark.parametrize(
    "column",
    [
        ["1234", "2020"],
        ["2010-11", "2011-12"],
        ["01/02/2020", "01/03/2020"],
        ["2020-01-01", "soon"],
        ["1234-56-78", "1234-56-79"],
        pd.Categorical(["2020-01-01", "2020-01-02"]),
    ],
)
def test_text_that_is_not_plainly_dates_is_a_category(column):
    assert Encoder.fit(pd.DataFrame({"x": column}), min_count=1).outputs == [f"x={each}" for each in column]


@pytest.mark.parametrize("dtype", [bool, "boolean", object])
def test_booleans_are_one_number(dtype):
    frame = pd.DataFrame({"x": pd.Series([True, False], dtype=dtype)})
    assert Encoder.fit(frame).transform(frame).tolist() == [[1], [-1]]


def test_levels_match_across_dtypes():
    encoder = Encoder.fit(pd.DataFrame({0: pd.Categorical([1, 1, 2, 2])}))
    for column in [2.0, np.nan], pd.array(["2", None], "string"), pd.array([2, None], "Int8"):
        assert encoder.compact(pd.DataFrame({0: column})).codes.tolist() == [[1], [-1]]
        assert [encoder.compact(pd.DataFrame({0: column}).iloc[[row]]).codes.item() for row in (0, 1)] == [
            1,
            -1,
        ]


def test_what_is_constant_in_training_says_nothing():
    encoder = Encoder.fit(pd.DataFrame({"a": [3, 3], "b": ["x", "x"], "c": [np.nan, np.nan]}))
    assert encoder.transform(pd.DataFrame({"a": [9], "b": ["y"], "c": [4]})).tolist() == [[0, 0, 0]]


def test_bad_rows_are_refused_by_column(frame):
    encoder = Encoder.fit(frame)
    for rows in frame.drop(columns="rooms"), frame.assign(rooms=np.inf), frame.assign(rooms="many"):
        with pytest.raises(ValueError, match="'rooms'"):
            encoder.transform(rows)
    with pytest.raises(ValueError, match="'rooms' contains infinity"):
        Encoder.fit(frame.assign(rooms=-np.inf))
