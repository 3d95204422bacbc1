"""From a CSV's columns to features and a target. Gaps stay NaN until the rows have been split."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shallownets.datasets.csv_file import ambiguous, find_column, read_sheet, same_name
from shallownets.datasets.csv_numbers import decimal_mark, to_number, two_readings
from shallownets.errors import InputError

MIN_ROWS = 10
MAX_CATEGORIES = 50
MAX_DECLARED_CATEGORIES = 1000
_IDENTIFIER = re.compile(r"(.* )?(id|key|no\.?|nr|number)|index|row|#|column 1|unnamed: 0")


def _numbers(column: pd.Series, decimal: str | None) -> pd.Series | None:
    """A column's values; None if it is mostly words."""
    values = column
    if column.dtype.kind not in "iuf":
        distinct = column.dropna().unique()
        mark = decimal_mark(distinct) or decimal
        values = column.map({cell: to_number(cell, mark or ".") for cell in distinct}).astype(float)
        if values.count() < column.count() / 2:
            return None
        if mark is None and (cell := two_readings(distinct)):
            raise ambiguous(cell)
    stray = column[column.notna() & ~np.isfinite(values)]
    if len(stray):
        raise InputError(
            f"column {column.name!r} holds numbers, but row {stray.index[0]} has {str(stray.iloc[0])!r}. "
            "Correct it, or list the word under `missing`, or the column under `categorical` or `drop`."
        )
    return values.astype(float)


def _looks_like_identifiers(column: pd.Series, values: pd.Series) -> bool:
    name = same_name(re.sub(r"(?<=[a-z])(?=I[dD]$)", " ", str(column.name)))
    return bool(_IDENTIFIER.fullmatch(name)) and values.is_unique and bool((values % 1 == 0).all())


def _refuse_respellings(name: object, texts: Iterable[str]) -> None:
    """Good and good may be one class typed twice, or two, like the genotypes Aa and AA."""
    seen: dict[str, str] = {}
    for text in texts:
        if (other := seen.setdefault(same_name(text).rstrip("."), text)) != text:
            raise InputError(
                f"column {name!r} has both {other!r} and {text!r}. Spell them alike, "
                "or list the column under `categorical` to keep them apart."
            )


def _one_hot(column: pd.Series, declared: bool) -> np.ndarray:
    """One column a category, in order of appearance. A gap is in none of them."""
    codes, categories = pd.factorize(column)
    limit = MAX_DECLARED_CATEGORIES if declared else min(MAX_CATEGORIES, len(column) // 2)
    if len(categories) > limit:
        raise InputError(
            f"column {column.name!r} has {len(categories)} different texts, such as {categories[0]!r}, "
            "so it looks like identifiers, dates or free text. List it under `drop`, or under "
            f"`categorical` if they are categories ({MAX_DECLARED_CATEGORIES} at most)."
        )
    if not declared:
        _refuse_respellings(column.name, categories)
    return codes[:, None] == np.arange(len(categories))


def _target(column: pd.Series, task: str, decimal: str | None) -> tuple[np.ndarray, dict[str, int]]:
    """The targets, and the number of rows in each class."""
    if column.nunique() < 2:
        raise InputError(f"the target {column.name!r} has one value only, so there is nothing to learn.")
    if task == "regression":
        values = _numbers(column, decimal)
        if values is None:
            raise InputError(f"the target {column.name!r} holds text. Set `task: classification`.")
        return values.to_numpy(), {}
    # 1, 1.0 and 1,0 are one class.
    codes, labels = pd.factorize(column.str.replace(r"^([+-]?\d+)[.,]0{1,2}$", r"\1", regex=True))
    if len(labels) > min(MAX_DECLARED_CATEGORIES, len(column) // 2):
        raise InputError(
            f"the target {column.name!r} has {len(labels)} different values in {len(column)} rows, "
            "too many for classes. Set `task: regression` if it is a quantity."
        )
    return codes.astype(np.int64), dict(zip(labels, np.bincount(codes).tolist(), strict=True))


def _read(path: Path, options: dict[str, Any]) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
    as_text = options["categorical"] + options["drop"]
    as_text += [options["target"]] if options["task"] == "classification" else []
    sheet = read_sheet(path, options["target"], as_text, options["decimal"], options["missing"])
    columns = list(sheet.cells.columns)
    target = find_column(options["target"], columns, "target")
    drop, categorical, zero_is_missing = (
        {find_column(name, columns, key) for name in options[key]}
        for key in ("drop", "categorical", "zero_is_missing")
    )
    cells = sheet.cells.dropna(subset=[target])
    if len(cells) < MIN_ROWS:
        raise InputError(f"only {len(cells)} rows have a target; at least {MIN_ROWS} are needed.")

    features, gaps, encoded = [], {}, {}
    for name in (name for name in columns if name != target and name not in drop):
        values = None if name in categorical else _numbers(cells[name], sheet.decimal)
        if values is None:
            features.append(_one_hot(cells[name], name in categorical))
            encoded[name], gaps[name] = features[-1].shape[1], int(cells[name].isna().sum())
            continue
        if _looks_like_identifiers(cells[name], values):
            raise InputError(
                f"column {name!r} looks like identifiers, which can give the target away. "
                f"Add `drop: [{name}]`, or rename it if it is a measurement."
            )
        values = values.mask(values == 0) if name in zero_is_missing else values
        features.append(values.to_numpy())
        gaps[name] = int(values.isna().sum())
    if not features:
        raise InputError("it has no column to learn from besides the target.")

    y, classes = _target(cells[target], options["task"], sheet.decimal)
    if target not in categorical:
        _refuse_respellings(target, classes)
    X = np.column_stack(features).astype(float, copy=False)
    about = {
        "target": target,
        "rows": len(X),
        "features": X.shape[1],
        "rows_without_target": len(sheet.cells) - len(cells),
        "missing_cells": {name: count for name, count in gaps.items() if count},
        "one_hot": encoded,
        "classes": classes,
    }
    return X, y, about


def read_table(path: Path, options: dict[str, Any]) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
    """Features, targets, and an account of what was found. `options` are the experiment's CSV keys."""
    try:
        return _read(path, options)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (pd.errors.ParserError, csv.Error) as error:
        raise InputError(
            f"{path}: its rows do not line up ({str(error).strip()}). Look for an unclosed quote or an extra "
            "cell."
        ) from None
