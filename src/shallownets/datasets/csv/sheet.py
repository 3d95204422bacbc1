"""A file as named columns of text, each cell as it was written."""

import csv
import io
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from shallownets.datasets.csv.arrays import holds, matching, trimmed
from shallownets.datasets.csv.furniture import blank_and_note_rows, repeated_headers
from shallownets.datasets.csv.names import BLANKS, Names, column_names
from shallownets.datasets.csv.problems import Problems
from shallownets.datasets.csv.quotes import holds_rows, regular_quotes
from shallownets.datasets.csv.source import Layout, find_layout, read_utf8
from shallownets.datasets.csv.summary import Cause, row_list

CHUNK_BYTES = 1 << 22


@dataclass
class Sheet:
    columns: dict[str, pa.ChunkedArray]
    header: list[str]
    delimiter: str
    rows: np.ndarray  # each row's number, as a spreadsheet shows it
    left_out: dict[Cause, np.ndarray] = field(default_factory=dict)  # row numbers


def _split(body: memoryview, layout: Layout, quoted: bool) -> tuple[pa.Table, dict[int, list[str]]]:
    """The rows of the usual width, and the others by row number."""
    names, odd = [str(place) for place in range(layout.width)], {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        cells = csv.reader(io.StringIO(row.text, newline=""), delimiter=layout.delimiter)
        odd[layout.row + row.number] = next(cells, [])
        return "skip"

    def parse(careful: bool) -> pa.Table:
        # Wide rows get larger chunks, or each column would be in thousands of pieces.
        chunk = min(CHUNK_BYTES * (1 + layout.width // 256), 1 << 30)
        return arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(body)),
            arrow_csv.ReadOptions(column_names=names, block_size=chunk, use_threads=not careful),
            arrow_csv.ParseOptions(
                delimiter=layout.delimiter,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside if careful else None,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )

    try:
        return parse(careful=False), odd
    except pa.ArrowInvalid:  # only a single thread knows the number of a row that does not fit
        return parse(careful=True), odd


def _read_cells(path: Path, problems: Problems) -> tuple[Layout, pa.Table, dict[int, list[str]]]:
    data = read_utf8(path, problems)
    layout = find_layout(data, problems.options.target, problems)
    regular_quotes(memoryview(data)[layout.start : layout.end], layout.delimiter, layout.row, problems)
    body, quoted = memoryview(data)[layout.end :], data.find(b'"', layout.end) >= 0
    if not body:
        raise problems.error("It has a header and no rows.")
    if quoted:
        body = regular_quotes(body, layout.delimiter, layout.row + 1, problems)
    try:
        return layout, *_split(body, layout, quoted)
    except (pa.ArrowInvalid, csv.Error) as error:
        raise problems.error(f"A row or a cell is too long ({error}). Look for a stray quote.") from None


def _refuse_swallowed_rows(sheet: Sheet, layout: Layout, problems: Problems) -> None:
    names = Names(sheet.columns)
    allowed = {match for name in problems.options.multiline for match in names.matches(name)}
    for place, (name, cells) in enumerate(sheet.columns.items()):
        texts = {layout.row: name}
        if any(holds(chunk, b"\r\n") for chunk in cells.chunks):
            broken = matching(cells, r"[\r\n]")
            texts |= zip(sheet.rows[broken].tolist(), cells.filter(broken).to_pylist(), strict=True)
        rows = [row for row, text in texts.items() if holds_rows(text, place, layout.width, layout.delimiter)]
        if rows and name not in allowed:
            problems.add(
                f"Column {name[:40]!r} has whole rows inside one quoted cell, in {row_list(rows)}. Remove the "
                "stray quotes. Only if the cell is truly text of several lines, list the column under `multiline`."
            )


def _report_ragged(rows: dict[int, list[str]], layout: Layout, problems: Problems) -> None:
    overfull = {
        number for number, cells in rows.items() if "".join(cells[len(layout.header) :]).strip(BLANKS)
    }
    if overfull:
        problems.add(
            f"There are more cells than the header has in {row_list(sorted(overfull))}. "
            "Name every column, and put quotes around a value that holds the delimiter."
        )
    if (others := sorted(rows.keys() - overfull)) and not problems.options.ragged_rows:
        problems.add(
            f"Rows have {layout.width} cells, but not {row_list(others)}, where values may be in the wrong "
            "columns. Correct that, or set `ragged_rows` if only empty cells at the end are lacking or extra.",
            ragged_rows=True,
        )


def _insert(table: pa.Table, rows: np.ndarray, more: dict[int, list[str]]) -> tuple[pa.Table, np.ndarray]:
    columns = [
        [cells[i] if i < len(cells) else "" for cells in more.values()] for i in range(table.num_columns)
    ]
    table = pa.concat_tables([table, pa.table(columns, schema=table.schema)])
    rows = np.concatenate([rows, list(more)])
    return table.take(np.argsort(rows)), np.sort(rows)


def read_sheet(path: Path, problems: Problems) -> Sheet:
    layout, table, odd = _read_cells(path, problems)
    header = (layout.header + [""] * layout.width)[: layout.width]
    rows = np.delete(np.arange(len(table) + len(odd)), [n - layout.row - 1 for n in odd]) + layout.row + 1
    odd = {number: cells for number, cells in odd.items() if "".join(cells).strip(BLANKS)}
    names = column_names(header)
    _refuse_swallowed_rows(
        Sheet(dict(zip(names, table.columns, strict=True)), header, layout.delimiter, rows), layout, problems
    )
    if odd:
        table, rows = _insert(table, rows, odd)

    headers = repeated_headers(table.columns, header, rows, problems)
    is_short = np.isin(
        rows, [number for number, cells in odd.items() if len(cells) <= max(1, layout.width / 2)]
    )
    blank, notes = blank_and_note_rows(table.columns, is_short, headers)
    unused = headers | blank | notes
    ragged = {number: odd[number] for number in rows[~unused & np.isin(rows, list(odd))].tolist()}
    for cells in table.columns[len(layout.header) :]:
        for place in np.flatnonzero(matching(trimmed(cells), ".") & ~unused).tolist():
            ragged[int(rows[place])] = ["?"] * layout.width
    _report_ragged(ragged, layout, problems)
    if not problems.options.ragged_rows and len(ragged) < (~unused).sum():
        unused |= np.isin(rows, list(ragged))  # so that their shifted cells raise no further problems
    if unused.all():
        raise problems.error("It has a header and no rows.")
    if unused.any():
        table = table.filter(~unused)
    columns = {
        name: cells
        for name, given, cells in zip(names, header, table.columns, strict=True)
        if given or matching(trimmed(cells), ".").any()
    }
    left_out: dict[Cause, np.ndarray] = {"repeated header": rows[headers], "note": rows[notes]}
    return Sheet(columns, header, layout.delimiter, rows[~unused], left_out)
