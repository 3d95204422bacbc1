"""Read a CSV for the first time: decide how each column is parsed, and which columns and rows are used."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from shallownets.common.words import some
from shallownets.datasets.csv.columns import (
    COUNTER,
    SPELLINGS_CHECKED,
    Values,
    identifier_reason,
    is_row_counter,
    report_respelt,
    report_unread,
    summarise_categories,
    summarise_values,
)
from shallownets.datasets.csv.diagnostics import Diagnostics, TableError
from shallownets.datasets.csv.header import ColumnIndex
from shallownets.datasets.csv.options import CsvOptions, TaskType
from shallownets.datasets.csv.rows import gap_words_among, read_sheet
from shallownets.datasets.csv.summary import DROPPED, ColumnSummary, Role, TableSummary
from shallownets.datasets.csv.totals import total_rows
from shallownets.encoding.inference import FEW_LEVELS, infer_rules, is_category
from shallownets.encoding.rules import ParseRule
from shallownets.encoding.strings import in_threads
from shallownets.encoding.text import ParsedColumn

MIN_ROWS = 10
MAX_CLASSES = 1000


@dataclass(frozen=True)
class CsvTable:
    features: pd.DataFrame  # float64, category or datetime64[us] columns
    target: pd.Series  # float64 or category; empty when the options name no target
    reserved: pd.DataFrame
    identifiers: pd.DataFrame  # the columns that name the rows, whatever their role
    summary: TableSummary

    @classmethod
    def of(cls, values: dict[str, Values], summary: TableSummary) -> Self:
        index, target = pd.RangeIndex(summary.rows), summary.target
        y = pd.Series(values[target], name=target) if target else pd.Series(dtype=float)
        features = {column.name: values[column.name] for column in summary.features}
        reserved = {given: values[name] for given, name in summary.reserved.items()}
        identifiers = {column.name: values[column.name] for column in summary.columns if column.identifier}
        return cls(
            pd.DataFrame(features, index, copy=False),
            y,
            pd.DataFrame(reserved, index),
            pd.DataFrame(identifiers, index, copy=False),
            summary,
        )


def read_table(path: Path | str, options: CsvOptions, reserved: Sequence[str] = ()) -> CsvTable:
    """`reserved` names columns that a split needs. They are features only if `keep` lists them too."""
    # A subclass's other keys have no place in the summary.
    own = CsvOptions(**{key: getattr(options, key) for key in CsvOptions.model_fields})
    return _Reader(Path(path), reserved, Diagnostics(str(path), own)).table()


def inspect(path: Path | str, options: CsvOptions) -> str:
    """What `shallownets inspect` prints. An error shows the columns first, if they could be read."""
    try:
        return read_table(path, options).summary.describe(path)
    except TableError as error:
        if error.summary is None:
            raise
        raise TableError(f"{error.summary.describe(path)}\n\n{error}") from None


class _Reader:
    def __init__(self, path: Path, reserved: Sequence[str], diagnostics: Diagnostics) -> None:
        self.diagnostics, self.options = diagnostics, diagnostics.options
        self.sheet = read_sheet(path, diagnostics)
        self.columns, parts = self.sheet.columns, self.sheet.parts
        self._find_named_columns(reserved)
        rules, self.ambiguous = infer_rules(
            [column for name, column in self.columns.items() if name not in self.categorical],
            self.sheet.delimiter,
            self.options.decimal,
            self.options.date_order,
            unused=self.drop,
            numeric=self.numeric,
        )
        for name in self.zero_is_missing & rules.keys():
            rules[name] = rules[name].model_copy(update={"zero_is_missing": rules[name].kind == "number"})
        self.parsed = dict(
            zip(rules, in_threads(lambda name: self.columns[name].parse(rules[name]), rules), strict=True)
        )
        # A row counter may go on through the totals, and is no part of their arithmetic.
        counters = {name for name, each in self.parsed.items() if self._counts(name, slice(None))}
        self.data = ~total_rows(
            [column for name, column in self.columns.items() if name not in counters],
            {name: each for name, each in self.parsed.items() if name not in counters},
            parts,
        )
        if not self.data.all():
            counters |= {name for name in self.parsed if self._counts(name, self.data)}
        self.counters = counters

    def _counts(self, name: str, rows: np.ndarray | slice) -> bool:
        rule, values, *_ = self.parsed[name]
        is_bare = rule.kind == "number" and rule.notation == "plain" and not rule.unit
        return is_bare and is_row_counter(values[rows], self.sheet.parts[rows])

    def _find_named_columns(self, reserved: Sequence[str]) -> None:
        index, diagnostics, target = ColumnIndex(self.columns), self.diagnostics, self.options.target

        def under(key: str) -> set[str]:
            found = [index.find(name, f"`{key}` names", diagnostics) for name in getattr(self.options, key)]
            return set(filter(None, found))

        self.target = None if target is None else index.find(target, "`target` names", diagnostics)
        if self.target and self.sheet.header.count(self.target) > 1:
            diagnostics.add(f"Two columns are named {self.target!r}, the target. Rename one.")
        under("multiline")
        self.reserved = {
            name: found for name in reserved if (found := index.find(name, "the split needs", diagnostics))
        }
        self.drop, self.keep = under("drop"), under("keep")
        self.categorical, self.numeric = under("categorical"), under("numeric")
        self.zero_is_missing, self.merge_spellings = under("zero_is_missing"), under("merge_spellings")
        for keys, both in (
            ("`drop` and `keep`", self.drop & self.keep),
            ("`categorical` and `numeric`", self.categorical & self.numeric),
        ):
            for name in sorted(both):
                diagnostics.add(f"Column {name!r} is under both {keys}. Take it out of one.")
        if self.target and self.options.task == "regression":
            self.numeric.add(self.target)

    def table(self) -> CsvTable:
        task, kept = self._task_and_rows()
        typed = in_threads(lambda name: self._typed(name, kept, task), self.columns)
        values = {summary.name: column for column, summary in typed}
        columns = tuple(summary for _, summary in typed)
        if self.target:
            self._check_target(self.target, values[self.target], task)
        if not kept.any():
            raise self.diagnostics.error()
        used = [column for column in columns if column.role != "left out"]
        for column in used:
            self._check_cells(column, values[column.name], kept, task)
        self._check_ambiguous(used)
        if not any(column.role == "feature" for column in columns):
            unused = [
                f" {column.name!r} is left out: {column.reason}." for column in columns if column.reason
            ]
            advice = " List under `keep` any that should be used." * bool(unused)
            self.diagnostics.add(
                "It has no column to learn from besides the target." + "".join(unused[:5]) + advice
            )
        labels = self.target if task == "classification" else None
        summary = TableSummary(
            options=self.options,
            target=self.target,
            task=task,
            rows=int(kept.sum()),
            columns=columns,
            rows_left_out=self.sheet.left_out(self.data, kept, self.columns[labels] if labels else None),
            classes=pd.Series(values[labels]).value_counts(sort=False).to_dict() if labels else {},
            reserved=self.reserved,
        )
        self.diagnostics.check(summary)
        return CsvTable.of(values, summary)

    def _quantities(self, name: str, rows: np.ndarray) -> ParsedColumn | None:
        """None for a column of levels. In one that must hold numbers, even a common word is a stray one."""
        parsed = self.parsed.get(name)
        if parsed is None or name in self.numeric:
            return parsed
        return None if is_category(self.columns[name], parsed, rows) else parsed

    def _task_and_rows(self) -> tuple[TaskType | None, np.ndarray]:
        """The task, and a mask of the rows that have a target."""
        if not self.target:
            return None, self.data
        parsed = self._quantities(self.target, self.data)
        task = self.options.task or _likelier_task(parsed)
        if task == "regression" and parsed and parsed.rule.kind == "number":
            return task, self.data & ~np.isnan(parsed.values)
        return task, self.data & ~self.columns[self.target].lacks_level

    def _typed(self, name: str, rows: np.ndarray, task: TaskType | None) -> tuple[Values, ColumnSummary]:
        column, parsed = (
            self.columns[name],
            self._quantities(name, self.data if name == self.target else rows),
        )
        values: Values
        if parsed and (name != self.target or (task == "regression" and parsed.rule.kind == "number")):
            values = parsed.values if rows.all() else parsed.values[rows]
            summary = summarise_values(column, parsed, values)
        else:
            rule = ParseRule(kind="category", zero_is_missing=name in self.zero_is_missing)
            values = column.categories(rule, rows)
            words = {level.lower() for level in values.categories[:7]}
            is_boolean = words and words <= {"true", "false"} and name not in self.categorical
            if is_boolean or name in self.merge_spellings:
                rule = rule.model_copy(update={"merge_spellings": True})
                values = column.categories(rule, rows)
            summary = summarise_categories(column, rule, values)
        return values, self._with_role(summary, values)

    def _with_role(self, summary: ColumnSummary, values: Values) -> ColumnSummary:
        name, filled = summary.name, len(values) - summary.gaps
        if name == self.target:
            return summary.model_copy(update={"role": "target"})
        reason = (
            COUNTER
            if name in self.counters and summary.kind == "number"
            else identifier_reason(summary, values)
        )
        # In a file that was joined to itself, each name stands just twice.
        identifier = bool(reason) or 2 * summary.levels == filled > MIN_ROWS
        if not filled and not (name in self.parsed and self.parsed[name].unread.any()):
            reason = "no values"
        role: Role = "feature"
        if name in self.reserved.values() and name not in self.keep:
            role, reason = "reserved", ""
        elif name in self.drop:
            reason = DROPPED
        elif name in self.keep or name in self.categorical or name in self.numeric:
            reason = ""
        return summary.model_copy(
            update={"role": "left out" if reason else role, "reason": reason, "identifier": identifier}
        )

    def _check_cells(
        self, summary: ColumnSummary, values: Values, kept: np.ndarray, task: TaskType | None
    ) -> None:
        name, is_target = summary.name, summary.role == "target"
        if is_target and task == "regression" and summary.kind == "category":
            return
        rows = self.data if is_target and task == "regression" else kept
        if isinstance(values, pd.Categorical):
            if name in self.numeric:
                self.diagnostics.add(f"Column {name!r} is under `numeric`, but holds no numbers.")
            elif name not in self.categorical and (is_target or summary.levels <= SPELLINGS_CHECKED):
                report_respelt(name, values.categories.tolist(), self.diagnostics)
        if parsed := self._quantities(name, self.data if is_target else kept):
            report_unread(self.columns[name], parsed, rows, self.sheet.rows, self.diagnostics, is_target)

    def _check_ambiguous(self, used: list[ColumnSummary]) -> None:
        doubtful = [column for column in used if column.name in self.ambiguous]
        if numbers := [column for column in doubtful if column.kind == "number"]:
            self.diagnostics.add(
                f"{self.ambiguous[numbers[0].name]!r} has two readings, with a decimal mark or a thousands "
                f'separator, in column {_names(numbers)}. Set `decimal` to "." or ",".',
                decimal=numbers[0].rule.decimal,
            )
        if dates := [column for column in doubtful if column.kind == "date"]:
            self.diagnostics.add(
                f"The dates can be read both ways in column {_names(dates)}, "
                f'as in {self.ambiguous[dates[0].name]!r}. Set `date_order` to "dmy", "mdy" or "ymd".',
                date_order=str(dates[0].rule.date_order),
            )

    def _check_target(self, name: str, values: Values, task: TaskType | None) -> None:
        if isinstance(values, pd.Categorical) and task == "regression":
            what = "dates" if name in self.parsed else "text"
            self.diagnostics.add(
                f"The target {name!r} holds {what}, so it is no quantity.", task="classification"
            )
        elif isinstance(values, pd.Categorical):
            self._check_classes(name, values)
        if len(values) < MIN_ROWS:
            self.diagnostics.add(f"Only {len(values)} rows have a target; at least {MIN_ROWS} are needed.")
        elif (values == values[0]).all():
            self.diagnostics.add(f"The target {name!r} has one value only, so there is nothing to learn.")

    def _check_classes(self, name: str, labels: pd.Categorical) -> None:
        classes = labels.categories
        if len(classes) > min(MAX_CLASSES, len(labels) // 2) and len(labels) >= MIN_ROWS:
            text = f"The target {name!r} has {len(classes)} different values in {len(labels)} rows, "
            text += "too many for classes."
            if classes.str.contains(r"^\W*\d").all():
                self.diagnostics.add(
                    text + " If it is a quantity, the task is regression.", task="regression"
                )
            else:
                self.diagnostics.add(text)
        # NA beside EU and AS is as likely North America as not available. A lone class needs a second, too.
        words = gap_words_among(self.columns[name], self.data)
        if len(classes) > 1:
            are_codes = name in self.categorical or classes.str.fullmatch(r"[A-Z]{2,5}").all()
            words = ["NA"] if are_codes and "NA" in words else []
        if words and len(classes):
            self.diagnostics.add(
                f"The target {name!r} has {words[0]!r}, which may be a class or a gap. "
                "List it under `not_missing` if it is a class, or else under `missing`.",
                not_missing=words[:1],
            )


def _names(columns: list[ColumnSummary]) -> str:
    return some([repr(column.name) for column in columns])


def _likelier_task(parsed: ParsedColumn | None) -> TaskType:
    if parsed is None:
        return "classification"
    values = np.unique(parsed.values[~np.isnan(parsed.values)])
    few = len(values) <= min(FEW_LEVELS / 2, len(parsed.values) / 2)
    return (
        "classification" if few and parsed.rule.kind == "number" and not (values % 1).any() else "regression"
    )
