"""Numbers as people write them: decimal commas, grouped thousands, currencies, units, heights and clocks.

`to_number` defines the value of a cell. `to_numbers` gives the same values for a whole column, and leaves the
common forms to Arrow.
"""

import re
from contextlib import suppress
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shallownets.encoding.rules import BLANKS, DecimalMark, Notation, ParseRule
from shallownets.encoding.strings import among, holds, matching, trimmed

SIGNS = "$€£¥₹₩₽₺₪"
_CURRENCY = rf"[{SIGNS}]|(?:US|[ACR])\$|USD|EUR|GBP|CHF|JPY|CNY"
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–’′″”\u00a0\u2009\u202f", "--''\"\"   "
)
_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9, "bn": 1e9}
_HEIGHT = re.compile(r"""(\d) ?(?:'|ft\.?)(?:[ -]?((?:0?\d|1[01])(?:\.\d+)?) ?(?:"|''|in\.?)?)?""", re.ASCII)
_CLOCK = re.compile(
    r"(\d{1,4}):([0-5]\d(?::[0-5]\d)?(?:[.,]\d+)?)(?: ?([ap])\.?m\.?)?", re.ASCII | re.IGNORECASE
)
OTHER_MARK: dict[DecimalMark, DecimalMark] = {".": ",", ",": "."}


def digits_pattern(mark: DecimalMark) -> str:
    """An unsigned number. Groups have three digits, or two as in India, so that 5'11 and 12 34 are none."""
    grouped = "|".join(rf"(?:[{group}][0-9]{{3}})+" for group in (OTHER_MARK[mark], " ", "'"))
    indian = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" * (mark == ".")
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{grouped}){indian}"
    return rf"(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?"


@cache
def _quantity(mark: DecimalMark) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<sign>[+-]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[+-]?)(?P<digits>{digits_pattern(mark)})"
        rf"(?P<last>-?) ?(?P<after>%|{_CURRENCY}|(?:[^\W\d_]|[°℃])(?:[^\W\d]|[/²³]){{0,11}})?"
    )


def quantity(text: str, mark: DecimalMark) -> tuple[float, str] | None:
    """A cell's value, and its currency or unit."""
    text = text.translate(_TO_ASCII).strip(BLANKS)
    if bracketed := re.fullmatch(rf"({_CURRENCY})? ?\((.*)\)", text):  # accountants' minus
        text = f"-{bracketed[1] or ''}{bracketed[2]}"
    found = _quantity(mark).fullmatch(text)
    if not found or len(sign := found["sign"] + found["inner"] + found["last"]) > 1:
        return None
    value = float(sign + re.sub(f"[ '{OTHER_MARK[mark]}]", "", found["digits"]).replace(",", "."))
    if found["before"] and found["after"]:  # $1.2M
        scale = _SCALES.get(found["after"].lower())
        return (value * scale, found["before"]) if scale else None
    return value, found["before"] or found["after"] or ""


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


def to_number(text: str, rule: ParseRule) -> float:
    """NaN if the rule does not read the cell."""
    if rule.notation == "feet and inches":
        height = _HEIGHT.fullmatch(text.translate(_TO_ASCII))
        return 12 * int(height[1]) + float(height[2] or 0) if height else np.nan
    if rule.notation != "plain":
        time = clock(text)
        return time[0] if time and time[1] == rule.notation else np.nan
    value, unit = quantity(text, rule.decimal) or (np.nan, "")
    is_percent = unit == "%"
    # 77 beside 78% could be on either scale. Zero is the same on both.
    if rule.percent is not None and is_percent != rule.percent and value != 0:
        return np.nan
    if is_percent:
        value, unit = value / 100, ""
    # A currency sign may be left off. A unit may not: 900 beside 1.2k is on another scale.
    optional = not (unit and rule.unit) and is_currency(unit or rule.unit)
    return value if unit == rule.unit or optional else np.nan


def _ends_in_digit(cells: pa.StringArray) -> np.ndarray:
    _, offsets, text = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    if bounds[0] == bounds[-1]:
        return np.zeros(len(cells), dtype=bool)
    last = np.frombuffer(text, np.uint8).take(bounds[1:] - 1, mode="clip")
    return (last - ord("0") < 10) & (bounds[1:] > bounds[:-1])


def _cast(cells: pa.StringArray, mark: DecimalMark, chosen: np.ndarray) -> np.ndarray:
    """For cells without a thousands separator. Raises ArrowInvalid unless each chosen one is a number."""
    _, offsets, text = cells.buffers()
    if mark == ",":
        codes = np.frombuffer(text, np.uint8)
        text = pa.py_buffer(codes + (codes == ord(",")).view(np.uint8) * (ord(".") - ord(",")))
    valid = None
    if not chosen.all():
        valid = pa.py_buffer(np.packbits(np.append(np.zeros(cells.offset, bool), chosen), bitorder="little"))
    cells = pa.Array.from_buffers(pa.string(), len(cells), [valid, offsets, text], offset=cells.offset)
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _read_written(cells: pa.StringArray, rule: ParseRule, bare: bool) -> np.ndarray:
    """Trimmed cells in any form. Python sees only those that are more than grouped digits and a currency."""
    values, rest = np.empty(len(cells)), np.ones(len(cells), dtype=bool)
    if bare:
        digits = pc.utf8_trim(cells, rule.unit + BLANKS) if len(rule.unit) == 1 else cells
        rest = ~matching(digits, f"^-?{digits_pattern(rule.decimal)}$")
        for group in (OTHER_MARK[rule.decimal], " ", "'"):
            if holds(digits, group.encode()):
                digits = pc.replace_substring(digits, group, "")
        values[:] = _cast(digits, rule.decimal, ~rest)
    if rest.any():
        distinct = cells.filter(rest).dictionary_encode()
        parsed = np.array([to_number(text, rule) for text in distinct.dictionary.to_pylist()])
        values[rest] = parsed[distinct.indices.to_numpy()]
    return values


def to_numbers(
    cells: pa.ChunkedArray, rule: ParseRule, gaps: frozenset[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's value or NaN, and a mask of the cells that are neither a number nor one of `gaps`."""
    bare = rule.notation == "plain" and not rule.percent and (not rule.unit or is_currency(rule.unit))
    # Arrow's pool has the pages that the parser has freed, and fresh pages are slow to get.
    values, rest = np.frombuffer(pa.allocate_buffer(8 * len(cells))), np.ones(len(cells), dtype=bool)
    start = 0
    for chunk in cells.chunks if bare else []:
        here, start = slice(start, start + len(chunk)), start + len(chunk)
        chosen = _ends_in_digit(chunk)
        if holds(chunk, OTHER_MARK[rule.decimal].encode()):
            continue
        with suppress(pa.ArrowInvalid):
            values[here] = _cast(chunk, rule.decimal, chosen)
            rest[here] = ~chosen
    rest |= np.isinf(values)  # 1e999
    if rest.any():
        others = trimmed(cells.filter(rest)).combine_chunks()
        filled = ~among(others, gaps)
        values[rest] = np.nan
        rest[rest] = filled
        found = _read_written(others.filter(filled), rule, bare) if filled.any() else np.empty(0)
        values[rest] = np.where(np.isinf(found), np.nan, found)
        rest[rest] = ~np.isfinite(found)
    return values, rest
