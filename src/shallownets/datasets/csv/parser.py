"""Split a file into cells of text, and make sure that no quote has hidden a row."""

import csv
import io
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from shallownets.datasets.csv.arrays import holds, matching
from shallownets.datasets.csv.names import BLANKS, Names, column_names
from shallownets.datasets.csv.problems import Problems, shortened
from shallownets.datasets.csv.quotes import holds_rows, is_regular, regular_quotes
from shallownets.datasets.csv.source import Layout, find_layout, read_utf8
from shallownets.datasets.csv.summary import row_list

CHUNK_BYTES = 1 << 22


class Grid(NamedTuple):
    layout: Layout
    table: pa.Table  # the rows of the usual width
    rows: np.ndarray  # their numbers, as a spreadsheet shows them
    odd: dict[int, list[str]]  # the other rows that are not empty, by number


def _parse(
    body: memoryview,
    layout: Layout,
    on_odd_row: Callable[[arrow_csv.InvalidRow], str] | None,
    whole: bool = False,
) -> pa.Table:
    """Without `on_odd_row` it is quicker, but right only where each line is a row of the usual width."""
    names = column_names((layout.header + [""] * layout.width)[: layout.width])
    # Wide rows get larger chunks, or each column would be in thousands of pieces.
    chunk = min(len(body) + 1 if whole else CHUNK_BYTES * (1 + layout.width // 256), 1 << 30)
    return arrow_csv.read_csv(
        pa.BufferReader(pa.py_buffer(body)),
        # Only a single thread knows the number of an odd row.
        arrow_csv.ReadOptions(column_names=names, block_size=chunk, use_threads=not on_odd_row),
        arrow_csv.ParseOptions(
            delimiter=layout.delimiter,
            newlines_in_values=bool(on_odd_row),
            ignore_empty_lines=False,
            invalid_row_handler=on_odd_row,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )


def _count_lines(data: bytes, start: int) -> int:
    returns = data.count(b"\r", start) - data.count(b"\r\n", start) if b"\r" in data else 0
    return data.count(b"\n", start) + returns + (not data.endswith((b"\r", b"\n")))


def _split_lines(data: bytes, layout: Layout) -> Grid | None:
    """None unless each line is a row of the usual width, with its quotes in order."""
    body = memoryview(data)[layout.end :]
    try:
        table = _parse(body, layout, None)
    except pa.ArrowInvalid:
        return None
    if data.find(b'"', layout.end) >= 0:
        if len(table) != _count_lines(data, layout.end):
            return None
        # Within a line, a stray quote does harm only by ending up in a cell or taking a delimiter into one.
        signs = b'"\r\n' + layout.delimiter.encode()
        suspect = any(holds(chunk, signs) for cells in table.columns for chunk in cells.chunks)
        if suspect and not is_regular(body, layout.delimiter):
            return None
    return Grid(layout, table, layout.row + 1 + np.arange(len(table)), {})


def _split_rows(body: memoryview, layout: Layout, problems: Problems) -> Grid:
    texts: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        texts[row.number - 1] = row.text
        return "skip"

    try:
        table = _parse(body, layout, set_aside)
    except pa.ArrowInvalid:  # a row is longer than a chunk, most likely between stray quotes
        table = _parse(body, layout, set_aside, whole=True)
    first, odd = layout.row + 1, {}
    for place, text in texts.items():
        try:
            cells = next(csv.reader(io.StringIO(text, newline=""), delimiter=layout.delimiter), [])
        except csv.Error:
            raise problems.error(
                f"A cell in row {first + place} is too long. Look for stray quotes."
            ) from None
        if "".join(cells).strip(BLANKS):
            odd[first + place] = cells
    return Grid(layout, table, first + np.delete(np.arange(len(table) + len(texts)), list(texts)), odd)


def _report_swallowed_rows(grid: Grid, problems: Problems) -> None:
    layout, names = grid.layout, Names(grid.table.column_names)
    allowed = {match for name in problems.options.multiline for match in names.matches(name)}
    for place, (name, cells) in enumerate(zip(grid.table.column_names, grid.table.columns, strict=True)):
        texts = {layout.row: name}
        if any(holds(chunk, b"\r\n") for chunk in cells.chunks):
            broken = matching(cells, r"[\r\n]")
            texts |= zip(grid.rows[broken].tolist(), cells.filter(broken).to_pylist(), strict=True)
        rows = [row for row, text in texts.items() if holds_rows(text, place, layout.width, layout.delimiter)]
        if rows and name not in allowed:
            problems.add(
                f"Column {shortened(name)!r} has whole rows inside one quoted cell, in {row_list(rows)}. "
                "Remove the stray quotes. If the cell is truly text of several lines, list the column "
                "under `multiline`."
            )


def read_grid(path: Path, problems: Problems) -> Grid:
    data = read_utf8(path, problems)
    layout = find_layout(data, problems.options.target, problems)
    regular_quotes(memoryview(data)[layout.start : layout.end], layout.delimiter, layout.row, problems)
    body = memoryview(data)[layout.end :]
    if not body:
        raise problems.error("It has a header and no rows.")
    grid = _split_lines(data, layout)
    if grid and not any("\n" in name or "\r" in name for name in layout.header):
        return grid
    if data.find(b'"', layout.end) >= 0:
        body = regular_quotes(body, layout.delimiter, layout.row + 1, problems)
    grid = _split_rows(body, layout, problems)
    _report_swallowed_rows(grid, problems)
    return grid
