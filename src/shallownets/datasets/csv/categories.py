"""A column as categories, and levels that are spelt in more than one way."""

import re

import numpy as np
import pandas as pd

from shallownets.datasets.csv.arrays import among
from shallownets.datasets.csv.column import Column
from shallownets.datasets.csv.names import same_name
from shallownets.datasets.csv.summary import Rule

# The words, beyond our own, that pandas.read_csv takes for gaps.
_PANDAS_GAPS = frozenset(["None", "#NA", "-NaN", "-nan", "#N/A N/A"])


def spelling(level: str) -> str:
    """What is left of a level when case, spacing and a final full stop do not count."""
    return same_name(level).rstrip(".")


def is_boolean(levels: list[str]) -> bool:
    return all(level.lower() in ("true", "false") for level in levels)


def read_categories(
    column: Column, rule: Rule, rows: np.ndarray, spellings: tuple[str, ...] = ()
) -> pd.Categorical:
    """Levels in order of appearance. Merged ones are spelt as in `spellings`, or else as most cells are."""
    texts, codes = column.levels
    codes, used = (codes, np.arange(len(texts))) if rows.all() else pd.factorize(codes[rows])
    filled = ~(column.is_text_gap | among(texts, ["0"] * rule.zero_is_missing))[used]
    levels = pd.Index(texts.take(used[filled]).to_pandas(), dtype=str)
    places = np.full(len(used), -1, dtype=np.int32)
    places[filled] = np.arange(len(levels))
    if rule.merge_spellings:
        commonest_last = levels[np.argsort(-np.bincount(codes)[filled], kind="stable")[::-1]]
        chosen = {spelling(level): level for level in [*commonest_last, *spellings]}
        places[filled], levels = pd.factorize(
            pd.Index([chosen[spelling(level)] for level in levels], dtype=str)
        )
    return pd.Categorical.from_codes(places[codes], levels, validate=False)


def respelt(levels: list[str]) -> tuple[str, str] | None:
    """Two levels that may be one typed twice, like Good and good, or two, like the genotypes Aa and AA."""
    seen: dict[str, str] = {}
    for level in levels:
        if (other := seen.setdefault(spelling(level), level)) != level:
            return other, level
    return None


def parsed_form(value: object) -> str:
    """A key for a cell that pandas.read_csv has made a number, a boolean or a gap."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return "" if pd.isna(value) else repr(float(value))  # type: ignore[arg-type]


def aliases(levels: pd.Index, has_gaps: bool, kept_words: tuple[str, ...]) -> dict[str, str]:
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
