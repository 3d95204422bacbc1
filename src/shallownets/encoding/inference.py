"""Type inference: choose the rule by which each column of text is parsed.

A cell such as 1,234 or 01/02/2024 has two meanings. Other cells settle it, in its column or in the rest of
the table. Where none does, the caller is told, and asks the user.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shallownets.encoding.dates import century_start, possible_orders, to_dates
from shallownets.encoding.numbers import OTHER_MARK, SIGNS, digits_pattern, is_currency, quantity, to_number
from shallownets.encoding.rules import DateOrder, DecimalMark, Notation, ParseRule
from shallownets.encoding.strings import among, flags, holds, in_threads, matching, trimmed
from shallownets.encoding.text import ParsedColumn, TextColumn

FEW_LEVELS = 20
_SAMPLE = 200  # cells that choose a column's rule
_MARK_SAMPLE = 1000  # cells that choose its decimal mark
# Steps of the golden ratio follow no period that the rows may have.
_SPREAD = np.sort(np.arange(_SAMPLE) * 0.6180339887 % 1)
_NOTATIONS: list[Notation] = ["feet and inches", "h:mm or m:ss", "h:mm:ss"]
_NUMBER = {mark: rf"^[\s(+\-−{SIGNS}A-Z]*{digits_pattern(mark)}[^0-9.,]*$" for mark in OTHER_MARK}


class InferredRules(NamedTuple):
    rules: dict[str, ParseRule]  # of the columns that may hold numbers or dates
    ambiguous: dict[
        str, str
    ]  # for each column whose rule is one of two that fit, a cell that they read apart


def infer_rules(
    columns: Sequence[TextColumn],
    delimiter: str = ",",
    decimal: DecimalMark | None = None,
    date_order: DateOrder | None = None,
    unused: Collection[str] = (),
    numeric: Collection[str] = (),
) -> InferredRules:
    """The `unused` columns have no say in the others' decimal mark. The `numeric` ones are never codes."""
    cells = {column.name: column.cells for column in columns}
    marks, doubtful = (
        (dict.fromkeys(cells, decimal), {}) if decimal else decimal_marks(cells, delimiter, unused)
    )
    proposed = in_threads(lambda each: _propose(each, marks[each.name], each.name in numeric), columns)
    rules = {name: rule for name, rule in zip(cells, proposed, strict=True) if rule}
    ambiguous = {
        name: doubtful[name].strip() for name in doubtful if name in rules and rules[name].kind == "number"
    }
    dates = {name: cells[name] for name, rule in rules.items() if rule.kind == "date"}
    orders: dict[str, list[DateOrder | None]] = (
        {name: [date_order] for name in dates} if date_order else _date_orders(dates)
    )
    for name, (order, *others) in orders.items():
        rules[name] = ParseRule(kind="date", date_order=order, first_year=century_start(cells[name], order))
        if others:
            texts = trimmed(cells[name].unique())
            one, other = (to_dates(texts, each).view(np.int64) for each in (order, others[0]))
            ambiguous[name] = texts[int((one != other).argmax())].as_py()
    return InferredRules(rules, ambiguous)


def _sample(column: TextColumn) -> pa.StringArray:
    """Filled cells from all over the column."""
    count = len(column.cells)
    cells = column.cells.take((_SPREAD * count).astype(int)) if count > _SAMPLE else column.cells
    sample = trimmed(cells).combine_chunks()
    sample = sample.filter(~among(sample, column.gap_words))
    if count > _SAMPLE and len(sample) < _SAMPLE / 10:
        texts = column.levels[0]
        return texts.filter(~among(texts, column.gap_words))[:_SAMPLE]
    return sample


def _is_zero_padded(column: TextColumn, sample: pa.StringArray, mark: DecimalMark) -> bool:
    """Whether it holds codes such as 01067 or 008.4: as many digits before any point, and a leading 0."""
    first = re.match(r"[0-9]{2,}", sample[0].as_py()) if len(sample) else None
    if not first or not matching(sample, code := rf"^[0-9]{{{len(first[0])}}}([{mark}][0-9]+)?$").all():
        return False
    padded = any(holds(chunk, b" \t") for chunk in column.cells.chunks)
    if not flags(pc.starts_with(trimmed(column.cells) if padded else column.cells, "0")).any():
        return False
    texts = column.levels[0]
    return bool((matching(texts, code) | among(texts, column.gap_words)).all())


def _propose(column: TextColumn, mark: DecimalMark, numeric: bool) -> ParseRule | None:
    """The rule for numbers or dates that suits a sample of the cells, or None for text."""
    sample = _sample(column)
    if matching(sample, r"^-?([0-9,]*\.?|[0-9]+(\.[0-9]{3})*[.,])[0-9]+$").all():
        is_code = not numeric and _is_zero_padded(column, sample, mark)
        return None if is_code else ParseRule(kind="number", decimal=mark)
    # 50-, 55-, 60- are age groups, and not negative.
    if not matching(sample, r"\pN").any() or matching(sample, r"^[0-9]+-$").all():
        return None
    texts = sample.to_pylist()
    quantities = [
        found for text in texts if (found := quantity(text, mark) or quantity(text, OTHER_MARK[mark]))
    ]
    units = Counter(unit for _, unit in quantities)
    unit = max(units.keys() - {"", "%"}, key=lambda unit: (units[unit], unit), default="")
    # A few values with the same letter after them, such as 2B and 4B, are as well left as categories.
    varied = len({value for value, found in quantities if found == unit}) > 5
    if not (is_currency(unit) or (varied and units[unit] > len(texts) / 2)):
        unit = ""
    percent = units["%"] > sum(value != 0 for value, found in quantities if found != "%")
    plain = ParseRule(kind="number", decimal=mark, unit="" if percent else unit, percent=percent)
    cells_read = {plain: sum(units[key] for key in {unit, "", "%"})}
    for rule in (ParseRule(kind="number", notation=notation) for notation in _NOTATIONS):
        cells_read[rule] = sum(not np.isnan(to_number(text, rule)) for text in texts)
    cells_read[ParseRule(kind="date")] = int((~np.isnat(to_dates(sample, possible_orders(sample)[0]))).sum())
    best = max(cells_read, key=cells_read.__getitem__)
    return best if cells_read[best] else None


def _date_orders(columns: dict[str, pa.ChunkedArray]) -> dict[str, list[DateOrder | None]]:
    """The orders that each column may have. One that cannot tell follows the others, if they agree."""
    orders = {name: possible_orders(cells) for name, cells in columns.items()}
    shown: list[DateOrder | None] = list(
        {found[0] for found in orders.values() if len(found) == 1 and found[0]}
    )
    return {name: shown if len(shown) == 1 and shown[0] in found else found for name, found in orders.items()}


@dataclass
class _MarkCounts:
    """Counts of a column's first cells that have a point or a comma."""

    only: dict[DecimalMark, int]  # those that only this mark can read
    either: dict[DecimalMark, int]  # those that both can, by the character that they hold
    example: str = ""  # one of the latter

    @property
    def leader(self) -> DecimalMark | None:
        return max(self.only, key=self.only.__getitem__) if any(self.only.values()) else None


def _count_marks(cells: pa.ChunkedArray) -> _MarkCounts:
    parts, count = [], 0
    for chunk in [*cells[:_MARK_SAMPLE].chunks, *cells[_MARK_SAMPLE:].chunks]:
        if count < _MARK_SAMPLE and holds(chunk, b".,"):
            parts.append(chunk.filter(matching(chunk, "[.,]"))[: _MARK_SAMPLE - count])
            count += len(parts[-1])
    nothing = _MarkCounts({".": 0, ",": 0}, {".": 0, ",": 0})
    if not count:
        return nothing
    sample = pa.concat_arrays(parts)
    if holds(sample, b"\xc2\xe2"):
        sample = pc.replace_substring_regex(sample, "[\u00a0\u2009\u202f’]", " ")
    point, comma = matching(sample, _NUMBER["."]), matching(sample, _NUMBER[","])
    if (point | comma).sum() <= count / 2:  # text, of which a few cells happen to look like numbers
        return nothing
    both = sample.filter(point & comma).to_pylist()
    commas = sum("," in text for text in both)
    only: dict[DecimalMark, int] = {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}
    return _MarkCounts(only, {".": len(both) - commas, ",": commas}, both[0] if both else "")


def _file_mark(columns: list[_MarkCounts], delimiter: str) -> DecimalMark | None:
    """The mark for cells that have two meanings. A few odd cells are never enough to choose it."""
    only = {mark: sum(column.only[mark] for column in columns) for mark in OTHER_MARK}
    doubtful = [column for column in columns if column.example]
    # Semicolons come from places that write 1.234 for a thousand and more. Elsewhere it is a fraction.
    points_only = delimiter != ";" and not any(column.either[","] for column in doubtful)
    most = max((sum(column.either.values()) for column in doubtful), default=0)
    for mark, other in OTHER_MARK.items():
        if only[mark] >= max(3, most / 10, 10 * only[other]):
            return mark
    return "." if points_only and only[","] <= only["."] else None


def decimal_marks(
    columns: dict[str, pa.ChunkedArray], delimiter: str = ",", unused: Collection[str] = ()
) -> tuple[dict[str, DecimalMark], dict[str, str]]:
    """Each column's mark, and a cell of each column in which it is only a guess."""
    chunks = (chunk for cells in columns.values() for chunk in cells.chunks)
    if delimiter != ";" and not any(holds(chunk, b",") for chunk in chunks):
        return dict.fromkeys(columns, "."), {}
    counts = dict(zip(columns, in_threads(_count_marks, columns.values()), strict=True))
    shared = _file_mark([found for name, found in counts.items() if name not in unused], delimiter)
    likelier: DecimalMark = "," if delimiter == ";" else "."
    # With no sign of a decimal comma in the file, $1,234 has one sensible meaning.
    no_commas = likelier == "." and not any(found.only[","] for found in counts.values())
    marks, guessed = {}, {}
    for name, found in counts.items():
        # A column may differ from the rest of the file, but not by a few cells: 20,22 may be a list.
        enough = min(len(columns[name]), _MARK_SAMPLE) / 2 if shared else 0
        if found.leader and found.only[found.leader] > max(sum(found.either.values()), enough):
            marks[name] = found.leader
        else:
            marks[name] = shared or likelier
            if not shared and found.example and not (no_commas and re.match(r"\W*[$£¥]", found.example)):
                guessed[name] = found.example
    return marks, guessed


def is_number_with(text: str, rule: ParseRule, **changes: object) -> bool:
    """Whether a cell would be a number if the rule were changed so."""
    return rule.kind == "number" and bool(np.isfinite(to_number(text, rule.model_copy(update=changes))))


def _is_miswritten(text: str, rule: ParseRule) -> bool:
    """Whether a cell that the rule does not read is a value with another mark, % sign or order."""
    if rule.kind == "date":
        return bool(re.match(r"\d\d?([-/.])\d\d?\1\d\d", text))
    return any(is_number_with(text, rule, decimal=mark, percent=None) for mark in OTHER_MARK)


def is_category(column: TextColumn, parsed: ParsedColumn, rows: np.ndarray) -> bool:
    """Whether a column holds levels or codes, rather than values with some stray words among them."""
    if not (parsed.unread & rows).any():
        return False
    words, word_counts = column.tally(parsed.unread & rows)
    _, value_counts = column.tally(~np.isnan(parsed.values) & rows)
    shown = words[:_SAMPLE].to_pylist()
    if sum(_is_miswritten(word, parsed.rule) for word in shown) > len(shown) / 2:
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
    whole = parsed.rule.kind == "number" and not (parsed.values[rows] % 1 > 0).any()
    return bool(whole and codes >= max(5, len(shown) / 2) and share >= 0.05)
