"""A pandas column of any dtype as numbers, dates or levels, and the kind that it has in training."""

from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from shallownets.encoding.dates import NO_DATE, possible_orders
from shallownets.encoding.inference import decimal_marks, infer_rules, is_category
from shallownets.encoding.rules import ParseRule
from shallownets.encoding.text import TextColumn

QuantityKind = Literal["number", "date", "duration"]

# By what `pandas.api.types.infer_dtype` finds. Any other column is judged by the text of its cells.
_KINDS: dict[str, QuantityKind] = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"), "number"),
    **dict.fromkeys(("datetime64", "datetime", "date", "period"), "date"),
    **dict.fromkeys(("timedelta64", "timedelta", "time"), "duration"),
}
_NUMBER_TYPES = (Real, Decimal, np.bool_)
_TRUTH_VALUES = {"true": True, "false": False}


class Quantity(NamedTuple):
    """What a column that is no category held in training. Later rows are converted to it, or refused."""

    kind: QuantityKind = "number"
    rule: ParseRule | None = None  # for a column that was text
    zone: str | None = None  # of dates: "" for none, and None if dates with and without one are both taken


def _stored_kind(column: pd.Series) -> QuantityKind | None:
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: column {column.name!r}.")
    return _KINDS.get(pd.api.types.infer_dtype(column, skipna=True))


def is_categorical(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.ArrowDtype):
        return bool(pa.types.is_dictionary(column.dtype.pyarrow_dtype))
    return isinstance(column.dtype, pd.CategoricalDtype)


def as_text(column: pd.Series, missing: tuple[str, ...] = ()) -> TextColumn:
    """Each cell as it prints, and "" for a gap."""
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(str, na_action="ignore").astype("string")
    cells = pa.array(column.array, from_pandas=True).cast(pa.string()).fill_null("")
    return TextColumn(
        str(column.name), pa.chunked_array(getattr(cells, "chunks", [cells]), pa.string()), missing
    )


def infer_quantities(columns: Sequence[pd.Series], codes: bool = True) -> list[Quantity | None]:
    """What each column holds, or None for a category. Text is judged as the CSV reader judges it.

    Without `codes`, numbers are numbers even if they have leading zeros or the dtype of a category.
    """
    found: list[Quantity | None] = [None] * len(columns)
    texts = []
    for place, column in enumerate(columns):
        if is_categorical(column):
            if codes:
                continue
            column = column.astype(object)
        if (kind := _stored_kind(column)) is None:
            texts.append(
                TextColumn(str(place), as_text(column).cells)
            )  # Names may repeat, and places do not.
        else:
            found[place] = Quantity(
                kind, zone=_instants(column, Quantity(kind))[1] if kind == "date" else None
            )
    rules, ambiguous = infer_rules(texts, numeric=() if codes else {text.name for text in texts})
    for text in (text for text in texts if text.name in rules):
        column, rule = columns[int(text.name)], rules[text.name]
        parsed = text.parse(rule)
        if is_category(text, parsed, np.ones(len(column), dtype=bool)):
            continue
        advice = "Convert the column to numbers or dates, or to the dtype 'category' if it holds levels."
        if text.name in ambiguous:
            raise ValueError(
                f"Column {column.name!r} has {ambiguous[text.name]!r}, which has two meanings. {advice}"
            )
        if parsed.unread.any():
            raise ValueError(
                f"Column {column.name!r} holds {rule.kind}s, but {_first(column, parsed.unread)}. {advice}"
            )
        found[int(text.name)] = (
            Quantity("date", rule, parsed.zone) if rule.kind == "date" else Quantity("number", rule)
        )
    return found


def _first(column: pd.Series, marked: np.ndarray) -> str:
    row, cell = next(iter(column[marked].items()))
    return f"the row at index {row!r} has {cell!r:.60}"


def _rule_for(text: TextColumn, kind: QuantityKind) -> ParseRule:
    """For text that comes where training had numbers or dates."""
    if kind == "date":
        order, *others = possible_orders(text.cells)
        if others:
            raise ValueError("the order of day, month and year in its text is not clear")
        return ParseRule(kind="date", date_order=order)
    marks, guessed = decimal_marks({text.name: text.cells})
    if guessed:
        raise ValueError(f"{guessed[text.name]!r} has two meanings")
    return ParseRule(kind="number", decimal=marks[text.name])


def _parsed(column: pd.Series, quantity: Quantity, missing: tuple[str, ...]) -> tuple[np.ndarray, str | None]:
    text = as_text(column, missing)
    _, values, unread, zone = text.parse(quantity.rule or _rule_for(text, quantity.kind))
    if unread.any():
        raise ValueError(_first(column, unread))
    return values, zone


def _instants(
    column: pd.Series, quantity: Quantity, missing: tuple[str, ...] = ()
) -> tuple[np.ndarray, str | None]:
    """The dates in microseconds, in UTC if they have a time zone, and that zone."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind != "M":
        return _parsed(column, quantity, missing)
    if isinstance(column.dtype, np.dtype):
        return column.to_numpy().astype(NO_DATE.dtype, copy=False), ""
    dates = pd.DatetimeIndex(column)
    naive = dates.tz_convert(None) if dates.tz else dates
    return naive.to_numpy().astype(NO_DATE.dtype, copy=False), str(dates.tz or "")


def check_zone(trained: str | None, given: str | None) -> None:
    """A time without a zone may be local or in UTC, so it is never compared with one that has a zone."""
    if trained and not given:
        raise ValueError(f"they had a time zone ({trained}), and these lack one. Add their zone")
    if trained == "" and given != "":
        raise ValueError("they had no time zone, and these have one. Give local times as in training")


def _numbers(column: pd.Series, quantity: Quantity, missing: tuple[str, ...]) -> np.ndarray:
    """A cell that is a number already is taken as it is, and the others are parsed."""
    if isinstance(column.dtype, pd.StringDtype) and quantity.rule:
        return _parsed(column, quantity, missing)[0]
    if column.dtype.kind in "biuf":
        values, is_text = column.to_numpy(np.float64, na_value=np.nan), np.zeros(len(column), dtype=bool)
    else:
        cells = column.to_numpy(dtype=object, na_value=np.nan, copy=True)
        if not quantity.rule:
            cells[:] = [
                _TRUTH_VALUES.get(each.lower(), each) if isinstance(each, str) else each for each in cells
            ]
        is_text = np.array([not isinstance(cell, _NUMBER_TYPES) for cell in cells], dtype=bool)
        values = np.where(is_text, np.nan, cells).astype(np.float64)
    if quantity.rule and quantity.rule.percent and (bare := np.abs(values) > 0).any():
        raise ValueError(f"they had a % sign, and {_first(column, bare)}, which could be on either scale")
    if is_text.any():
        values[is_text] = _parsed(column[is_text], quantity, missing)[0]
    return values


def _seconds(column: pd.Series) -> np.ndarray:
    """Of durations, or of times of day since midnight."""
    if column.dtype.kind != "m":
        column = column.astype(object).astype("string")
        if (bare := column.str.fullmatch(r"[-+\d. ]+", na=False).to_numpy(bool)).any():
            raise ValueError(f"{_first(column, bare)}, which has no unit")
    return pd.TimedeltaIndex(pd.to_timedelta(column)).to_numpy() / np.timedelta64(1, "s")


def as_values(column: pd.Series, quantity: Quantity, missing: tuple[str, ...] = ()) -> np.ndarray:
    """Dates as datetime64[us] in UTC, and the rest as float64, with durations and times of day in seconds.

    `missing` has more words that mean a gap in text. The result may be a view of the column.
    """
    kind = quantity.kind
    if (
        kind == "number"
        and not quantity.rule
        and isinstance(column.dtype, np.dtype)
        and column.dtype.kind in "biuf"
    ):
        return column.to_numpy(np.float64)
    if pd.isna(column.array).all():  # pandas gives such a column any dtype
        return np.full(len(column), NO_DATE if kind == "date" else np.nan)
    try:
        stored = _stored_kind(column)
        # A time of day prints as h:mm:ss, which is how a column of text had it.
        if stored not in (kind, None) and not (
            stored == "duration" and quantity.rule and column.dtype.kind == "O"
        ):
            raise ValueError(f"its dtype is {column.dtype}")
        if kind == "number":
            return _numbers(column, quantity, missing)
        if kind == "duration":
            return _seconds(column)
        dates, zone = _instants(column, quantity, missing)
        if zone != quantity.zone and not np.isnat(dates).all():
            check_zone(quantity.zone, zone)
        return dates
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {column.name!r} held {kind}s in training, but {error}.") from None


def as_numbers(column: pd.Series, quantity: Quantity) -> np.ndarray:
    """Float64 with NaN for gaps. Dates are seconds since 1970 in UTC."""
    values = as_values(column, quantity)
    return (values - np.datetime64(0, "s")) / np.timedelta64(1, "s") if quantity.kind == "date" else values


def numeric_quantities(frame: pd.DataFrame) -> tuple[Quantity, ...]:
    """What each column holds, for a model that takes no categories."""
    found = infer_quantities([column for _, column in frame.items()], codes=False)
    if None in found:
        raise ValueError(
            f"Column {frame.columns[found.index(None)]!r} holds text or categories, and this estimator takes "
            "numbers and dates. Encode it, or use TabularClassifier or TabularRegressor."
        )
    return tuple(filter(None, found))


def numeric_frame(frame: pd.DataFrame, quantities: Sequence[Quantity]) -> pd.DataFrame:
    """The frame in float64, for a model that takes no gaps. Without `quantities`, training had numbers."""
    numbers = np.empty(frame.shape, order="F")
    for place, (name, column) in enumerate(frame.items()):
        numbers[:, place] = as_numbers(column, quantities[place] if quantities else Quantity())
        if (gaps := np.isnan(numbers[:, place])).any():
            raise ValueError(
                f"Column {name!r} has a gap (NaN): {_first(column, gaps)}. Fill it in, or use "
                "TabularClassifier or TabularRegressor, which take gaps."
            )
    return pd.DataFrame(numbers, columns=frame.columns, copy=False)


def level_name(value: object) -> str:
    """1 and 1.0 are one level, because a gap turns a column of integers into floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def as_levels(column: pd.Series) -> tuple[np.ndarray, list[object]]:
    """Each row's index into the distinct values, or −1 for a gap, and those values."""
    if len(column) == 1:  # pandas takes far longer to find the levels of one row than to read it
        cell = column.array[0]
        codes, values = (np.array([-1]), []) if pd.isna(cell) is True else (np.array([0]), [cell])
    else:
        is_arrow_category = isinstance(column.dtype, pd.ArrowDtype) and is_categorical(column)
        try:
            codes, distinct = (column.astype(object) if is_arrow_category else column).array.factorize()
        except TypeError as error:
            raise TypeError(f"Column {column.name!r} must hold text, numbers or dates: {error}") from None
        values = distinct.tolist()
    return codes, [value.item() if isinstance(value, np.number | np.bool_) else value for value in values]
