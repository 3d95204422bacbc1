"""A file's rows of data as named columns of text, each cell as it was written."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from shallownets.datasets.csv.arrays import is_blank
from shallownets.datasets.csv.furniture import blank_and_note_rows, repeated_headers
from shallownets.datasets.csv.names import BLANKS
from shallownets.datasets.csv.parser import Grid, read_grid
from shallownets.datasets.csv.problems import Problems
from shallownets.datasets.csv.summary import row_list


@dataclass
class Sheet:
    columns: dict[str, pa.ChunkedArray]
    header: list[str]
    delimiter: str
    # Row numbers, as a spreadsheet shows them:
    rows: np.ndarray
    repeated_headers: np.ndarray
    notes: np.ndarray

    @property
    def parts(self) -> np.ndarray:
        """For each row, the number of repeated headers above it."""
        return np.searchsorted(self.repeated_headers, self.rows)


def _with_odd_rows(grid: Grid) -> tuple[pa.Table, np.ndarray]:
    """Every row in its place, padded or cut to the usual width."""
    if not grid.odd:
        return grid.table, grid.rows
    padded = [(cells + [""] * grid.layout.width)[: grid.layout.width] for cells in grid.odd.values()]
    more = pa.table(list(map(list, zip(*padded, strict=True))), schema=grid.table.schema)
    rows = np.append(grid.rows, list(grid.odd))
    return _rows_at(pa.concat_tables([grid.table, more]), np.argsort(rows)), np.sort(rows)


def _rows_at(table: pa.Table, places: np.ndarray) -> pa.Table:
    """Copies nothing where the rows are one unbroken run, as they are in most files."""
    return table[places[0] : places[-1] + 1] if (np.diff(places) == 1).all() else table.take(places)


def _report_ragged(
    grid: Grid, table: pa.Table, rows: np.ndarray, used: np.ndarray, problems: Problems
) -> np.ndarray:
    """Marks the rows whose cells may be in the wrong columns."""
    named = len(grid.layout.header)
    overfull = np.isin(rows, [row for row, cells in grid.odd.items() if "".join(cells[named:]).strip(BLANKS)])
    for cells in table.columns[named:]:
        overfull |= ~is_blank(cells)
    if (overfull := overfull & used).any():
        problems.add(
            f"There are more cells than the header has in {row_list(rows[overfull].tolist())}. "
            "Name every column, and put quotes around a value that holds the delimiter."
        )
    uneven = np.isin(rows, [] if problems.options.ragged_rows else list(grid.odd)) & used & ~overfull
    if uneven.any():
        problems.add(
            f"Rows have {grid.layout.width} cells, but not {row_list(rows[uneven].tolist())}, where values "
            "may be in the wrong columns. Correct that, or set `ragged_rows` if only empty cells at the "
            "end are lacking or extra.",
            ragged_rows=True,
        )
    return overfull | uneven


def read_sheet(path: Path, problems: Problems) -> Sheet:
    grid = read_grid(path, problems)
    table, rows = _with_odd_rows(grid)
    header = (grid.layout.header + [""] * table.num_columns)[: table.num_columns]
    headers = repeated_headers(table.columns, header, rows, problems)
    one_line = {row: cells for row, cells in grid.odd.items() if {"\r", "\n"}.isdisjoint("".join(cells))}
    short = [row for row, cells in one_line.items() if len(cells) <= max(1, len(header) / 2)]
    blank, notes = blank_and_note_rows(table.columns, np.isin(rows, short), headers)
    used = ~(headers | blank | notes)
    if not used.any():
        raise problems.error("It has a header and no rows.")
    # Ragged rows go no further, so that their shifted cells raise no more problems.
    used &= ~_report_ragged(grid, table, rows, used, problems)
    if not used.any():
        raise problems.error()
    table = _rows_at(table, np.flatnonzero(used))
    columns = {
        name: cells
        for name, given, cells in zip(table.column_names, header, table.columns, strict=True)
        if given or not is_blank(cells).all()
    }
    return Sheet(columns, header, grid.layout.delimiter, rows[used], rows[headers], rows[notes])
