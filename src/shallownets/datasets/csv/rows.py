"""Which rows of a file are data. Empty rows, notes and repeated headers are not."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shallownets.datasets.csv.diagnostics import Diagnostics
from shallownets.datasets.csv.parser import Grid, read_grid
from shallownets.datasets.csv.summary import Cause, RowsLeftOut, row_list
from shallownets.encoding.rules import BLANKS, GAP_WORDS, tidy
from shallownets.encoding.strings import among, holds, is_blank, matching
from shallownets.encoding.text import TextColumn, same_name


@dataclass
class Sheet:
    """The rows of data as named columns, with each cell as it was written."""

    columns: dict[str, TextColumn]
    header: list[str]
    delimiter: str
    # Row numbers, as a spreadsheet shows them:
    rows: np.ndarray
    repeated_headers: np.ndarray
    notes: np.ndarray

    @cached_property
    def parts(self) -> np.ndarray:
        """For each row, the number of repeated headers above it."""
        return np.searchsorted(self.repeated_headers, self.rows)

    def left_out(
        self, data: np.ndarray, kept: np.ndarray, labels: TextColumn | None
    ) -> tuple[RowsLeftOut, ...]:
        """`data` marks the rows that are no totals, and `kept` those of them that have a target."""
        causes: dict[Cause, np.ndarray] = {
            "repeated header": self.repeated_headers,
            "note": self.notes,
            "total": self.rows[~data],
            "no target": self.rows[data & ~kept],
        }
        words = tuple(gap_words_among(labels, data)) if labels else ()
        return tuple(
            RowsLeftOut(
                cause=cause, count=len(rows), first=rows[:5].tolist(), words=words * (cause == "no target")
            )
            for cause, rows in causes.items()
            if len(rows)
        )


def gap_words_among(column: TextColumn, rows: np.ndarray) -> list[str]:
    """The words, such as NA, that were taken for gaps in these rows without the config saying so."""
    words = column.tally(rows & column.lacks_level)[0].to_pylist()
    return [word for word in words if word in GAP_WORDS - {"", *column.missing}]


def read_sheet(path: Path, diagnostics: Diagnostics) -> Sheet:
    grid = read_grid(path, diagnostics)
    table, rows = _with_odd_rows(grid)
    header = (grid.header.names + [""] * table.num_columns)[: table.num_columns]
    headers = _repeated_headers(table.columns, header, rows, diagnostics)
    one_line = {row: cells for row, cells in grid.odd.items() if {"\r", "\n"}.isdisjoint("".join(cells))}
    short = [row for row, cells in one_line.items() if len(cells) <= max(1, len(header) / 2)]
    blank, notes = _blank_and_note_rows(table.columns, np.isin(rows, short), headers)
    used = ~(headers | blank | notes)
    if not used.any():
        raise diagnostics.error("It has a header and no rows.")
    # Ragged rows go no further, so that their shifted cells raise no more faults.
    used &= ~_report_ragged(grid, table, rows, used, diagnostics)
    if not used.any():
        raise diagnostics.error()
    table = _rows_at(table, np.flatnonzero(used))
    columns = {
        name: TextColumn(name, cells, diagnostics.options.missing, diagnostics.options.not_missing)
        for name, given, cells in zip(table.column_names, header, table.columns, strict=True)
        if given or not is_blank(cells).all()
    }
    return Sheet(columns, header, grid.header.delimiter, rows[used], rows[headers], rows[notes])


def _with_odd_rows(grid: Grid) -> tuple[pa.Table, np.ndarray]:
    """Every row in its place, padded or cut to the usual width."""
    if not grid.odd:
        return grid.table, grid.rows
    padded = [(cells + [""] * grid.header.width)[: grid.header.width] for cells in grid.odd.values()]
    more = pa.table(list(map(list, zip(*padded, strict=True))), schema=grid.table.schema)
    rows = np.append(grid.rows, list(grid.odd))
    return _rows_at(pa.concat_tables([grid.table, more]), np.argsort(rows)), np.sort(rows)


def _rows_at(table: pa.Table, places: np.ndarray) -> pa.Table:
    """Copies nothing where the rows are one unbroken run, as they are in most files."""
    return table[places[0] : places[-1] + 1] if (np.diff(places) == 1).all() else table.take(places)


def _report_ragged(
    grid: Grid, table: pa.Table, rows: np.ndarray, used: np.ndarray, diagnostics: Diagnostics
) -> np.ndarray:
    """Marks the rows whose cells may be in the wrong columns."""
    named = len(grid.header.names)
    overfull = np.isin(rows, [row for row, cells in grid.odd.items() if "".join(cells[named:]).strip(BLANKS)])
    for cells in table.columns[named:]:
        overfull |= ~is_blank(cells)
    if (overfull := overfull & used).any():
        diagnostics.add(
            f"There are more cells than the header has in {row_list(rows[overfull].tolist())}. "
            "Name every column, and put quotes around a value that holds the delimiter."
        )
    uneven = np.isin(rows, [] if diagnostics.options.ragged_rows else list(grid.odd)) & used & ~overfull
    if uneven.any():
        diagnostics.add(
            f"Rows have {grid.header.width} cells, but not {row_list(rows[uneven].tolist())}, where values "
            "may be in the wrong columns. Correct that, or set `ragged_rows` if only empty cells at the "
            "end are lacking or extra.",
            ragged_rows=True,
        )
    return overfull | uneven


def _repeated_headers(
    columns: list[pa.ChunkedArray], header: list[str], rows: np.ndarray, diagnostics: Diagnostics
) -> np.ndarray:
    """Marks the rows that repeat the header. One that names other columns, or reorders them, is a problem."""
    named = [place for place, name in enumerate(header) if name]
    wanted = [same_name(header[place]) for place in named]
    forms = {form for name in filter(None, header) for form in (name.lower(), same_name(name))}
    forms |= {form.replace(" ", "_") for form in forms}
    # Three columns narrow the search: a header names at least two of them. Most numbers need no look.
    initials = bytes({case(form).encode()[0] for form in forms if form for case in (str.lower, str.upper)})
    votes = np.zeros(len(rows), dtype=np.int8)
    for cells in (columns[place] for place in named[:3]):
        if any(holds(chunk, initials) for chunk in cells.chunks):
            votes += among(pc.utf8_lower(pc.utf8_trim(cells, BLANKS + '"')), forms)
    places = np.flatnonzero(votes >= min(2, len(named)))
    found, changed = np.zeros(len(rows), dtype=bool), []
    if not len(places):
        return found
    known = set(wanted)
    verdicts: dict[tuple[str, ...], tuple[bool, bool]] = {}
    candidates = zip(*(columns[place].take(places).to_pylist() for place in named), strict=True)
    for place, row in zip(places, candidates, strict=True):
        if row not in verdicts:
            # A joined export brings its byte-order mark, behind which a quote is only text.
            names = [same_name(tidy(cell).strip('"')) for cell in row]
            verdicts[row] = len(known.intersection(names)) > len(known) * 0.6, names == wanted
        found[place], is_same = verdicts[row]
        if found[place] and not is_same:
            changed.append(int(rows[place]))
    if changed:
        diagnostics.add(
            f"There is another header in {row_list(changed)}, with other columns or in another order. "
            "Give every part of the file the same columns."
        )
    return found


def _blank_and_note_rows(
    columns: list[pa.ChunkedArray], is_short: np.ndarray, headers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Marks the empty rows, and the lines of text below the table or above a repeated header."""
    first, *others = columns
    lone = np.arange(len(first))  # the rows with nothing after their first cell
    for cells in others:
        if len(lone):
            lone = lone[is_blank(cells if len(lone) == len(cells) else cells.take(lone))]
    blank, is_text = np.zeros(len(first), dtype=bool), np.zeros(len(first), dtype=bool)
    if len(lone):
        blank[lone] = is_blank(first.take(lone))
        # A lone cell that also starts other rows is a category, in a row of gaps.
        is_text[np.setdiff1d(lone, np.flatnonzero(blank))] = True
    is_text |= is_short
    if is_text.any():
        texts = first.filter(is_text)
        # A note is one line of words. Several lines may be rows that a quote has swallowed.
        wordy = matching(texts, r"^\D*$|\pL{3}") & ~matching(texts, r"[\r\n]")
        is_text[is_text] = wordy & ~among(texts, first.filter(~is_text).unique().to_pylist())
    # Each row's next one that is neither blank nor text: a note's is a header, or the end of the file.
    solid = np.append(np.flatnonzero(~(blank | is_text)), len(first))
    notes = np.zeros_like(blank)
    notes[is_text] = np.append(headers, True)[solid[np.searchsorted(solid, np.flatnonzero(is_text))]]
    return blank, notes
