"""A table of results: unrounded for programs, and rounded for readers."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from shallownets.reporting.markdown import markdown_rows, markdown_text
from shallownets.words import DASH


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    best: Sequence[bool] | None = None  # None for a column of names


@dataclass(frozen=True)
class Table:
    plain: pd.DataFrame
    columns: list[Column]  # the names first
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


def run_counts(summary: pd.DataFrame) -> Column:
    """How many runs each mean has, and how many of them went wrong."""
    cells = []
    for _, row in summary.iterrows():
        troubles = ", ".join(f"{row[status]} {status}" for status in ("diverged", "stalled") if row[status])
        cells.append(f"{row['runs']} ({troubles})" if troubles else str(row["runs"]))
    return Column("Runs", cells, [False] * len(cells))
