"""The first reading of a file, which decides each column's rule and whether the column is used."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from shallownets.datasets.csv import identifiers
from shallownets.datasets.csv.arrays import in_threads
from shallownets.datasets.csv.categories import is_boolean, respelt
from shallownets.datasets.csv.column import Column, Reading
from shallownets.datasets.csv.dates import possible_orders
from shallownets.datasets.csv.kinds import is_text, propose
from shallownets.datasets.csv.marks import decimal_marks
from shallownets.datasets.csv.names import Names
from shallownets.datasets.csv.problems import Problems
from shallownets.datasets.csv.sheet import Sheet
from shallownets.datasets.csv.summary import Rule, some
from shallownets.datasets.csv.typed import Typed, report_unread, typed_categories, typed_values

# Among many levels, such as towns, a few respellings do little harm and are bound to occur.
_SPELLINGS_CHECKED = 50


@dataclass
class Listed:
    """The columns that the config names, by their names in the file."""

    target: str | None
    reserved: dict[str, str]
    drop: set[str]
    keep: set[str]
    categorical: set[str]
    zero_is_missing: set[str]
    merge_spellings: set[str]

    @classmethod
    def find(cls, sheet: Sheet, reserved: Sequence[str], problems: Problems) -> "Listed":
        names, options = Names(sheet.columns), problems.options

        def under(key: str) -> set[str]:
            return {
                found
                for name in getattr(options, key)
                if (found := names.find(name, f"`{key}` names", problems))
            }

        target = None if options.target is None else names.find(options.target, "`target` names", problems)
        if target and sheet.header.count(target) > 1:
            problems.add(f"Two columns are named {target!r}, the target. Rename one.")
        under("multiline")
        listed = cls(
            target,
            {name: found for name in reserved if (found := names.find(name, "the split needs", problems))},
            *map(under, ("drop", "keep", "categorical", "zero_is_missing", "merge_spellings")),
        )
        for name in sorted(listed.drop & listed.keep):
            problems.add(f"Column {name!r} is under both `drop` and `keep`. Take it out of one.")
        return listed


class Decisions:
    def __init__(self, sheet: Sheet, listed: Listed, problems: Problems) -> None:
        self.sheet, self.listed, self.problems = sheet, listed, problems
        self.columns = {name: Column(name, cells, problems.options) for name, cells in sheet.columns.items()}
        self.marks, self.guessed = decimal_marks(sheet, listed.drop | listed.categorical, problems)
        readings = zip(self.columns, in_threads(self._read, self.columns.values()), strict=True)
        self.readings = {name: reading for name, reading in readings if reading}
        self.parts = np.searchsorted(sheet.left_out["repeated header"], sheet.rows)

    def _read(self, column: Column) -> Reading | None:
        rule = None if column.name in self.listed.categorical else propose(column, self.marks[column.name])
        if rule and rule.kind == "number" and column.name in self.listed.zero_is_missing:
            rule = rule.model_copy(update={"zero_is_missing": True})
        return column.read(rule) if rule else None

    def reading(self, name: str, rows: np.ndarray) -> Reading | None:
        """None for a column of text."""
        reading = self.readings.get(name)
        return None if reading is None or is_text(self.columns[name], reading, rows) else reading

    def categories(self, name: str, rows: np.ndarray) -> Typed:
        column, listed = self.columns[name], self.listed
        rule = Rule(kind="category", zero_is_missing=name in listed.zero_is_missing)
        typed = typed_categories(column, rule, rows)
        assert isinstance(typed.values, pd.Categorical)
        levels = typed.values.categories[:7].tolist()
        retyped_booleans = is_boolean(levels) and respelt(levels) and name not in listed.categorical
        if name in listed.merge_spellings or retyped_booleans:
            return typed_categories(column, rule.model_copy(update={"merge_spellings": True}), rows)
        return typed

    def typed(self, name: str, rows: np.ndarray) -> Typed:
        reading = self.reading(name, rows)
        return typed_values(self.columns[name], reading, rows) if reading else self.categories(name, rows)

    def reason_to_leave_out(self, typed: Typed, data_rows: np.ndarray) -> str:
        name, filled = typed.summary.name, len(typed.values) - typed.summary.gaps
        if name in self.listed.drop:
            return "listed under `drop`"
        if name in self.listed.keep | self.listed.categorical:
            return ""
        if typed.summary.kind == "category" and filled:
            return identifiers.text_reason(name, typed.summary.levels, filled)
        reading = self.readings.get(name)
        if not filled and not (reading and reading.unread.any()):
            return "no values"
        if reading and reading.rule.kind == "number" and reading.rule.notation == "plain":
            # Rows without a target count here, or they would leave holes in a counter.
            rows = slice(None) if data_rows.all() else data_rows
            return identifiers.number_reason(name, reading.values[rows], self.parts[rows])
        return ""

    def check(self, typed: Typed, rows: np.ndarray) -> None:
        """Reports the problems of a column that is used."""
        name, is_target = typed.summary.name, typed.summary.name == self.listed.target
        if not isinstance(typed.values, pd.Categorical):
            report_unread(
                self.columns[name], self.readings[name], rows, self.sheet.rows, self.problems, is_target
            )
        elif name not in self.listed.categorical and (
            is_target or typed.summary.levels <= _SPELLINGS_CHECKED
        ):
            if pair := respelt(typed.values.categories.tolist()):
                self.problems.add(
                    f"Column {name!r} has both {pair[0]!r} and {pair[1]!r}. List it under `merge_spellings` if "
                    "they are one, or under `categorical` to keep them apart.",
                    merge_spellings=[name],
                )

    def check_two_readings(self, used: list[Typed]) -> None:
        kinds = {typed.summary.name: typed.summary.kind for typed in used}
        if names := [name for name in self.guessed if kinds.get(name) == "number"]:
            self.problems.add(
                f"{self.guessed[names[0]].strip()!r} has two readings, with a decimal mark or a thousands separator, "
                f'in column {some([*map(repr, names)])}. Set `decimal` to "." or ",".',
                decimal=self.marks[names[0]],
            )
        if self.problems.options.date_order:
            return
        dates = [name for name, kind in kinds.items() if kind == "date"]
        orders = {name: possible_orders(self.columns[name].levels.texts) for name in dates}
        if names := [name for name in dates if len(orders[name]) > 1]:
            example = (
                self.columns[names[0]].cells[int(np.isnat(self.readings[names[0]].values).argmin())].as_py()
            )
            self.problems.add(
                f"Day and month can be read both ways in column {some([*map(repr, names)])}, as in {example!r}. "
                'Set `date_order` to "dmy" (day first), "mdy" (month first) or "ymd" (year first).',
                date_order=orders[names[0]][0] or "dmy",
            )
