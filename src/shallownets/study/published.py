"""The files that a study published, and how two versions of one CSV differ."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from shallownets.experiments.kind import Check
from shallownets.reporting.summaries import summarise
from shallownets.study.config import resolve

ROUNDING = 1e-9
# The columns that say which row is which, in any file that has them.
KEYS = (
    *("experiment", "problem", "dataset", "variation", "reading", "id"),
    *("algorithm", "penalty", "n_hidden", "seed", "fold"),
)


class Results:
    """A study's folder under reports/."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = resolve(yaml.safe_load((folder / "config.yaml").read_bytes()))
        self.files: list[str] = json.loads((folder / "provenance.json").read_bytes())["files"]

    def csv(self, name: str) -> pd.DataFrame:
        table = pd.read_csv(
            self.folder / name, dtype=dict.fromkeys(KEYS, str), keep_default_na=False, na_values=[""]
        )
        return table.fillna(dict.fromkeys(KEYS, ""))

    def timed(self, name: str) -> set[str]:
        """The ids of the claims about time, in the family that a file belongs to."""
        ledger = "hypotheses.csv" if name.startswith("hypothes") else "claims.csv"
        return set(self.csv(ledger).query("timed")["id"]) if ledger in self.files else set()

    def runs(self, experiment: str, *listings: str) -> pd.DataFrame:
        runs = pd.concat(self.csv(name) for name in listings if name in self.files)
        return runs[runs["experiment"] == experiment]

    def table(self, check: Check) -> pd.DataFrame:
        table = self.csv(f"tables/{check.table}.csv")
        if check.label is None:
            return table
        label = self.runs(check.experiment, "runs.csv")["dataset"].iloc[0]
        return table[table["dataset"] == label].assign(dataset=check.label)

    def table_from_runs(self, check: Check) -> pd.DataFrame:
        """The rows that the table has, and any that it lacks at its sizes."""
        table, runs = self.table(check), self.runs(check.experiment, "runs.csv", "improved_runs.csv")
        if "n_hidden" in check.keys:
            runs = runs[runs["n_hidden"].isin(table["n_hidden"]) & runs["algorithm"].isin(table["algorithm"])]
        names = [column.rpartition("_")[0] for column in table if column.endswith(("_mean", "_median"))]
        measures = {name: column for name in names for column in (f"test_{name}", name) if column in runs}
        return summarise(runs.assign(dataset=check.label), check.keys, measures | check.measures, median=True)


@dataclass
class Differences:
    rows: int  # that both sides have
    lone_rows: list[tuple[str, ...]]
    lone_columns: list[str]
    values: dict[str, list[str]]  # for each column that both have, a description of each value that differs

    def lines(self) -> list[str]:
        lone = [f"only one side has the row {row}" for row in self.lone_rows]
        return lone + [line for lines in self.values.values() for line in lines]


def _by_row(table: pd.DataFrame, keys: Sequence[str]) -> tuple[pd.DataFrame, dict[tuple[str, ...], int]]:
    """The other columns, and each row's place by its name. Rows with equal keys are numbered in turn."""
    places: dict[tuple[str, ...], int] = {}
    seen: Counter[tuple[str, ...]] = Counter()
    for place, values in enumerate(table[list(keys)].to_numpy()):
        seen[name := tuple(value for value in values if value)] += 1
        places[name if seen[name] == 1 else (*name, f"#{seen[name]}")] = place
    return table.drop(columns=list(keys)), places


def differences(
    ours: pd.DataFrame, theirs: pd.DataFrame, rtol: float = ROUNDING, atol: float = 0
) -> Differences:
    keys = [key for key in KEYS if key in ours and key in theirs]
    (ours, our_places), (theirs, their_places) = _by_row(ours, keys), _by_row(theirs, keys)
    rows = [row for row in their_places if row in our_places]
    ours, theirs = (
        ours.iloc[[our_places[row] for row in rows]],
        theirs.iloc[[their_places[row] for row in rows]],
    )
    values = {}
    for column in theirs.columns.intersection(ours.columns):
        new, old = ours[column].to_numpy(), theirs[column].to_numpy()
        if new.dtype.kind in "if" and old.dtype.kind in "if":
            same = np.isclose(new, old, rtol, atol, equal_nan=True)
        else:
            same = new.astype(str) == old.astype(str)
        values[column] = [f"{column} of {rows[i]} is {new[i]}, not {old[i]}" for i in np.flatnonzero(~same)]
    lone_columns = list(ours.columns.symmetric_difference(theirs.columns))
    return Differences(len(rows), sorted(our_places.keys() ^ their_places.keys()), lone_columns, values)
