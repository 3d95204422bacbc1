"""Markdown and CSV in which a user's text stays text."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from shallownets.common.files import write_text

# An underscore inside a word is safe, and common.
_SPECIAL = re.compile(r"[\\`*\[\]<>&|$~#\n\r]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/")


def markdown_text(text: object) -> str:
    """Character references mean the same in every Markdown dialect, and inside HTML."""
    return _SPECIAL.sub(lambda found: f"&#{ord(found[0])};", str(text))


def markdown_rows(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int) -> str:
    """From cells that are Markdown already. Columns after the first `text_columns` are flush right."""
    rule = [":--" if place < text_columns else "--:" for place in range(len(header))]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def text_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    header, *cells = ([markdown_text(cell) for cell in row] for row in [header, *rows])
    return markdown_rows(header, cells, len(header))


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Unrounded. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    inert = table.replace(r"^(?=[=+\-@\t\r])", "'", regex=True)
    write_text(path, inert.to_csv(index=False, lineterminator="\n"))


def read_csv(path: Path, as_text: bool = False) -> pd.DataFrame:
    """What `write_csv` wrote. Names stay text, even one such as 007 or NA."""
    names = dict.fromkeys(["experiment", "dataset", "algorithm", "penalty", "method", "id"], str)
    table = pd.read_csv(
        path,
        dtype=str if as_text else names,
        keep_default_na=False,
        na_values=[] if as_text else [""],
    )
    return table.replace(r"^'(?=[=+\-@\t\r])", "", regex=True)
