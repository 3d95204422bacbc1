"""Column names: those of the header, and those that a config gives."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from shallownets.datasets.csv.problems import Problems
from shallownets.errors import nearest

BLANKS = " \t\r\n\0\u00a0\u2009\u200b\u202f\u3000\ufeff"


def tidy(text: str) -> str:
    """Text without the differences that a reader cannot see."""
    return unicodedata.normalize("NFC", text).strip(BLANKS).replace("\u00a0", " ")


def same_name(name: str) -> str:
    """What is left of a name when case and spacing do not count."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name)).strip(BLANKS).casefold()


def column_names(header: list[str]) -> list[str]:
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


class Names:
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

    def find(self, name: str, wanted_by: str, problems: Problems) -> str | None:
        matches = self.matches(name)
        if len(matches) == 1:
            return matches[0]
        if matches:
            choices = " or ".join(map(repr, matches))
            problems.add(f"{name!r}, which {wanted_by}, could be column {choices}. Spell it exactly.")
        else:
            # The search for a near name is slow on wide tables, so only the first few get one.
            hint = nearest(name, self.exact) if len(problems.found) < 10 else ""
            problems.add(f"There is no column {name!r}, which {wanted_by}. {hint}".strip())
        return None
