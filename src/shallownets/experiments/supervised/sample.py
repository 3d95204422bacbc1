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
from shallownets.experiments.supervised.specs import Data
from shallownets.runs.seeds import stream

if TYPE_CHECKING:
    from shallownets.encoding.encoder import Encoder

VALIDATION_SHARE = 0.25


def _hold_out(rows: Prepared, share: float, rng: np.random.Generator) -> Division:
    if rows.order is not None:
        return split.by_order(rows.order, share)
    if rows.groups is not None:
        return split.by_group(rows.groups, rng, share)
    return split.at_random(rows.y, rng, share, stratify=bool(rows.layout.classes))


@dataclass(frozen=True)
class Sample:
    """All that is learnt about the columns comes from the training rows."""

    data: Data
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
        return None if self.rows.groups is None else self.rows.groups[self.division.test]

    @cached_property
    def for_tuning(self) -> "Sample":
        """The training rows alone, divided in the same manner. Its test rows are the validation rows."""
        X, y, layout, *keys = self.rows
        train = self.division.train
        rows = Prepared(X[train], y[train], layout, *(None if key is None else key[train] for key in keys))
        return Sample(
            self.data, rows, _hold_out(rows, VALIDATION_SHARE, stream(self.seed, "validation")), self.seed
        )


@lru_cache(maxsize=1)  # A job's runs of one seed follow each other.
def sample_for(data: Data, seed: int, folder: Path | None) -> Sample:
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
        division = split.in_folds(rows.y, rows.groups, rng, data.folds, bool(rows.layout.classes))[
            data.fold or 0
        ]
    else:
        division = _hold_out(rows, data.test_share, rng)
    return Sample(data, rows, division, seed)
