"""Dates, with or without a time and a time zone."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shallownets.encoding.numbers import clock
from shallownets.encoding.rules import DateOrder
from shallownets.encoding.strings import matching, trimmed

_NAMES = "january february march april may june july august september october november december".split()
_MONTHS = {name[:length]: number for number, name in enumerate(_NAMES, 1) for length in (3, 9)} | {"sept": 9}
_ISO = r"^(\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?)?$"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp]\.?[Mm]\.?)?"
_ZONE = r"Z|UTC|GMT|[+-]\d\d(?::?\d\d)?"
_PARTS = rf"^(?P<day>.{{5,32}}?)(?:(?:T|,? +)(?P<time>{_TIME}) ?(?P<zone>{_ZONE})?)?$"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _MONTH, _YEAR = r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<m>[a-z]{3,9})\.?", r"(?P<y>\d{4})"
_LAYOUTS = [
    re.compile(layout, re.ASCII)
    for layout in (
        rf"{_YEAR}([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)",
        rf"{_YEAR}年(?P<m>\d\d?)月(?P<d>\d\d?)日",
        r"(?P<y>(?:19|20)\d\d)[-/](?P<m>\d\d)",
        r"(?P<m>\d\d?)/(?P<y>(?:19|20)\d\d)",
        rf"{_WEEKDAY}{_DAY}\.?[-/ ]?{_MONTH},?[-/ ]?(?P<y>\d{{4}}|\d\d)",
        rf"{_WEEKDAY}{_MONTH}[- ]{_DAY},?[- ]{_YEAR}",
        rf"{_YEAR}[-/ ]{_MONTH}[-/ ]{_DAY}",
        rf"{_MONTH},?[- ]{_YEAR}",
    )
]
# With points, a short year needs two digits throughout: 1.2.10 is a version. Likewise 10-2-3 is a score.
_UNORDERED = re.compile(
    r"(?!\d\.\d+\.\d\d$|\d+\.\d\.\d\d$)(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d|(?<=/)\d)", re.ASCII
)
NO_DATE = np.datetime64("NaT", "us")


def _day(text: str, order: DateOrder | None, first_year: int) -> np.datetime64:
    if order and (found := _UNORDERED.fullmatch(text)):
        parts = dict(zip(order, found.group(1, 3, 4), strict=True))
    else:
        matches = (layout.fullmatch(text.lower()) for layout in _LAYOUTS)
        parts = next((match.groupdict() for match in matches if match), {"y": "", "m": ""})
    month = int(parts["m"]) if parts["m"].isdigit() else _MONTHS.get(parts["m"])
    if not month or len(parts["y"]) < 2:
        return NO_DATE
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year = first_year + (year - first_year) % 100
    try:
        return np.datetime64(f"{year:04}-{month:02}-{int(parts.get('d', 1)):02}", "us")
    except ValueError:
        return NO_DATE


def _time_of_day(text: str) -> float:
    """Seconds since midnight."""
    value, notation = clock(text or "0:00") or (np.nan, "")
    seconds = value if notation == "h:mm:ss" else value * 60
    return seconds if seconds <= 86400 else np.nan


def _zone_offset(text: str) -> float:
    digits = text.strip("ZUTCGM+-").replace(":", "").ljust(4, "0")
    return (int(digits[:2]) * 3600 + int(digits[2:]) * 60) * (-1 if text.startswith("-") else 1)


def _distinct(texts: pa.StringArray) -> tuple[list[str], np.ndarray]:
    encoded = texts.fill_null("").dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def iso_dates(cells: pa.ChunkedArray) -> np.ndarray | None:
    """What `to_dates` gives, but at once, if each cell is empty or in ISO 8601 without a zone."""
    if not pc.all(pc.match_substring_regex(cells, _ISO)).as_py():
        return None
    try:
        return pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.timestamp("us")).to_numpy().copy()
    except pa.ArrowInvalid:
        return None


def to_dates(texts: pa.StringArray, order: DateOrder | None, first_year: int = 1969) -> np.ndarray:
    """Instants in microseconds, or NaT. A time with a zone is given in UTC.

    Without an order, dates like 01/02/2024 are not read.
    """
    # Days, times and zones each repeat far more than whole cells do.
    (days, by_day), (times, by_time), (zones, by_zone) = map(
        _distinct, pc.extract_regex(texts, _PARTS).flatten()
    )
    midnights = np.array([_day(day, order, first_year) for day in days], dtype="datetime64[us]")[by_day]
    seconds = np.array([*map(_time_of_day, times)])[by_time] - np.array([*map(_zone_offset, zones)])[by_zone]
    return midnights + np.round(seconds * 1e6).astype("timedelta64[us]")


def zone_of(texts: pa.StringArray) -> str | None:
    """ "UTC" if all of these dates have a time zone, "" if none has, and None if only some have."""
    zoned = matching(texts, rf"{_TIME} ?({_ZONE})$")
    return "" if not zoned.any() else "UTC" if zoned.all() else None


def possible_orders(cells: pa.StringArray | pa.ChunkedArray) -> list[DateOrder | None]:
    """The orders of day, month and year that read the most cells. Two that give the same dates count once."""
    unordered = cells.filter(pc.match_substring_regex(cells, r"^\W*\d\d?[-/.]\d\d?[-/.]\d")).unique()
    days = pc.replace_substring_regex(trimmed(unordered), r"[T, ].*", "").unique()
    if not len(days):
        return [None]
    orders: list[DateOrder] = ["dmy", "mdy", "ymd"]
    parsed = {order: to_dates(days, order) for order in orders}
    unread = {order: np.isnat(dates).sum() for order, dates in parsed.items()}
    best = {
        parsed[order].tobytes(): order for order in reversed(orders) if unread[order] == min(unread.values())
    }
    return [order for order in orders if order in best.values()]


def century_start(cells: pa.ChunkedArray, order: DateOrder | None) -> int:
    """Where the century of two-digit years starts: midway through the longest stretch that no date is in.

    A fixed start would tear a column in two, with 68 a hundred years after 69.
    """
    short = cells.filter(pc.invert(pc.match_substring_regex(cells, r"^\W*\d{4}|[-/. ]\d{4}([T, ]|$)")))
    dates = to_dates(trimmed(short.unique()), order)
    years = np.unique((dates[~np.isnat(dates)].astype("datetime64[Y]").astype(int) + 1970) % 100)
    if not len(years):
        return 1969
    stretches = np.diff(years, append=years[0] + 100)
    return 1900 + int(years[stretches.argmax()] + (stretches.max() + 1) // 2) % 100
