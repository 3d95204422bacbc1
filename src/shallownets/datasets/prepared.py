"""Data sets on disk, as plain arrays that jobs memory-map."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from pydantic import TypeAdapter

from shallownets.common.files import replacing, write_text
from shallownets.common.typed import Model
from shallownets.datasets.csv.summary import TableSummary

if TYPE_CHECKING:
    import pandas as pd

FILES = ("X.npy", "y.npy", "splitting.npz", "layout.json")
SUMMARY = "summary.json"


class Column(Model, frozen=True):
    """X holds a category as its number among `levels`, a date as microseconds, and a gap as NaN."""

    name: str
    levels: tuple[str, ...] | None = None
    is_date: bool = False


class Layout(Model, frozen=True):
    columns: tuple[Column, ...] = ()  # none for data that never was a table
    classes: tuple[str, ...] = ()  # y holds their numbers
    test_rows: int = 0  # a fixed test set, at the end


class Prepared(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    layout: Layout
    groups: np.ndarray | None = None
    order: np.ndarray | None = None
    # Each row's number among the distinct ones, or None where no two share a number.
    equal: np.ndarray | None = None  # by the features and the target
    copies: np.ndarray | None = None  # by those and an identifier

    @property
    def keys(self) -> dict[str, np.ndarray]:
        """The arrays beside X and y that it has."""
        return {name: array for name in self._fields[3:] if (array := getattr(self, name)) is not None}

    def frame(self, rows: np.ndarray | slice) -> "pd.DataFrame":
        """The typed columns of these rows. A category has only the levels that they hold."""
        import pandas as pd

        X, typed = self.X[rows], {}
        columns = self.layout.columns or [Column(name=f"x{place}") for place in range(X.shape[1])]
        for column, values in zip(columns, X.T, strict=True):
            if column.levels is not None:
                codes = np.nan_to_num(values, nan=-1).astype(np.int32)
                values = pd.Categorical.from_codes(codes, column.levels).remove_unused_categories()
            typed[column.name] = values.astype("datetime64[us]") if column.is_date else values
        return pd.DataFrame(typed)


def save(folder: Path, data: Prepared) -> None:
    X, y, splitting, layout = (folder / name for name in FILES)
    for path, array in ((X, data.X), (y, data.y)):
        with replacing(path) as temporary:
            np.save(temporary, np.ascontiguousarray(array))
    keys: Mapping = data.keys
    with replacing(splitting) as temporary:
        np.savez(temporary, **keys)
    write_text(layout, data.layout.model_dump_json())


def load(folder: Path) -> Prepared:
    X, y = (np.asarray(np.load(folder / name, mmap_mode="r")) for name in FILES[:2])
    with np.load(folder / FILES[2]) as keys:
        return Prepared(X, y, Layout.model_validate_json((folder / FILES[3]).read_bytes()), **keys)


def summaries(folder: Path) -> list[TableSummary]:
    """What was found in a user's CSV, and then in its test file. Other data has none."""
    path = folder / SUMMARY
    return TypeAdapter(list[TableSummary]).validate_json(path.read_bytes()) if path.exists() else []
