import pickle
from datetime import date, time
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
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


@pytest.mark.filterwarnings("ignore:Column .town. has no level")
def test_rare_and_unseen_levels_share_an_output_and_a_gap_has_none():
    train = pd.DataFrame({"town": pd.Categorical(list("bbbaaccd"), list("zbacd"))})
    test = pd.DataFrame({"town": ["a", "c", "d", "z", None]})
    encoder = Encoder.fit(train, max_levels=2)
    assert encoder.outputs == ["town=a", "town=b", "town=(other)"]
    assert encoder.compact(test).codes[:, 0].tolist() == [0, 2, 2, 2, -1]
    assert encoder.transform(test).tolist() == [[1, -1, -1], *[[-1, -1, 1]] * 3, [-1, -1, -1]]
    assert [encoder.compact(test[row : row + 1]).codes.item() for row in range(5)] == [0, 2, 2, 2, -1]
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
        [0, None, Decimal(1), 4],
        ["0", "?", " 1 ", "4.0"],
        [0, "n/a", 1.0, "4"],
        ["$0", None, "$1,000", "$4,000"],
        ["0,00", "", "0,25", "1,00"],
        [time(8), None, time(9), time(12)],
        ["01/13/2020", " ", "01/14/2020", "01/17/2020"],
        DAYS.astype("timestamp[ms][pyarrow]"),
        DAYS.dt.tz_localize("UTC").astype(pd.ArrowDtype(pa.timestamp("s", "Asia/Tokyo"))),
        DAYS.dt.date.astype("date32[pyarrow]"),
        (DAYS - DAYS[0]).astype("duration[s][pyarrow]"),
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
        ["0123", "2020"],
        [b"\xfe", b"\xff"],
        pd.Categorical(["1234", "2020"]),
        pd.array(["1234", "2020"], pd.ArrowDtype(pa.dictionary(pa.int32(), pa.string()))),
        ["2020-01-01", "soon"],
        ["1234-56-78", "1234-56-79"],
        pd.Categorical(["2020-01-01", "2020-01-02"]),
    ],
)
def test_codes_and_category_dtypes_are_levels(column):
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


def codes(trained, given):
    encoder = Encoder.fit(pd.DataFrame({"x": trained}), min_count=1)
    rows = pd.DataFrame({"x": given})
    found = encoder.compact(rows).codes[:, 0].tolist()
    assert [encoder.compact(rows.iloc[[row]]).codes.item() for row in range(len(rows))] == found
    return found


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        (["01067", "10115"], [1067, 10115]),
        (["01067", "10115"], [1067.0, 10115.0]),
        (["01067", "10115"], ["1067", "10115"]),
        (["008.40", "250.00"], [8.4, 250]),
        (["false", "true"], [False, True]),
        (["FALSE", "TRUE"], [0, 1]),
        (pd.Categorical([False, True]), ["false", "true"]),
        (pd.Categorical(np.float32([0.1, 0.2])), np.float32([0.1, 0.2])),
        (pd.Categorical([1, 2]), ["01", "2.0"]),
        (pd.Categorical(["2020-01-01", "2020-01-02"]), pd.to_datetime(["2020-01-01", "2020-01-02"])),
    ],
)
def test_levels_that_come_in_another_type_are_found(trained, given):
    assert codes(trained, given) == [0, 1]


def test_levels_are_never_all_unseen_in_silence():
    with pytest.raises(ValueError, match="'x' has 7, which could be the level '007' or '7'"):
        codes(pd.Categorical(["007", "7"]), [7])
    with pytest.raises(ValueError, match="'x' held text in training"):
        codes(["red", "blue"], [0, 1])
    with pytest.warns(UserWarning, match="'x' has no level that training had"):
        assert codes(["red", "blue"] * 2, ["RED", "BLUE"]) == [2, 2]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([*map(str, range(30)), "many"], "holds numbers, but the row at index 30 has 'many'"),
        (["77", "78%", "63%"], "holds numbers, but the row at index 0 has '77'"),
        ([f"2020-02-{day:02}" for day in range(1, 31)], "holds dates, but the row at index 29"),
        (["01/02/2020", "01/03/2020"], "has '01/02/2020', which has two meanings"),
        (["1,234", "5,678"], "has '1,234', which has two meanings"),
    ],
)
def test_text_that_is_nearly_values_is_refused_with_the_odd_cell(cells, message):
    with pytest.raises(ValueError, match=f"Column 'x' {message}"):
        Encoder.fit(pd.DataFrame({"x": cells}))


@pytest.mark.parametrize(
    ("trained", "given", "expected"),
    [
        (["13/01/1970", "14/01/1970"], "02/01/1970", 86_400),
        (["1,5", "2,25"], "1.234", 1234),
        ([1.5, 2.5], "1e3", 1000),
        ([1.5, 2.5], "?", np.nan),
        ([True, False], "true", 1),
        (["8:00:00", "9:30:00"], time(0, 1), 60),
        ([time(8), time(9)], "00:01:00", 60),
        (DAYS, "1970-01-02", 86_400),
        (DAYS.dt.tz_localize("UTC"), "1970-01-01T09:00+09:00", 0),
        ([np.nan, np.nan], "spring", np.nan),
        ([None, None], 5, np.nan),
        (pd.to_datetime([None, None]), "spring", np.nan),
    ],
)
def test_a_later_cell_is_converted_where_it_has_one_meaning(trained, given, expected):
    encoder = Encoder.fit(pd.DataFrame({"x": trained}))
    np.testing.assert_array_equal(encoder.compact(pd.DataFrame({"x": [given]})).numbers, [[expected]])


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        ([1.5, 2.5], "1,234"),
        ([1.5, 2.5], "5%"),
        ([1.5, 2.5], DAYS[0]),
        (["5%", "7%"], 6),
        (DAYS, 1.6e9),
        (DAYS, "01/02/2020"),
        (DAYS, DAYS[0].tz_localize("UTC")),
        (DAYS, "2020-01-01T00:00Z"),
        (DAYS.dt.tz_localize("Asia/Tokyo"), DAYS[0]),
        (DAYS.dt.tz_localize("Asia/Tokyo").astype(object), "2020-01-01 09:00"),
        (DAYS - DAYS[0], "5"),
    ],
)
def test_any_other_later_cell_is_refused_by_column(trained, given):
    with pytest.raises(ValueError, match="Column 'x' held"):
        Encoder.fit(pd.DataFrame({"x": trained})).compact(pd.DataFrame({"x": [given]}))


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
