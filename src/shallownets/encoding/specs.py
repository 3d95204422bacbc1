"""What is learnt about one column from the training rows."""

import re
import warnings
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from shallownets.encoding.rules import ParseRule
from shallownets.encoding.values import Quantity, QuantityKind, as_levels, as_numbers, level_name

GAP = -1
_TRUTH_VALUES = {"true": Decimal(1), "false": Decimal(0)}


class _ColumnSpec(BaseModel, frozen=True):
    name: str

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """Fields that a pickle lacks take their defaults, as they do in a stored record."""
        super().__setstate__(self.model_construct(**state["__dict__"]).__getstate__())


class NumberSpec(_ColumnSpec, frozen=True):
    kind: QuantityKind
    median: float
    low: float
    high: float
    rule: ParseRule | None = None  # see `Quantity`
    zone: str | None = None
    empty: bool = False  # whether every training row had a gap

    @classmethod
    def fit(cls, name: str, quantity: Quantity, values: np.ndarray) -> Self:
        known = values[~np.isnan(values)]
        if not len(known):
            return cls(name=name, kind=quantity.kind, median=0, low=0, high=0, empty=True)
        low, high, median = known.min(), known.max(), np.median(known, overwrite_input=True)
        return cls(name=name, median=median, low=low, high=high, **quantity._asdict())

    @property
    def outputs(self) -> list[str]:
        return [self.name]

    def values(self, column: pd.Series) -> np.ndarray:
        """Float64 with NaN for a gap. A column that was empty in training is all gaps, whatever it holds."""
        if self.empty:
            return np.full(len(column), np.nan)
        return as_numbers(column, Quantity(self.kind, self.rule, self.zone))


def _meaning(level: str) -> Hashable:
    """The number or the date that a level spells, which a change of dtype keeps; or None."""
    level = level.strip()
    with suppress(ValueError, ArithmeticError):
        if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", level):
            return Decimal(level)
        if re.match(r"\d{4}-\d\d-\d\d", level):
            return pd.Timestamp(level)
    return _TRUTH_VALUES.get(level.lower())


@lru_cache(maxsize=64)
def _levels_by_meaning(levels: tuple[str, ...]) -> dict[Hashable, list[str]]:
    found: dict[Hashable, list[str]] = {}
    for level in levels:
        if (meaning := _meaning(level)) is not None:
            found.setdefault(meaning, []).append(level)
    return found


class CategorySpec(_ColumnSpec, frozen=True):
    kind: Literal["category"] = "category"
    levels: tuple[str, ...]  # those with an output of their own
    pooled: bool  # whether one more output stands for the rare and the unseen levels
    constant: bool  # whether every training row fell in the same output
    textual: bool = False  # whether the levels were all text, and so may spell one number in several ways
    recurring: bool = False  # whether levels had two rows on average, so that later rows should have them too

    @classmethod
    def fit(cls, name: str, column: pd.Series, max_levels: int, min_count: int) -> Self:
        """Levels are sorted, since DataFrame libraries differ in the order that they keep them in."""
        codes, values = as_levels(column)
        counts: Counter[str] = Counter()
        for value, count in zip(values, np.bincount(codes[codes != GAP]).tolist(), strict=True):
            counts[level_name(value)] += count
        commonest = sorted(counts, key=lambda level: (-counts[level], level))[:max_levels]
        kept = sorted(level for level in commonest if counts[level] >= min_count)
        pooled = len(kept) < len(counts)
        return cls(
            name=name,
            levels=tuple(kept),
            pooled=pooled,
            constant=len(kept) + pooled == 1 and counts.total() == len(column),
            textual=all(isinstance(value, str) for value in values),
            recurring=2 * len(counts) <= counts.total(),
        )

    @property
    def outputs(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels + ("(other)",) * self.pooled]

    def codes(self, column: pd.Series) -> np.ndarray:
        """Each row's index into `levels`; `len(levels)` for any other level, and −1 for a gap."""
        if not (self.levels or self.pooled):  # It was empty in training.
            return np.full(len(column), GAP, np.int32)
        codes, values = as_levels(column)
        known = {level: code for code, level in enumerate(self.levels)}
        found = [known.get(self._level(value, known), len(known)) for value in values]
        if values and not self.pooled and min(found) == len(known):
            self._report_unseen(values, len(column))
        return np.array([*found, GAP], dtype=np.int32)[codes]

    def _level(self, value: object, known: dict[str, int]) -> str:
        """The level that a value of another type stands for: 1067 for "01067", True for "true"."""
        name, is_text = level_name(value), isinstance(value, str)
        # Text that is not among the levels may be one of those that were pooled.
        is_as_trained = (name in known and (is_text or not self.textual)) or (
            is_text and self.textual and self.pooled
        )
        if is_as_trained or (meaning := _meaning(name)) is None:
            return name
        first, *others = _levels_by_meaning(self.levels).get(meaning, [name])
        if others and is_text:
            return name
        if others:
            raise ValueError(
                f"Column {self.name!r} has {value!r}, which could be the level {first!r} or {others[0]!r}. "
                "Give the column the type that it had in training."
            )
        return first

    def _report_unseen(self, values: list[object], rows: int) -> None:
        example = f"it has {values[0]!r:.60}, where training had {self.levels[0]!r:.60}"
        if (
            self.textual
            and not any(isinstance(value, str) for value in values)
            and not _levels_by_meaning(self.levels)
        ):
            raise ValueError(f"Column {self.name!r} held text in training, but now holds none: {example}.")
        if self.recurring and rows > 1:
            warnings.warn(f"Column {self.name!r} has no level that training had: {example}.", stacklevel=2)
