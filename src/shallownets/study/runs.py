"""Run records as one data frame, a row a run."""

from collections.abc import Iterable

import pandas as pd

from shallownets.study import records
from shallownets.study.records import BASELINE

_TYPES = {
    **dict.fromkeys(
        ["kind", "experiment", "label", "variation", "algorithm", "penalty", "metric", "status"], object
    ),
    **dict.fromkeys(["train_score", "test_score", "seconds", "test_seconds"], float),
    **dict.fromkeys(["loss", "data_loss", "grad_norm"], float),
    "n_hidden": "Int64",
    "substitute": object,
}


def as_frame(rows: list[records.Run]) -> pd.DataFrame:
    """The common columns are there even when no run has them."""
    frame = pd.DataFrame(rows)
    return frame.reindex(columns=frame.columns.union(_TYPES, sort=False)).astype(_TYPES)


def load_runs(paths: Iterable[str]) -> pd.DataFrame:
    rows = []
    for path in paths:
        record = records.read(path)
        job = {"record": path, **{key: record[key] for key in ("kind", "experiment", "seed")}}
        rows += [{**job, **run} for run in record["runs"]]
    return as_frame(rows)


def where(runs: pd.DataFrame, **wanted: object) -> pd.DataFrame:
    """The rows whose columns have these values, or one of them where a list is given."""
    for column, value in wanted.items():
        runs = runs[runs[column].isin(value if isinstance(value, list) else [value])]
    return runs


def under(runs: pd.DataFrame, variation: str) -> pd.DataFrame:
    """One variation's runs. A method that the variation cannot affect ran only in the baseline."""
    varied = where(runs, variation=variation)
    unaffected = where(runs, variation=BASELINE)
    return pd.concat([varied, unaffected[~unaffected["algorithm"].isin(varied["algorithm"])]])
