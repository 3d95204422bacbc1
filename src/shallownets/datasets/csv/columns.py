"""One column's typed values: their summary, their faults, and whether they only name the rows."""

import re
from typing import TypeAlias

import numpy as np
import pandas as pd

from shallownets.common.words import some
from shallownets.datasets.csv.diagnostics import Diagnostics, shortened
from shallownets.datasets.csv.summary import ColumnSummary
from shallownets.encoding.inference import is_number_with
from shallownets.encoding.numbers import OTHER_MARK
from shallownets.encoding.rules import ParseRule
from shallownets.encoding.strings import holds
from shallownets.encoding.text import ParsedColumn, TextColumn, same_name, spelling

Values: TypeAlias = np.ndarray | pd.Categorical

COUNTER = "a row counter"
IDENTIFIER = "an identifier"
FREE_TEXT = "names, identifiers or free text, different in most rows"
# Among many levels, such as towns, a few respellings do little harm and are bound to occur.
SPELLINGS_CHECKED = 50

# The word id, also where a name has no space before it. Acid and paid end in the same letters.
_NAMED_ID = re.compile(
    r"(.* )?(uu|gu|row|user|customer|client|patient|subject|passenger|order|record|sample|item|employee)?id"
)
_MANY_IDS = 50
_MOST_WORDS = 10  # that a message offers for `missing`
# The words, beyond our own, that pandas.read_csv takes for gaps.
_PANDAS_GAPS = frozenset(["None", "#NA", "-NaN", "-nan", "#N/A N/A"])


def _shown(value: np.generic) -> str:
    if isinstance(value, np.datetime64):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    return f"{value:.15g}"


def summarise_values(column: TextColumn, parsed: ParsedColumn, values: np.ndarray) -> ColumnSummary:
    """`values` are those of the rows that are used."""
    known = ~np.isnan(values)
    first = values[:20] if known[:20].all() else values[known][:20]
    points = parsed.rule.decimal == "," and any(holds(chunk, b".") for chunk in column.cells.chunks)
    return ColumnSummary(
        name=column.name,
        role="feature",
        rule=parsed.rule,
        gaps=len(values) - int(np.count_nonzero(known)),
        examples=tuple(map(_shown, list(dict.fromkeys(first))[:3])),
        thousands_points=points and not (values % 1 > 0).any(),
        zone=parsed.zone if parsed.rule.kind == "date" else None,
    )


def summarise_categories(column: TextColumn, rule: ParseRule, values: pd.Categorical) -> ColumnSummary:
    levels, gaps = values.categories, int(values.isna().sum())
    return ColumnSummary(
        name=column.name,
        role="feature",
        rule=rule,
        gaps=gaps,
        levels=len(levels),
        examples=tuple(shortened(" ".join(level.split()), 24) for level in levels[:3]),
        aliases=_aliases(levels, gaps > 0, column.not_missing),
        spellings=tuple(levels) if rule.merge_spellings or len(levels) <= SPELLINGS_CHECKED else (),
    )


def parsed_form(value: object) -> str:
    """A key for a cell that pandas.read_csv has made a number, a boolean or a gap."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return "" if pd.isna(value) else repr(float(value))  # type: ignore[arg-type]


def _aliases(levels: pd.Index, has_gaps: bool, kept_words: tuple[str, ...]) -> dict[str, str]:
    """The levels that pandas.read_csv would change, by `parsed_form`. Two that it would confuse map to ""."""
    found: dict[str, str] = {}
    gap_like = _PANDAS_GAPS.union(kept_words)
    changed = levels.str.fullmatch(r"(?i)true|false|[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?") | levels.isin(
        gap_like
    )
    for level in levels[changed]:
        if level in gap_like and has_gaps:
            continue
        is_number = re.search(r"\d", level) and level not in gap_like
        key = parsed_form(float(level)) if is_number else "" if level in gap_like else level.lower()
        found[key] = "" if key in found else level
    # A plain whole number needs no alias, and there can be many.
    return {key: level for key, level in found.items() if key != f"{level}.0"}


def is_row_counter(values: np.ndarray, parts: np.ndarray) -> bool:
    """Whether numbers go up by one from 0 or 1. They may start again where files were joined.

    `parts` counts the repeated headers above each row.
    """
    if len(values) < 5 or values[0] not in (0, 1):
        return False
    for rows in values[:100], values:  # Most columns are cleared by their first rows.
        steps = np.diff(rows)
        if not ((steps == 1) | np.isnan(steps) | (rows[1:] == rows[0])).all():
            return False
    # The hour of the day also goes up by one, but starts again all the time.
    return bool(np.nanmax(values) - values[0] + 1 >= max(5, np.bincount(parts).max() / 2))


def identifier_reason(summary: ColumnSummary, values: Values) -> str:
    """Why a column is taken to name the rows, if it is. In a sorted file it would give the target away."""
    words = same_name(re.sub(r"(?<=[a-z])(?=[A-Z])|[.:-]", " ", summary.name))
    filled, distinct = len(values) - summary.gaps, summary.levels
    if _NAMED_ID.fullmatch(words):
        if summary.kind == "number" and not summary.rule.unit and not (np.asarray(values) % 1 > 0).any():
            distinct = pd.Series(values).nunique()
        # A store's id in a table of five stores is a category; a customer's is not.
        if distinct > min(_MANY_IDS, filled / 2):
            return IDENTIFIER
    return FREE_TEXT if summary.levels > max(filled / 2, 1) else ""


def report_respelt(name: str, levels: list[str], diagnostics: Diagnostics, has: str = "has") -> None:
    """Names two levels that may be one, like Good and good, or two, like the genotypes Aa and AA."""
    seen: dict[str, str] = {}
    for level in levels:
        if (other := seen.setdefault(spelling(level), level)) != level:
            diagnostics.add(
                f"Column {name!r} {has} both {other!r} and {level!r}. List it under `merge_spellings` if "
                "they are one, or under `categorical` to keep them apart.",
                merge_spellings=[name],
            )
            return


def report_unread(
    column: TextColumn,
    parsed: ParsedColumn,
    rows: np.ndarray,
    numbers: np.ndarray,
    diagnostics: Diagnostics,
    is_target: bool,
) -> None:
    """Names the cells that a column's rule does not read. `numbers` are the rows' numbers in the file."""
    unread = parsed.unread & rows
    if not unread.any():
        return
    places = np.flatnonzero(unread)
    texts = [text.strip() for text in column.cells.take(places[:3]).to_pylist()]
    cells = [
        f"row {numbers[place]} has {shortened(text)!r}" for place, text in zip(places, texts, strict=False)
    ]
    rule, words = parsed.rule, column.cells.filter(unread).unique()
    how, remedy = f" ({rule})" if str(rule) else "", "Correct that"
    if is_number_with(texts[0], rule, decimal=OTHER_MARK[rule.decimal]):
        how = f" with `decimal` {'set to' if diagnostics.options.decimal else 'taken to be'} {rule.decimal!r}"
    elif is_number_with(texts[0], rule, percent=None):
        remedy = "With a % sign 78 is 0.78, so write the sign in every cell or in none"
    text = f"Column {column.name!r} holds {rule.kind}s{how}, but {some(cells, len(places))}. {remedy}"
    if len(words) <= _MOST_WORDS:
        advice = ", or list the text under `missing`, or the column under `categorical` or `drop`."
        diagnostics.add(text + advice, missing=[word.strip() for word in words.to_pylist()])
    elif is_target:
        diagnostics.add(text + ".")
    else:
        diagnostics.add(text + ", or list the column under `drop` or `categorical`.", drop=[column.name])
