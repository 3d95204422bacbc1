"""What `shallownets inspect` prints: how each column of a CSV is read, and what is left out."""

from pathlib import Path

from shallownets.datasets.csv.options import CsvOptions
from shallownets.datasets.csv.problems import TableError
from shallownets.datasets.csv.summary import TableSummary
from shallownets.datasets.csv.table import read_table
from shallownets.words import counted, some


def _printable(text: str) -> str:
    """A file's control characters must not reach the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def _describe(path: Path | str, summary: TableSummary) -> str:
    lines = [f"{path}: {counted(summary.rows, 'row')}, {counted(len(summary.features), 'feature')}"]
    if summary.target:
        guessed = "" if summary.options.task else " (inferred)"
        lines.append(f"Target {summary.target!r}: {summary.task}{guessed}")
    if summary.classes:
        lines.append(
            "Classes: " + some([f"{name} ({count:,})" for name, count in summary.classes.items()], most=10)
        )
    header, rows = summary.column_table()
    table = [[_printable(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, cells)) for cells in zip(*table, strict=True)]
    lines += ["", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in table), "", *summary.notices()]
    return "\n".join(map(_printable, lines)).rstrip()


def inspect(path: Path | str, options: CsvOptions) -> str:
    """A file with problems raises InputError, whose message shows the columns first if they could be read."""
    try:
        return _describe(path, read_table(path, options).summary)
    except TableError as error:
        if error.summary is None:
            raise
        raise TableError(f"{_describe(path, error.summary)}\n\n{error}") from None
