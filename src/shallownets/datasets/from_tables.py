"""A table's typed columns, and those of its test file, as a prepared data set."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from shallownets.common.errors import InputError
from shallownets.datasets.csv.table import CsvTable
from shallownets.datasets.prepared import Column, Layout, Prepared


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


def _splitting_column(tables: Sequence[CsvTable], key: str, name: str | None) -> np.ndarray | None:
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


def _equal_rows(X: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    hashes = pd.util.hash_pandas_object(pd.DataFrame(X, copy=False).assign(y=y), index=False)
    numbers, distinct = pd.factorize(hashes)
    return numbers if len(distinct) < len(y) else None


def _copies(identifiers: pd.DataFrame, keys: Sequence[np.ndarray]) -> np.ndarray | None:
    """Rows that agree in all the `keys` and in some identifier, since a join can bring a new row counter."""
    rows = np.arange(len(keys[0]))
    links = csr_array((len(rows), len(rows)))
    for _, values in identifiers.items():
        # A row whose identifier is a gap is in no group, and is its own first.
        firsts = pd.Series(rows).groupby([values, *keys], observed=True).transform("first")
        links += csr_array(
            (np.ones(len(rows)), (rows, np.where(firsts.isna(), rows, firsts).astype(int))), links.shape
        )
    count, numbers = connected_components(links, directed=False)
    return numbers if count < len(rows) else None


def as_prepared(tables: Sequence[CsvTable], groups: str | None, order_by: str | None) -> Prepared:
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
    equal, copies = _equal_rows(X, y), None
    if equal is not None:
        identifiers = pd.concat([table.identifiers for table in tables], ignore_index=True)
        copies = _copies(identifiers, [key for key in (equal, *splitting) if key is not None])
    return Prepared(X, y.astype(np.int64) if layout.classes else y, layout, *splitting, equal, copies)
