"""The first reading of a file, which decides each column's rule and whether the column is used."""

import numpy as np
import pandas as pd

from shallownets.datasets.csv import identifiers
from shallownets.datasets.csv.arrays import in_threads
from shallownets.datasets.csv.categories import is_boolean, respelt
from shallownets.datasets.csv.column import Column, Reading
from shallownets.datasets.csv.dates import century_start, possible_orders, to_dates
from shallownets.datasets.csv.kinds import is_text, propose
from shallownets.datasets.csv.listed import Listed
from shallownets.datasets.csv.marks import decimal_marks
from shallownets.datasets.csv.options import DateOrder
from shallownets.datasets.csv.problems import Problems
from shallownets.datasets.csv.sheet import Sheet
from shallownets.datasets.csv.summary import DROPPED, Rule
from shallownets.datasets.csv.typed import Typed, report_unread, typed_categories, typed_values
from shallownets.words import some

# Among many levels, such as towns, a few respellings do little harm and are bound to occur.
_SPELLINGS_CHECKED = 50


class Decisions:
    def __init__(self, sheet: Sheet, listed: Listed, problems: Problems) -> None:
        self.sheet, self.listed, self.problems = sheet, listed, problems
        self.columns = {name: Column(name, cells, problems.options) for name, cells in sheet.columns.items()}
        self.marks, self.guessed = decimal_marks(sheet, listed.drop | listed.categorical, problems)
        proposed = zip(self.columns, in_threads(self._propose, self.columns.values()), strict=True)
        rules = {name: rule for name, rule in proposed if rule}
        self.orders = self._date_orders([name for name, rule in rules.items() if rule.kind == "date"])
        for name, (order, *_) in self.orders.items():
            rules[name] = Rule(
                kind="date", date_order=order, first_year=century_start(sheet.columns[name], order)
            )
        readings = in_threads(lambda name: self.columns[name].read(rules[name]), rules)
        self.readings = dict(zip(rules, readings, strict=True))
        self.parts = sheet.parts

    def _propose(self, column: Column) -> Rule | None:
        rule = None if column.name in self.listed.categorical else propose(column, self.marks[column.name])
        if rule and rule.kind == "number" and column.name in self.listed.zero_is_missing:
            return rule.model_copy(update={"zero_is_missing": True})
        return rule

    def _date_orders(self, names: list[str]) -> dict[str, list[DateOrder | None]]:
        """The orders that each column may have. One that cannot tell follows the others, if they agree."""
        if given := self.problems.options.date_order:
            return {name: [given] for name in names}
        orders = {name: possible_orders(self.columns[name].cells) for name in names}
        shown: list[DateOrder | None] = list(
            {found[0] for found in orders.values() if len(found) == 1 and found[0]}
        )
        return {
            name: shown if len(shown) == 1 and shown[0] in found else found for name, found in orders.items()
        }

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
        booleans = levels and is_boolean(levels) and name not in listed.categorical
        if booleans or name in listed.merge_spellings:
            return typed_categories(column, rule.model_copy(update={"merge_spellings": True}), rows)
        return typed

    def typed(self, name: str, rows: np.ndarray) -> Typed:
        reading = self.reading(name, rows)
        return typed_values(self.columns[name], reading, rows) if reading else self.categories(name, rows)

    def reason_to_leave_out(self, typed: Typed, data_rows: np.ndarray) -> str:
        name, filled = typed.summary.name, len(typed.values) - typed.summary.gaps
        if name in self.listed.drop:
            return DROPPED
        if name in self.listed.keep | self.listed.categorical:
            return ""
        if typed.summary.kind == "category" and filled:
            return identifiers.text_reason(name, typed.summary.levels, filled)
        reading = self.readings.get(name)
        if not filled and not (reading and reading.unread.any()):
            return "no values"
        rule = typed.summary.rule
        if reading and rule.kind == "number" and rule.notation == "plain" and not rule.unit:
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
            return
        checked = name not in self.listed.categorical and (
            is_target or typed.summary.levels <= _SPELLINGS_CHECKED
        )
        if checked and (pair := respelt(typed.values.categories.tolist())):
            self.problems.add(
                f"Column {name!r} has both {pair[0]!r} and {pair[1]!r}. List it under `merge_spellings` if "
                "they are one, or under `categorical` to keep them apart.",
                merge_spellings=[name],
            )

    def check_two_readings(self, used: list[Typed]) -> None:
        kinds = {typed.summary.name: typed.summary.kind for typed in used}
        if names := [name for name in self.guessed if kinds.get(name) == "number"]:
            self.problems.add(
                f"{self.guessed[names[0]].strip()!r} has two readings, with a decimal mark or a thousands "
                f'separator, in column {some([*map(repr, names)])}. Set `decimal` to "." or ",".',
                decimal=self.marks[names[0]],
            )
        if names := [
            name for name, orders in self.orders.items() if kinds.get(name) == "date" and orders[1:]
        ]:
            texts = self.columns[names[0]].levels.texts
            one, other = (to_dates(texts, order) for order in self.orders[names[0]][:2])
            example = texts[int((one.view(np.int64) != other.view(np.int64)).argmax())].as_py()
            self.problems.add(
                f"Day and month can be read both ways in column {some([*map(repr, names)])}, as in "
                f'{example!r}. Set `date_order` to "dmy", "mdy" or "ymd".',
                date_order=str(self.orders[names[0]][0]),
            )
