"""Compare a run with the reference results. Every file that either published is compared, or is listed.

Another BLAS sends paper B's iterations along another path, so only a table's means and the verdicts must
always agree. Where all the runs agree to rounding, so must every number that follows from them.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import pandas as pd

from shallownets.common.words import counted, listed
from shallownets.experiments.suite import TableCheck
from shallownets.runs.metrics import metric_named
from shallownets.runs.run import BASELINE
from shallownets.study.config import Tolerances
from shallownets.study.published import Differences, PublishedFiles, differences

_VERDICT_FILES = ("claims.csv", "hypotheses.csv")
_SEEDS = ("seeds", "first_seed")


@dataclass
class Verification:
    agreed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    held: dict[str, set[str]] = field(default_factory=dict)  # each file's columns that met a tolerance

    def require(self, name: str, *found: Differences) -> None:
        lines = dict.fromkeys(line for each in found for line in each.lines())
        self.differences += [f"{name}: {line}" for line in lines]
        self.agreed += [name] if not lines and any(each.rows for each in found) else []

    def __str__(self) -> str:
        groups = {"Agrees": self.agreed, "Not compared": self.skipped, "DIFFERS": self.differences}
        lines = [f"{heading}: {line}" for heading, lines in groups.items() for line in dict.fromkeys(lines)]
        return "\n".join([*lines, "verify failed." if self.differences else "verify passed."])


def _same(ours: PublishedFiles, reference: PublishedFiles, keys: Sequence[str]) -> bool:
    return all(getattr(ours.config, key) == getattr(reference.config, key) for key in keys)


def _why_not_comparable(ours: PublishedFiles, reference: PublishedFiles, check: TableCheck) -> str:
    if check.experiment not in reference.config.experiments:
        return "the reference does not have it"
    new, old = (each.config.experiments[check.experiment] for each in (ours, reference))
    changed = [key for key in check.settings if getattr(new, key) != getattr(old, key)]
    return f"its settings differ ({', '.join(changed)})" if changed else ""


def _repeatable(table: pd.DataFrame, timed: Collection[str] = ()) -> pd.DataFrame:
    """Without timings, the claims about them, and the records' paths, which follow the code."""
    dropped = [column for column in table if "seconds" in column or column == "record"]
    if "id" in table and (is_timed := table["id"].isin(timed)).any():
        # Holm's correction ties each p-value to those of the claims about time.
        table, dropped = table[~is_timed], dropped + [column for column in table if column.endswith("_holm")]
    return table.drop(columns=dropped)


def _compare_runs(
    outcome: Verification, ours: PublishedFiles, reference: PublishedFiles, check: TableCheck, rtol: float
) -> None:
    """The controls too: a penalty moves a score by far less than a seed does."""
    keys = [*check.keys, "seed"]
    both = []
    for results in (ours, reference):
        runs = results.runs(check.experiment, "runs.csv", "sensitivity_runs.csv")
        runs = runs[runs["variation"].fillna(BASELINE) == BASELINE] if "variation" in runs else runs
        both.append(runs.drop_duplicates(keys)[[*keys, "train_score", "test_score", "loss", "status"]])
    shared = both[0][keys].merge(both[1][keys])
    if len(shared):
        outcome.held.setdefault("runs.csv", set())
        outcome.require(
            f"each run of {check.experiment}", differences(both[0].merge(shared), both[1].merge(shared), rtol)
        )


def _tolerance(check: TableCheck, tolerances: Tolerances, metric: str | None = None) -> tuple[float, float]:
    """Relative and absolute, for the table's usual score or for a further metric."""
    if metric is None:
        allowed = getattr(tolerances, check.tolerance)
        return (0, allowed) if check.tolerance.endswith("absolute") else (allowed, 0)
    if not metric_named(metric).higher_is_better:
        return tolerances.rmse_relative, 0
    return tolerances.rmse_relative * (
        metric_named(metric).task == "regression"
    ), tolerances.accuracy_absolute


def _compare_table(
    outcome: Verification,
    ours: PublishedFiles,
    reference: PublishedFiles,
    check: TableCheck,
    tolerances: Tolerances,
) -> None:
    name, keys = f"tables/{check.table}.csv", list(check.keys)
    # An edit smaller than the tolerance is still an edit.
    for results, whose in ((ours, "this run's"), (reference, "the reference's")):
        found = differences(_repeatable(results.table(check)), results.table_from_runs(check), atol=1e-15)
        outcome.require(f"{whose} {name} against its runs.csv", found)
    if not _same(ours, reference, _SEEDS):
        outcome.skipped.append(f"{name}: the seeds differ")
        return
    new, old = (_repeatable(each.table(check)) for each in (ours, reference))
    if check.run_by_run:
        new, old = new.merge(old[keys]), old.merge(new[keys])
        scores = list(old.columns.drop([*keys, "stalled"]))
    else:  # Each side's own `improved` decides which estimators its table shows.
        shared = set(new["algorithm"]) & set(old["algorithm"])
        new, old = (
            each[each["algorithm"].isin(shared) | ~each["algorithm"].str.startswith("estimator_")]
            for each in (new, old)
        )
        # A spread is far less certain than a mean, so the means are what is held to the tolerance.
        scores = ["runs", "diverged", *(f"{measure}_mean" for measure in check.measures)]
    runs = ours.runs(check.experiment, "runs.csv")
    metrics = [each.removeprefix("test_") for each in runs if each.startswith("test_")]
    allowed = dict.fromkeys(scores, _tolerance(check, tolerances))
    allowed |= {
        f"{each}_mean": _tolerance(check, tolerances, each)
        for each in metrics
        if f"{each}_mean" in new and f"{each}_mean" in old
    }
    outcome.require(
        f"{name}, within the tolerance",
        *(differences(new[[*keys, column]], old[[*keys, column]], *each) for column, each in allowed.items()),
    )
    outcome.held.setdefault(name, set()).update(allowed)


def _compare_verdicts(
    outcome: Verification, ours: PublishedFiles, reference: PublishedFiles, name: str
) -> None:
    """A claim that is not tested counts as absent, so that a new version may add claims."""
    new, old = (
        _repeatable(each.csv(name), ours.timed(name))[["id", "verdict"]] for each in (ours, reference)
    )
    tested = {*new["id"][new["verdict"] != "not tested"], *old["id"][old["verdict"] != "not tested"]}
    outcome.require(
        f"the verdicts of {name}", differences(new[new["id"].isin(tested)], old[old["id"].isin(tested)])
    )
    outcome.held[name] = {"verdict"}


def _account_for(outcome: Verification, name: str, found: Differences, required: Collection[str]) -> None:
    """A difference in a `required` column fails. Any other is listed, unless it met a tolerance."""
    differing = [column for column, lines in found.values.items() if lines]
    outcome.differences += [
        f"{name}: {line}" for column in differing if column in required for line in found.values[column]
    ]
    if required:
        outcome.differences += [f"{name}: only one side has the row {row}" for row in found.lone_rows]
    elif found.lone_rows:
        outcome.skipped.append(f"{name}: {counted(len(found.lone_rows), 'row')} that only one side has")
    if found.lone_columns:
        outcome.skipped.append(f"{name}: {listed(found.lone_columns)}, which only one side has")
    if free := [column for column in differing if column not in {*required, *outcome.held.get(name, ())}]:
        counts = listed(f"{column} in {len(found.values[column]):,}" for column in free)
        outcome.skipped.append(
            f"{name}: of {counted(found.rows, 'row')}, these differ and have no tolerance: {counts}"
        )
    if not differing and (not found.lone_rows or (found.rows and not required)):
        outcome.agreed.append(name + (", in the rows that both have" if found.lone_rows else ""))


def _compare_files(
    outcome: Verification, ours: PublishedFiles, reference: PublishedFiles, alike: bool
) -> None:
    """`alike` is whether both sides have the same experiments, seeds, rules and hypotheses."""
    found, numbers, others = {}, {}, []
    for name in dict.fromkeys([*ours.files, *reference.files]):
        if not name.endswith(".csv"):
            others.append(PurePosixPath(name))
        elif name not in ours.files or name not in reference.files:
            outcome.skipped.append(f"{name}: only one side has it")
        else:
            new, old = (_repeatable(each.csv(name), ours.timed(name)) for each in (ours, reference))
            found[name], numbers[name] = (
                differences(new, old),
                {*new.select_dtypes(["number", "bool"]), "verdict"},
            )
    same_runs = not any(each.lines() for name, each in found.items() if name.endswith("runs.csv"))
    for name, each in found.items():
        # Sentences are never required, since a new version may put the same finding in other words.
        _account_for(outcome, name, each, numbers[name] if alike and same_runs else ())
    patterns = dict.fromkeys(str(path.with_stem("*") if path.parent.name else path) for path in others)
    outcome.skipped += [
        "timings, the claims about them, p_holm and p_short_holm beside such claims, and the records' paths",
        f"the report, provenance.json, {listed(patterns)}",
    ]


def verify(
    ours: PublishedFiles, reference: PublishedFiles, checks: Sequence[TableCheck], tolerances: Tolerances
) -> Verification:
    outcome = Verification()
    for check in checks:
        if reason := _why_not_comparable(ours, reference, check):
            outcome.skipped.append(f"{check.experiment}: {reason}")
            continue
        _compare_table(outcome, ours, reference, check, tolerances)
        if check.run_by_run:
            _compare_runs(outcome, ours, reference, check, getattr(tolerances, check.tolerance))
    absent = [name for name in reference.config.experiments if name not in ours.config.experiments]
    outcome.skipped += [f"{name}: this run does not have it" for name in absent]
    if not outcome.held:
        outcome.differences.append("nothing could be compared with the reference")
        return outcome

    # Holm's correction ties each verdict to all the others of its family.
    alike = _same(ours, reference, [*_SEEDS, "experiments", "claims"])
    for name in _VERDICT_FILES:
        if name not in ours.files or name not in reference.files:
            continue
        if alike and (name == "claims.csv" or _same(ours, reference, ["hypotheses"])):
            _compare_verdicts(outcome, ours, reference, name)
        else:
            outcome.skipped.append(
                f"the verdicts of {name}: the experiments, seeds, rules or hypotheses differ"
            )
    _compare_files(outcome, ours, reference, alike and _same(ours, reference, ["hypotheses"]))
    return outcome
