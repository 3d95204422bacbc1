"""Choose the one rule by which a column is read."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa

from shallownets.datasets.csv.arrays import among, matching, trimmed
from shallownets.datasets.csv.column import Column, Reading
from shallownets.datasets.csv.dates import possible_orders, to_dates
from shallownets.datasets.csv.numbers import GROUP, is_currency, quantity, to_number
from shallownets.datasets.csv.options import Mark
from shallownets.datasets.csv.summary import Notation, Rule

FEW_LEVELS = 20
_SAMPLE = 200
# Steps of the golden ratio follow no period that the rows may have.
_SPREAD = np.sort(np.arange(_SAMPLE) * 0.6180339887 % 1)
_NOTATIONS: list[Notation] = ["feet and inches", "h:mm or m:ss", "h:mm:ss"]


def _sample(column: Column) -> pa.StringArray:
    """Filled cells from all over the column."""
    count = len(column.cells)
    cells = column.cells.take((_SPREAD * count).astype(int)) if count > _SAMPLE else column.cells
    sample = trimmed(cells).combine_chunks()
    sample = sample.filter(~among(sample, column.gap_words))
    if count > _SAMPLE and len(sample) < _SAMPLE / 10:
        texts = column.levels.texts
        return texts.filter(~among(texts, column.gap_words))[:_SAMPLE]
    return sample


def propose(column: Column, mark: Mark) -> Rule | None:
    """The rule for numbers or dates that suits a sample of the cells, or None for text."""
    sample = _sample(column)
    if matching(sample, r"^-?([0-9,]*\.?|[0-9]+(\.[0-9]{3})*[.,])[0-9]+$").all():
        return Rule(kind="number", decimal=mark)
    # 50-, 55-, 60- are age groups, and not negative.
    if not matching(sample, r"\pN").any() or matching(sample, r"^[0-9]+-$").all():
        return None
    texts = sample.to_pylist()
    quantities = [found for text in texts if (found := quantity(text, mark) or quantity(text, GROUP[mark]))]
    units = Counter(unit for _, unit in quantities)
    unit = max(units.keys() - {""}, key=lambda unit: (units[unit], unit), default="")
    # A few values with the same letter after them, such as 2B and 4B, are as well left as categories.
    varied = len({value for value, found in quantities if found == unit}) > 5
    if not (is_currency(unit) or (varied and units[unit] > len(texts) / 2)):
        unit = ""
    cells_read = {Rule(kind="number", decimal=mark, unit=unit): sum(units[key] for key in {unit, ""})}
    for rule in (Rule(kind="number", notation=notation) for notation in _NOTATIONS):
        cells_read[rule] = sum(not np.isnan(to_number(text, rule)) for text in texts)
    cells_read[Rule(kind="date")] = int((~np.isnat(to_dates(sample, possible_orders(sample)[0]))).sum())
    best = max(cells_read, key=cells_read.__getitem__)
    return best if cells_read[best] else None


def wrong_mark(text: str, rule: Rule) -> bool:
    """Whether a cell that the rule does not read is a number under the other decimal mark."""
    other = rule.model_copy(update={"decimal": GROUP[rule.decimal]})
    return rule.kind == "number" and bool(np.isfinite(to_number(text, other)))


def _wrong_order(text: str, rule: Rule) -> bool:
    return rule.kind == "date" and bool(re.match(r"\d\d?([-/.])\d\d?\1\d\d", text))


def is_text(column: Column, reading: Reading, rows: np.ndarray) -> bool:
    """Whether a column is categories or codes, rather than values with some stray words among them."""
    if not (reading.unread & rows).any():
        return False
    words, word_counts = column.tally(reading.unread & rows)
    _, value_counts = column.tally(~np.isnan(reading.values) & rows)
    shown = words[:_SAMPLE].to_pylist()
    if (
        sum(wrong_mark(word, reading.rule) or _wrong_order(word, reading.rule) for word in shown)
        > len(shown) / 2
    ):
        return False
    word_rows, value_rows = word_counts.sum(), value_counts.sum()
    share = word_rows / (word_rows + value_rows)
    if share >= 0.5 and len(words) >= len(value_counts):
        return True
    # 1, 2, 3, more
    few_values = len(value_counts) <= min(FEW_LEVELS, value_rows / 3)
    if few_values and word_counts.max() >= 3 and share >= 0.02:
        return True
    # Tickets: 113803, PC 17599, A/5 21171
    codes = sum(
        bool(re.search(r"\d", word) and re.search(r"^[A-Za-z]*[A-Z]|\d[A-Z]", word)) for word in shown
    )
    whole = reading.rule.kind == "number" and not (reading.values[rows] % 1 > 0).any()
    return bool(whole and codes >= max(5, len(shown) / 2) and share >= 0.05)
