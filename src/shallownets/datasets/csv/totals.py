"""Rows whose numbers are the sums or the means of other rows. A label only says where to look."""

from collections.abc import Sequence

import numpy as np

from shallownets.encoding.text import ParsedColumn, TextColumn

_LABELS = (
    "(grand |sub-? ?|sous-)?total(s|e|es|en)?|totaux|totaal|sums?|summa|(gesamt|zwischen)?summe|(ins)?gesamt"
    "|suma|soma|razem|итого|всего|合计|总计|小计|合計|小計|합계"
    "|averages?|avg|mean|overall|mittelwert|durchschnitt|moyenne"
)
_MENTIONS_LABEL = rf"(?i)(^|\PL)({_LABELS})($|\PL)"
_OTHER_STATISTIC = r"(?i)^\PL*(median|min(imum)?|max(imum)?|sd|std|std?\.? ?dev|count)\PL*$"
# The greatest probability that a row of data meets the means by chance, with a label and without one.
_CHANCE = {True: 0.05, False: 1e-3}


def _sums_above(terms: np.ndarray, places: np.ndarray, sections: np.ndarray) -> np.ndarray:
    """(3, places): over each place's section, over all the sections so far, and over all the rows so far."""
    own = terms[places]
    between = np.add.reduceat(terms, np.append(0, places[:-1] + 1), dtype=float) - own
    return np.array([between[sections], between.cumsum(), (between + own).cumsum() - own])


def _last_place(values: np.ndarray) -> np.ndarray:
    """The unit that each value may have been rounded to: 0.01 for 4.25. At least a millionth of the value."""
    units = 10.0 ** -np.arange(10)[:, None]
    is_multiple = np.abs(values / units - np.rint(values / units)) < 1e-6
    return np.maximum((units * is_multiple).max(axis=0), 1e-6 * np.abs(values))


def _summarises(numbers: Sequence[np.ndarray], marked: np.ndarray, labelled: bool) -> np.ndarray:
    """Those of the marked rows that hold sums or means of the rows above. Without a label, more is asked."""
    places = np.flatnonzero(marked)
    starts = np.append(0, places[:-1] + 1)
    # A section is the rows since the last marked one. Marked rows that follow each other share one.
    sections = np.maximum.accumulate(np.arange(len(places)) * (starts < places))
    lengths = np.array([(places - starts)[sections], (places - starts).cumsum(), places])
    filled, sums_met, means_met, excess = np.zeros((4, len(places)))
    chance = np.ones(len(places))
    for column in numbers:
        terms, counts = column[: places[-1] + 1], lengths
        if np.isnan(terms.sum()):
            gaps = np.isnan(terms)
            terms, counts = np.where(gaps, 0, terms), lengths - _sums_above(gaps, places, sections)
        own, sums = terms[places], _sums_above(terms, places, sections)
        filled += own != 0
        tolerance = np.maximum(1e-3 * np.abs(own), 0.5 * (own % 1 == 0) * (np.abs(own) > 20))
        if (close := (np.abs(sums - own) <= tolerance) & (own != 0)).any():
            sums_met += close.any(axis=0)
            # A sum is larger than its greatest term, which chance seldom gives.
            sizes = np.abs(terms)
            sizes[places] = 0
            peaks = np.maximum.reduceat(sizes, starts)
            peaks = np.where(close[0], peaks[sections], np.maximum.accumulate(peaks))
            excess = np.maximum(excess, np.abs(own) * close.any(axis=0) / np.where(peaks > 0, peaks, np.inf))
        means = sums / counts
        if (np.abs(means - own) <= 0.5 + 1e-6 * np.abs(own)).any():
            unit = _last_place(own)
            if (close := (np.abs(means - own) <= 0.501 * unit) & (own != 0)).any():
                means_met += close.any(axis=0)
                spread = np.sqrt(_sums_above(terms**2, places, sections) / counts - means**2)
                chance *= np.where(close, np.fmin(unit / spread, 1), 1).min(axis=0)
    most, larger = (sums_met >= filled / 2) & (sums_met > 0), excess > 1.01
    is_sum = (excess > 3) | most & ((most & larger).any() if labelled else larger & (sums_met > 1))
    is_mean = (means_met >= (filled / 2 if labelled else filled)) & (chance < _CHANCE[labelled])
    found = marked.copy()
    found[marked] = is_sum | is_mean
    return found


def _labelled_totals(numbers: Sequence[np.ndarray], labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Rows such as Min and Max count too, where they follow a total or a mean."""
    marked, places = labels | others, np.arange(len(labels))
    found = _summarises(numbers, marked, True) & labels
    follows = np.maximum.accumulate(places * found) > np.maximum.accumulate(places * ~marked)
    return found | others & follows


@np.errstate(all="ignore")
def total_rows(
    columns: Sequence[TextColumn], parsed: dict[str, ParsedColumn], parts: np.ndarray
) -> np.ndarray:
    """Marks the totals and the means. `parts` tells apart the exports that a file was joined from."""
    numbers = [each.values for each in parsed.values() if each.rule.kind == "number"]
    # Totals stand above their rows too, so everything is tried from the bottom up as well.
    backwards = [values[::-1] for values in numbers]
    first, last = np.diff(parts, prepend=-1) > 0, np.diff(parts, append=parts[-1] + 1) > 0
    totals = _summarises(numbers, last, False) | _summarises(backwards, first[::-1], False)[::-1]
    for column in columns:
        has_words = column.name not in parsed or parsed[column.name].unread.any()
        if has_words and (labels := column.matches(_MENTIONS_LABEL)).any():
            others = column.matches(_OTHER_STATISTIC)
            below = _labelled_totals(numbers, labels, others)
            above = _labelled_totals(backwards, labels[::-1], others[::-1])[::-1]
            found = below if below.sum() >= above.sum() else above
            # Among the rows of a category called "total" or "average", a few add up by chance.
            codes = column.levels[1]
            totals |= found & (np.bincount(codes, found | totals) > np.bincount(codes) / 2)[codes]
    return totals
