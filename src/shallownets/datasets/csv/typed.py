"""A column's typed values, with its summary and the problems that reading it met."""

from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from shallownets.datasets.csv.arrays import holds
from shallownets.datasets.csv.categories import aliases, read_categories
from shallownets.datasets.csv.column import Column, Reading
from shallownets.datasets.csv.kinds import wrong_mark
from shallownets.datasets.csv.problems import Problems, shortened
from shallownets.datasets.csv.summary import ColumnSummary, Rule
from shallownets.words import some

Values: TypeAlias = np.ndarray | pd.Categorical
_MOST_WORDS = 10


class Typed(NamedTuple):
    values: Values
    summary: ColumnSummary


def _shown(value: np.generic) -> str:
    if isinstance(value, np.datetime64):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    return f"{value:.15g}"


def typed_values(column: Column, reading: Reading, rows: np.ndarray) -> Typed:
    values = reading.values if rows.all() else reading.values[rows]
    known = ~np.isnan(values)
    first = values[:20] if known[:20].all() else values[known][:20]
    points = reading.rule.decimal == "," and any(holds(chunk, b".") for chunk in column.cells.chunks)
    summary = ColumnSummary(
        name=column.name,
        role="feature",
        rule=reading.rule,
        gaps=len(values) - int(np.count_nonzero(known)),
        examples=tuple(map(_shown, list(dict.fromkeys(first))[:3])),
        thousands_points=points and not (values % 1 > 0).any(),
    )
    return Typed(values, summary)


def typed_categories(column: Column, rule: Rule, rows: np.ndarray, spellings: tuple[str, ...] = ()) -> Typed:
    values = read_categories(column, rule, rows, spellings)
    levels, gaps = values.categories, int(values.isna().sum())
    summary = ColumnSummary(
        name=column.name,
        role="feature",
        rule=rule,
        gaps=gaps,
        levels=len(levels),
        examples=tuple(shortened(" ".join(level.split()), 24) for level in levels[:3]),
        aliases=aliases(levels, gaps > 0, column.options.not_missing),
        spellings=tuple(levels) if rule.merge_spellings else (),
    )
    return Typed(values, summary)


def report_unread(
    column: Column,
    reading: Reading,
    rows: np.ndarray,
    numbers: np.ndarray,
    problems: Problems,
    is_target: bool,
) -> None:
    """Names the cells that a column's rule does not read. `numbers` are the rows' numbers in the file."""
    unread = reading.unread & rows
    if not unread.any():
        return
    places = np.flatnonzero(unread)
    texts = column.cells.take(places[:3]).to_pylist()
    cells = [
        f"row {numbers[place]} has {shortened(text.strip())!r}"
        for place, text in zip(places, texts, strict=False)
    ]
    rule, words = reading.rule, column.cells.filter(unread).unique()
    how = f" ({rule})" if str(rule) else ""
    if wrong_mark(texts[0].strip(), rule):
        how = f" with `decimal` {'set to' if column.options.decimal else 'taken to be'} {rule.decimal!r}"
    text = f"Column {column.name!r} holds {rule.kind}s{how}, but {some(cells, len(places))}. Correct that"
    if len(words) <= _MOST_WORDS:
        advice = ", or list the text under `missing`, or the column under `categorical` or `drop`."
        problems.add(text + advice, missing=[word.strip() for word in words.to_pylist()])
    elif is_target:
        problems.add(text + ".")
    else:
        problems.add(text + ", or list the column under `drop` or `categorical`.", drop=[column.name])
