"""Tables for pdflatex that fit the `article` class's text width, and need no package but booktabs."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

from shallownets.reporting.table import Table, TableColumn

_SYMBOLS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': "''"},
    **{"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}", "`": "{`}"},
    **{"±": r"$\pm$", "×": r"$\times$", "−": "$-$", "≤": r"$\leq$", "≥": r"$\geq$", "°": r"$^\circ$"},
    **{
        "–": "--",
        "—": "---",
        "‘": "`",
        "’": "'",
        "“": "``",
        "”": "''",
        "€": r"\texteuro{}",
        "£": r"\pounds{}",
    },
    **{
        letter: rf"\{name}{{}}"
        for letter, name in zip("ßøØæÆœŒłŁı", "ss o O ae AE oe OE l L i".split(), strict=True)
    },
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_GREEK_NAMES = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau upsilon phi chi psi omega"  # noqa: E501
_GREEK_CAPITALS = "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P ? Sigma T Upsilon Phi X Psi Omega"
_SYMBOLS |= {
    chr(ord(first) + place): f"$\\{name}$" if len(name) > 1 else name
    for first, names in (("α", _GREEK_NAMES), ("Α", _GREEK_CAPITALS))
    for place, name in enumerate(names.split())
}

_SUPERSCRIPTS = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
# In ems. These are upper bounds for Computer Modern, and hold for bold.
_WIDTHS = {
    character: width
    for characters, width in [
        (".,", 0.33),
        (" ", 0.39),
        ("()ijltfrI", 0.48),
        ("mwMW%@—", 1.2),
        ("0123456789–", 0.58),
    ]
    for character in characters
} | dict.fromkeys(_SUPERSCRIPTS, 0.6)
_CODE_POINT_WIDTH = 6.0

# Widths are in ems. A 10-point article's text is this wide in each size of type.
_TEXT_WIDTHS = {"small": 37.2, "footnotesize": 40.5, "scriptsize": 43.2}
_GAP, _WIDEST_NAME, _WIDEST_WORD, _WIDEST_HEADING = 0.9, 11.0, 9.0, 32.0
_LINES_A_PAGE = 36


def _character(character: str) -> str:
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if character.isspace() or " " <= character <= "~":
        return " " if character.isspace() else character
    base, *marks = list(unicodedata.normalize("NFKD", character))
    if base == character:
        return f"{{[}}U+{ord(character):04X}{{]}}"  # pdflatex has no font for it
    if len(marks) == 1 and marks[0] in _ACCENTS and base.isascii():
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return "".join(map(_character, [base, *(mark for mark in marks if not unicodedata.combining(mark))]))


def width_of(text: str) -> float:
    return sum(
        _CODE_POINT_WIDTH
        if "U+" in _character(each)
        else _WIDTHS.get(each, 0.65 if "a" <= each <= "z" else 0.91)
        for each in text
    )


def latex_text(text: str, widest_word: float = 16) -> str:
    """A wider word may break anywhere, since TeX cannot hyphenate a file's or a column's name."""
    pieces = []
    for word in re.findall(
        rf"[{_SUPERSCRIPTS}]+|[^\s{_SUPERSCRIPTS}]+|\s", unicodedata.normalize("NFC", text)
    ):
        if word[0] in _SUPERSCRIPTS:
            pieces.append(f"$^{{{unicodedata.normalize('NFKC', word).replace('−', '-')}}}$")
        else:
            pieces.append(
                (r"\allowbreak{}" if width_of(word) > widest_word else "").join(map(_character, word))
            )
    return "".join(pieces)


def _column_width(column: TableColumn) -> float:
    """A heading wraps to its cells' width. So do a long name and a remark in brackets."""
    cells = max(width_of(cell.partition(" (")[0]) for cell in column.cells)
    words = [word for text in (column.heading, *column.cells) for word in text.split()]
    if column.best is None:
        cells = min(max(map(width_of, column.cells)), _WIDEST_NAME)
    return max(cells, min(max(map(width_of, words), default=0), _WIDEST_WORD))


def _width(columns: Sequence[TableColumn]) -> float:
    return sum(map(_column_width, columns)) + _GAP * (len(columns) - 1)


def _panels(table: Table, room: float) -> Iterator[list[TableColumn]]:
    """As many columns as fit across the page, each time beside the names."""
    names = table.columns[: table.name_columns]
    panel: list[TableColumn] = []
    for column in table.columns[table.name_columns :]:
        if panel and _width([*names, *panel, column]) > room:
            yield names + panel
            panel = []
        panel.append(column)
    yield names + panel


def _box(text: str, width: float, place: str, left: bool) -> str:
    if width_of(text) <= width:
        return latex_text(text, width)
    flush = "raggedright" if left else "raggedleft"
    return rf"\parbox[{place}]{{{width:.1f}em}}{{\{flush}\strut {latex_text(text, width)}\strut}}"


def _tabular(table: Table, columns: list[TableColumn], rows: range) -> Iterator[str]:
    widths, lefts = list(map(_column_width, columns)), [column.best is None for column in columns]
    yield rf"\begin{{tabular}}{{@{{}}{''.join('l' if left else 'r' for left in lefts)}@{{}}}}"
    yield r"\toprule"
    yield (
        " & ".join(map(_box, [each.heading for each in columns], widths, "b" * len(columns), lefts)) + r" \\"
    )
    for row in rows:
        heading = table.sections[row] if table.sections and row == rows.start else table.heading_above(row)
        if heading or row == rows.start:
            yield r"\midrule"
        if heading:
            text = _box(heading, _WIDEST_HEADING, "t", True)
            yield rf"\multicolumn{{{len(columns)}}}{{@{{}}l@{{}}}}{{\itshape {text}}} \\"
        cells = map(_box, [each.cells[row] for each in columns], widths, "t" * len(columns), lefts)
        bold = [each.best and each.best[row] for each in columns]
        marked = (
            rf"\textbf{{\boldmath {cell}}}" if best else cell for cell, best in zip(cells, bold, strict=True)
        )
        yield " & ".join(marked) + r" \\"
    yield from (r"\bottomrule", r"\end{tabular}")


def _pages(table: Table) -> Iterator[range]:
    widths, start, lines = list(map(_column_width, table.columns)), 0, 0
    for row in range(count := len(table.columns[0].cells)):
        wrapped = (
            width_of(each.cells[row]) / width for each, width in zip(table.columns, widths, strict=True)
        )
        height = math.ceil(max(wrapped) - 1e-9) + 2 * bool(table.heading_above(row))
        if lines + height > _LINES_A_PAGE and row > start:
            yield range(start, row)
            start, lines = row, 0
        lines += height
    yield range(start, count)


def latex_table(table: Table, name: str) -> str:
    """In the largest type that fits. A table too large for any continues in further floats."""
    size = next(
        (size for size, room in _TEXT_WIDTHS.items() if _width(table.columns) <= room), "footnotesize"
    )
    parts = [(panel, rows) for panel in _panels(table, _TEXT_WIDTHS[size]) for rows in _pages(table)]
    lines = [r"% Needs \usepackage{booktabs}."]
    for place, (columns, rows) in enumerate(parts):
        lines += [r"\begin{table}", r"\centering"]
        if place:
            lines.append(rf"Table~\ref{{tab:{name}}}, continued.\par")
        else:
            lines += [rf"\sloppy\caption{{{latex_text(table.caption)}}}", rf"\label{{tab:{name}}}"]
        lines += [
            rf"\medskip\{size}\setlength{{\tabcolsep}}{{{_GAP / 2:g}em}}",
            *_tabular(table, columns, rows),
        ]
        lines.append(r"\end{table}")
    return "\n".join(lines) + "\n"
