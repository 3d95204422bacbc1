"""Quotes. A parser takes a stray one for the start of a long cell, and the rows after it vanish."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shallownets.datasets.csv.problems import Problems
from shallownets.datasets.csv.summary import row_list

_BREAK = r"\r\n|\r|\n"


def is_regular(data: memoryview, delimiter: str) -> bool:
    """Whether every cell that starts with a quote ends with one, with no padding around it."""
    ends = rf"\{delimiter}\r\n".replace("\\\t", r"\t")
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {ends}][^{ends}]*)?)'
    offsets = pa.py_buffer(np.array([0, len(data)], dtype=np.int64))
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(data)])
    return pc.match_substring_regex(whole, rf"\A(?:{cell}[{ends}])*{cell}\z")[0].as_py()


def regular_quotes(data: memoryview, delimiter: str, first_row: int, problems: Problems) -> memoryview:
    """The text with no padding around quoted cells. An unclosed quote is reported, and kept as text."""
    if is_regular(data, delimiter):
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
        problems.add(
            f"An unclosed quote in {row_list(stray)} would swallow the cells after it. "
            "Remove it, or put the cell in quotes and double the quotes inside."
        )
    return memoryview(mended)


def holds_rows(cell: str, place: int, width: int, delimiter: str) -> bool:
    """Whether a cell's lines have just the delimiters that rows between two stray quotes would have."""
    counts = [line.count(delimiter) if line.strip() else None for line in re.split(_BREAK, cell)]
    if len(counts) < 2:
        return False
    first, *middle, last = counts
    whole = sum(count == width - 1 for count in middle)
    return (first or 0, last or 0) == (width - 1 - place, place) and whole >= len(
        list(filter(None, middle))
    ) / 2
