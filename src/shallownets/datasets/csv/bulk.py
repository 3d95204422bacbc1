"""Many cells to numbers at once. Arrow converts the common forms, to the values that `to_number` gives."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shallownets.datasets.csv.arrays import among, holds, matching, trimmed
from shallownets.datasets.csv.names import BLANKS
from shallownets.datasets.csv.numbers import GROUP, digits_pattern, is_currency, to_number
from shallownets.datasets.csv.options import Mark
from shallownets.datasets.csv.summary import Rule


def _ends_in_digit(cells: pa.StringArray) -> np.ndarray:
    _, offsets, text = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    if bounds[0] == bounds[-1]:
        return np.zeros(len(cells), dtype=bool)
    last = np.frombuffer(text, np.uint8).take(bounds[1:] - 1, mode="clip")
    return (last - ord("0") < 10) & (bounds[1:] > bounds[:-1])


def _cast(cells: pa.StringArray, mark: Mark, chosen: np.ndarray) -> np.ndarray:
    """For cells without a thousands separator. Raises ArrowInvalid unless each chosen one is a number."""
    _, offsets, text = cells.buffers()
    if mark == ",":
        codes = np.frombuffer(text, np.uint8)
        text = pa.py_buffer(codes + (codes == ord(",")).view(np.uint8) * (ord(".") - ord(",")))
    valid = None
    if not chosen.all():
        valid = pa.py_buffer(np.packbits(np.append(np.zeros(cells.offset, bool), chosen), bitorder="little"))
    cells = pa.Array.from_buffers(pa.string(), len(cells), [valid, offsets, text], offset=cells.offset)
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _read_written(cells: pa.StringArray, rule: Rule, bare: bool) -> np.ndarray:
    """Trimmed cells in any form. Python sees only those that are more than grouped digits and a currency."""
    values, rest = np.empty(len(cells)), np.ones(len(cells), dtype=bool)
    if bare:
        digits = pc.utf8_trim(cells, rule.unit + BLANKS) if len(rule.unit) == 1 else cells
        rest = ~matching(digits, f"^-?{digits_pattern(rule.decimal)}$")
        for group in (GROUP[rule.decimal], " ", "'"):
            if holds(digits, group.encode()):
                digits = pc.replace_substring(digits, group, "")
        values[:] = _cast(digits, rule.decimal, ~rest)
    if rest.any():
        distinct = cells.filter(rest).dictionary_encode()
        parsed = np.array([to_number(text, rule) for text in distinct.dictionary.to_pylist()])
        values[rest] = parsed[distinct.indices.to_numpy()]
    return values


def read_numbers(cells: pa.ChunkedArray, rule: Rule, gaps: frozenset[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's value or NaN, and the marks of the cells that are neither a number nor one of `gaps`."""
    bare = rule.notation == "plain" and (not rule.unit or is_currency(rule.unit))
    # Arrow's pool has the pages that the parser has freed, and fresh pages are slow to get.
    values, rest = np.frombuffer(pa.allocate_buffer(8 * len(cells))), np.ones(len(cells), dtype=bool)
    start = 0
    for chunk in cells.chunks if bare else []:
        here, start = slice(start, start + len(chunk)), start + len(chunk)
        chosen = _ends_in_digit(chunk)
        if holds(chunk, GROUP[rule.decimal].encode()):
            continue
        with suppress(pa.ArrowInvalid):
            values[here] = _cast(chunk, rule.decimal, chosen)
            rest[here] = ~chosen
    rest |= np.isinf(values)  # 1e999
    if rest.any():
        others = trimmed(cells.filter(rest)).combine_chunks()
        filled = ~among(others, gaps)
        values[rest] = np.nan
        rest[rest] = filled
        found = _read_written(others.filter(filled), rule, bare) if filled.any() else np.empty(0)
        values[rest] = np.where(np.isinf(found), np.nan, found)
        rest[rest] = ~np.isfinite(found)
    return values, rest
