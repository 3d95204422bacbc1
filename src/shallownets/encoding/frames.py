"""DataFrames and Series of any library as pandas and NumPy objects, and their check against training."""

from collections.abc import Sequence

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from shallownets.common.words import some


def as_pandas(table: object) -> pd.DataFrame | None:
    """A DataFrame of pandas, polars, Arrow or any other library that narwhals knows. None for the rest."""
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, np.ndarray):  # Asking narwhals would take a tenth of the time to predict a row.
        return None
    if isinstance(table, pa.RecordBatch):  # narwhals knows only Arrow's tables.
        table = pa.Table.from_batches([table])
    frame = nw.from_native(table, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError("A lazy frame has no rows yet. Collect it first.")
    return frame.to_pandas() if isinstance(frame, nw.DataFrame) else None


def column_names(frame: pd.DataFrame) -> list[str]:
    return [str(label) for label in frame.columns.tolist()]


def check_names(given: Sequence[str], trained: Sequence[str]) -> None:
    """Refuse other columns, or another order. scikit-learn does so only where all names are strings."""
    if given == trained:
        return
    given_set, trained_set = set(given), set(trained)
    faults = {
        "lacks": [repr(name) for name in trained if name not in given_set],
        "has the new columns": [repr(name) for name in given if name not in trained_set],
    }
    fault = " and ".join(f"{words} {some(names)}" for words, names in faults.items() if names)
    fault = fault or f"has them in the order {some([*map(repr, given)])}"
    raise ValueError(f"The feature names must be those of training, in the same order, but X {fault}.")


def holds_only_numbers(frame: pd.DataFrame) -> bool:
    return all(dtype.kind in "biuf" for dtype in frame.dtypes.tolist())


def as_targets(y: ArrayLike) -> ArrayLike:
    """A Series or a DataFrame as an array that keeps its values' type. scikit-learn makes floats of Int64."""
    if isinstance(y, pd.api.extensions.ExtensionArray | pd.Index):
        y = pd.Series(y)
    if (frame := as_pandas(y)) is not None:
        columns = [np.asarray(as_targets(column)) for _, column in frame.items()]
        mixed = len({column.dtype.kind in "biuf" for column in columns}) > 1
        return np.column_stack([column.astype(object) for column in columns] if mixed else columns)
    if not isinstance(y, pd.Series):
        series = nw.from_native(y, series_only=True, pass_through=True)
        return as_targets(series.to_pandas()) if isinstance(series, nw.Series) else y
    if isinstance(y.dtype, np.dtype) and y.dtype.kind != "O":
        return y.to_numpy()
    if y.hasnans:
        raise ValueError(
            f"Input y contains NaN, at index {y.index[y.isna()][0]!r}. Leave out rows without a target."
        )
    return y.astype(object).infer_objects().to_numpy()
