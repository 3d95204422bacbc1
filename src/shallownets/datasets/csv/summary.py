"""All that was decided about a CSV and found in it, as plain data."""

from typing import Literal

from pydantic import BaseModel

from shallownets.datasets.csv.options import CsvOptions, DateOrder, Mark, Task
from shallownets.words import counted, some

Kind = Literal["number", "date", "category"]
Notation = Literal["plain", "feet and inches", "h:mm or m:ss", "h:mm:ss"]
Cause = Literal["no target", "total", "repeated header", "note"]

DROPPED = "listed under `drop`"
_CAUSES: dict[Cause, str] = {
    "no target": "without a target",
    "total": "of totals",
    "repeated header": "repeating the header",
    "note": "of notes outside the table",
}
_NOTATIONS: dict[Notation, str] = {
    "plain": "",
    "feet and inches": "feet and inches, in inches",
    "h:mm or m:ss": "h:mm in minutes, or m:ss in seconds",
    "h:mm:ss": "h:mm:ss, in seconds",
}


def row_list(numbers: list[int], count: int | None = None) -> str:
    shown = some([str(number) for number in numbers[:5]], count or len(numbers))
    return f"row{'s' * (len(numbers) > 1)} {shown}"


class Rule(BaseModel, frozen=True):
    """How every cell of one column is read."""

    kind: Kind
    decimal: Mark = "."
    notation: Notation = "plain"
    unit: str = ""
    zero_is_missing: bool = False
    date_order: DateOrder | None = None  # None where no date needed one
    first_year: int = 1969  # of the hundred that a two-digit year can mean
    merge_spellings: bool = False

    def __str__(self) -> str:
        parts = [
            "decimal comma" * (self.kind == "number" and self.decimal == ","),
            _NOTATIONS[self.notation],
            self.unit and f"in {self.unit}",
            "0 is a gap" * self.zero_is_missing,
            {"dmy": "day first", "mdy": "month first", "ymd": "year first", None: ""}[self.date_order],
        ]
        return ", ".join(filter(None, parts))


class ColumnSummary(BaseModel, frozen=True):
    name: str
    role: Literal["feature", "target", "reserved", "left out"]
    rule: Rule
    reason: str = ""  # why it is left out
    gaps: int = 0
    levels: int = 0
    examples: tuple[str, ...] = ()
    # Levels such as 007, TRUE and None, by the value that pandas.read_csv makes of them.
    aliases: dict[str, str] = {}
    spellings: tuple[str, ...] = ()  # the one that stands for each level, where spellings are merged
    thousands_points: bool = False  # whole numbers like 1.234, which pandas.read_csv takes for fractions

    @property
    def kind(self) -> Kind:
        return self.rule.kind


class RowsLeftOut(BaseModel, frozen=True):
    cause: Cause
    count: int
    first: tuple[int, ...]  # row numbers, as a spreadsheet shows them
    words: tuple[str, ...] = ()  # what stood in place of a class


class TableSummary(BaseModel, frozen=True):
    options: CsvOptions
    target: str | None
    task: Task | None
    rows: int
    columns: tuple[ColumnSummary, ...]
    rows_left_out: tuple[RowsLeftOut, ...] = ()
    classes: dict[str, int] = {}  # rows in each, in order of appearance
    reserved: dict[str, str] = {}  # from the name as given to the file's

    @property
    def features(self) -> list[ColumnSummary]:
        return [column for column in self.columns if column.role == "feature"]

    def column_table(self) -> tuple[list[str], list[list[str]]]:
        """A header and a row for each column, in plain text."""
        rows = []
        for column in self.columns:
            details = [counted(column.levels, "level") if column.levels else "", str(column.rule)]
            detail = ", ".join(filter(None, details))
            kind = column.kind + (detail and f" ({detail})")
            use = f"left out: {column.reason}" if column.reason else column.role
            rows.append([column.name, kind, f"{column.gaps:,}", " | ".join(column.examples), use])
        return ["Column", "Read as", "Gaps", "Values", "Use"], rows

    def notices(self) -> list[str]:
        """A line for each reason that columns or rows were left out."""
        by_reason: dict[str, list[str]] = {}
        for column in self.columns:
            if column.reason:
                by_reason.setdefault(column.reason, []).append(repr(column.name))
        lines = [
            f"Left out column{'s' * (len(names) > 1)} {some(names, most=20)}: {reason}."
            for reason, names in by_reason.items()
        ]
        if by_reason.keys() - {DROPPED}:
            lines.append("To use a column that was left out, list it under `keep`.")
        for rows in self.rows_left_out:
            line = f"Left out {counted(rows.count, 'row')} {_CAUSES[rows.cause]}"
            line += f" ({row_list(list(rows.first), rows.count)})."
            if rows.words:
                line += f" If {' or '.join(map(repr, rows.words))} is a class, list it under `not_missing`."
            lines.append(line)
        return lines
