"""The rule by which a column of text is parsed, as plain data that imports nothing heavy."""

import unicodedata
from typing import Literal

from pydantic import BaseModel

ColumnKind = Literal["number", "date", "category"]
DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]
Notation = Literal["plain", "feet and inches", "h:mm or m:ss", "h:mm:ss"]

BLANKS = " \t\r\n\0\u00a0\u2009\u200b\u202f\u3000\ufeff"
GAP_WORDS = frozenset(
    ["", "NA", "N/A", "na", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "?"]
)
_NOTATIONS: dict[Notation, str] = {
    "plain": "",
    "feet and inches": "feet and inches, in inches",
    "h:mm or m:ss": "h:mm in minutes, or m:ss in seconds",
    "h:mm:ss": "h:mm:ss, in seconds",
}


def tidy(text: str) -> str:
    """Text without the differences that a reader cannot see."""
    return unicodedata.normalize("NFC", text).strip(BLANKS).replace("\u00a0", " ")


class ParseRule(BaseModel, frozen=True):
    """How every cell of one column is read."""

    kind: ColumnKind
    decimal: DecimalMark = "."
    notation: Notation = "plain"
    unit: str = ""
    percent: bool | None = False  # whether the cells have a % sign; None, in format 2 records, takes both
    zero_is_missing: bool = False
    date_order: DateOrder | None = None  # None where no date needed one
    first_year: int = 1969  # of the hundred that a two-digit year can mean
    merge_spellings: bool = False

    def __str__(self) -> str:
        parts = [
            "decimal comma" * (self.kind == "number" and self.decimal == ","),
            _NOTATIONS[self.notation],
            self.unit and f"in {self.unit}",
            "with a % sign" * bool(self.percent),
            "0 is a gap" * self.zero_is_missing,
            {"dmy": "day first", "mdy": "month first", "ymd": "year first", None: ""}[self.date_order],
        ]
        return ", ".join(filter(None, parts))
