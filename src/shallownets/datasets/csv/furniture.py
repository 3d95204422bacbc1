"""Rows that are no part of the data: empty rows, notes, and the header again."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shallownets.datasets.csv.arrays import among, holds, is_blank, matching
from shallownets.datasets.csv.names import BLANKS, same_name, tidy
from shallownets.datasets.csv.problems import Problems
from shallownets.datasets.csv.summary import row_list


def repeated_headers(
    columns: list[pa.ChunkedArray], header: list[str], rows: np.ndarray, problems: Problems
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
        problems.add(
            f"There is another header in {row_list(changed)}, with other columns or in another order. "
            "Give every part of the file the same columns."
        )
    return found


def blank_and_note_rows(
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
