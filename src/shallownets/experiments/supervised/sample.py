"""One seed's training and test rows, the same for every method."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from shallownets.datasets import prepared, split
from shallownets.datasets.prepared import Layout, Prepared
from shallownets.datasets.split import Division, Split
from shallownets.datasets.synthetic import sinc_samples
from shallownets.experiments.supervised.config import DataSettings
from shallownets.runs.run import stream

if TYPE_CHECKING:
    from shallownets.encoding.encoder import Encoder

VALIDATION_SHARE = 0.25


def _hold_out(rows: Prepared, share: float, rng: np.random.Generator) -> Division:
    if rows.order is not None:
        return split.by_order(rows.order, share)
    if rows.groups is not None:
        return split.by_group(rows.groups, rng, share)
    return split.with_copies(
        rows.copies, rows.y, lambda y: split.at_random(y, rng, share, bool(rows.layout.classes))
    )


def _fold(rows: Prepared, folds: int, fold: int, rng: np.random.Generator) -> Division:
    def divide(y: np.ndarray) -> Division:
        return split.in_folds(y, rows.groups, rng, folds, bool(rows.layout.classes))[fold]

    # Copies have the same group.
    return split.with_copies(rows.copies if rows.groups is None else None, rows.y, divide)


@dataclass(frozen=True)
class SeedData:
    """All that is learnt about the columns comes from the training rows."""

    data: DataSettings
    rows: Prepared
    division: Division
    seed: int

    @cached_property
    def raw(self) -> Split:
        """With DataFrames for X."""
        train, test = self.division
        return Split(self.rows.frame(train), self.rows.y[train], self.rows.frame(test), self.rows.y[test])

    @cached_property
    def encoder(self) -> "Encoder | None":
        if not self.data.rescale:
            return None
        from shallownets.encoding.encoder import Encoder

        return Encoder.fit(self.raw.X_train)

    @cached_property
    def encoded(self) -> Split:
        train, test = self.division
        parts: list[Any] = [self.raw.X_train, self.raw.X_test] if self.encoder else [train, test]
        X = [self.encoder.transform(part) if self.encoder else self.rows.X[part] for part in parts]
        if (scale := self.data.input_scale) != 1:
            X = [part * scale for part in X]
        return Split(X[0], self.rows.y[train], X[1], self.rows.y[test])

    @property
    def test_groups(self) -> np.ndarray | None:
        """What ties each test row to others: its time, its group, or the row that it is a copy of."""
        keys = [key for key in (self.rows.order, self.rows.groups, self.rows.copies) if key is not None]
        return keys[0][self.division.test] if keys else None

    @cached_property
    def test_rows_in_training(self) -> int:
        equal, (train, test) = self.rows.equal, self.division
        return 0 if equal is None else int(np.isin(equal[test], equal[train]).sum())

    @cached_property
    def for_tuning(self) -> "SeedData":
        """The training rows alone, divided in the same manner. Its test rows are the validation rows."""
        X, y, layout, *keys = self.rows
        train = self.division.train
        rows = Prepared(X[train], y[train], layout, *(None if key is None else key[train] for key in keys))
        return SeedData(
            self.data, rows, _hold_out(rows, VALIDATION_SHARE, stream(self.seed, "validation")), self.seed
        )


@lru_cache(maxsize=1)  # A job's runs of one seed follow each other.
def data_for_seed(data: DataSettings, seed: int, folder: Path | None) -> SeedData:
    rng = stream(seed, "data")
    if folder is None:
        assert data.samples, "only SinC is not prepared"
        X_train, y_train, X_test, y_test = sinc_samples(rng, data.samples, data.noise)
        rows = Prepared(np.r_[X_train, X_test], np.r_[y_train, y_test], Layout(test_rows=data.samples))
    else:
        rows = prepared.load(folder)
    if cut := rows.layout.test_rows:
        division = Division(slice(-cut), slice(-cut, None))
    elif data.folds:
        division = _fold(rows, data.folds, data.fold or 0, rng)
    else:
        division = _hold_out(rows, data.test_share, rng)
    return SeedData(data, rows, division, seed)
