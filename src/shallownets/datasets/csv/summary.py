"""All that was decided about a CSV and found in it, as plain data and in words."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, field_validator

from shallownets.common.words import counted, some
from shallownets.datasets.csv.options import CsvOptions, TaskType
from shallownets.encoding.rules import ColumnKind, ParseRule

Role = Literal["feature", "target", "reserved", "left out"]
Cause = Literal["no target", "total", "repeated header", "note"]

DROPPED = "listed under `drop`"
_CAUSES: dict[Cause, str] = {
    "no target": "without a target",
    "total": "of totals or means",
    "repeated header": "repeating the header",
    "note": "of notes outside the table",
}


def row_list(numbers: list[int], count: int | None = None) -> str:
    shown = some([str(number) for number in numbers[:5]], count or len(numbers))
    return f"row{'s' * (len(numbers) > 1)} {shown}"


def _printable(text: str) -> str:
    """A file's control characters must not reach the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


class ColumnSummary(BaseModel, frozen=True):
    name: str
    role: Role
    rule: ParseRule
    reason: str = ""  # why it is left out
    identifier: bool = False  # whether it names the rows, be it left out or not
    gaps: int = 0
    levels: int = 0
    examples: tuple[str, ...] = ()
    # Levels such as 007, TRUE and None, by the value that pandas.read_csv makes of them.
    aliases: dict[str, str] = {}
    spellings: tuple[str, ...] = ()  # the levels, where they are few or their spellings are merged
    thousands_points: bool = False  # whole numbers like 1.234, which pandas.read_csv takes for fractions
    zone: str | None = None  # of dates: "UTC" if all had a time zone, and "" if none had

    @field_validator("rule", mode="before")
    @classmethod
    def _migrate_format_2(cls, rule: object) -> object:
        """Those rules did not say whether the cells had a % sign, and took a cell with or without one."""
        return {"percent": None} | rule if isinstance(rule, dict) else rule

    @property
    def kind(self) -> ColumnKind:
        return self.rule.kind


class RowsLeftOut(BaseModel, frozen=True):
    cause: Cause
    count: int
    first: tuple[int, ...]  # row numbers, as a spreadsheet shows them
    words: tuple[str, ...] = ()  # what stood in place of a class


class TableSummary(BaseModel, frozen=True):
    options: CsvOptions
    target: str | None
    task: TaskType | None
    rows: int
    columns: tuple[ColumnSummary, ...]
    rows_left_out: tuple[RowsLeftOut, ...] = ()
    classes: dict[str, int] = {}  # rows in each, in order of appearance
    new_classes: tuple[str, ...] = ()  # those of a test file that the training file lacks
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
        if self.new_classes:
            names = some([*map(repr, self.new_classes)])
            lines.append(f"Classes that the training file lacks, and that no model can predict: {names}.")
        return lines

    def describe(self, path: Path | str) -> str:
        """How each column is read, and what is left out, for a terminal."""
        lines = [f"{path}: {counted(self.rows, 'row')}, {counted(len(self.features), 'feature')}"]
        if self.target:
            lines.append(f"Target {self.target!r}: {self.task}{'' if self.options.task else ' (inferred)'}")
        if self.classes:
            classes = [f"{name} ({count:,})" for name, count in self.classes.items()]
            lines.append(f"Classes: {some(classes, most=10)}")
        header, rows = self.column_table()
        table = [[_printable(cell) for cell in row] for row in [header, *rows]]
        widths = [max(map(len, cells)) for cells in zip(*table, strict=True)]
        lines += [
            "",
            *("  ".join(map(str.ljust, row, widths)).rstrip() for row in table),
            "",
            *self.notices(),
        ]
        return "\n".join(map(_printable, lines)).rstrip()
