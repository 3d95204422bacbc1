"""A file's summary: shown by `inspect`, and applied to a second file or to a DataFrame."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from shallownets.common.errors import InputError
from shallownets.datasets.csv.options import CsvOptions
from shallownets.datasets.csv.reuse import read_like, type_like
from shallownets.datasets.csv.summary import TableSummary
from shallownets.datasets.csv.table import inspect

CELLS = {
    "price": ["1.234,5", "2,25", "NA", "0"],
    "stock": ["1.200", "35", "2.500"],
    "sold": ["13/01/2024", "02/03/2024", ""],
    "code": ["007", "12", "1.50"],
    "dry": ["TRUE", "FALSE", ""],
    "oak": ["None", "French"],
    "quality": ["good", "poor"],
}


@pytest.fixture
def cellar(read, size):
    frame = pd.DataFrame({name: np.resize(cells, size) for name, cells in CELLS.items()})
    text = frame.to_csv(sep=";")
    table = read(text, categorical=["code"], zero_is_missing=["price"], decimal=",")
    summary = TableSummary.model_validate_json(table.summary.model_dump_json())
    assert summary == table.summary
    return table, summary


def values(frame):
    return frame.astype(object).reset_index(drop=True)


@pytest.mark.parametrize("keys", [{"dtype": str, "keep_default_na": False}, {"dtype": {"stock": str}}])
@pytest.mark.parametrize("rows", [slice(None), slice(1, 2), slice(2, 3), slice(0)])
def test_a_dataframe_is_typed_as_the_file_was(read, cellar, keys, rows):
    table, summary = cellar
    frame = pd.read_csv(read.path, sep=";", **keys).iloc[rows, ::-1]
    typed = type_like(frame, summary)
    pd.testing.assert_frame_equal(values(typed), values(table.features[rows]))
    assert typed.index.equals(frame.index)


def test_cells_that_are_typed_already_stay(cellar):
    table, summary = cellar
    pd.testing.assert_frame_equal(type_like(table.features, summary), table.features)
    mixed = table.features[:3].assign(price=[2.5, "2,5", 0])
    np.testing.assert_array_equal(type_like(mixed, summary)["price"], [2.5, 2.5, np.nan])


def test_truth_values_may_come_as_numbers_but_words_may_not(cellar):
    table, summary = cellar
    assert type_like(table.features[:2].assign(dry=[1, 0]), summary)["dry"].tolist() == ["TRUE", "FALSE"]
    with pytest.raises(InputError, match="'oak' held words such as 'None', but has 0"):
        type_like(table.features[:2].assign(oak=[0, 1]), summary)


def test_a_dataframe_that_cannot_be_typed_is_refused(read, cellar):
    frame = pd.read_csv(read.path, sep=";").drop(columns="oak").assign(price="dear")
    with pytest.raises(InputError, match=r"(?s)3 problems.*no column 'oak'.*'dear'.*'stock' has fractions"):
        type_like(frame, cellar[1])


def test_a_second_file_follows_the_first_one_s_decisions(read, cellar):
    header = "Quality;oak;dry;code;sold;stock;price\n"
    rows = "poor;None;true;007;01/02/2024;1.500;1,500\n;;;;;2;3\nfair;US;FALSE;12;;7;0\n"
    table = read_like(read.write(header + rows), cellar[1])
    assert table.features.iloc[0].tolist() == [1.5, 1500, pd.Timestamp("2024-02-01"), "007", "TRUE", "None"]
    assert table.target.cat.codes.tolist() == [1, 2]
    assert table.summary.classes == {"good": 0, "poor": 1, "fair": 1}
    with pytest.raises(InputError, match=r"row 2 has '1\.5'"):
        read_like(read.write(header + rows.replace("1,500", "1.5")), cellar[1])
    with pytest.raises(InputError, match="no column 'oak'"):
        read_like(read.write(header.replace("oak", "wood") + rows), cellar[1])


@pytest.mark.parametrize(
    ("column", "spell"), [("quality", "{}.".format), ("quality", str.title), ("colour", str.upper)]
)
def test_levels_that_a_second_file_spells_otherwise_are_refused_or_merged(read, same, wine, column, spell):
    plain, merging = read(wine).summary, read(wine, merge_spellings=[column]).summary
    path = read.write(wine.assign(**{column: wine[column].map(spell)}))
    with pytest.raises(
        InputError, match=rf'(?s)in the training file and in this one.*merge_spellings: \["{column}"'
    ):
        read_like(path, plain)
    same(read_like(path, merging), wine)


def test_new_classes_in_a_second_file_are_noted_and_only_new_ones_refused(read, wine):
    summary = read(wine).summary
    assert "'fair'" in read_like(read.write(wine.replace("poor", "fair")), summary).summary.notices()[0]
    with pytest.raises(InputError, match="none of the training file's classes"):
        read_like(read.write(wine.assign(quality=wine.index % 2)), summary)


def test_a_second_file_gives_the_identifiers_that_it_has(read, wine):
    summary = read(wine.assign(n=wine.index, order_id=wine.index + 9)).summary
    table = read_like(read.write(wine.assign(order_id=wine.index + 9000)), summary)
    assert table.identifiers.to_dict("list") == {"order_id": (wine.index + 9000).tolist()}


def test_a_time_zone_is_neither_dropped_nor_added(read, wine):
    naive = wine.assign(sold=pd.date_range("2024-01-01", periods=len(wine), freq="5h"))
    aware = naive.assign(sold=naive["sold"].dt.tz_localize("Asia/Tokyo"))
    for first, second in (naive, aware), (aware, naive):
        table = read(first)
        assert type_like(first, table.summary)["sold"].equals(table.features["sold"])
        with pytest.raises(InputError, match=r"'sold'.*time zone"):
            type_like(second, table.summary)
        with pytest.raises(InputError, match=r"'sold'.*time zone"):
            read_like(read.write(second), table.summary)


def test_a_summary_of_format_2_still_takes_cells_with_and_without_a_percent_sign(read, wine):
    summary = read(wine.assign(sugar=wine["sugar"].map("{}%".format))).summary
    rows = wine[:3].assign(sugar=["50%", "0.25", 0.75])
    with pytest.raises(InputError, match=r"'sugar'.*either scale"):
        type_like(rows, summary)
    stored = summary.model_dump(mode="json", exclude={"columns": {"__all__": {"rule": {"percent"}}}})
    assert type_like(rows, TableSummary.model_validate(stored))["sugar"].tolist() == [0.5, 0.25, 0.75]


def test_inspect_shows_each_column_as_it_was_understood(read, cellar, size):
    lines = [" ".join(line.split()) for line in inspect(read.path, cellar[1].options).splitlines()]
    assert f"price number (decimal comma, 0 is a gap) {size // 2} 1234.5 | 2.25 feature" in lines
    assert f"sold date (day first) {size // 3} 2024-01-13 | 2024-03-02 feature" in lines
    assert "Column Read as Gaps Values Use" in lines
    assert "Target 'quality': classification (inferred)" in lines
    assert lines[-2] == "Left out column 'column 1': a row counter."


def test_inspect_needs_no_target_and_shows_the_columns_beside_a_problem(read, wine):
    text = "Cellar notes\n" + wine.to_csv().replace("red", "\x1b[31mred")
    shown = inspect(read.write(text), CsvOptions())
    assert f"{len(wine):,} rows, 4 features" in shown
    assert "\x1b" not in shown
    with pytest.raises(InputError, match=r"(?s)colour +category.*no column 'grade'"):
        inspect(read.path, CsvOptions(target="grade"))


def test_the_options_and_the_summary_import_nothing_heavy():
    code = "import sys, shallownets.datasets.csv.summary; print({'numpy', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
