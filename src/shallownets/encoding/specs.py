"""What is learnt about one column from the training rows."""

from collections import Counter
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from shallownets.encoding.values import as_levels, level_name

GAP = -1


class NumberSpec(BaseModel, frozen=True):
    name: str
    kind: Literal["number", "date", "duration"]
    median: float
    low: float
    high: float

    @classmethod
    def fit(cls, name: str, kind: Literal["number", "date", "duration"], values: np.ndarray) -> Self:
        known = values[~np.isnan(values)]
        if not len(known):
            return cls(name=name, kind=kind, median=0, low=0, high=0)
        low, high = known.min(), known.max()
        return cls(name=name, kind=kind, median=np.median(known, overwrite_input=True), low=low, high=high)

    @property
    def outputs(self) -> list[str]:
        return [self.name]


class CategorySpec(BaseModel, frozen=True):
    name: str
    kind: Literal["category"] = "category"
    levels: tuple[str, ...]  # those with an output of their own
    pooled: bool  # whether one more output stands for the rare and the unseen levels
    constant: bool  # whether every training row fell in the same output

    @classmethod
    def fit(cls, name: str, column: pd.Series, max_levels: int, min_count: int) -> Self:
        codes, names = as_levels(column)
        counts: Counter[str] = Counter()
        for level, count in zip(names, np.bincount(codes[codes != GAP]).tolist(), strict=True):
            counts[level] += count
        order = list(counts) if isinstance(column.dtype, pd.CategoricalDtype) else sorted(counts)
        commonest = sorted(order, key=lambda level: -counts[level])[:max_levels]
        kept = {level for level in commonest if counts[level] >= min_count}
        pooled = len(kept) < len(counts)
        return cls(
            name=name,
            levels=tuple(level for level in order if level in kept),
            pooled=pooled,
            constant=len(kept) + pooled == 1 and counts.total() == len(column),
        )

    @property
    def outputs(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels + ("(other)",) * self.pooled]

    def codes(self, column: pd.Series) -> np.ndarray:
        """Each row's index into `levels`; `len(levels)` for any other level, and −1 for a gap."""
        known = {level: code for code, level in enumerate(self.levels)}
        if len(column) == 1:  # pandas takes far longer to find the levels of one row than to read it
            value = column.array[0]
            return np.array(
                [GAP if pd.isna(value) is True else known.get(level_name(value), len(known))], np.int32
            )
        codes, names = as_levels(column)
        return np.array([*(known.get(name, len(known)) for name in names), GAP], dtype=np.int32)[codes]
