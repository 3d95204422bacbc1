"""Split a file into rows and cells of text, and make sure that no quote has hidden a row.

A parser takes a stray quote for the start of a long cell, and the rows after it vanish.
"""

import csv
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from shallownets.datasets.csv.diagnostics import Diagnostics, shortened
from shallownets.datasets.csv.header import ColumnIndex, Header, find_header, read_utf8, unique_names
from shallownets.datasets.csv.summary import row_list
from shallownets.encoding.rules import BLANKS
from shallownets.encoding.strings import holds, matching

CHUNK_BYTES = 1 << 22
_BREAK = r"\r\n|\r|\n"


class Grid(NamedTuple):
    header: Header
    table: pa.Table  # the rows of the usual width
    rows: np.ndarray  # their numbers, as a spreadsheet shows them
    odd: dict[int, list[str]]  # the other rows that are not empty, by number


def read_grid(path: Path, diagnostics: Diagnostics) -> Grid:
    data = read_utf8(path, diagnostics)
    header = find_header(data, diagnostics.options.target, diagnostics)
    _regular_quotes(memoryview(data)[header.start : header.end], header.delimiter, header.row, diagnostics)
    body = memoryview(data)[header.end :]
    if not body:
        raise diagnostics.error("It has a header and no rows.")
    grid = _split_lines(data, header)
    if grid and not any("\n" in name or "\r" in name for name in header.names):
        return grid
    if data.find(b'"', header.end) >= 0:
        body = _regular_quotes(body, header.delimiter, header.row + 1, diagnostics)
    grid = _split_rows(body, header, diagnostics)
    _report_swallowed_rows(grid, diagnostics)
    return grid


def _parse(
    body: memoryview,
    header: Header,
    on_odd_row: Callable[[arrow_csv.InvalidRow], str] | None,
    whole: bool = False,
) -> pa.Table:
    """Without `on_odd_row` it is quicker, but right only where each line is a row of the usual width."""
    names = unique_names((header.names + [""] * header.width)[: header.width])
    # Wide rows get larger chunks, or each column would be in thousands of pieces.
    chunk = min(len(body) + 1 if whole else CHUNK_BYTES * (1 + header.width // 256), 1 << 30)
    return arrow_csv.read_csv(
        pa.BufferReader(pa.py_buffer(body)),
        # Only a single thread knows the number of an odd row.
        arrow_csv.ReadOptions(column_names=names, block_size=chunk, use_threads=not on_odd_row),
        arrow_csv.ParseOptions(
            delimiter=header.delimiter,
            newlines_in_values=bool(on_odd_row),
            ignore_empty_lines=False,
            invalid_row_handler=on_odd_row,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )


def _count_lines(data: bytes, start: int) -> int:
    returns = data.count(b"\r", start) - data.count(b"\r\n", start) if b"\r" in data else 0
    return data.count(b"\n", start) + returns + (not data.endswith((b"\r", b"\n")))


def _split_lines(data: bytes, header: Header) -> Grid | None:
    """None unless each line is a row of the usual width, with its quotes in order."""
    body = memoryview(data)[header.end :]
    try:
        table = _parse(body, header, None)
    except pa.ArrowInvalid:
        return None
    if data.find(b'"', header.end) >= 0:
        if len(table) != _count_lines(data, header.end):
            return None
        # Within a line, a stray quote does harm only by ending up in a cell or taking a delimiter into one.
        signs = b'"\r\n' + header.delimiter.encode()
        suspect = any(holds(chunk, signs) for cells in table.columns for chunk in cells.chunks)
        if suspect and not _is_regular(body, header.delimiter):
            return None
    return Grid(header, table, header.row + 1 + np.arange(len(table)), {})


def _split_rows(body: memoryview, header: Header, diagnostics: Diagnostics) -> Grid:
    texts: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        texts[row.number - 1] = row.text
        return "skip"

    try:
        table = _parse(body, header, set_aside)
    except pa.ArrowInvalid:  # a row is longer than a chunk, most likely between stray quotes
        table = _parse(body, header, set_aside, whole=True)
    first, odd = header.row + 1, {}
    for place, text in texts.items():
        try:
            cells = next(csv.reader(io.StringIO(text, newline=""), delimiter=header.delimiter), [])
        except csv.Error:
            raise diagnostics.error(
                f"A cell in row {first + place} is too long. Look for stray quotes."
            ) from None
        if "".join(cells).strip(BLANKS):
            odd[first + place] = cells
    return Grid(header, table, first + np.delete(np.arange(len(table) + len(texts)), list(texts)), odd)


def _is_regular(data: memoryview, delimiter: str) -> bool:
    """Whether every cell that starts with a quote ends with one, with no padding around it."""
    ends = rf"\{delimiter}\r\n".replace("\\\t", r"\t")
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {ends}][^{ends}]*)?)'
    offsets = pa.py_buffer(np.array([0, len(data)], dtype=np.int64))
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(data)])
    return pc.match_substring_regex(whole, rf"\A(?:{cell}[{ends}])*{cell}\z")[0].as_py()


def _regular_quotes(data: memoryview, delimiter: str, first_row: int, diagnostics: Diagnostics) -> memoryview:
    """The text with no padding around quoted cells. An unclosed quote is reported, and kept as text."""
    if _is_regular(data, delimiter):
        return data
    ends = re.escape(delimiter) + r"\r\n"
    closed = rf'(?P<closed>"(?:[^"]++|"")*+") *+(?![^{ends}])'
    tokens = re.compile(rf'(?<![^{ends}]) *+(?:{closed}|(?P<open>"[^{ends}]*+))|(?P<end>{_BREAK})'.encode())
    row, stray = first_row, []

    def mend(token: re.Match[bytes]) -> bytes:
        nonlocal row
        row += token.lastgroup == "end"
        if token.lastgroup != "open":
            return token["closed"] or token["end"]
        if token["open"].count(b'"') % 2 == 0:  # "Big" Jim, which loses its quotes as it does in pandas
            return token["open"]
        stray.append(row)
        return b'"' + token["open"].replace(b'"', b'""') + b'"'

    mended = tokens.sub(mend, data)
    if stray:
        diagnostics.add(
            f"An unclosed quote in {row_list(stray)} would swallow the cells after it. "
            "Remove it, or put the cell in quotes and double the quotes inside."
        )
    return memoryview(mended)


def _holds_rows(cell: str, place: int, width: int, delimiter: str) -> bool:
    """Whether a cell's lines have just the delimiters that rows between two stray quotes would have."""
    counts = [line.count(delimiter) if line.strip() else None for line in re.split(_BREAK, cell)]
    if len(counts) < 2:
        return False
    first, *middle, last = counts
    whole = sum(count == width - 1 for count in middle)
    return (first or 0, last or 0) == (width - 1 - place, place) and whole >= len(
        list(filter(None, middle))
    ) / 2


def _report_swallowed_rows(grid: Grid, diagnostics: Diagnostics) -> None:
    header, names = grid.header, ColumnIndex(grid.table.column_names)
    allowed = {match for name in diagnostics.options.multiline for match in names.matches(name)}
    for place, (name, cells) in enumerate(zip(grid.table.column_names, grid.table.columns, strict=True)):
        texts = {header.row: name}
        if any(holds(chunk, b"\r\n") for chunk in cells.chunks):
            broken = matching(cells, r"[\r\n]")
            texts |= zip(grid.rows[broken].tolist(), cells.filter(broken).to_pylist(), strict=True)
        rows = [
            row for row, text in texts.items() if _holds_rows(text, place, header.width, header.delimiter)
        ]
        if rows and name not in allowed:
            diagnostics.add(
                f"Column {shortened(name)!r} has whole rows inside one quoted cell, in {row_list(rows)}. "
                "Remove the stray quotes. If the cell is truly text of several lines, list the column "
                "under `multiline`."
            )
