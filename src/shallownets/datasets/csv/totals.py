"""Rows of totals, known by their label, by their arithmetic, or by both."""

import numpy as np

from shallownets.datasets.csv.arrays import matching
from shallownets.datasets.csv.column import Column, Reading

_SUMS = (
    r"(grand |sub-? ?|sous-)?total(s|e|es|en)?|totaux|totaal|sums?|summa|(gesamt|zwischen)?summe|(ins)?gesamt"
    r"|suma|soma|razem|итого|всего|合计|总计|小计|合計|小計|합계"
)
_STATISTICS = r"averages?|avg|mean|median|min(imum)?|max(imum)?|std|st ?dev|count|overall|mittelwert|durchschnitt|moyenne"
_MENTIONS_SUM = rf"(?i)(^|\PL)({_SUMS})($|\PL)"
_IS_LABEL = rf"(?i)^\PL*({_SUMS}|{_STATISTICS})\PL*$"


def _adds_up(numbers: list[np.ndarray], places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For the rows at `places`: whether most of their numbers are sums of rows above, and whether one such
    sum is larger than any of its terms, which chance seldom gives."""
    starts = np.append(0, places[:-1] + 1)
    filled, matched = np.zeros(len(places)), np.zeros(len(places))
    larger = np.zeros(len(places), dtype=bool)
    for column in numbers:
        terms = column[: places[-1] + 1].copy()
        terms[np.isnan(terms)] = 0
        own = terms[places]
        terms[places] = 0
        section = np.add.reduceat(terms, starts)
        # A subtotal, a grand total, or one that takes in earlier rows at `places` because they are data.
        sums = np.array([section, section.cumsum(), (section + own).cumsum() - own])
        match = (np.abs(sums - own) <= 1e-3 * np.abs(own)).any(axis=0) & (own != 0)
        filled += own != 0
        matched += match
        if match.any():
            peaks = np.maximum.reduceat(np.abs(terms), starts)
            peaks = np.where(np.abs(section - own) <= 1e-3 * np.abs(own), peaks, np.maximum.accumulate(peaks))
            larger |= match & (np.abs(own) > 1.01 * peaks) & (peaks > 0)
    return (matched >= filled / 2) & (matched > 0), larger


def _labels(columns: list[Column], pattern: str) -> list[tuple[Column, np.ndarray]]:
    """The columns with a cell that matches, and the marks of those rows."""
    hits = [(column, matching(column.levels.texts, pattern)) for column in columns]
    return [(column, found[column.levels.codes]) for column, found in hits if found.any()]


def _by_arithmetic(numbers: list[np.ndarray], labelled: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Marks the totals of rows above among the `labelled` rows and the `last` of each part of the file."""
    found = np.zeros(len(labelled), dtype=bool)
    places = np.flatnonzero(labelled | last)
    most, larger = _adds_up(numbers, places)
    found[places] = np.where(labelled[places], most | larger, most & larger)
    return found


def total_rows(columns: list[Column], readings: dict[str, Reading], breaks: np.ndarray) -> np.ndarray:
    """Marks the totals. `breaks` are the places of the rows that follow a repeated header."""
    count = len(columns[0].cells)
    numbers = [reading.values for reading in readings.values() if reading.rule.kind == "number"]
    worded = [c for c in columns if c.name not in readings or readings[c.name].unread.any()]
    edges = np.zeros(count + 1, dtype=bool)
    edges[[0, *breaks, count]] = True
    first, last = edges[:-1], edges[1:]

    # A row labelled Total or Mean at an end of the table, if it is unlike the rows of data.
    totals = np.zeros(count, dtype=bool)
    for column, marked in _labels(worded, _IS_LABEL):
        run = np.cumsum(~marked)
        closing = marked & np.isin(run, run[marked & last])
        if (marked & ~closing).any() and column.name not in readings:
            closing &= ~np.isin(column.levels.codes, column.levels.codes[marked & ~closing])
        for other in worded if column.name not in readings else []:
            if other is not column and other.name not in readings:
                named = matching(other.levels.texts, r"[\pL\d]") & ~other.is_text_gap
                closing &= ~(named & ~matching(other.levels.texts, _IS_LABEL))[other.levels.codes]
        # A category that the file is sorted by also ends it, but with many rows of one label.
        repeats = np.bincount(column.levels.codes[closing], minlength=len(column.levels.texts))
        totals |= closing & (repeats <= last.sum())[column.levels.codes]

    numbers = [np.where(totals, np.nan, values) for values in numbers] if totals.any() else numbers
    backwards = [values[::-1] for values in numbers]
    nowhere = np.zeros(count, dtype=bool)
    totals |= _by_arithmetic(numbers, nowhere, last)
    totals |= _by_arithmetic(backwards, nowhere, first[::-1])[::-1]
    for _, marked in _labels(worded, _MENTIONS_SUM):
        below = _by_arithmetic(numbers, marked, nowhere)
        found = max(below, _by_arithmetic(backwards, marked[::-1], nowhere)[::-1], key=np.sum)
        # Among many rows of a category called "total", a few add up by chance.
        if (found | totals)[marked].sum() >= marked.sum() / 2:
            totals |= found
    return totals
