"""Compare a run with the reference results."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from shallownets.experiments.kind import Check
from shallownets.reporting.summaries import summarise
from shallownets.runs.run import BASELINE
from shallownets.study.config import Tolerances, resolve

_ROUNDING = 1e-9
_TEXT = dict.fromkeys(["experiment", "dataset", "algorithm", "penalty", "id"], str)


@dataclass
class Outcome:
    agreed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    values_compared: int = 0  # between the run and the reference

    def compare(
        self,
        name: str,
        ours: pd.DataFrame,
        theirs: pd.DataFrame,
        keys: Sequence[str],
        rtol: float = 0,
        atol: float = 0,
    ) -> int:
        """Every column that both have, row by row, but the timings. Gives the number of values."""
        ours, theirs = (
            table.astype(dict.fromkeys(keys, str)).set_index(list(keys)) for table in (ours, theirs)
        )
        found = [
            f"{name}: only one side has the row {row}"
            for row in ours.index.symmetric_difference(theirs.index)
        ]
        rows = theirs.index.intersection(ours.index)
        columns = [column for column in theirs if column in ours and "seconds" not in column]
        for column in columns:
            new, old = ours.loc[rows, column], theirs.loc[rows, column]
            numeric = new.dtype.kind in "if" and old.dtype.kind in "if"
            same = np.isclose(new, old, rtol, atol, equal_nan=True) if numeric else (new == old).to_numpy()
            found += [f"{name}: {column} of {row} is {new[row]}, not {old[row]}" for row in rows[~same]]
        self.differences += found
        self.agreed += [name] if len(rows) and not found else []
        return len(rows) * len(columns)

    def __str__(self) -> str:
        groups = {"Agrees": self.agreed, "Not compared": self.skipped, "DIFFERS": self.differences}
        lines = [f"{heading}: {line}" for heading, lines in groups.items() for line in lines]
        return "\n".join([*lines, "verify failed." if self.differences else "verify passed."])


class Results:
    """A study's folder under reports/."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = resolve(yaml.safe_load((folder / "config.yaml").read_bytes()))

    def csv(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / f"{name}.csv", dtype=_TEXT, keep_default_na=False, na_values=[""])

    def runs(self, experiment: str, *listings: str) -> pd.DataFrame:
        runs = pd.concat(self.csv(name) for name in listings if (self.folder / f"{name}.csv").exists())
        return runs[runs["experiment"] == experiment]

    def table(self, check: Check) -> pd.DataFrame:
        table = self.csv(f"tables/{check.table}")
        if check.label is None:
            return table
        label = self.runs(check.experiment, "runs")["dataset"].iloc[0]
        return table[table["dataset"] == label].assign(dataset=check.label)

    def table_from_runs(self, check: Check) -> pd.DataFrame:
        """The rows that the table has, and any that it lacks at its sizes."""
        table, runs = self.table(check), self.runs(check.experiment, "runs", "improved_runs")
        if "n_hidden" in check.keys:
            runs = runs[runs["n_hidden"].isin(table["n_hidden"]) & runs["algorithm"].isin(table["algorithm"])]
        return summarise(runs.assign(dataset=check.label), check.keys, check.measures, median=True)


def _why_not_comparable(ours: Results, reference: Results, check: Check) -> str:
    if check.experiment not in reference.config.experiments:
        return "the reference does not have it"
    new, old = (each.config.experiments[check.experiment] for each in (ours, reference))
    changed = [key for key in check.settings if getattr(new, key) != getattr(old, key)]
    return f"its settings differ ({', '.join(changed)})" if changed else ""


def _compare_runs(outcome: Outcome, ours: Results, reference: Results, check: Check, rtol: float) -> None:
    """The controls too: a penalty moves a score by far less than a seed does."""
    keys = [*check.keys, "seed"]
    both = []
    for results in (ours, reference):
        runs = results.runs(check.experiment, "runs", "sensitivity_runs")
        runs = runs[runs["variation"].fillna(BASELINE) == BASELINE] if "variation" in runs else runs
        both.append(runs.drop_duplicates(keys)[[*keys, "train_score", "test_score", "loss", "status"]])
    shared = both[0][keys].merge(both[1][keys])
    new, old = (runs.merge(shared) for runs in both)
    outcome.values_compared += outcome.compare(f"each run of {check.experiment}", new, old, keys, rtol)


def _compare_tables(
    outcome: Outcome, ours: Results, reference: Results, check: Check, tolerance: float
) -> None:
    name = f"tables/{check.table}.csv"
    # An edit smaller than the tolerance is still an edit.
    for results, whose in ((ours, "this run's"), (reference, "the reference's")):
        both = results.table(check), results.table_from_runs(check)
        outcome.compare(f"{whose} {name} against its runs.csv", *both, check.keys, _ROUNDING, 1e-15)
    if ours.config.seeds != reference.config.seeds:
        outcome.skipped.append(f"{name}: the numbers of seeds differ")
        return
    new, old = (each.table(check).drop(columns="stalled", errors="ignore") for each in (ours, reference))
    if "algorithm" in new:  # Each side's own `improved` decides which estimators its table shows.
        new, old = (table[~table["algorithm"].str.startswith("estimator_")] for table in (new, old))
    if check.run_by_run:
        new, old = new.merge(old[list(check.keys)]), old.merge(new[list(check.keys)])
    else:  # A spread is far less certain than a mean, so the means are what is held to the tolerance.
        old = old[[*check.keys, "runs", "diverged", *(f"{measure}_mean" for measure in check.measures)]]
    rtol, atol = (0, tolerance) if check.tolerance.endswith("absolute") else (tolerance, 0)
    outcome.values_compared += outcome.compare(name, new, old, check.keys, rtol, atol)


def verify(ours: Results, reference: Results, checks: Sequence[Check], tolerances: Tolerances) -> Outcome:
    outcome, compared = Outcome(), set()
    for check in checks:
        if reason := _why_not_comparable(ours, reference, check):
            outcome.skipped.append(f"{check.experiment}: {reason}")
            continue
        compared.add(check.experiment)
        _compare_tables(outcome, ours, reference, check, getattr(tolerances, check.tolerance))
        if check.run_by_run:
            _compare_runs(outcome, ours, reference, check, getattr(tolerances, check.tolerance))
    absent = [name for name in reference.config.experiments if name not in ours.config.experiments]
    outcome.skipped += [f"{name}: this run does not have it" for name in absent]

    # Holm's correction ties each verdict to all the others.
    same_rules = all(
        getattr(ours.config, key) == getattr(reference.config, key) for key in ("seeds", "claims")
    )
    if same_rules and not absent and compared == set(ours.config.experiments):
        new, old = ours.csv("claims"), reference.csv("claims")
        untimed = new[~new["timed"]][["id", "verdict"]]
        outcome.compare("claims.csv", untimed, old[old["id"].isin(untimed["id"])], ["id"])
    else:
        outcome.skipped.append("claims.csv: the experiments, seeds or rules differ")
    outcome.skipped += [
        "timings, and the claims about them",
        "figures, the variations of the sensitivity study, and the estimators",
    ]
    if not outcome.values_compared and not outcome.differences:
        outcome.differences.append("nothing could be compared with the reference")
    return outcome
