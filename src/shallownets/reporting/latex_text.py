"""Any text as pdflatex can set it with no package, and how wide it comes out."""

import re
import unicodedata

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
