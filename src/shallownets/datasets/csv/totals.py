"""Rows of totals, known by their label, by their arithmetic, or by both."""

from typing import NamedTuple

import numpy as np

from shallownets.datasets.csv.arrays import matching
from shallownets.datasets.csv.column import Column, Reading

_SUMS = (
    "(grand |sub-? ?|sous-)?total(s|e|es|en)?|totaux|totaal|sums?|summa|(gesamt|zwischen)?summe|(ins)?gesamt"
    "|suma|soma|razem|итого|всего|合计|总计|小计|合計|小計|합계"
)
_MEANS = "averages?|avg|mean|median|overall|mittelwert|durchschnitt|moyenne"
_MENTIONS_SUM = rf"(?i)(^|\PL)({_SUMS})($|\PL)"
_MENTIONS_LABEL = rf"(?i)(^|\PL)({_SUMS})($|\PL)|^({_MEANS})($|\PL)"
_IS_LABEL = rf"(?i)^\PL*({_SUMS}|{_MEANS})\PL*$"
# Max is also a name, so these count only beside one of the others.
_MAY_BE_LABEL = rf"(?i)^\PL*({_SUMS}|{_MEANS}|min(imum)?|max(imum)?|sd|std|std?\.? ?dev|count|n)\PL*$"


class Sums(NamedTuple):
    """For each of some rows, how its numbers compare with the sums of the rows above."""

    filled: np.ndarray  # how many are neither zero nor a gap
    matched: np.ndarray  # how many equal the sum
    excess: np.ndarray  # the largest ratio of such a sum to its greatest term; chance seldom gives over 1


def _compare_with_sums(numbers: list[np.ndarray], places: np.ndarray) -> Sums:
    starts = np.append(0, places[:-1] + 1)
    filled, matched, excess = np.zeros((3, len(places)))
    for column in numbers:
        terms = column[: places[-1] + 1]
        if np.isnan(terms.sum()):
            terms = np.where(np.isnan(terms), 0, terms)
        own = terms[places]
        section = np.add.reduceat(terms, starts) - own
        # A subtotal, a grand total, or one that takes in earlier rows at `places` because they are data.
        sums = np.array([section, section.cumsum(), (section + own).cumsum() - own])
        close = np.abs(sums - own) <= np.maximum(1e-3 * np.abs(own), 0.5 * (own % 1 == 0) * (abs(own) > 20))
        match = close.any(axis=0) & (own != 0)
        filled += own != 0
        matched += match
        if match.any():
            sizes = np.abs(terms)
            sizes[places] = 0
            peaks = np.maximum.reduceat(sizes, starts)
            peaks = np.where(close[0], peaks, np.maximum.accumulate(peaks))
            excess = np.maximum(excess, np.abs(own) * match / np.where(peaks > 0, peaks, np.inf))
    return Sums(filled, matched, excess)


def _by_arithmetic(numbers: list[np.ndarray], marked: np.ndarray, labelled: bool) -> np.ndarray:
    """Those of the marked rows that add up the rows above. Without a label, more is asked."""
    with np.errstate(over="ignore", invalid="ignore"):
        filled, matched, excess = _compare_with_sums(numbers, np.flatnonzero(marked))
    most, larger = (matched >= filled / 2) & (matched > 0), excess > 1.01
    found = marked.copy()
    found[marked] = (excess > 3) | most & ((most & larger).any() if labelled else larger & (matched > 1))
    return found


def _says(column: Column, pattern: str) -> np.ndarray:
    found = matching(column.levels.texts, pattern)
    return found[column.levels.codes] if found.any() else np.zeros(len(column.cells), dtype=bool)


def _by_label(columns: list[Column], last: np.ndarray, numeric: bool) -> np.ndarray:
    """Rows such as Total and Mean that end the table, by a label in one of these columns."""
    found = np.zeros_like(last)
    for column in columns:
        levels, codes = column.levels
        # Among categories or numbers, "Total sales" is a label too. Among titles it could be a film.
        loose = _MENTIONS_LABEL if len(levels) <= len(codes) / 2 or numeric else _IS_LABEL
        if matching(levels.take(codes[last]), f"{loose}|{_MAY_BE_LABEL}").any():
            sure = _says(column, loose)
            marked = sure | _says(column, _MAY_BE_LABEL)
            run = np.cumsum(~marked)
            closing = marked & np.isin(run, run[marked & last]) & np.isin(run, run[sure])
            # A category called Average has other rows too.
            found |= (
                closing
                & ~np.isin(codes, codes[marked & ~closing])
                & (np.bincount(codes)[codes] <= last.sum())
            )
    return found


def total_rows(columns: list[Column], readings: dict[str, Reading], parts: np.ndarray) -> np.ndarray:
    """Marks the totals. `parts` tells apart the exports that a file was joined from."""
    first, last = np.diff(parts, prepend=-1) > 0, np.diff(parts, append=parts[-1] + 1) > 0
    texts = [column for column in columns if column.name not in readings]
    mixed = [column for column in columns if column.name in readings and readings[column.name].unread.any()]
    totals = _by_label(texts, last, numeric=False)
    for column in texts if totals.any() else []:  # a company called Total has a country, too
        is_gap = column.is_text_gap[column.levels.codes]
        totals &= is_gap | ~_says(column, r"[\pL\d]") | _says(column, f"{_MENTIONS_LABEL}|{_MAY_BE_LABEL}")
    totals |= _by_label(mixed, last, numeric=True)

    numbers = [reading.values for reading in readings.values() if reading.rule.kind == "number"]
    # Totals stand above their rows too, so everything is tried from the bottom up as well.
    backwards = [values[::-1] for values in numbers]
    totals |= _by_arithmetic(numbers, last, False) | _by_arithmetic(backwards, first[::-1], False)[::-1]
    for column in texts + mixed:
        if (marked := _says(column, _MENTIONS_SUM)).any():
            below, above = (
                _by_arithmetic(numbers, marked, True),
                _by_arithmetic(backwards, marked[::-1], True),
            )
            found = below if below.sum() >= above.sum() else above[::-1]
            # Among many rows of a category called "total", a few add up by chance.
            if (found | totals)[marked].sum() >= marked.sum() / 2:
                totals |= found
    return totals
