"""A file's contents as UTF-8, and where its table starts."""

import bz2
import codecs
import csv
import gzip
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bs4 import UnicodeDammit

from shallownets.datasets.csv.names import same_name, tidy
from shallownets.datasets.csv.problems import Problems

HEADER_WITHIN = 30
_SAMPLE_LINES = 100
_UNPACK: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Layout(NamedTuple):
    delimiter: str
    header: list[str]
    row: int  # the header's, counted from 1
    start: int  # the header's first byte
    end: int  # the first byte after it
    width: int  # the cells in a row


def read_utf8(path: Path, problems: Problems) -> bytes:
    try:
        data = _UNPACK.get(path.suffix.lower(), bytes)(path.read_bytes())
    except (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error) as error:
        raise problems.error(f"It cannot be read: {getattr(error, 'strerror', None) or error}.") from None
    if data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise problems.error("It is empty, with no header and no rows.")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
    if not encoding.startswith(("utf-", "cp1252")) or re.match(r"[\r\n]*[^\r\n]*\0", text[:1000]):
        raise problems.error(
            "It is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark. "
            "Save it as CSV in UTF-8."
        )
    return decoded.markup if encoding == "utf-8" else text.encode()


def _records(lines: list[str], delimiter: str) -> list[tuple[list[str], int]]:
    """Each row's cells, and the number of lines up to its end."""
    reader, records = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), []
    with suppress(csv.Error):  # an unclosed quote, which is reported once the delimiter is known
        for row in reader:
            records.append((row, reader.line_num))
    return records


def _filled(row: list[str]) -> int:
    """The first cell counts even when empty: a column of row names often has no name itself."""
    return 1 + sum(bool(cell.strip()) for cell in row[1:])


def _names_only(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row has no number, and no text that comes again in its column."""
    if any(re.fullmatch(r"[-+\s]*\d[\d.,\s]*", cell) for cell in row):
        return False
    return not any(a and a == b for other in below if other != row for a, b in zip(row, other, strict=False))


def _candidate(
    lines: list[bytes], delimiter: str, target: str | None
) -> tuple[tuple[int, ...], Layout] | None:
    """The likeliest header under one delimiter, after a score that compares it with the others'."""
    records = _records([line.decode() for line in lines], delimiter)
    rows = [row for row, _ in records]
    used = [place for place, row in enumerate(rows) if tidy("".join(row))]
    early = [place for place in used if place < HEADER_WITHIN]
    if not early:
        return None
    usual = Counter(len(rows[place]) for place in reversed(used)).most_common(1)[0][0]
    # A title or a row of group names fills fewer cells than the header does.
    fullest = max(_filled(rows[place][:usual]) for place in early)
    full = [place for place in early if _filled(rows[place]) > fullest / 2]
    full = [place for place in full if len(rows[place]) >= usual - 1]
    wanted = same_name(target or "")
    naming = [place for place in early if wanted and wanted in same_name(delimiter.join(rows[place]))]
    naming = [place for place in naming if wanted in map(same_name, rows[place])]
    places = [place for place in naming if place in full] or naming or full or early
    place = places[0]
    for later in places[1:]:
        if _filled(rows[later]) > _filled(rows[place]) and _names_only(rows[later], rows[later + 1 :]):
            place = later
    header = [tidy(cell) for cell in rows[place]]
    named = max(i + 1 for i, name in enumerate(header) if name)
    after = Counter(len(rows[later]) for later in used if later > place)
    width = max(after, key=lambda width: (after[width], width == len(header)), default=0)
    start, end = (sum(map(len, lines[: records[i][1]])) if i >= 0 else 0 for i in (place - 1, place))
    layout = Layout(delimiter, header, place + 1, start, end, width if width >= named else len(header))
    fits, steady = abs(width - named) <= 1, after[width] >= 0.8 * after.total()
    return (len(header) > 1, bool(naming), fits, steady, named, -place), layout


def find_layout(data: bytes, target: str | None, problems: Problems) -> Layout:
    lines = [line[0] for line in islice(_LINE.finditer(data), HEADER_WITHIN + _SAMPLE_LINES)]
    candidates = [found for delimiter in "\t;,|" if (found := _candidate(lines, delimiter, target))]
    if not candidates:
        raise problems.error(
            f"It has no header. One of its first {HEADER_WITHIN} rows must name the columns."
        )
    layout = max(candidates, key=lambda found: found[0])[1]
    if layout.width == 1:
        raise problems.error(
            "It has one column, and so no column to learn from. "
            "Cells must be separated by commas, semicolons, tabs or |."
        )
    return layout
