"""Numbers as people write them: decimal commas, grouped thousands, currencies and percentages."""

import re
from collections.abc import Iterable

_ORNAMENTS = re.compile(r"[\s'’$€£¥]")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_NUMBER = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}([{group}]\d{{2,3}})*[{group}]\d{{3}})([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}


def to_number(text: str, decimal: str) -> float | None:
    """The value of a cell under one decimal mark, or None if it is no number."""
    text = _ORNAMENTS.sub("", text.translate(_FULL_WIDTH)).replace("−", "-")
    if text.startswith("(") and text.endswith(")"):  # accountants' two ways to write a minus
        text = f"-{text[1:-1]}"
    elif text.endswith("-"):
        text = f"-{text[:-1]}"
    digits = text.removesuffix("%")
    if not _NUMBER[decimal].fullmatch(digits):
        return None
    digits = digits.replace("," if decimal == "." else ".", "").replace(",", ".")
    return float(digits) / (100 if text.endswith("%") else 1)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most cells can only be read with; None if no cell tells."""
    votes = {".": 0, ",": 0}
    for cell in cells:
        fits = [mark for mark in votes if to_number(cell, mark) is not None]
        if len(fits) == 1:
            votes[fits[0]] += 1
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def two_readings(cells: Iterable[str]) -> str | None:
    """The first cell, such as 1,234, whose value depends on the decimal mark."""
    for cell in cells:
        readings = {to_number(cell, mark) for mark in ".,"} - {None}
        if len(readings) == 2:
            return cell
    return None
