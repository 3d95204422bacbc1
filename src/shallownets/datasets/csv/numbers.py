"""Numbers as people write them: decimal commas, grouped thousands, currencies, units, heights and clocks."""

import re
from contextlib import suppress
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shallownets.datasets.csv.arrays import among, holds, matching
from shallownets.datasets.csv.names import BLANKS
from shallownets.datasets.csv.options import Mark
from shallownets.datasets.csv.summary import Notation, Rule

SIGNS = "$€£¥₹₩₽₺₪"
_CURRENCY = rf"[{SIGNS}]|(?:US|[ACR])\$|USD|EUR|GBP|CHF|JPY|CNY"
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–’′″”\u00a0\u2009\u202f", "--''\"\"   "
)
_SWAP_MARKS = bytes.maketrans(b".,", b",.")
_HEIGHT = re.compile(r"""(\d) ?(?:'|ft\.?)(?:[ -]?((?:0?\d|1[01])(?:\.\d+)?) ?(?:"|''|in\.?)?)?""", re.ASCII)
_CLOCK = re.compile(
    r"(\d{1,4}):([0-5]\d(?::[0-5]\d)?(?:[.,]\d+)?)(?: ?([ap])\.?m\.?)?", re.ASCII | re.IGNORECASE
)
GROUP: dict[Mark, Mark] = {".": ",", ",": "."}


def digits_pattern(mark: Mark) -> str:
    """An unsigned number. Groups have three digits, or two as in India, so that 5'11 and 12 34 are none."""
    grouped = "|".join(rf"(?:[{group}][0-9]{{3}})+" for group in (GROUP[mark], " ", "'"))
    indian = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" * (mark == ".")
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{grouped}){indian}"
    return rf"(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?"


@cache
def _quantity(mark: Mark) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<sign>[+-]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[+-]?)(?P<digits>{digits_pattern(mark)})"
        rf"(?P<last>-?) ?(?P<after>%|{_CURRENCY}|(?:[^\W\d_]|[°℃])(?:[^\W\d]|[/²³]){{0,11}})?"
    )


def quantity(text: str, mark: Mark) -> tuple[float, str] | None:
    """A cell's value, and its currency or unit."""
    text = text.translate(_TO_ASCII).strip(BLANKS)
    if bracketed := re.fullmatch(rf"({_CURRENCY})? ?\((.*)\)", text):  # accountants' minus
        text = f"-{bracketed[1] or ''}{bracketed[2]}"
    found = _quantity(mark).fullmatch(text)
    if not found or len(sign := found["sign"] + found["inner"] + found["last"]) > 1:
        return None
    if found["before"] and found["after"]:
        return None
    value = float(sign + re.sub(f"[ '{GROUP[mark]}]", "", found["digits"]).replace(",", "."))
    unit = found["before"] or found["after"] or ""
    return (value / 100, "") if unit == "%" else (value, unit)


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


def clock(text: str) -> tuple[float, Notation] | None:
    """A time or a duration, in its smallest unit."""
    if not (found := _CLOCK.fullmatch(text)) or (found[3] and not 1 <= int(found[1]) <= 12):
        return None
    value: float = int(found[1]) % 12 + 12 * (found[3].lower() == "p") if found[3] else int(found[1])
    parts = found[2].replace(",", ".").split(":")
    for part in parts:
        value = value * 60 + float(part)
    return value, "h:mm:ss" if len(parts) == 2 else "h:mm or m:ss"


def to_number(text: str, rule: Rule) -> float:
    """NaN if the rule does not read the cell."""
    if rule.notation == "feet and inches":
        height = _HEIGHT.fullmatch(text.translate(_TO_ASCII))
        return 12 * int(height[1]) + float(height[2] or 0) if height else np.nan
    if rule.notation != "plain":
        time = clock(text)
        return time[0] if time and time[1] == rule.notation else np.nan
    value, unit = quantity(text, rule.decimal) or (np.nan, "")
    # A currency sign may be left off. A unit may not: 900 beside 1.2k is on another scale.
    optional = not (unit and rule.unit) and is_currency(unit or rule.unit)
    return value if unit == rule.unit or optional else np.nan


def _cast(cells: pa.StringArray, mark: Mark) -> np.ndarray:
    """Raises ArrowInvalid unless each cell is null or a bare number."""
    if mark == ",":
        nulls, offsets, text = cells.buffers()
        swapped = pa.py_buffer(text.to_pybytes().translate(_SWAP_MARKS))
        cells = pa.Array.from_buffers(pa.string(), len(cells), [nulls, offsets, swapped], offset=cells.offset)
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _without(cells: pa.StringArray, hidden: np.ndarray) -> pa.StringArray:
    return pc.if_else(hidden, None, cells)


def read_numbers(chunk: pa.StringArray, rule: Rule, gaps: frozenset[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's value or NaN, and whether it is a gap.

    Arrow converts the common forms in bulk and `to_number` the rest. Both give a cell the same value.
    """
    bare = rule.notation == "plain" and (not rule.unit or is_currency(rule.unit))
    is_gap = among(chunk, gaps)
    if bare:
        with suppress(pa.ArrowInvalid):
            cells = _without(chunk, is_gap) if is_gap.any() else chunk
            return _cast(cells, rule.decimal), is_gap
    cells = pc.utf8_trim(chunk, BLANKS)
    is_gap = among(cells, gaps)
    values, rest = np.full(len(cells), np.nan), ~is_gap
    if bare:
        digits = pc.utf8_trim(cells, rule.unit + BLANKS) if len(rule.unit) == 1 else cells
        common = matching(digits, f"^-?{digits_pattern(rule.decimal)}$") & rest
        digits = digits.filter(common)
        for group in filter(lambda group: holds(digits, group.encode()), (GROUP[rule.decimal], " ", "'")):
            digits = pc.replace_substring(digits, group, "")
        values[common] = _cast(digits, rule.decimal)
        rest &= ~common
    distinct = cells.filter(rest).dictionary_encode()
    parsed = np.array([to_number(text, rule) for text in distinct.dictionary.to_pylist()], dtype=float)
    values[rest] = parsed[distinct.indices.to_numpy()]
    return values, is_gap
