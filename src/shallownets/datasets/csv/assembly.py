"""Typed columns put together as a table, with its summary."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shallownets.datasets.csv.column import Column
from shallownets.datasets.csv.options import Task
from shallownets.datasets.csv.problems import Problems
from shallownets.datasets.csv.sheet import Sheet
from shallownets.datasets.csv.summary import Cause, RowsLeftOut, TableSummary
from shallownets.datasets.csv.target import gap_words_among
from shallownets.datasets.csv.typed import Typed


@dataclass(frozen=True)
class Table:
    features: pd.DataFrame  # float64, category or datetime64[us] columns
    target: pd.Series  # float64 or category; empty when the options name no target
    reserved: pd.DataFrame
    summary: TableSummary


def with_role(typed: Typed, role: str, reason: str = "") -> Typed:
    return typed._replace(summary=typed.summary.model_copy(update={"role": role, "reason": reason}))


def rows_left_out(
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


def assemble(
    columns: dict[str, Typed],
    target: str | None,
    task: Task | None,
    reserved: dict[str, str],
    left_out: tuple[RowsLeftOut, ...],
    problems: Problems,
) -> Table:
    """Raises the problems, if there are any."""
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
