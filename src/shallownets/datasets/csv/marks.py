"""The decimal mark of each column. 1,234 has two readings, so other cells must tell."""

import re
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from shallownets.datasets.csv.arrays import holds, in_threads, matching
from shallownets.datasets.csv.numbers import GROUP, SIGNS, digits_pattern
from shallownets.datasets.csv.options import Mark
from shallownets.datasets.csv.problems import Problems
from shallownets.datasets.csv.sheet import Sheet

_SAMPLE = 1000
_CELL = {mark: rf"^[\s(+\-−{SIGNS}A-Z]*{digits_pattern(mark)}[^0-9.,]*$" for mark in GROUP}


@dataclass
class Evidence:
    """Counts of a column's first cells that have a point or a comma."""

    only: dict[Mark, int]  # those that only this mark can read
    either: dict[Mark, int]  # those that both can, by the character that they hold
    example: str = ""  # one of the latter

    @property
    def leader(self) -> Mark | None:
        return max(self.only, key=self.only.__getitem__) if any(self.only.values()) else None


def _evidence(cells: pa.ChunkedArray) -> Evidence:
    parts, count = [], 0
    for chunk in [*cells[:_SAMPLE].chunks, *cells[_SAMPLE:].chunks]:
        if count < _SAMPLE and holds(chunk, b".,"):
            parts.append(chunk.filter(matching(chunk, "[.,]"))[: _SAMPLE - count])
            count += len(parts[-1])
    nothing = Evidence({".": 0, ",": 0}, {".": 0, ",": 0})
    if not count:
        return nothing
    sample = pa.concat_arrays(parts)
    if holds(sample, b"\xc2\xe2"):
        sample = pc.replace_substring_regex(sample, "[\u00a0\u2009\u202f’]", " ")
    point, comma = matching(sample, _CELL["."]), matching(sample, _CELL[","])
    if (point | comma).sum() <= count / 2:  # text, of which a few cells happen to look like numbers
        return nothing
    both = sample.filter(point & comma).to_pylist()
    commas = sum("," in text for text in both)
    only: dict[Mark, int] = {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}
    return Evidence(only, {".": len(both) - commas, ",": commas}, both[0] if both else "")


def _file_mark(columns: list[Evidence], delimiter: str) -> Mark | None:
    """The mark for cells that have two readings. A few odd cells are never enough to choose it."""
    only = {mark: sum(column.only[mark] for column in columns) for mark in GROUP}
    doubtful = [column for column in columns if column.example]
    # Semicolons come from places that write 1.234 for a thousand and more. Elsewhere it is a fraction.
    points_only = delimiter != ";" and not any(column.either[","] for column in doubtful)
    most = max((sum(column.either.values()) for column in doubtful), default=0)
    for mark, other in GROUP.items():
        if only[mark] >= max(3, most / 10, 10 * only[other]):
            return mark
    return "." if points_only and only[","] <= only["."] else None


def decimal_marks(
    sheet: Sheet, texts: set[str], problems: Problems
) -> tuple[dict[str, Mark], dict[str, str]]:
    """Each column's mark, and a cell of each where it is a guess. The columns in `texts` have no say."""
    if given := problems.options.decimal:
        return dict.fromkeys(sheet.columns, given), {}
    chunks = (chunk for cells in sheet.columns.values() for chunk in cells.chunks)
    if sheet.delimiter != ";" and not any(holds(chunk, b",") for chunk in chunks):
        return dict.fromkeys(sheet.columns, "."), {}
    evidence = dict(zip(sheet.columns, in_threads(_evidence, sheet.columns.values()), strict=True))
    shared = _file_mark([found for name, found in evidence.items() if name not in texts], sheet.delimiter)
    likelier: Mark = "," if sheet.delimiter == ";" else "."
    # A column may differ from the rest of the file, but not by a few cells: 20,22 may be a list.
    enough = min(len(sheet.rows), _SAMPLE) / 2
    # With no sign of a decimal comma in the file, $1,234 has one sensible reading.
    no_commas = likelier == "." and not any(found.only[","] for found in evidence.values())
    marks, guessed = {}, {}
    for name, found in evidence.items():
        if found.leader and found.only[found.leader] > max(sum(found.either.values()), enough * bool(shared)):
            marks[name] = found.leader
        else:
            marks[name] = shared or likelier
            if not shared and found.example and not (no_commas and re.match(r"\W*[$£¥]", found.example)):
                guessed[name] = found.example
    return marks, guessed
