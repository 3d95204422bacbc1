"""A file's contents as UTF-8, its header and delimiter, and its columns by name."""

import bz2
import codecs
import csv
import gzip
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bs4 import UnicodeDammit

from shallownets.common.errors import nearest
from shallownets.datasets.csv.diagnostics import Diagnostics
from shallownets.encoding.rules import tidy
from shallownets.encoding.text import same_name

HEADER_WITHIN = 30
_SAMPLE_LINES = 100
_UNPACK: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Header(NamedTuple):
    delimiter: str
    names: list[str]
    row: int  # counted from 1
    start: int  # its first byte
    end: int  # the first byte after it
    width: int  # the cells in a row


def read_utf8(path: Path, diagnostics: Diagnostics) -> bytes:
    try:
        data = _UNPACK.get(path.suffix.lower(), bytes)(path.read_bytes())
    except (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error) as error:
        raise diagnostics.error(f"It cannot be read: {getattr(error, 'strerror', None) or error}.") from None
    if data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise diagnostics.error("It is empty, with no header and no rows.")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
    if not encoding.startswith(("utf-", "cp1252")) or re.match(r"[\r\n]*[^\r\n]*\0", text[:1000]):
        raise diagnostics.error(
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
) -> tuple[tuple[int, ...], Header] | None:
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
    names = [tidy(cell) for cell in rows[place]]
    named = max(i + 1 for i, name in enumerate(names) if name)
    after = Counter(len(rows[later]) for later in used if later > place)
    width = max(after, key=lambda width: (after[width], width == len(names)), default=0)
    start, end = (sum(map(len, lines[: records[i][1]])) if i >= 0 else 0 for i in (place - 1, place))
    header = Header(delimiter, names, place + 1, start, end, width if width >= named else len(names))
    fits, steady = abs(width - named) <= 1, after[width] >= 0.8 * after.total()
    return (len(names) > 1, bool(naming), fits, steady, named, -place), header


def find_header(data: bytes, target: str | None, diagnostics: Diagnostics) -> Header:
    lines = [line[0] for line in islice(_LINE.finditer(data), HEADER_WITHIN + _SAMPLE_LINES)]
    candidates = [found for delimiter in "\t;,|" if (found := _candidate(lines, delimiter, target))]
    if not candidates:
        raise diagnostics.error(
            f"It has no header. One of its first {HEADER_WITHIN} rows must name the columns."
        )
    header = max(candidates, key=lambda found: found[0])[1]
    if header.width == 1:
        raise diagnostics.error(
            "It has one column, and so no column to learn from. "
            "Cells must be separated by commas, semicolons, tabs or |."
        )
    return header


def unique_names(header: list[str]) -> list[str]:
    """A name for each column. A repeated name gets a suffix, as in pandas: a, a.1, a.2."""
    taken, names = set(header), {}
    repeats: Counter[str] = Counter()
    for place, given in enumerate(header):
        name = stem = given or f"column {place + 1}"
        while name in names or (name != given and name in taken):
            repeats[stem] += 1
            name = f"{stem}.{repeats[stem]}"
        names[name] = place
    return list(names)


class ColumnIndex:
    """Finds a column by its exact name, or else by the one name that differs only in case and spacing."""

    def __init__(self, names: Iterable[str]) -> None:
        self.exact = dict.fromkeys(names)
        self.loose: dict[str, list[str]] = {}
        for name in self.exact:
            # pandas calls a nameless first column "Unnamed: 0".
            nameless = re.fullmatch(r"Unnamed: (\d+)", name)
            for form in [name, f"column {int(nameless[1]) + 1}"] if nameless else [name]:
                self.loose.setdefault(same_name(form), []).append(name)

    def matches(self, name: str) -> list[str]:
        return [name] if name in self.exact else self.loose.get(same_name(name), [])

    def find(self, name: str, wanted_by: str, diagnostics: Diagnostics) -> str | None:
        matches = self.matches(name)
        if len(matches) == 1:
            return matches[0]
        if matches:
            choices = " or ".join(map(repr, matches))
            diagnostics.add(f"{name!r}, which {wanted_by}, could be column {choices}. Spell it exactly.")
        else:
            # The search for a near name is slow on wide tables, so only the first few get one.
            hint = nearest(name, self.exact) if len(diagnostics.found) < 10 else ""
            diagnostics.add(f"There is no column {name!r}, which {wanted_by}. {hint}".strip())
        return None
