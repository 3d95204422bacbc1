import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import CELLAR, resolved, wine
from shallownets.datasets.csv_numbers import to_number
from shallownets.datasets.csv_table import read_table
from shallownets.errors import InputError

TABLE = wine(24)
CLEAN = TABLE.to_csv(index=False)
EUROPEAN = TABLE.to_csv(index=False, sep=";", decimal=",")


@pytest.fixture
def read(tmp_path):
    def read(contents, **options):
        contents = contents if isinstance(contents, str | bytes) else contents.to_csv(index=False)
        (tmp_path / "wine.csv").write_bytes(contents.encode() if isinstance(contents, str) else contents)
        config = resolved({"include": ["wine"], "experiments": {"wine": CELLAR | options}})
        return read_table(tmp_path / "wine.csv", config["experiments"]["wine"])

    return read


SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": TABLE.to_csv(index=False, sep="\t").encode("utf-16"),
    "Windows-1252": EUROPEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n", 3) + "\n \n",
    "a title": "Cellar notes, quality\n\n" + CLEAN,
    "a padded title": "Cellar notes;;;\n" + EUROPEAN,
    "Excel's separator hint": "sep=;\n" + EUROPEAN,
    "header case and spaces": CLEAN.replace("quality", " QUALITY "),
    "padded cells": CLEAN.replace(",", " , "),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "a decomposed accent": CLEAN.replace("é", "e\u0301", 1),
    "full-width digits": CLEAN.replace("0.", "０．"),
    "typographic minus": CLEAN.replace("-", "−"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_table_s_values(read, form):
    X, y, about = read(SAVED_AS[form])
    first_colour = TABLE["colour"] == TABLE["colour"][0]
    np.testing.assert_array_equal(X, np.c_[TABLE[["acidity", "sugar"]], first_colour, ~first_colour])
    assert [list(about["classes"])[code] for code in y] == list(TABLE["quality"])
    assert about["rows_without_target"] == 0


def test_labels_survive_windows_1252(read):
    assert set(read(EUROPEAN.encode("cp1252"), target="colour")[2]["classes"]) == {"red", "rosé"}


def test_gaps_and_rows_without_a_target_are_counted(read):
    table = TABLE.astype(object)
    table.loc[[0, 1], "sugar"] = ["NA", ""]
    table.loc[2, "quality"] = ""
    X, _, about = read(table)
    assert np.argwhere(np.isnan(X)).tolist() == [[0, 1], [1, 1]]
    assert (about["missing_cells"], about["rows_without_target"], len(X)) == ({"sugar": 2}, 1, 23)


def test_zeros_are_numbers_unless_declared_missing(read):
    table = TABLE.assign(sugar=[0] * 20 + [1, 2, 3, 4])
    assert read(table)[0][:, 1].tolist() == list(table["sugar"])
    assert read(table, zero_is_missing=["Sugar"])[2]["missing_cells"] == {"sugar": 20}


def test_a_stray_word_is_named_and_can_be_declared_missing(read):
    table = TABLE.astype(object)
    table.loc[5, "sugar"] = "unknown"
    with pytest.raises(InputError, match=r"wine.csv: column 'sugar' .* row 7 has 'unknown'"):
        read(table)
    assert read(table, missing=["unknown"])[2]["missing_cells"] == {"sugar": 1}


@pytest.mark.parametrize("values", [[f"W-{i}" for i in range(24)], range(24)], ids=["text", "numbers"])
def test_identifiers_are_refused_until_dropped(read, values):
    with pytest.raises(InputError, match=r"'wine_id' .*identifiers.*`drop"):
        read(TABLE.assign(wine_id=values))
    assert read(TABLE.assign(wine_id=values), drop=["wine_id"])[0].shape == (24, 4)


def test_two_spellings_of_a_label_are_refused_until_declared_distinct(read):
    respelt = CLEAN.replace("good", "Good", 3)
    with pytest.raises(InputError, match="both 'Good' and 'good'"):
        read(respelt)
    assert read(respelt, categorical=["quality"])[2]["classes"]["Good"] == 3


def test_two_readings_are_refused_until_the_config_chooses(read):
    table = TABLE.assign(acidity=range(24), sugar="1,234")
    with pytest.raises(InputError, match="'1,234' has two readings"):
        read(table)
    assert read(table, decimal=".")[0][0, 1] == 1234
    assert read(table, decimal=",")[0][0, 1] == 1.234
    assert read(TABLE.assign(sugar="1,234"))[0][0, 1] == 1234  # the other column shows the decimal point


@pytest.mark.parametrize(
    ("contents", "options", "message"),
    [
        (CLEAN, {"target": "qualty"}, "Did you mean 'quality'"),
        (CLEAN, {"drop": ["color"]}, "Did you mean 'colour'"),
        (CLEAN, {"task": "regression"}, "task: classification"),
        (CLEAN, {"target": "sugar"}, "task: regression"),
        (TABLE.assign(quality="good"), {}, "one value only"),
        (TABLE.assign(sugar=np.inf), {}, "row 2 has 'inf'"),
        (TABLE[["quality"]], {}, "no column to learn from"),
        (TABLE[:5], {}, "only 5 rows"),
        (TABLE[:0], {}, "no rows"),
        ("", {}, "no header"),
        (CLEAN.replace("sugar", "Acidity"), {}, "two columns are named"),
        (CLEAN + "1,5,2,red,good\n", {}, "row 26 has more cells"),
        (CLEAN + '1,"2,red,good\n', {}, "unclosed quote"),
        (b"PK\3\4" + bytes(range(256)), {}, "Save it as CSV"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_cannot_be_used_is_refused_with_its_cause(read, contents, options, message):
    with pytest.raises(InputError, match=message):
        read(contents, **options)


@settings(derandomize=True, deadline=None)
@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_grouped_numbers_read_back(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert to_number(text, marks[1]) == cents / 100
