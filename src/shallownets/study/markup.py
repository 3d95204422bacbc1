"""Tables as Markdown, LaTeX and CSV, in which a user's text stays text."""

import re
from pathlib import Path

import pandas as pd

from shallownets.files import write_text

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
    **{"±": r"$\pm$", "×": r"$\times$", "−": "$-$", "λ": r"$\lambda$", "η": r"$\eta$", "\n": " "},
}
# An underscore inside a word is safe, and common.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>&|$~#\n\r]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/")


def markdown_text(text: object) -> str:
    """Character references mean the same in every Markdown dialect, and inside HTML."""
    return _MARKDOWN_SPECIAL.sub(lambda found: f"&#{ord(found[0])};", str(text))


def latex_text(text: object) -> str:
    return "".join(_LATEX.get(character, character) for character in str(text))


def _is_numeric(cells: pd.Series) -> bool:
    return all(re.match(r"[−\d–-]|$", str(cell)) for cell in cells)


def markdown_table(table: pd.DataFrame) -> str:
    rule = ["--:" if _is_numeric(cells) else ":--" for _, cells in table.items()]
    header, *rows = (
        [markdown_text(cell) for cell in row] for row in [table.columns, *table.to_numpy(object)]
    )
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def latex_table(table: pd.DataFrame, caption: str) -> str:
    alignment = "".join("r" if _is_numeric(cells) else "l" for _, cells in table.items())
    header, *rows = (
        " & ".join(map(latex_text, row)) + r" \\" for row in [table.columns, *table.to_numpy(object)]
    )
    lines = [r"% Needs \usepackage{booktabs}.", r"\begin{table}", r"\centering\small"]
    lines += [rf"\caption{{{latex_text(caption)}}}", rf"\begin{{tabular}}{{{alignment}}}"]
    lines += [r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return "\n".join(lines) + "\n"


def write_csv(path: str | Path, table: pd.DataFrame) -> None:
    """Unrounded. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    inert = table.replace(r"^(?=[=+\-@\t\r])", "'", regex=True)
    write_text(path, inert.to_csv(index=False, lineterminator="\n"))
