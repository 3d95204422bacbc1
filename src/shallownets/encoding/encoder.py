"""The encoder: a DataFrame's columns as numbers in [−1, 1], by what its training rows held."""

from typing import Annotated, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike
from pydantic import BaseModel, Field

from shallownets.encoding.frames import column_names
from shallownets.encoding.specs import GAP, CategorySpec, NumberSpec
from shallownets.encoding.values import as_numbers, infer_quantities


class Compact(NamedTuple):
    """A table before its gaps are filled, its numbers scaled and its levels spread out."""

    numbers: np.ndarray  # (rows, len(Encoder.numbers)) float64, with NaN for a gap; may be a view
    codes: np.ndarray  # (rows, len(Encoder.categories)) int32, as `CategorySpec.codes` gives them


def _refuse_infinity(values: np.ndarray, names: list[str]) -> None:
    if (infinite := np.isinf(values)).any():
        raise ValueError(f"Column {names[infinite.any(axis=0).argmax()]!r} contains infinity.")


class Encoder(BaseModel, frozen=True):
    columns: tuple[Annotated[NumberSpec | CategorySpec, Field(discriminator="kind")], ...]

    @classmethod
    def fit(cls, frame: pd.DataFrame, max_levels: int = 64, min_count: int = 2) -> Self:
        """Levels beyond the `max_levels` commonest, or with under `min_count` rows, are pooled."""
        columns: list[NumberSpec | CategorySpec] = []
        given = [column for _, column in frame.items()]
        for name, column, quantity in zip(column_names(frame), given, infer_quantities(given), strict=True):
            if quantity is None:
                columns.append(CategorySpec.fit(name, column, max_levels, min_count))
            else:
                values = as_numbers(column, quantity)
                _refuse_infinity(values[:, None], [name])
                columns.append(NumberSpec.fit(name, quantity, values))
        return cls(columns=tuple(columns))

    @property
    def numbers(self) -> list[NumberSpec]:
        return [spec for spec in self.columns if spec.kind != "category"]

    @property
    def categories(self) -> list[CategorySpec]:
        return [spec for spec in self.columns if spec.kind == "category"]

    @property
    def outputs(self) -> list[str]:
        """A name for each column of `transform`."""
        return [output for spec in self.columns for output in spec.outputs]

    @property
    def sources(self) -> list[str]:
        """For each column of `transform`, the frame's column that it comes from."""
        return [spec.name for spec in self.columns for _ in spec.outputs]

    def _select(self, frame: pd.DataFrame) -> pd.DataFrame:
        given, wanted = column_names(frame), [spec.name for spec in self.columns]
        if given == wanted:
            return frame
        places = {name: place for place, name in enumerate(given)}
        if absent := [name for name in wanted if name not in places]:
            raise ValueError(f"The rows lack columns that training had: {', '.join(map(repr, absent))}.")
        if len(places) < len(given) or len(set(wanted)) < len(wanted):
            raise ValueError("Columns that share a name must come in the order that training had.")
        return frame.iloc[:, [places[name] for name in wanted]]

    def compact(self, frame: pd.DataFrame) -> Compact:
        """Columns are found by name, and others are ignored."""
        frame = self._select(frame)
        codes = np.empty((len(frame), len(self.categories)), dtype=np.int32, order="F")
        if all(spec.kind == "number" and not spec.rule for spec in self.columns) and all(
            isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in frame.dtypes.tolist()
        ):
            numbers = frame.to_numpy(dtype=np.float64)  # one call, where a column costs 20 µs
            if any(empty := [spec.empty for spec in self.numbers]):
                numbers = np.where(empty, np.nan, numbers)
        else:
            numbers = np.empty((len(frame), len(self.numbers)), order="F")
            number_slots, code_slots = iter(numbers.T), iter(codes.T)
            for spec, (_, column) in zip(self.columns, frame.items(), strict=True):
                if spec.kind == "category":
                    next(code_slots)[:] = spec.codes(column)
                else:
                    next(number_slots)[:] = spec.values(column)
        _refuse_infinity(numbers, [spec.name for spec in self.numbers])
        return Compact(numbers, codes)

    def _scaled(self, numbers: np.ndarray) -> np.ndarray:
        median, low, high = np.array([(s.median, s.low, s.high) for s in self.numbers]).reshape(-1, 3).T
        radius = high / 2 - low / 2  # halved first, so that it cannot overflow
        # A column that is constant in training says nothing, whatever later rows hold.
        factor = np.divide(1, radius, out=np.zeros_like(radius), where=radius >= np.finfo(float).tiny)
        scaled = np.where(np.isnan(numbers), median, numbers)
        scaled -= low / 2 + high / 2
        scaled *= factor
        return scaled

    def expand(self, compact: Compact, dtype: DTypeLike = np.float64) -> np.ndarray:
        """The dense form of `compact`: (rows, len(outputs)), in the order of the training columns."""
        is_number = np.array([spec.kind != "category" for spec in self.columns], dtype=bool)
        if is_number.all():
            return np.ascontiguousarray(self._scaled(compact.numbers), dtype=dtype)
        widths = np.array([len(s.levels) + s.pooled if s.kind == "category" else 1 for s in self.columns])
        starts = np.cumsum(widths) - widths
        dense = np.full((len(compact.codes), widths.sum()), -1, dtype=dtype)
        dense[:, starts[is_number]] = self._scaled(compact.numbers)
        blocks = zip(self.categories, compact.codes.T, starts[~is_number], widths[~is_number], strict=True)
        for spec, codes, start, width in blocks:
            if spec.constant:
                dense[:, start] = 0
            else:
                rows = np.flatnonzero((codes != GAP) & (codes < width))
                dense[rows, start + codes[rows]] = 1
        return dense

    def transform(self, frame: pd.DataFrame, dtype: DTypeLike = np.float64) -> np.ndarray:
        """Gaps take the training median, or no level. The training range becomes [−1, 1]."""
        return self.expand(self.compact(frame), dtype)
