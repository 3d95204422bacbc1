"""A table's typed columns, and those of its test file, as a prepared data set."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from shallownets.datasets.csv.table import CsvTable as Table
from shallownets.datasets.prepared import Column, Layout, Prepared
from shallownets.errors import InputError


def _stacked(name: str, parts: Sequence[pd.Series]) -> tuple[Column, np.ndarray]:
    """Levels are sorted, so that no row's place in the file bears on another row's numbers."""
    if isinstance(parts[0].dtype, pd.CategoricalDtype):
        texts = [pd.Categorical.from_codes(part.cat.codes, part.cat.categories.astype(str)) for part in parts]
        joined = union_categoricals(texts, sort_categories=True)
        return Column(name=name, levels=tuple(joined.categories)), np.where(
            joined.isna(), np.nan, joined.codes
        )
    values = np.concatenate(parts)
    if values.dtype.kind != "M":
        return Column(name=name), values
    microseconds = values.astype("datetime64[us]").astype(np.int64)
    return Column(name=name, is_date=True), np.where(np.isnat(values), np.nan, microseconds)


def _splitting_column(tables: Sequence[Table], key: str, name: str | None) -> np.ndarray | None:
    if name is None:
        return None
    if any(name not in table.reserved for table in tables):
        raise InputError(f"the test file lacks the column {name!r}, which `{key}` names.")
    column, values = _stacked(name, [table.reserved[name] for table in tables])
    if gaps := np.isnan(values).sum():
        raise InputError(
            f"the column {name!r}, which `{key}` names, is empty in {gaps} of the rows. Fill them in."
        )
    if key == "order_by" and column.levels is not None:
        raise InputError(f"the column {name!r}, which `order_by` names, must hold numbers or dates.")
    return values


def as_prepared(tables: Sequence[Table], groups: str | None, order_by: str | None) -> Prepared:
    """A second table holds the test rows."""
    X = np.empty((sum(len(table.target) for table in tables), tables[0].features.shape[1]))
    columns = []
    for place, name in enumerate(tables[0].features):
        column, X[:, place] = _stacked(name, [table.features[name] for table in tables])
        columns.append(column)
    target, y = _stacked("", [table.target for table in tables])
    layout = Layout(
        columns=tuple(columns), classes=target.levels or (), test_rows=len(y) - len(tables[0].target)
    )
    splitting = _splitting_column(tables, "groups", groups), _splitting_column(tables, "order_by", order_by)
    return Prepared(X, y.astype(np.int64) if layout.classes else y, layout, *splitting)
