"""Read a test file, or the rows given to a saved model, by the decisions made for the training file."""

from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from shallownets.datasets.csv.columns import (
    Values,
    parsed_form,
    report_respelt,
    report_unread,
    summarise_categories,
    summarise_values,
)
from shallownets.datasets.csv.diagnostics import Diagnostics
from shallownets.datasets.csv.header import ColumnIndex
from shallownets.datasets.csv.rows import read_sheet
from shallownets.datasets.csv.summary import ColumnSummary, TableSummary
from shallownets.datasets.csv.table import CsvTable
from shallownets.datasets.csv.totals import total_rows
from shallownets.encoding.frames import column_names
from shallownets.encoding.rules import tidy
from shallownets.encoding.text import TextColumn
from shallownets.encoding.values import Quantity, as_levels, as_values, check_zone, level_name

_AS_TEXT = "Read the file with `dtype=str, keep_default_na=False`."
_TRUTH_VALUES = {"1.0": "true", "0.0": "false"}


def _find_again(
    wanted: list[ColumnSummary], index: ColumnIndex, summary: TableSummary, diagnostics: Diagnostics
) -> dict[str, str]:
    """From the training file's names to those in `index`."""
    first, found = {column.name for column in summary.columns}, {}
    for column in wanted:
        name = index.find(column.name, "the training file has", diagnostics)
        if name in first and name != column.name:  # X must not stand in for x where the first file had both
            diagnostics.add(f"There is no column {column.name!r}, which the training file has.")
        elif name is not None:
            found[column.name] = name
    return found


def read_like(path: Path | str, summary: TableSummary) -> CsvTable:
    """A second file, by the first one's decisions. Its classes are the first's, and then any new ones.

    It needs the features and the target. A reserved column or an identifier that it lacks is passed over.
    """
    diagnostics = Diagnostics(str(path), summary.options)
    sheet = read_sheet(Path(path), diagnostics)
    index = ColumnIndex(sheet.columns)
    known = [
        column
        for column in summary.columns
        if column.role in ("feature", "target")
        or ((column.role == "reserved" or column.identifier) and len(index.matches(column.name)) == 1)
    ]
    found = _find_again(known, index, summary, diagnostics)
    if len(found) < len(known):
        raise diagnostics.error()
    texts = {name: sheet.columns[there] for name, there in found.items()}
    parsed = {each.name: texts[each.name].parse(each.rule) for each in known if each.kind != "category"}
    # A column that is not used may still hold the label of a total.
    summed = {
        found[each.name]: parsed[each.name] for each in known if each.name in parsed and not each.identifier
    }
    data = kept = ~total_rows(list(sheet.columns.values()), summed, sheet.parts)
    labels = summary.target if summary.task == "classification" else None
    if labels:
        kept = data & ~texts[labels].lacks_level
    elif summary.target:
        kept = data & (parsed[summary.target].unread | ~np.isnan(parsed[summary.target].values))
    if not kept.any():
        raise diagnostics.error("No row has a target.")

    values: dict[str, Values] = {}
    columns = []
    for trained in known:
        name, text, is_used = trained.name, texts[trained.name], trained.role != "left out"
        if trained.kind == "category":
            levels = text.categories(trained.rule, kept, trained.spellings)
            values[name], column = levels, summarise_categories(text, trained.rule, levels)
            if is_used:
                _check_levels(trained, levels.categories.tolist(), summary, diagnostics)
            if name == labels:
                values[name] = levels.set_categories(
                    list(dict.fromkeys([*summary.classes, *levels.categories]))
                )
        else:
            values[name] = numbers = parsed[name].values[kept]
            column = summarise_values(text, parsed[name], numbers)
            if is_used:
                report_unread(text, parsed[name], kept, sheet.rows, diagnostics, trained.role == "target")
            if is_used and trained.kind == "date" and column.gaps < len(numbers):
                try:
                    check_zone(trained.zone, column.zone)
                except ValueError as error:
                    diagnostics.add(f"Column {name!r} held dates in the training file, but {error}.")
        columns.append(
            column.model_copy(update={"name": name, "role": trained.role, "identifier": trained.identifier})
        )
    classes = pd.Series(values[labels]).value_counts(sort=False).to_dict() if labels else {}
    changes = {
        "rows": int(kept.sum()),
        "columns": tuple(columns),
        "rows_left_out": sheet.left_out(data, kept, texts[labels] if labels else None),
        "classes": classes,
        "new_classes": tuple(name for name in classes if name not in summary.classes),
        "reserved": {given: name for given, name in summary.reserved.items() if name in values},
    }
    diagnostics.check()
    return CsvTable.of(values, summary.model_copy(update=changes))


def _check_levels(
    trained: ColumnSummary, levels: list[str], summary: TableSummary, diagnostics: Diagnostics
) -> None:
    """Levels that are spelt otherwise than in the training file would all count as new ones."""
    name, faults = trained.name, len(diagnostics.found)
    earlier = list(summary.classes if trained.role == "target" else trained.spellings)
    if earlier and not ColumnIndex(summary.options.categorical).matches(name):
        report_respelt(name, [*earlier, *levels], diagnostics, "has, in the training file and in this one,")
    if trained.role == "target" and set(levels).isdisjoint(earlier) and len(diagnostics.found) == faults:
        diagnostics.add(
            f"The target {name!r} has none of the training file's classes: it has {levels[0]!r}, where that "
            f"has {earlier[0]!r}. Give the classes the same names in both files."
        )


def type_like(frame: pd.DataFrame, summary: TableSummary) -> pd.DataFrame:
    """The typed features of rows as the CSV had them. Other columns are ignored, and every row is kept.

    Text is read as the file's was. A cell that is already a number or a date is taken as it is.
    """
    diagnostics = Diagnostics("The table of rows", summary.options)
    names = [tidy(name) for name in column_names(frame)]
    places = {name: place for place, name in enumerate(names)}
    found = _find_again(summary.features, ColumnIndex(places), summary, diagnostics)
    features: dict[str, Values] = {}
    for trained in (column for column in summary.features if column.name in found):
        cells = frame.iloc[:, places[found[trained.name]]]
        try:
            if len(places) < len(names) and names.count(found[trained.name]) > 1:
                raise ValueError(f"Two columns are named {trained.name!r}. Rename one.")
            if trained.gaps == summary.rows:  # It was empty in training, so it is ignored.
                cells = pd.Series(np.nan, cells.index)
            features[trained.name] = (_categories if trained.kind == "category" else _values)(
                cells, trained, summary
            )
        except ValueError as error:
            diagnostics.add(str(error))
    diagnostics.check()
    return pd.DataFrame(features, frame.index, copy=False)


def _text_column(texts: list[str], summary: TableSummary) -> TextColumn:
    return TextColumn(
        "", pa.chunked_array([texts], pa.string()), summary.options.missing, summary.options.not_missing
    )


def _categories(cells: pd.Series, trained: ColumnSummary, summary: TableSummary) -> pd.Categorical:
    """Undoes what pandas.read_csv does to levels such as 007, TRUE and None."""
    codes, distinct = as_levels(cells)
    texts = []
    for value in [*distinct, *[np.nan] * bool((codes < 0).any())]:
        if not isinstance(value, Real | np.bool_):
            texts.append(str(value))
            continue
        key = parsed_form(value)
        if key in _TRUTH_VALUES and trained.levels == len(trained.aliases.keys() & {"true", "false"}):
            key = _TRUTH_VALUES[key]
        if key and trained.aliases.get(key) == "":
            raise ValueError(
                f"Column {trained.name!r} has {value!r}, which could be several of its levels. {_AS_TEXT}"
            )
        texts.append(trained.aliases.get(key, key and level_name(value)))
    levels = _text_column(texts, summary).categories(
        trained.rule, np.ones(len(texts), bool), trained.spellings
    )
    words_only = trained.spellings and not any(map(str.isdigit, "".join(trained.spellings)))
    if (
        words_only
        and cells.dtype.kind in "biuf"
        and len(levels.categories)
        and not levels.isin(trained.spellings).any()
    ):
        raise ValueError(
            f"Column {trained.name!r} held words such as {trained.spellings[0]!r}, but has {distinct[0]!r}."
        )
    return levels[codes]


def _values(cells: pd.Series, trained: ColumnSummary, summary: TableSummary) -> np.ndarray:
    if trained.kind == "date":
        return as_values(cells, Quantity("date", trained.rule, trained.zone), summary.options.missing)
    values = as_values(cells, Quantity("number", trained.rule), summary.options.missing).copy()
    if np.isinf(values).any():
        raise ValueError(f"Column {trained.name!r} holds an infinite number.")
    if trained.thousands_points and cells.dtype.kind == "f" and (values % 1 > 0).any():
        raise ValueError(
            f"Column {trained.name!r} has fractions, but its points marked thousands. {_AS_TEXT}"
        )
    return _text_column([], summary).mask_codes(values, trained.rule)
