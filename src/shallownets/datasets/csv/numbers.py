"""Numbers as people write them: decimal commas, grouped thousands, currencies, units, heights and clocks."""

import re
from functools import cache

import numpy as np

from shallownets.datasets.csv.names import BLANKS
from shallownets.datasets.csv.options import Mark
from shallownets.datasets.csv.summary import Notation, Rule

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
    value = float(sign + re.sub(f"[ '{GROUP[mark]}]", "", found["digits"]).replace(",", "."))
    if found["before"] and found["after"]:  # $1.2M
        scale = _SCALES.get(found["after"].lower())
        return (value * scale, found["before"]) if scale else None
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
