"""Encodings, delimiters, headers, quotes, and rows that are not data."""

import gzip
import lzma

import numpy as np
import pandas as pd
import pytest

from shallownets.common.errors import InputError
from shallownets.datasets.csv import parser
from shallownets.datasets.csv.options import CsvOptions
from shallownets.datasets.csv.table import read_table


def clean(table, **keys):
    return table.to_csv(index=False, **keys)


def european(table):
    return clean(table, sep=";", decimal=",")


def with_line(table, row, line):
    """`row` is the new line's number in the file."""
    lines = clean(table).splitlines()
    return "\n".join([*lines[: row - 1], line, *lines[row - 1 :]]) + "\n"


def left_out(table):
    return {rows.cause: rows.count for rows in table.summary.rows_left_out}


SAVED_AS = {
    "clean": clean,
    "semicolons and decimal commas": european,
    "quoted decimal commas": lambda t: clean(t, decimal=","),
    "tabs": lambda t: clean(t, sep="\t"),
    "byte-order mark": lambda t: clean(t).encode("utf-8-sig"),
    "UTF-16": lambda t: clean(t, sep="\t").encode("utf-16"),
    "Windows-1252": lambda t: european(t).encode("cp1252"),
    "CRLF": lambda t: clean(t, lineterminator="\r\n"),
    "CR": lambda t: clean(t, lineterminator="\r"),
    "empty rows": lambda t: "\n" + clean(t).replace("\n", "\n\n,,,\n,\n", 3) + "\n \n",
    "a title": lambda t: "Cellar notes, quality\n\n" + clean(t),
    "a padded title": lambda t: "quality;;;\n" + european(t),
    "group names": lambda t: "Lab,,Panel,\n" + clean(t),
    "a footer": lambda t: clean(t) + "\nSource: the cellar, 2020\n(end),,,\n",
    "Excel's separator hint": lambda t: "sep=;\n" + european(t),
    "padded cells": lambda t: clean(t).replace(",", " , "),
    "padded quoted cells": lambda t: clean(t, quoting=1).replace(",", " , "),
    "trailing delimiters": lambda t: clean(t).replace("\n", ",\n"),
    "trailing delimiters below the header": lambda t: clean(t).replace("\n", ",\n").replace(",\n", "\n", 1),
    "a decomposed accent": lambda t: clean(t).replace("é", "e\u0301", 1),
    "full-width digits": lambda t: clean(t).replace("0.", "０．"),
    "typographic minus": lambda t: clean(t).replace("-", "−"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_table(read, same, wine, form):
    same(read(SAVED_AS[form](wine)), wine)


def test_case_and_spacing_in_a_name_do_not_count(read, wine):
    table = read(clean(wine).replace("quality", " QUALITY "), drop=["Sugar "])
    assert (table.summary.target, list(table.features)) == ("QUALITY", ["acidity", "colour"])


@pytest.mark.parametrize(("suffix", "pack"), [(".gz", gzip.compress), (".xz", lzma.compress)])
def test_compressed_files(tmp_path, same, wine, suffix, pack):
    path, packed = tmp_path / f"wine.csv{suffix}", pack(clean(wine).encode())
    path.write_bytes(packed)
    same(read_table(path, CsvOptions(target="quality")), wine)
    path.write_bytes(packed[:-20])
    with pytest.raises(InputError, match="cannot be read"):
        read_table(path, CsvOptions(target="quality"))


@pytest.mark.parametrize(
    ("labels", "encoding"),
    [(["≤50K", ">50K"], "utf-8"), (["Ö", "Å"], "cp1252"), (["None", "<b>", "a_b%", "=1+1"], "utf-8")],
)
def test_labels_are_kept(read, same, wine, labels, encoding):
    wine["quality"] = np.resize(labels, len(wine))
    same(read(clean(wine).encode(encoding)), wine)


def test_names_that_differ_only_in_case(read, same, wine):
    wine.columns = ["Xy", "xy", "colour", "quality"]
    same(read(wine, drop=["xy"]), wine.drop(columns="xy"))
    assert "could be column 'Xy' or 'xy'" in read.refusal(wine, drop=["XY"])


def test_repeated_names_get_the_suffix_that_pandas_gives(read, wine):
    table = read(clean(wine).replace("sugar,colour", "acidity,acidity"))
    assert list(table.features) == list(pd.read_csv(read.path))[:3] == ["acidity", "acidity.1", "acidity.2"]
    assert "Two columns are named 'quality'" in read.refusal(clean(wine).replace("colour", "quality"))


def test_7000_columns(read, monkeypatch):
    monkeypatch.setattr(parser, "CHUNK_BYTES", 1 << 12)
    values = np.random.default_rng(0).normal(size=(12, 7000)).round(2)
    lines = [[f"wavelength number {i}" for i in range(7000)], *values.astype(str).tolist()]
    table = read("\n".join(map(",".join, lines)), target="wavelength number 0")
    np.testing.assert_array_equal(table.features, values[:, 1:])


def test_a_late_odd_cell_at_the_real_chunk_size(read):
    values = np.tile(np.random.default_rng(0).uniform(1, 900, (500, 20)).round(3), (160, 1))
    block = european(pd.DataFrame(values[:500]).add_prefix("c").map("{:.3f}".format)).replace(".", ",")
    header, rows = block.split("\n", 1)
    text = f"{header}\n{rows * 160}3,141 €;1.234,50{';1,5' * 18}\n"
    assert len(text) > 3 * parser.CHUNK_BYTES
    table = read(text, target="c19", decimal=",")
    np.testing.assert_array_equal(table.features, np.r_[values[:, :19], [[3.141, 1234.5, *[1.5] * 17]]])


@pytest.mark.parametrize(
    "again", ["{}", "\ufeff{}", "Export 2\n\n{}", '\ufeff"Acidity","Sugar",Colour,Quality']
)
def test_a_repeated_header_is_left_out(read, same, wine, again):
    table = read(with_line(wine, len(wine) - 9, again.format(",".join(wine))))
    same(table, wine)
    assert left_out(table)["repeated header"] == 1


def test_a_second_header_in_another_order_is_refused(read, wine):
    assert "another header in row 40" in read.refusal(with_line(wine, 40, "sugar,acidity,colour,quality"))


def test_a_class_may_share_its_column_s_name(read, same, wine):
    wine["quality"] = wine["quality"].replace("good", "quality")
    same(read(wine), wine)


@pytest.mark.parametrize("label", ["Total", "TOTAL:", "Grand total", "Summe", "All wines", "Yhteensä", ""])
@pytest.mark.parametrize("at_top", [False, True])
def test_a_total_row_is_left_out(read, same, wine, label, at_top):
    line = f"{wine.acidity.sum():.2f},{wine.sugar.sum():.0f},{label},"
    table = read(with_line(wine, 2 if at_top else len(wine) + 2, line), target="sugar")
    same(table, wine)
    assert left_out(table) == {"total": 1}


@pytest.mark.parametrize(
    ("label", "places"), [("Mean", 1), ("Average (all wines)", 2), ("Keskiarvo", 2), ("", 12)]
)
@pytest.mark.parametrize("at_top", [False, True])
def test_a_row_of_means_is_left_out(read, same, wine, label, places, at_top):
    wine["acidity"] += 8
    wine.loc[5, "acidity"] = np.nan
    line = f"{wine.acidity.mean():.{places}f},{wine.sugar.mean():.{places}f},{label},"
    table = read(with_line(wine, 2 if at_top else len(wine) + 2, line), target="sugar")
    same(table, wine)
    assert left_out(table) == {"total": 1}


def test_a_block_of_statistics_is_left_out_though_a_counter_runs_through_it(read, same, wine):
    statistics = wine[["acidity", "sugar"]].agg(["sum", "mean", "min", "max"]).round(3)
    frame = pd.concat([wine, statistics.assign(colour=statistics.index)], ignore_index=True)
    table = read(frame.to_csv(), target="sugar")
    same(table, wine)
    assert left_out(table) == {"total": 4}


@pytest.mark.parametrize("label", ["Total Recall", "Total", "Mean Girls", "Average", "Max"])
def test_a_label_alone_removes_no_row(read, same, wine, label):
    wine.loc[len(wine) - 1, "colour"] = label
    same(read(wine), wine)


def test_a_last_row_that_is_near_the_means_by_chance_stays(read, same):
    centred = pd.DataFrame({"heat": [1, 3] * 10 + [2], "time": [4, 4, 6, 6] * 5 + [5], "y": [*range(20), 10]})
    same(read(centred, target="y", task="regression"), centred)


def test_a_total_s_label_may_stand_among_numbers(read, same, wine):
    same(read(clean(wine) + f"Total,{wine.sugar.sum():.1f},,good\n"), wine)
    assert "has 'Total'" in read.refusal(clean(wine) + "Total,=SUM(B:B),,good\n")


def test_subtotals_are_left_out(read, same, wine):
    def total(rows, label):
        return f"{rows.acidity.sum():.2f},{rows.sugar.sum():.1f},{label},\n"

    wine = wine.sort_values("colour")
    parts = [
        clean(rows, header=False) + total(rows, f"{name} Total") for name, rows in wine.groupby("colour")
    ]
    table = read(",".join(wine) + "\n" + "".join(parts) + total(wine, "Grand Total"), target="sugar")
    same(table, wine)
    assert left_out(table) == {"total": 3}


@pytest.mark.parametrize("levels", [["total", "partial"], ["Average", "Good"], ["Total Recall", "Max"]])
@pytest.mark.parametrize("ordered", [False, True])
def test_a_category_called_total_stays(read, same, size, levels, ordered):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"kind": [*rng.choice(levels, size), levels[0]], "y": rng.integers(0, 4, size + 1)})
    frame = frame.sort_values("kind", key=lambda kind: kind == levels[0]) if ordered else frame
    same(read(frame, target="y", task="regression"), frame)


@pytest.mark.parametrize("second", ['"big', 'big"', None])
@pytest.mark.parametrize("column", ["acidity", "colour", "quality"])
def test_stray_quotes_are_refused_with_their_row(read, wine, column, second):
    wine = wine.astype(str)
    wine.loc[len(wine) - 30, column] = "<big"
    wine.loc[len(wine) - 5, column] = (second or "big").replace('"', "<")
    message = read.refusal(clean(wine).replace("<", '"'))
    assert "quote" in message
    assert f" {len(wine) - 28}" in message


@pytest.mark.parametrize("start", ['"', '1,"'])
def test_rows_swallowed_to_the_end_are_no_note(read, wine, start):
    text = with_line(wine, 30, start + "a,b,c").removesuffix("\n") + '"\n'
    assert "not row 30," in read.refusal(text)
    assert "row 30 is too long" in read.refusal(text.replace("a,b,c", "a" * 200_000))


def test_a_last_row_with_only_its_target_is_no_note(read, wine):
    text = clean(wine) + "$5,,,\n"
    assert read(text, target="acidity").target.tolist() == [*wine["acidity"], 5]


def test_quotes_that_are_text(read, same, wine):
    wine["colour"] = np.resize(['12" jar', '"Big" Jim', "red"], len(wine))
    table = read(clean(wine.replace('"', "<", regex=True)).replace("<", '"'))
    same(table, pd.read_csv(read.path))


def test_line_breaks_in_cells_leave_row_numbers_right(read, same, wine):
    wine["colour"] = np.resize(["deep,\nred", 'a "b"\r\n\r\nc'], len(wine))
    same(read(wine), wine)
    assert f"not row {len(wine) + 2}," in read.refusal(clean(wine) + "1,2,good\n1,2,red,good\n")


def test_text_that_looks_like_swallowed_rows_can_be_declared(read, same, wine):
    wine.loc[9, "colour"] = "a,b\nc,d,e"
    assert "`multiline`" in read.refusal(wine)
    same(read(wine, multiline=["colour"]), wine)


def test_rows_that_lack_their_last_empty_cells(read, same, wine):
    wine = wine[["quality", "colour", "acidity", "sugar"]].copy()
    wine.loc[[3, len(wine) - 1], "sugar"] = np.nan
    text = clean(wine).replace(",\n", "\n")
    assert f"not rows 5, {len(wine) + 1}," in read.refusal(text)
    same(read.as_advised(text), wine)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: clean(t) + "1,5,2,red,good\n", "more cells than the header has in row"),
        (lambda t: t.to_csv(index_label=False), "more cells than the header has in rows 2, 3"),
        (lambda t: t.rename(columns={"quality": "qualty"}), "Did you mean 'qualty'"),
        (lambda t: t.assign(quality="good"), "one value only"),
        (lambda t: t.assign(quality=""), "Only 0 rows"),
        (lambda t: t[["quality"]], "no column to learn from"),
        (lambda t: clean(t, sep=" "), "separated by commas"),
        (lambda t: t[:5], "Only 5 rows"),
        (lambda t: t[:0], "no rows"),
        (lambda t: clean(t[:0]) + ",,,\n\n", "no rows"),
        (lambda t: "", "empty"),
        (lambda t: "\n \n", "no header"),
        (lambda t: clean(t).encode("utf-16-le"), "Save it as CSV in UTF-8"),
        (lambda t: clean(t).encode("utf-16-be"), "Save it as CSV in UTF-8"),
        (lambda t: b"PK\3\4" + bytes(range(256)), "Save it as CSV in UTF-8"),
    ],
)
def test_what_cannot_be_used_is_refused_with_its_cause(read, wine, change, message):
    refusal = read.refusal(change(wine))
    assert "wine.csv" in refusal
    assert message in refusal
