"""Each column's kind and values, the columns that are left out, and the one message for the rest."""

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from shallownets.datasets.csv.options import CsvOptions

SWAP = str.maketrans(",.", ".,")


def planted(table, column, cell, place=-3):
    cells = table[column].astype(object).tolist()
    cells[place] = cell
    return table.assign(**{column: cells})


def reasons(table):
    return {column.name: column.reason for column in table.summary.columns if column.reason}


def test_gaps_and_rows_without_a_target_are_counted(read, same, wine):
    written = planted(planted(planted(wine, "sugar", "NA", -1), "sugar", " ", -2), "quality", "NA")
    table = read(planted(written, "colour", "?", 0))
    wine.loc[len(wine) - 2 :, "sugar"] = wine.loc[0, "colour"] = np.nan
    same(table, wine.drop(len(wine) - 3))
    assert [column.gaps for column in table.summary.columns] == [0, 2, 1, 0]
    assert table.summary.notices() == [
        f"Left out 1 row without a target (row {len(wine) - 1}). "
        "If 'NA' is a class, list it under `not_missing`."
    ]


def test_zeros_and_codes_are_numbers_unless_declared_missing(read, wine):
    wine["sugar"] = np.resize([0, 0, 0, 2.5, -999], len(wine))
    assert read(wine).features["sugar"].tolist() == wine["sugar"].tolist()
    table = read(wine, zero_is_missing=["sugar"], missing=[-999])
    np.testing.assert_array_equal(table.features["sugar"], wine["sugar"].where(wine["sugar"] > 0))


@pytest.mark.parametrize(
    "word", ["unknown", "inf", "1e999", "#DIV/0!", "5'11", "12 34", "1:05", "5k", "2²", "No"]
)
@pytest.mark.parametrize("few_values", [False, True])
def test_a_stray_word_is_named_with_its_row(read, same, wine, word, few_values):
    wine["sugar"] = wine["sugar"] // 30 if few_values else wine["sugar"]
    written = planted(wine, "sugar", word)
    assert f"Column 'sugar' holds numbers, but row {len(wine) - 1} has {word!r}" in read.refusal(written)
    same(read.as_advised(written), planted(wine, "sugar", np.nan))


def test_many_numbers_never_become_categories_for_a_common_word(read, wine):
    written = wine.assign(sugar=wine["sugar"].astype(object).where(wine.index % 5 < 2, "unknown"))
    assert read.as_advised(written).features["sugar"].count() == 0.4 * len(wine)


def test_a_few_levels_of_numbers_and_words_are_categories(read, same, wine):
    wine["sugar"] = np.resize(["1", "2", "3", "more"], len(wine))
    same(read(wine), wine)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["5'9", "5'10\"", "6' 0", "6’1”"], [69, 70, 72, 73]),
        (["1:05", "12:30 AM", "1:05 pm"], [65, 30, 785]),
        (["1:02:03", "00:00:59.5"], [3723, 59.5]),
        (["$1,200.50", "($3.25)", "-$4", "7"], [1200.5, -3.25, -4, 7]),
        (["£1.5M", "£250k", "£1,250"], [1.5e6, 250e3, 1250]),
        (["12.5%", "3 %"], [0.125, 0.03]),
        (["1 234.5", "1'234.5", "12,34,567", "2.5-"], [1234.5, 1234.5, 1234567, -2.5]),
        ([f"{n}.5 kg" for n in range(8)], [n + 0.5 for n in range(8)]),
    ],
)
def test_written_numbers(read, wine, cells, values):
    table = read(wine.assign(sugar=np.resize(cells, len(wine))))
    assert table.features["sugar"].tolist() == np.resize(values, len(wine)).tolist()


@pytest.mark.parametrize("cells", [["12 34", "5 6", "7-8"], ["50-", "55-"], ["1st", "1st", "2nd"]])
def test_what_only_resembles_numbers_stays_text(read, same, wine, cells):
    wine["sugar"] = np.resize(cells, len(wine))
    same(read(wine), wine)


@pytest.mark.parametrize(
    ("usual", "odd"),
    [(["78%", "63%", "12.5%"], "77"), (["78", "63", "12.5"], "77%"), (["10%", "20%"], "0.3")],
)
@pytest.mark.parametrize("every", [4, 10_000])
def test_numbers_with_and_without_a_percent_sign_are_refused(read, wine, usual, odd, every):
    cells = np.resize(usual, len(wine)).astype(object)
    cells[-3::-every] = odd
    message = read.refusal(wine.assign(sugar=cells))
    assert f"row {np.flatnonzero(cells == odd)[0] + 2} has {odd!r}" in message
    assert "write the sign in every cell or in none" in message


def test_zero_needs_no_percent_sign(read, wine):
    table = read(wine.assign(sugar=np.resize(["0", "0", "25%"], len(wine))))
    assert table.features["sugar"][:3].tolist() == [0, 0, 0.25]


@pytest.mark.parametrize(
    "codes", [["01067", "10115", "80331"], ["008.4", "008.45", "250"], ["01", "12"], [" 007", "120 ", "NA"]]
)
def test_codes_with_leading_zeros_are_categories(read, wine, codes):
    table = read(wine.assign(code=np.resize(codes, len(wine))))
    assert table.features["code"].cat.categories.tolist() == [code.strip() for code in codes if code != "NA"]


def test_one_late_leading_zero_is_enough_for_a_code(read, wine):
    written = planted(wine.assign(code=np.resize(["10115", "80331"], len(wine))), "code", "01067")
    assert read(written).features["code"].tolist() == written["code"].tolist()


@pytest.mark.parametrize("cells", [["0.5", "1.25"], ["007", "12"], ["10115", "80331"], ["05.5", "-3.5"]])
def test_other_numbers_are_no_codes(read, wine, cells):
    wine["sugar"] = np.resize(cells, len(wine))
    assert read(wine).features["sugar"].tolist() == wine["sugar"].astype(float).tolist()


def test_padded_measurements_can_be_declared_and_a_regression_target_is_one(read, same, wine):
    written = wine.assign(sugar=wine["sugar"].map("{:04.1f}".format))
    same(read(written, numeric=["sugar"]), wine)
    same(read(written, target="sugar", task="regression"), wine)
    assert "holds no numbers" in read.refusal(wine, numeric=["colour"])


def test_two_currencies_in_a_column_are_refused(read, wine):
    assert "has '€5'" in read.refusal(
        planted(wine.assign(sugar=wine["sugar"].map("${}".format)), "sugar", "€5")
    )


@pytest.fixture
def prices(wine):
    """Every number has two readings."""
    return wine.assign(sugar=wine["sugar"].map("{:.3f}".format).str.translate(SWAP)).drop(columns="acidity")


def test_two_readings_are_refused_until_the_config_chooses(read, wine, prices):
    assert "has two readings" in read.refusal(prices)
    assert read(prices, decimal=",").features["sugar"].tolist() == wine["sugar"].tolist()
    thousands = (wine["sugar"] * 1000).round().tolist()
    assert read(prices.assign(sugar="$" + prices["sugar"])).features["sugar"].tolist() == thousands
    assert read(prices, decimal=".").features["sugar"].tolist() == thousands
    assert read(prices.assign(acidity=wine["acidity"])).features["sugar"].tolist() == thousands


@pytest.mark.parametrize("place", [0, -3])
def test_one_odd_cell_never_chooses_the_decimal_mark(read, wine, prices, place):
    text = planted(prices, "sugar", "1.86", place).to_csv(index=False, sep=";")
    assert "has two readings" in read.refusal(text)
    assert "`decimal` set to ','" in read.refusal(text, decimal=",")
    expected = planted(wine, "sugar", np.nan, place)["sugar"]
    np.testing.assert_array_equal(read.as_advised(text, decimal=",").features["sugar"], expected)


def test_a_column_may_have_its_own_mark_but_a_cell_may_not(read, same, wine):
    same(read(wine.assign(sugar=wine["sugar"].astype(str).str.translate(SWAP))), wine)
    assert "has '20,22'" in read.refusal(planted(wine.assign(sugar=wine.index % 9), "sugar", "20,22"))


def test_a_whole_column_that_contradicts_decimal_is_refused(read, wine):
    assert "Column 'sugar' holds numbers with `decimal` set to ','" in read.refusal(wine, decimal=",")


@pytest.mark.parametrize(("cell", "value"), [("3,141 €", 3.141), ("1.234,50", 1234.5), ("1.234", 1234)])
def test_a_late_cell_changes_no_other(read, same, wine, cell, value):
    text = planted(wine.map(lambda v: str(v).translate(SWAP)), "sugar", cell).to_csv(index=False, sep=";")
    same(read(text), planted(wine, "sugar", value))


@pytest.fixture
def instants(size):
    minutes = np.random.default_rng(0).integers(0, 10**6, size)
    return pd.Series(pd.Timestamp("2023-01-01") + pd.to_timedelta(minutes, "min"))


@pytest.mark.parametrize(
    "layout",
    [
        "%Y-%m-%d",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y",
        "%m/%d/%y",
        "%m/%d/%Y %I:%M %p",
        "%d-%b-%y",
        "%A, %B %d, %Y",
        "%Y-%m",
    ],
)
def test_dates(read, wine, instants, layout):
    texts = instants.dt.strftime(layout)
    table = read(planted(wine.assign(sold=texts), "sold", "n/a", -1))
    assert table.features["sold"].tolist() == [*pd.to_datetime(texts[:-1], format=layout), pd.NaT]


def test_times_in_a_zone_are_given_in_utc(read, wine, instants):
    local = instants.dt.tz_localize("UTC").dt.tz_convert("America/St_Johns")
    assert read(wine.assign(sold=local)).features["sold"].tolist() == instants.tolist()


def test_day_and_month_are_asked_for_only_when_nothing_tells(read, wine, instants):
    early = instants.dt.normalize().map(lambda day: day.replace(day=day.day % 12 + 1))
    wine["sold"] = early.dt.strftime("%m/%d/%Y")
    assert "both ways in column 'sold'" in read.refusal(wine)
    assert read(wine, date_order="mdy").features["sold"].tolist() == early.tolist()
    wine["paid"] = instants.dt.strftime("%m/%d/%Y")
    assert read(wine).features["sold"].tolist() == early.tolist()
    assert "Column 'paid' holds dates (day first), but row" in read.refusal(wine, date_order="dmy")


@pytest.mark.parametrize("layout", ["%y/%m/%d", "%y-%m-%d", "%y.%m.%d %H:%M", "%d/%m/%y", "%y/%-m/%-d"])
def test_a_year_that_could_come_first_or_last_is_asked_for(read, wine, instants, layout):
    days = instants.dt.normalize()
    wine["sold"] = days.dt.strftime(layout)
    order = "ymd" if layout.startswith("%y") else "dmy"
    if "-d" not in layout:  # A year never has one digit, which settles the order.
        assert "Set `date_order`" in read.refusal(wine)
    assert read(wine, date_order=None if "-d" in layout else order).features["sold"].tolist() == days.tolist()


@pytest.mark.parametrize("years", [range(1940, 2006), range(1963, 1972), range(1995, 2031)])
def test_two_digit_years_stay_in_one_run(read, wine, years):
    days = pd.to_datetime([f"{year}-03-25" for year in np.resize(years, len(wine))])
    assert read(wine.assign(born=days.strftime("%d/%m/%y"))).features["born"].tolist() == days.tolist()


def test_an_impossible_date_is_named(read, wine, instants):
    assert "has '2023-02-30'" in read.refusal(planted(wine.assign(sold=instants), "sold", "2023-02-30"))


@pytest.mark.parametrize(("name", "start"), [("rowid", 1), ("S.No", 1), ("", 0), ("序号", 1), ("day", 0)])
def test_a_row_counter_is_left_out_unless_kept(read, wine, name, start):
    wine.insert(0, name, start + np.arange(len(wine)))
    name = name or "column 1"
    assert reasons(read(wine)) == {name: "a row counter"}
    assert read(wine, keep=[name]).features[name].tolist() == wine.iloc[:, 0].tolist()


@pytest.mark.parametrize(
    "numbers",
    [
        lambda n, rng: np.arange(n)[::-1] + 5000,
        lambda n, rng: 5 * np.arange(n),
        lambda n, rng: 400 + np.arange(n),
        lambda n, rng: rng.permutation(n),
        lambda n, rng: rng.integers(2000, 90_000, n),
    ],
)
def test_only_a_name_that_ends_in_id_makes_other_numbers_an_identifier(read, wine, numbers):
    named = ["id", "Order ID", "customerId", "user_id", "rowid"]
    others = ["NO", "Reynolds number", "dose_mg", "wavelength_nm", "acid", "index", "id rate"]
    values = numbers(len(wine), np.random.default_rng(0))
    assert list(reasons(read(wine.assign(**dict.fromkeys(named + others, values))))) == named


def test_a_counter_that_starts_again_is_left_out(read, wine):
    wine["n"] = range(len(wine))
    assert reasons(read(wine.to_csv(index=False) * 2)) == {"n": "a row counter"}
    assert reasons(read(pd.concat([wine, wine[:45]]))) == {"n": "a row counter"}


def test_measurements_that_resemble_identifiers_stay(read, wine, size):
    rng = np.random.default_rng(0)
    columns = {
        "year": 1900 + np.arange(size),
        "hr": np.arange(size) % 24,
        "dose": 0.5 * np.arange(size),
        "paid": np.sort(rng.integers(0, 10**7, size)),
        "StoreID": rng.integers(1, 6, size),
    }
    assert reasons(read(wine.assign(**columns))) == {}


def test_a_passenger_list_needs_no_keys(read, wine, size):
    rng = np.random.default_rng(0)
    passengers = wine.assign(
        PassengerId=rng.choice(10**6, size, replace=False),
        Name=[f'Doe, Mr. "J{i}"' for i in range(size)],
        Ticket=[f"PC {n}" if n % 4 == 0 else n for n in rng.integers(10**4, 10**4 + 2 * size, size)],
        Cabin=[f"C{i}" if i % 5 == 0 else "" for i in range(size)],
        Town=[f"town {n}" for n in rng.zipf(1.7, size)],
        Notes="",
    )
    table = read(passengers)
    assert list(reasons(table)) == ["PassengerId", "Name", "Ticket", "Cabin", "Notes"]
    assert table.features["Town"].tolist() == passengers["Town"].tolist()
    assert read(passengers, keep=["ticket"]).features["Ticket"].tolist() == [*map(str, passengers["Ticket"])]


def test_reserved_columns_are_typed_and_set_aside(read, wine, instants):
    wine = wine.assign(patient_id=range(len(wine)), seen=instants)
    table = read(wine, reserved=["Patient ID", "seen"], keep=["seen"])
    assert table.reserved.to_dict("list") == {"Patient ID": list(range(len(wine))), "seen": instants.tolist()}
    assert list(table.features) == ["acidity", "sugar", "colour", "seen"]


@pytest.mark.parametrize("keys", [{}, {"drop": ["n", "order_id"]}, {"keep": ["n", "order_id"]}])
@pytest.mark.parametrize("times", [1, 2])
def test_identifiers_are_given_whatever_their_role(read, wine, size, keys, times):
    names = {"n": range(size), "order_id": 7 * np.arange(size) + 5, "who": [f"p{i}" for i in range(size)]}
    frame = pd.concat([wine.assign(**names)] * times)
    assert read(frame, **keys).identifiers.to_dict("list") == frame[list(names)].to_dict("list")


@pytest.mark.parametrize("classes", [["NA", "EU", "AS"], ["null", "alternative"]])
def test_a_class_that_is_spelt_like_a_gap(read, same, wine, classes):
    wine["quality"] = np.resize(classes, len(wine))
    written = planted(wine, "sugar", "NA")
    same(read.as_advised(written), planted(wine, "sugar", np.nan))


def test_na_among_codes_can_be_declared_a_gap(read, wine):
    wine["quality"] = np.resize(["NA", "EU", "AS"], len(wine))
    assert list(read(wine, missing=["NA"]).summary.classes) == ["EU", "AS"]


def test_respelt_labels_are_merged_or_kept_apart(read, same, wine):
    written = planted(wine, "quality", wine["quality"][0].title() + ".", 0)
    same(read.as_advised(written), wine)
    same(read(written, categorical=["quality"]), written)


def test_the_task_is_inferred_and_checked(read, wine):
    wine["stars"] = np.resize(["1", "2.0", "2"], len(wine))
    assert read(wine, target="stars").summary.classes == {"1": len(wine) / 3, "2": len(wine) * 2 / 3}
    assert read(wine, target="sugar").summary.task == "regression"
    assert read.as_advised(wine, task="regression").summary.task == "classification"
    wine["acidity"] += wine["sugar"] / 1000
    assert read.as_advised(wine, target="acidity", task="classification").summary.task == "regression"
    assert "has 'x'" in read.refusal(planted(wine, "stars", "x"), target="stars", task="classification")


def test_one_message_settles_every_problem(read, wine, size):
    odd_names = ["No", "#", "Unnamed: 0", 'a "b", [c]: é\x85d']
    messy = planted(planted(wine, "sugar", "yes"), "colour", "RED").assign(
        sold=np.resize(["01/02/2024", "03/04/2024"], size),
        spare=1,
        **{name: [f"~{i}" if i % 4 == 0 else i / 8 for i in range(size)] for name in odd_names},
    )
    assert "has 7 problems" in read.refusal(messy, drop=["spare"])
    assert list(read.as_advised(messy, drop=["spare"]).features) == ["acidity", "sugar", "colour", "sold"]


def test_a_name_that_yaml_took_for_false_is_explained():
    with pytest.raises(ValidationError, match="Put it in quotes"):
        CsvOptions(drop=[False])
