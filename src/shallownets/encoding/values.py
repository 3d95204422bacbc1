"""A column of any dtype as numbers or as levels."""

from typing import Literal

import numpy as np
import pandas as pd

Kind = Literal["number", "date", "duration", "category"]

_INFERRED: dict[str, Kind] = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"), "number"),
    **dict.fromkeys(("datetime64", "datetime", "date", "period"), "date"),
    **dict.fromkeys(("timedelta64", "timedelta"), "duration"),
}


def kind_of(column: pd.Series) -> Kind:
    return "date" if _is_iso_text(column) else _stored_kind(column)


def _stored_kind(column: pd.Series) -> Kind:
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: column {column.name!r}.")
    return _INFERRED.get(pd.api.types.infer_dtype(column, skipna=True), "category")


def _is_iso_text(column: pd.Series) -> bool:
    """Whether it is dates as `pandas.read_csv` leaves them."""
    if pd.api.types.infer_dtype(column, skipna=True) != "string":
        return False
    try:
        _instants(column)
    except ValueError:
        return False
    return bool(column.str.match(r"\d{4}-\d\d-\d\d").any())  # A code such as 1234 also parses, as a year.


def as_numbers(column: pd.Series, kind: Kind) -> np.ndarray:
    """Float64 with NaN for gaps. Durations are in seconds, and so are dates, from 1970 in UTC."""
    if kind == "number" and column.dtype.kind in "biuf":
        is_nullable = not isinstance(column.dtype, np.dtype)
        return column.to_numpy(np.float64, na_value=np.nan) if is_nullable else column.to_numpy(np.float64)
    if column.isna().all():  # pandas gives such a column any dtype
        return np.full(len(column), np.nan)
    try:
        if _stored_kind(column) not in (kind, "category"):
            raise TypeError(f"its dtype is {column.dtype}")
        if kind == "number":
            return column.to_numpy(dtype=object, na_value=np.nan).astype(np.float64)
        if kind == "duration":
            return pd.to_timedelta(column).to_numpy() / np.timedelta64(1, "s")
        return (_instants(column) - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {column.name!r} held {kind}s in training, but {error}") from None


def _instants(column: pd.Series) -> np.ndarray:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return column.to_numpy()
    # Only ISO text is taken: 01/02/2024 has two readings.
    return pd.DatetimeIndex(pd.to_datetime(column, utc=True, format="ISO8601")).tz_localize(None).to_numpy()


def level_name(value: object) -> str:
    """1 and 1.0 are one level, because a gap turns a column of integers into floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def as_levels(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's index into the names, or −1 for a gap. A categorical column keeps its own order."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, used = pd.factorize(column.array.codes, sort=True)
        if len(used) and used[0] < 0:
            codes, used = codes - 1, used[1:]
        values = column.dtype.categories.take(used)
    else:
        try:
            codes, values = column.array.factorize()
        except TypeError as error:
            raise TypeError(f"Column {column.name!r} must hold text, numbers or dates: {error}") from None
    return codes, [level_name(value) for value in values.tolist()]
