"""From a CSV's bytes to named columns: its encoding, delimiter, header row and decimal mark."""

import csv
import io
import re
import unicodedata
import warnings
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer
import pandas as pd

from shallownets.datasets.csv_numbers import decimal_mark, two_readings
from shallownets.errors import InputError, nearest

MISSING = ["", "NA", "N/A", "na", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?"]
_HEADER_WITHIN = 30
_SAMPLE_ROWS = 1000


@dataclass(frozen=True)
class Sheet:
    cells: pd.DataFrame  # indexed by row number in the file; a column is numbers or stripped text
    decimal: str | None  # None when neither the config nor the first rows tell


def same_name(name: str) -> str:
    """What is left of a column's name when case and spacing do not count."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name)).strip().casefold()


def find_column(name: str, columns: list[str], key: str) -> str:
    for column in columns:
        if same_name(column) == same_name(name):
            return column
    raise InputError(f"there is no column {name!r}, which `{key}` names. {nearest(name, columns)}")


def _first_rows(contents: bytes, delimiter: str, count: int) -> list[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(contents), encoding="utf-8", newline="")
    rows = islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), count)
    return [[cell.strip() for cell in row] for row in rows]


def _find_header(contents: bytes, target: str) -> tuple[str, int]:
    """The delimiter and the header's row: the first of the widest rows, best one that names the target."""
    candidates = [
        ((same_name(target) in map(same_name, row), sum(map(bool, row)), -number), (delimiter, number))
        for delimiter in ",;\t|"
        for number, row in enumerate(_first_rows(contents, delimiter, _HEADER_WITHIN))
        if any(re.search(r"[^\W\d]", cell) for cell in row)
    ]
    if not candidates:
        raise InputError("it has no header. Its first row must name the columns.")
    return max(candidates)[1]


def _column_names(header: list[str], width: int) -> list[str]:
    names = [name or f"column {i + 1}" for i, name in enumerate(header + [""] * (width - len(header)))]
    seen = set()
    for name in names:
        if same_name(name) in seen:
            raise InputError(f"two columns are named {name!r}. Rename one.")
        seen.add(same_name(name))
    return names


def ambiguous(cell: str) -> InputError:
    return InputError(
        f"{cell!r} has two readings, with a decimal mark or a thousands separator. "
        'Set `decimal: "."` or `decimal: ","` in the experiment.'
    )


def read_sheet(path: Path, target: str, as_text: list[str], decimal: str | None, missing: list[str]) -> Sheet:
    """`as_text` names the columns that are not to be read as numbers."""
    encodings = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
    text = charset_normalizer.from_path(path, cp_isolation=encodings, threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV in UTF-8.")
    contents = unicodedata.normalize("NFC", str(text).removeprefix("\ufeff")).encode()
    del text

    delimiter, header_row = _find_header(contents, target)
    header, *sample = _first_rows(contents, delimiter, header_row + _SAMPLE_ROWS)[header_row:]
    if not any(map(any, sample)):
        raise InputError("it has a header and no rows.")
    width = max(map(len, [header, *sample]))
    names = _column_names(header, width)
    find_column(target, names, "target")
    text_columns = {find_column(name, names, "categorical` or `drop") for name in as_text}

    seen = [
        cell for row in sample for name, cell in zip(names, row, strict=False) if name not in text_columns
    ]
    decimal = decimal or decimal_mark(dict.fromkeys(seen))
    # Semicolons come from places that write 1.234 for a thousand and more.
    if decimal is None and delimiter == ";" and (cell := two_readings(seen)):
        raise ambiguous(cell)

    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        cells = pd.read_csv(
            io.BytesIO(contents),
            sep=delimiter,
            names=names,
            skiprows=header_row + 1,
            skip_blank_lines=False,
            skipinitialspace=True,
            decimal=decimal or ".",
            dtype=dict.fromkeys(text_columns, str),
            na_values=MISSING + missing,
            keep_default_na=False,
        )
    cells.index += header_row + 2
    for name in names:
        if cells[name].dtype.kind not in "iuf":
            stripped = cells[name].dropna().astype(str).str.strip()
            cells[name] = stripped[~stripped.isin(MISSING + missing)]
    cells = cells.dropna(how="all")
    _refuse_shifted_rows(cells, names[len(header) :])
    unnamed = [name for name, given in zip(names, header + [""] * width, strict=False) if not given]
    return Sheet(cells.drop(columns=[name for name in unnamed if cells[name].isna().all()]), decimal)


def _refuse_shifted_rows(cells: pd.DataFrame, beyond_header: list[str]) -> None:
    overflowing = cells.index[cells[beyond_header].notna().any(axis=1)]
    if len(overflowing):
        raise InputError(
            f"row {overflowing[0]} has more cells than the header. "
            "Name every column, and put quotes around a value that holds the delimiter."
        )
