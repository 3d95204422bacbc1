"""The files that a study published, the reference that they are held to, and how two CSVs differ."""

import json
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from shallownets.common.errors import InputError
from shallownets.common.files import REFERENCE
from shallownets.experiments.suite import TableCheck
from shallownets.reporting.table import summarise
from shallownets.study.config import resolve
from shallownets.study.study import Study

ROUNDING = 1e-9
# The columns that say which row is which, in any file that has them.
KEYS = (
    *("experiment", "problem", "dataset", "variation", "reading", "id"),
    *("algorithm", "penalty", "n_hidden", "seed", "fold"),
)


def own_reference(study: Study, root: Path) -> Path:
    """The folder that the target `reference` writes. It is the installation's only for a run made there."""
    named = study.config.verify.reference
    return study.origin / Path(named).expanduser() if named else root / "reports/reference"


def reference_to_verify(study: Study, root: Path) -> Path:
    """The study's own, if it has one, and otherwise the papers' results that come with the package."""
    own = own_reference(study, root)
    config = own / "config.yaml"
    is_of_this_study = config.exists() and yaml.safe_load(config.read_bytes())["name"] == study.config.name
    return own if study.config.verify.reference or is_of_this_study else REFERENCE


def _files(folder: Path) -> list[str]:
    return [*json.loads((folder / "provenance.json").read_bytes())["files"], "provenance.json", "report.html"]


def publish(folder: Path, reference: Path) -> None:
    """Only the last reference's own files are removed, in case the folder holds anything else."""
    if folder.resolve() == reference.resolve():
        raise InputError("`verify.reference` is this run's own folder. Name another.")
    for name in _files(reference) if (reference / "provenance.json").exists() else []:
        (reference / name).unlink(missing_ok=True)
    for name in _files(folder):
        (reference / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / name, reference / name)


class PublishedFiles:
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
        verdicts = "hypotheses.csv" if name.startswith("hypothes") else "claims.csv"
        return set(self.csv(verdicts).query("timed")["id"]) if verdicts in self.files else set()

    def runs(self, experiment: str, *listings: str) -> pd.DataFrame:
        runs = pd.concat(self.csv(name) for name in listings if name in self.files)
        return runs[runs["experiment"] == experiment]

    def table(self, check: TableCheck) -> pd.DataFrame:
        table = self.csv(f"tables/{check.table}.csv")
        if check.label is None:
            return table
        label = self.runs(check.experiment, "runs.csv")["dataset"].iloc[0]
        return table[table["dataset"] == label].assign(dataset=check.label)

    def table_from_runs(self, check: TableCheck) -> pd.DataFrame:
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
