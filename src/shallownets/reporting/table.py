"""Runs summarised over seeds, and a table of them: unrounded for programs, and rounded for readers."""

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from shallownets.common.words import DASH
from shallownets.reporting.markdown import markdown_rows, markdown_text
from shallownets.runs.metrics import score_of
from shallownets.runs.run import Run


def as_frame(runs: Sequence[Run], metrics: Mapping[str, Sequence[str]] | None = None) -> pd.DataFrame:
    """A row a run. `metrics` names more of them for some experiments; each gets a column `test_<name>`."""
    rows = []
    for run in runs:
        row = run.model_dump(exclude={"predictions", "history", "curves"})
        row["tuned"] = json.dumps(run.tuned) if run.tuned else None
        rows.append(
            row | {f"test_{name}": score_of(run, name) for name in (metrics or {}).get(run.experiment, ())}
        )
    return pd.DataFrame(rows).astype({"fold": "Int64"})


def summarise(
    runs: pd.DataFrame, keys: Sequence[str], measures: Mapping[str, str], median: bool = False
) -> pd.DataFrame:
    """`measures` gives the column of `runs` behind each of the summary's.

    `runs` counts the runs in the means. A diverged run is among them unless its score overflowed.
    """
    statistics = {"mean": "mean", "sd": "std"} | ({"median": "median"} if median else {})
    columns = {
        f"{name}_{key}": (column, how) for name, column in measures.items() for key, how in statistics.items()
    }
    troubles = {status: runs["status"] == status for status in ("diverged", "stalled")}
    runs = runs.assign(**troubles).astype(dict.fromkeys(measures.values(), float))
    runs.loc[~np.isfinite(runs["test_score"]), list(measures.values())] = np.nan
    counts = {status: (status, "sum") for status in troubles}
    groups = runs.groupby(list(keys), sort=False, dropna=False)
    return groups.agg(runs=("test_score", "count"), **columns, **counts).reset_index()


class TableColumn(NamedTuple):
    heading: str
    cells: Sequence[str]
    best: Sequence[bool] | None = None  # None for a column of names


@dataclass(frozen=True)
class Table:
    plain: pd.DataFrame
    columns: list[TableColumn]  # the names first
    caption: str = ""
    sections: Sequence[str] = ()  # a heading for each row, shown where it changes
    shows_ties: bool = False  # Columns that hold one value stay, where that is what the table is to show.

    @property
    def name_columns(self) -> int:
        return sum(column.best is None for column in self.columns)

    def without_repeats(self) -> "Table":
        """A column that holds one value goes into the caption."""
        kept, notes = [], []
        for column in self.columns:
            if self.shows_ties or len(set(column.cells)) > 1 or len(column.cells) == 1:
                kept.append(column)
            elif column.cells[0] != DASH:
                notes.append(f"{column.heading}: {column.cells[0]}.")
        sections = self.sections if len(set(self.sections)) > 1 else ()
        return replace(
            self, columns=kept, caption=" ".join([self.caption, *notes]).strip(), sections=sections
        )

    def heading_above(self, row: int) -> str:
        changes = self.sections and (row == 0 or self.sections[row] != self.sections[row - 1])
        return self.sections[row] if changes else ""

    def markdown(self) -> str:
        rows = []
        for row in range(len(self.columns[0].cells)):
            if heading := self.heading_above(row):
                rows.append([f"*{markdown_text(heading)}*", *[""] * (len(self.columns) - 1)])
            marks = ["**" * bool(column.best and column.best[row]) for column in self.columns]
            cells = [markdown_text(column.cells[row]) for column in self.columns]
            rows.append([f"{mark}{cell}{mark}" for mark, cell in zip(marks, cells, strict=True)])
        header = [markdown_text(column.heading) for column in self.columns]
        return f"{markdown_text(self.caption)}\n\n{markdown_rows(header, rows, self.name_columns)}"


def _mean_shown(cell: str) -> tuple[str, str]:
    return cell.partition(" ±")[0], cell.partition("×")[2]


def best_of(losses: Sequence[float], cells: Sequence[str], groups: Sequence[Hashable]) -> list[bool]:
    """Marks the lowest loss in each group of cells, and any that reads the same. Infinity never wins."""
    best = [False] * len(cells)
    for group in set(groups):
        entered = [row for row, each in enumerate(groups) if each == group and not np.isnan(losses[row])]
        rows = [row for row in entered if np.isfinite(losses[row])]
        if rows and len(entered) > 1:
            winner = _mean_shown(cells[min(rows, key=losses.__getitem__)])
            for row in rows:
                best[row] = _mean_shown(cells[row]) == winner
    return best


def run_counts(summary: pd.DataFrame) -> TableColumn:
    """How many runs each mean has, and how many of them went wrong."""
    cells = []
    for _, row in summary.iterrows():
        troubles = ", ".join(f"{row[status]} {status}" for status in ("diverged", "stalled") if row[status])
        cells.append(f"{row['runs']} ({troubles})" if troubles else str(row["runs"]))
    return TableColumn("Runs", cells, [False] * len(cells))
