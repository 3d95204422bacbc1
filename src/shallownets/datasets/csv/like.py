"""Type a DataFrame's column by the rule that was chosen for the file's."""

from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa

from shallownets.datasets.csv.categories import parsed_form, read_categories
from shallownets.datasets.csv.column import Column
from shallownets.datasets.csv.problems import Problems
from shallownets.datasets.csv.summary import ColumnSummary
from shallownets.datasets.csv.typed import Values
from shallownets.encoding.values import level_name

_AS_TEXT = "Read the file with `dtype=str, keep_default_na=False`."


def _column(name: str, texts: list[str], problems: Problems) -> Column:
    return Column(name, pa.chunked_array([texts], pa.string()), problems.options)


def _categories(cells: pd.Series, known: ColumnSummary, problems: Problems) -> pd.Categorical:
    codes, distinct = cells.array.factorize()
    texts = []
    for value in [*distinct.tolist(), *[np.nan] * bool((codes < 0).any())]:
        if not isinstance(value, Real | np.bool_):
            texts.append(str(value))
            continue
        key = parsed_form(value)
        if key and known.aliases.get(key) == "":
            problems.add(
                f"Column {known.name!r} has {value!r}, which could be several of its levels. {_AS_TEXT}"
            )
        texts.append(known.aliases.get(key, key and level_name(value)))
    everything = np.ones(len(texts), dtype=bool)
    return read_categories(_column(known.name, texts, problems), known.rule, everything, known.spellings)[
        codes
    ]


def _values(cells: pd.Series, known: ColumnSummary, problems: Problems) -> np.ndarray:
    rule, is_text = known.rule, np.zeros(len(cells), dtype=bool)
    if rule.kind == "date" and cells.dtype.kind == "M":
        return pd.to_datetime(cells, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
    if rule.kind == "date":
        is_text = cells.notna().to_numpy()
    elif cells.dtype.kind not in "iuf":
        is_text = cells.notna().to_numpy() & np.array(
            [not isinstance(cell, Real) for cell in cells], dtype=bool
        )
    column = _column(known.name, [str(cell) for cell in cells[is_text]] if is_text.any() else [], problems)
    values: np.ndarray
    if rule.kind == "date":
        values = np.full(len(cells), np.datetime64("NaT", "us"))
    else:
        numbers = cells.astype(object).mask(is_text) if is_text.any() else cells
        values = column.mask_codes(numbers.to_numpy(dtype=float, na_value=np.nan, copy=True), rule)
        if np.isinf(values).any():
            problems.add(f"Column {known.name!r} holds an infinite number.")
        elif known.thousands_points and (values % 1 > 0).any():
            problems.add(f"Column {known.name!r} has fractions, but its points marked thousands. {_AS_TEXT}")
    if is_text.any():
        _, values[is_text], unread = column.read(rule)
        if unread.any():
            row, cell = next(iter(cells[is_text][unread].items()))
            problems.add(
                f"Column {known.name!r} holds {rule.kind}s, but the row at index {row!r} has {cell!r}."
            )
    return values


def type_cells(cells: pd.Series, known: ColumnSummary, problems: Problems) -> Values:
    """Text is read as the file's was. A cell that is already a number or a date is taken as it is."""
    return (_categories if known.kind == "category" else _values)(cells, known, problems)
