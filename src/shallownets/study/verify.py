"""Compare a run with the reference results: `python -m shallownets.study.verify RUN REFERENCE TOLERANCES`."""

import json
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from shallownets.study.claims.ledger import CLAIMS
from shallownets.study.records import BASELINE
from shallownets.study.runs import where
from shallownets.study.tables import summarise_pisigma, summarise_slfn

_TABLES = {
    "pisigma": "pisigma",
    "sinc": "table1",
    "diabetes": "table2",
    "mnist": "table3",
    "digits": "table3",
}
_NO_BEARING = {"improved", "pruning", "sensitivity", "controls"}  # on the protocol's scores
_ROUNDING = {"rtol": 1e-9, "atol": 1e-15}


@dataclass
class Outcome:
    agreed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)

    def compare(
        self, name: str, ours: pd.DataFrame, theirs: pd.DataFrame, keys: list[str], **tolerance: float
    ) -> None:
        """Every column of `theirs`, row by row. Timings are left out."""
        ours, theirs = (table.astype(dict.fromkeys(keys, str)).set_index(keys) for table in (ours, theirs))
        found = [
            f"{name}: only one side has the row {row}"
            for row in ours.index.symmetric_difference(theirs.index)
        ]
        rows = theirs.index.intersection(ours.index)
        for column in (column for column in theirs if "seconds" not in column):
            new, old = ours.reindex(index=rows, columns=[column])[column], theirs.loc[rows, column]
            numeric = new.dtype.kind in "if" and old.dtype.kind in "if"
            same = np.isclose(new, old, equal_nan=True, **tolerance) if numeric else (new == old).to_numpy()
            found += [f"{name}: {column} of {row} is {new[row]}, not {old[row]}" for row in rows[~same]]
        self.differences += found
        self.agreed += [] if found else [name]


class Study:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = yaml.safe_load((folder / "config.yaml").read_bytes())

    def csv(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / f"{name}.csv")

    def protocol(self, experiment: str) -> dict[str, Any]:
        settings = self.config["experiments"][experiment]
        return {key: value for key, value in settings.items() if key not in _NO_BEARING}

    def table(self, experiment: str) -> pd.DataFrame:
        table = self.csv(f"tables/{_TABLES[experiment]}")
        return table if experiment == "pisigma" else where(table, dataset=self.protocol(experiment)["label"])

    def table_from_runs(self, experiment: str) -> pd.DataFrame:
        runs = where(self.csv("runs"), experiment=experiment).rename(columns={"dataset": "label"})
        if experiment == "pisigma":
            return summarise_pisigma(runs)
        return summarise_slfn(where(runs, n_hidden=self.protocol(experiment)["n_hidden"]))


def _why_not_comparable(ours: Study, reference: Study, experiment: str) -> str:
    for study, name in ((ours, "this run"), (reference, "the reference")):
        if experiment not in study.config["experiments"]:
            return f"{name} does not have it"
    if experiment not in _TABLES:
        return "it is not one of the papers' experiments"
    new, old = ours.protocol(experiment), reference.protocol(experiment)
    changed = [key for key in new if key in old and new[key] != old[key]]
    return f"its settings differ ({', '.join(changed)})" if changed else ""


def _compare_pisigma_runs(outcome: Outcome, ours: Study, reference: Study, rtol: float) -> None:
    """Run by run, and the controls too: a penalty moves a score by far less than a seed does."""
    columns = ["penalty", "seed", "train_score", "test_score", "loss", "status"]
    seeds = list(range(min(ours.config["seeds"], reference.config["seeds"])))
    varied = all(
        any(study.config["experiments"]["pisigma"]["sensitivity"].values()) for study in (ours, reference)
    )
    for listing, wanted in [
        ("runs", {}),
        *([("sensitivity_runs", {"variation": BASELINE})] if varied else []),
    ]:
        new, old = (
            where(each.csv(listing), experiment="pisigma", seed=seeds, **wanted) for each in (ours, reference)
        )
        shared = list(set(new["penalty"]) & set(old["penalty"]))
        new, old = (where(runs, penalty=shared)[columns] for runs in (new, old))
        outcome.compare(f"{listing}.csv (pisigma)", new, old, columns[:2], rtol=rtol, atol=0)


def _compare_tables(
    outcome: Outcome, ours: Study, reference: Study, experiment: str, tolerances: dict[str, float]
) -> None:
    name = f"tables/{_TABLES[experiment]}.csv"
    keys = ["penalty"] if experiment == "pisigma" else ["dataset", "algorithm", "n_hidden"]
    # An edit smaller than the tolerance is still an edit.
    for study, whose in ((ours, "this run's"), (reference, "the reference's")):
        outcome.compare(
            f"{whose} {name} against its runs.csv",
            study.table(experiment),
            study.table_from_runs(experiment),
            keys,
            **_ROUNDING,
        )
    if ours.config["seeds"] != reference.config["seeds"]:
        outcome.skipped.append(f"{name}: the numbers of seeds differ")
        return
    new, old = ours.table(experiment), reference.table(experiment)
    if experiment == "pisigma":
        outcome.compare(name, new, old, keys, rtol=tolerances["pisigma_relative"], atol=0)
    elif ours.protocol(experiment)["task"] == "classification":
        outcome.compare(name, new, old, keys, rtol=0, atol=tolerances["accuracy_absolute"])
    else:  # A spread is far less certain than a mean, so the means are what is held to the tolerance.
        outcome.compare(
            name,
            new,
            old.drop(columns=["train_sd", "test_sd"]),
            keys,
            rtol=tolerances["rmse_relative"],
            atol=0,
        )


def verify(ours: Study, reference: Study, tolerances: dict[str, float]) -> Outcome:
    outcome, compared = Outcome(), set()
    for experiment in dict.fromkeys([*ours.config["experiments"], *reference.config["experiments"]]):
        if reason := _why_not_comparable(ours, reference, experiment):
            outcome.skipped.append(f"{experiment}: {reason}")
            continue
        compared.add(experiment)
        _compare_tables(outcome, ours, reference, experiment, tolerances)
        if experiment == "pisigma":
            _compare_pisigma_runs(outcome, ours, reference, tolerances["pisigma_relative"])

    # Holm's correction ties each verdict to all the others.
    same_study = compared == {*ours.config["experiments"], *reference.config["experiments"]}
    if same_study and all(ours.config[key] == reference.config[key] for key in ("seeds", "claims")):
        untimed = [claim.id for claim in CLAIMS if not claim.timed]
        new, old = (where(study.csv("claims"), id=untimed)[["id", "verdict"]] for study in (ours, reference))
        outcome.compare("claims.csv", new, old, ["id"])
    else:
        outcome.skipped.append("claims.csv: the experiments, seeds or rules differ")
    outcome.skipped += [
        f"timings, and the claims about them ({', '.join(claim.id for claim in CLAIMS if claim.timed)})",
        "table 1 at ridge 0, where rounding steers the iterations",
        "figures, the variations of the sensitivity study, and the improved methods",
    ]
    if all("against its runs.csv" in name for name in outcome.agreed) and not outcome.differences:
        outcome.differences.append("nothing could be compared with the reference")
    return outcome


def main(folder: str, reference: str, tolerances: str) -> int:
    try:
        outcome = verify(Study(Path(folder)), Study(Path(reference)), json.loads(tolerances))
    except FileNotFoundError as error:
        print(f"verify failed: {error.filename} is missing.")
        return 1
    for heading, lines in (
        ("Agrees", outcome.agreed),
        ("Not compared", outcome.skipped),
        ("DIFFERS", outcome.differences),
    ):
        print(*(f"{heading}: {line}\n" for line in lines), sep="", end="")
    print("verify failed." if outcome.differences else "verify passed.")
    return bool(outcome.differences)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
