"""Errors that the user can put right, shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Names the file, key or column, says what is wrong and what to do."""


def nearest(word: object, valid: Iterable[str]) -> str:
    """A sentence that offers the valid name closest to a wrong one."""
    names = {name.casefold(): name for name in valid}
    closest = get_close_matches(str(word).casefold(), names, n=1, cutoff=0)
    choices = f" The choices are: {', '.join(names.values())}." if 1 < len(names) <= 20 else ""
    return f"Did you mean {names[closest[0]]!r}?{choices}" if closest else ""
