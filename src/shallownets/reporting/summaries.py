"""Runs as a DataFrame, and their means over seeds."""

import json
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from shallownets.runs.metrics import score_of
from shallownets.runs.run import Run


def as_frame(runs: Sequence[Run], metrics: Mapping[str, Sequence[str]] | None = None) -> pd.DataFrame:
    """A row a run. `metrics` names more of them for some experiments; each gets a column `test_<name>`."""
    rows = []
    for run in runs:
        row = run.model_dump(exclude={"predictions", "history", "curves"})
        row["tuned"] = json.dumps(run.tuned) if run.tuned else None
        rows.append(
            row | {f"test_{name}": score_of(run, name) for name in (metrics or {}).get(run.experiment, ())}
        )
    return pd.DataFrame(rows).astype({"fold": "Int64"})


def summarise(
    runs: pd.DataFrame, keys: Sequence[str], measures: Mapping[str, str], median: bool = False
) -> pd.DataFrame:
    """`measures` gives the column of `runs` behind each of the summary's.

    `runs` counts the runs in the means. A diverged run is among them unless its score overflowed.
    """
    statistics = {"mean": "mean", "sd": "std"} | ({"median": "median"} if median else {})
    columns = {
        f"{name}_{key}": (column, how) for name, column in measures.items() for key, how in statistics.items()
    }
    troubles = {status: runs["status"] == status for status in ("diverged", "stalled")}
    runs = runs.assign(**troubles).astype(dict.fromkeys(measures.values(), float))
    runs.loc[~np.isfinite(runs["test_score"]), list(measures.values())] = np.nan
    counts = {status: (status, "sum") for status in troubles}
    groups = runs.groupby(list(keys), sort=False, dropna=False)
    return groups.agg(runs=("test_score", "count"), **columns, **counts).reset_index()
