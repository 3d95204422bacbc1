"""Read a CSV into typed columns: for the first time, or by an earlier reading's decisions."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from shallownets.datasets.csv.arrays import in_threads
from shallownets.datasets.csv.assembly import Table, assemble, rows_left_out, with_role
from shallownets.datasets.csv.column import Column
from shallownets.datasets.csv.decisions import Decisions
from shallownets.datasets.csv.like import type_cells
from shallownets.datasets.csv.listed import Listed
from shallownets.datasets.csv.names import Names, tidy
from shallownets.datasets.csv.options import CsvOptions
from shallownets.datasets.csv.problems import Problems
from shallownets.datasets.csv.sheet import read_sheet
from shallownets.datasets.csv.summary import ColumnSummary, TableSummary
from shallownets.datasets.csv.target import read_target
from shallownets.datasets.csv.totals import total_rows
from shallownets.datasets.csv.typed import Typed, report_unread, typed_categories, typed_values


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
            return with_role(target, "target")
        typed = decisions.typed(name, kept)
        if name in listed.reserved.values() and name not in listed.keep:
            return with_role(typed, "reserved")
        reason = decisions.reason_to_leave_out(typed, data)
        return with_role(typed, "left out", reason) if reason else typed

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
    return assemble(
        columns, listed.target, task, listed.reserved, rows_left_out(sheet, data, kept, labels), problems
    )


def _find_again(
    wanted: list[ColumnSummary], names: Names, summary: TableSummary, problems: Problems
) -> dict[str, str]:
    """From the first file's names to those in `names`."""
    first, found = {column.name for column in summary.columns}, {}
    for column in wanted:
        name = names.find(column.name, "the training file has", problems)
        if name in first and name != column.name:  # X must not stand in for x where the first file had both
            problems.add(f"There is no column {column.name!r}, which the training file has.")
        elif name is not None:
            found[column.name] = name
    return found


def read_like(path: Path | str, summary: TableSummary) -> Table:
    """A second file, by the first one's decisions. Its classes are the first's, and then any new ones.

    It needs the features and the target. A reserved column that it lacks is absent from `reserved`.
    """
    problems = Problems(str(path), summary.options)
    sheet = read_sheet(Path(path), problems)
    names = Names(sheet.columns)
    known = [
        column
        for column in summary.columns
        if column.role in ("feature", "target") or (column.role == "reserved" and names.matches(column.name))
    ]
    found = _find_again(known, names, summary, problems)
    if len(found) < len(known):
        raise problems.error()
    cells = {name: Column(name, sheet.columns[there], summary.options) for name, there in found.items()}
    readings = {
        column.name: cells[column.name].read(column.rule) for column in known if column.kind != "category"
    }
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
    for column in known:
        if column.kind == "category":
            typed = typed_categories(cells[column.name], column.rule, kept, column.spellings)
        else:
            report_unread(
                cells[column.name], readings[column.name], kept, sheet.rows, problems, column.role == "target"
            )
            typed = typed_values(cells[column.name], readings[column.name], kept)
        if column.role == "target" and isinstance(typed.values, pd.Categorical):
            classes = list(dict.fromkeys([*summary.classes, *typed.values.categories]))
            typed = typed._replace(values=typed.values.set_categories(classes))
        columns[column.name] = with_role(typed, column.role)
    reserved = {given: name for given, name in summary.reserved.items() if name in columns}
    return assemble(
        columns, summary.target, summary.task, reserved, rows_left_out(sheet, data, kept, labels), problems
    )


def type_like(frame: pd.DataFrame, summary: TableSummary) -> pd.DataFrame:
    """The typed features of rows as the CSV had them. Other columns are ignored, and every row is kept."""
    problems = Problems("The table of rows", summary.options)
    places = {tidy(str(label)): place for place, label in enumerate(frame.columns)}
    found = _find_again(summary.features, Names(places), summary, problems)
    features = {
        column.name: type_cells(frame.iloc[:, places[found[column.name]]], column, problems)
        for column in summary.features
        if column.name in found
    }
    problems.check()
    return pd.DataFrame(features, frame.index, copy=False)
