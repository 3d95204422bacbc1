"""Columns that name a row rather than describe it. In a sorted file they give the target away."""

import re

import numpy as np

from shallownets.datasets.csv.names import same_name

COUNTER = "a row counter"
IDENTIFIER = "an identifier"
UNIQUE = "an identifier or a rank, with no number twice"
FREE_TEXT = "names, identifiers or free text, different in most rows"

_SURELY = re.compile(
    r"(.* )?(id|uuid|guid)|id .*|row ?(names?|num(ber)?)"
    r"|(row|user|customer|client|patient|subject|passenger|order|record|sample|item|emp(loyee)?)id"
)
_PERHAPS = re.compile(
    r"(.* )?(key|no|nr|num|number|code|idx)|#|column 1|unnamed 0"
    r"|index|row|obs|serial|seq|sno|case|record|ref|account|invoice|phone"
)
# One row a year is a measurement that happens to count.
_TIME = re.compile(
    r"(.* )?((year|month|week|day|hour|minute)s?|yr|jahr|année|año|age|date|time(stamp)?)( .*)?"
)
_MANY = 50


def _words(name: str) -> str:
    """PassengerId and S.No as separate words in lower case."""
    return same_name(re.sub(r"(?<=[a-z])(?=[A-Z])|[.:-]", " ", name))


def _is_named_id(name: str, distinct: int, count: int) -> bool:
    """A store's id in a table of five stores is a category; a customer's is not."""
    return bool(_SURELY.fullmatch(_words(name))) and distinct > min(_MANY, count / 2)


def text_reason(name: str, distinct: int, count: int) -> str:
    """Why a column of `count` texts is left out, if it is."""
    if _is_named_id(name, distinct, count):
        return IDENTIFIER
    return FREE_TEXT if distinct > max(count / 2, 1) else ""


def _usual_step_share(values: np.ndarray) -> float:
    """The share of rows that follow the row above by the usual step, unless that step is 0."""
    steps = np.diff(values)
    usual = np.sort(steps)[len(steps) // 2]
    return float((steps == usual).mean()) if usual else 0


def number_reason(name: str, values: np.ndarray, parts: np.ndarray) -> str:
    """Why a column of numbers is left out, if it is. `parts` counts the repeated headers above each row."""
    words = _words(name)
    named = _SURELY.fullmatch(words) or _PERHAPS.fullmatch(words)
    if _TIME.fullmatch(words) and not _SURELY.fullmatch(words):
        return ""
    # Most columns are cleared by their first rows: they have fractions, or repeats without counting.
    head = values[:10_000][parts[:10_000] == parts[0]]
    if (head[:100] % 1 > 0).any():
        return ""
    if not named and (np.diff(np.sort(head)) == 0).any() and _usual_step_share(head) < 0.5:
        return ""
    known = ~np.isnan(values)
    values, parts = values[known], parts[known]
    if len(values) < 5 or (values != np.rint(values)).any():
        return ""
    # A counter may start again after a repeated header, so the longest part speaks for it.
    longest = values[parts == np.bincount(parts).argmax()] if parts[-1] else values
    longest = longest if len(longest) >= 5 else values
    count, distinct = len(longest), np.unique(longest)
    steps = np.diff(longest)
    if len(distinct) >= 0.9 * count:
        if _usual_step_share(longest) > 0.75:
            return COUNTER
        if _PERHAPS.fullmatch(words):
            return IDENTIFIER
    if len(distinct) == count and np.diff(distinct).min() == 1:
        # Measurements this crowded would have met: `ties` is how many pairs are expected to be equal.
        span = distinct[-1] - distinct[0] + 1
        ties = count * (count - 1) / (2 * span)
        if span == count >= 10 or ties > (5 if (steps > 0).all() else 10):
            return UNIQUE
    if _counts_again(longest, steps):
        return COUNTER
    return IDENTIFIER if _is_named_id(name, len(distinct), count) else ""


def _counts_again(values: np.ndarray, steps: np.ndarray) -> bool:
    """1 to 500 and then 1 to 300, from a few exports that were joined without their headers."""
    restarts = np.flatnonzero(steps != 1)
    few = 0 < len(restarts) < min(10, len(values) / _MANY)
    return bool(few and values[0] in (0, 1) and (values[restarts + 1] == values[0]).all())
