"""Read a CSV into typed columns: for the first time, or by an earlier reading's decisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from shallownets.datasets.csv.arrays import in_threads
from shallownets.datasets.csv.column import Column
from shallownets.datasets.csv.decisions import Decisions
from shallownets.datasets.csv.like import type_cells
from shallownets.datasets.csv.listed import Listed
from shallownets.datasets.csv.names import Names, tidy
from shallownets.datasets.csv.options import CsvOptions, Task
from shallownets.datasets.csv.problems import Problems
from shallownets.datasets.csv.sheet import Sheet, read_sheet
from shallownets.datasets.csv.summary import Cause, RowsLeftOut, TableSummary
from shallownets.datasets.csv.target import gap_words_among, read_target
from shallownets.datasets.csv.totals import total_rows
from shallownets.datasets.csv.typed import Typed, report_unread, typed_categories, typed_values


@dataclass(frozen=True)
class Table:
    features: pd.DataFrame  # float64, category or datetime64[us] columns
    target: pd.Series  # float64 or category; empty when the options name no target
    reserved: pd.DataFrame
    summary: TableSummary


def _as(typed: Typed, role: str, reason: str = "") -> Typed:
    return typed._replace(summary=typed.summary.model_copy(update={"role": role, "reason": reason}))


def _rows_left_out(
    sheet: Sheet, data: np.ndarray, kept: np.ndarray, labels: Column | None
) -> tuple[RowsLeftOut, ...]:
    causes: dict[Cause, np.ndarray] = {
        "repeated header": sheet.repeated_headers,
        "note": sheet.notes,
        "total": sheet.rows[~data],
        "no target": sheet.rows[data & ~kept],
    }
    words = tuple(gap_words_among(labels, data)) if labels else ()
    return tuple(
        RowsLeftOut(
            cause=cause, count=len(rows), first=rows[:5].tolist(), words=words * (cause == "no target")
        )
        for cause, rows in causes.items()
        if len(rows)
    )


def _table(
    columns: dict[str, Typed],
    target: str | None,
    task: Task | None,
    reserved: dict[str, str],
    left_out: tuple[RowsLeftOut, ...],
    problems: Problems,
) -> Table:
    index = pd.RangeIndex(len(next(iter(columns.values())).values))
    y = pd.Series(columns[target].values, name=target) if target else pd.Series(dtype=float)
    summary = TableSummary(
        options=problems.options,
        target=target,
        task=task,
        rows=len(index),
        columns=tuple(typed.summary for typed in columns.values()),
        rows_left_out=left_out,
        classes=y.value_counts(sort=False).to_dict() if task == "classification" else {},
        reserved=reserved,
    )
    problems.check(summary)
    features = {column.name: columns[column.name].values for column in summary.features}
    aside = {given: columns[name].values for given, name in reserved.items()}
    return Table(pd.DataFrame(features, index, copy=False), y, pd.DataFrame(aside, index), summary)


def read_table(path: Path | str, options: CsvOptions, reserved: Sequence[str] = ()) -> Table:
    """`reserved` names columns that a split needs. They are features only if `keep` lists them too."""
    # A subclass's other keys have no place in the summary.
    problems = Problems(
        str(path), CsvOptions(**{key: getattr(options, key) for key in CsvOptions.model_fields})
    )
    sheet = read_sheet(Path(path), problems)
    listed = Listed.find(sheet, reserved, problems)
    decisions = Decisions(sheet, listed, problems)
    data = kept = ~total_rows(list(decisions.columns.values()), decisions.readings, sheet.parts)
    target, task = None, None
    if listed.target:
        target, task, kept = read_target(listed.target, decisions, data)
        if not kept.any():
            raise problems.error()

    def decide(name: str) -> Typed:
        if target and name == listed.target:
            return _as(target, "target")
        typed = decisions.typed(name, kept)
        if name in listed.reserved.values() and name not in listed.keep:
            return _as(typed, "reserved")
        reason = decisions.reason_to_leave_out(typed, data)
        return _as(typed, "left out", reason) if reason else typed

    columns = dict(zip(sheet.columns, in_threads(decide, sheet.columns), strict=True))
    used = [typed for typed in columns.values() if not typed.summary.reason]
    for typed in used:
        if typed.summary.role != "target":
            decisions.check(typed, kept)
    decisions.check_two_readings(used)
    if not any(typed.summary.role == "feature" for typed in used):
        unused = [
            f" {name!r} is left out: {typed.summary.reason}."
            for name, typed in columns.items()
            if typed.summary.reason
        ]
        advice = " List under `keep` any that should be used." * bool(unused)
        problems.add("It has no column to learn from besides the target." + "".join(unused[:5]) + advice)
    labels = decisions.columns[listed.target] if listed.target and task == "classification" else None
    return _table(
        columns, listed.target, task, listed.reserved, _rows_left_out(sheet, data, kept, labels), problems
    )


def read_like(path: Path | str, summary: TableSummary) -> Table:
    """A second file, by the first one's decisions. Its classes are the first's, and then any new ones.

    It needs the features and the target. A reserved column that it lacks is absent from `reserved`.
    """
    problems = Problems(str(path), summary.options)
    sheet = read_sheet(Path(path), problems)
    names = Names(sheet.columns)
    known = [
        c
        for c in summary.columns
        if c.role in ("feature", "target") or (c.role == "reserved" and names.matches(c.name))
    ]
    found = {c.name: names.find(c.name, "the training file has", problems) for c in known}
    if None in found.values():
        raise problems.error()
    cells = {
        name: Column(name, sheet.columns[there], summary.options) for name, there in found.items() if there
    }
    readings = {c.name: cells[c.name].read(c.rule) for c in known if c.kind != "category"}
    # A column that is not used may still hold the label of a total.
    others = [
        Column(name, sheet.columns[name], summary.options) for name in sheet.columns.keys() - found.values()
    ]
    data = kept = ~total_rows([*cells.values(), *others], readings, sheet.parts)
    labels = cells[summary.target] if summary.target and summary.task == "classification" else None
    if labels:
        kept = data & ~labels.is_text_gap[labels.levels.codes]
    elif summary.target:
        kept = data & (readings[summary.target].unread | ~np.isnan(readings[summary.target].values))
    if not kept.any():
        raise problems.error("No row has a target.")
    columns = {}
    for c in known:
        if c.kind == "category":
            typed = typed_categories(cells[c.name], c.rule, kept, c.spellings)
        else:
            report_unread(cells[c.name], readings[c.name], kept, sheet.rows, problems, c.role == "target")
            typed = typed_values(cells[c.name], readings[c.name], kept)
        if c.role == "target" and isinstance(typed.values, pd.Categorical):
            classes = list(dict.fromkeys([*summary.classes, *typed.values.categories]))
            typed = typed._replace(values=typed.values.set_categories(classes))
        columns[c.name] = _as(typed, c.role)
    reserved = {given: name for given, name in summary.reserved.items() if name in columns}
    return _table(
        columns, summary.target, summary.task, reserved, _rows_left_out(sheet, data, kept, labels), problems
    )


def type_like(frame: pd.DataFrame, summary: TableSummary) -> pd.DataFrame:
    """The typed features of rows as the CSV had them. Other columns are ignored, and every row is kept."""
    problems = Problems("The table of rows", summary.options)
    places = {tidy(str(label)): place for place, label in enumerate(frame.columns)}
    names, features = Names(places), {}
    # X must not stand in for a missing x when the model knows both.
    taken = {column.name for column in summary.columns}
    for column in summary.features:
        name = names.find(column.name, "the model needs", problems)
        if name in taken and name != column.name:
            problems.add(f"There is no column {column.name!r}, which the model needs.")
        elif name is not None:
            features[column.name] = type_cells(frame.iloc[:, places[name]], column, problems)
    problems.check()
    return pd.DataFrame(features, frame.index, copy=False)
