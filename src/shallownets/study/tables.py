"""Summaries over seeds: each table unrounded for programs, and rounded for readers."""

import math

import pandas as pd

from shallownets.study.names import title, variation_name
from shallownets.study.records import BASELINE

_SLFN_MEASURES = {"train": "train_score", "test": "test_score", "seconds": "seconds"}
_PISIGMA_MEASURES = {"loss": "loss", "data_loss": "data_loss", "test_rmse": "test_score"}


def _summarise(runs: pd.DataFrame, keys: list[str], measures: dict[str, str], median: bool) -> pd.DataFrame:
    """`runs` counts the runs in the means. A diverged run is among them unless its score overflowed."""
    statistics = {"mean": "mean", "sd": "std"} | ({"median": "median"} if median else {})
    columns = {
        f"{name}_{key}": (column, how) for name, column in measures.items() for key, how in statistics.items()
    }
    runs = runs.assign(diverged=runs["status"] == "diverged")
    runs.loc[runs[list(measures.values())].isna().any(axis=1), list(measures.values())] = math.nan
    grouped = runs.groupby(keys, sort=False)
    return grouped.agg(runs=("test_score", "count"), **columns, diverged=("diverged", "sum")).reset_index()


def summarise_slfn(runs: pd.DataFrame) -> pd.DataFrame:
    runs = runs.assign(dataset=runs["label"], order=runs["label"].factorize()[0])
    runs = runs.sort_values(["order", "n_hidden"], kind="stable")
    return _summarise(runs, ["dataset", "algorithm", "n_hidden"], _SLFN_MEASURES, median=False)


def summarise_pisigma(runs: pd.DataFrame) -> pd.DataFrame:
    return _summarise(runs, ["penalty"], _PISIGMA_MEASURES, median=True)


def number(value: float, digits: int = 3) -> str:
    if not math.isfinite(value):
        return "–"
    if value and not 1e-3 <= abs(value) < 1e6:
        return f"{value:.{digits - 1}e}".replace("e-0", "e-").replace("e+0", "e")
    return f"{value:.{max(0, digits - 1 - math.floor(math.log10(abs(value) or 1)))}f}"


def _with_spread(row: pd.Series, measure: str, percent: bool = False, digits: int = 3) -> str:
    mean, sd = row[f"{measure}_mean"], row[f"{measure}_sd"]
    if percent:
        return f"{100 * mean:.2f}" + (f" ± {100 * sd:.2f}" if math.isfinite(sd) else "")
    return number(mean, digits) + (f" ± {number(sd, 2)}" if math.isfinite(sd) else "")


def _run_count(row: pd.Series) -> str:
    return f"{row['runs']} ({row['diverged']} diverged)" if row["diverged"] else str(row["runs"])


def _readable_slfn(summary: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    metrics = runs.groupby("label")["metric"].first()
    score = (
        {"accuracy": "accuracy (%)", "rmse": "RMSE"}[metrics.iloc[0]] if metrics.nunique() == 1 else "score"
    )
    return pd.DataFrame(
        {
            "Data": row["dataset"],
            "Units": row["n_hidden"] or "–",
            "Algorithm": title(row["algorithm"]),
            f"Training {score}": _with_spread(row, "train", metrics[row["dataset"]] == "accuracy"),
            f"Test {score}": _with_spread(row, "test", metrics[row["dataset"]] == "accuracy"),
            "Seconds": _with_spread(row, "seconds"),
            "Runs": _run_count(row),
        }
        for _, row in summary.iterrows()
    )


def _readable_pisigma(summary: pd.DataFrame) -> pd.DataFrame:
    def cells(row: pd.Series) -> dict[str, str]:
        found = {"Penalty": title(row["penalty"])}
        for measure, heading in zip(_PISIGMA_MEASURES, ["E", "Data term", "Test RMSE"], strict=True):
            found[heading] = _with_spread(row, measure, digits=4)
            found[f"{heading}, median"] = number(row[f"{measure}_median"], 4)
        return found | {"Runs": _run_count(row)}

    return pd.DataFrame(cells(row) for _, row in summary.iterrows())


def make_table(name: str, runs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The plain table and the readable one."""
    if name == "pisigma":
        summary = summarise_pisigma(runs)
        return summary, _readable_pisigma(summary)
    if name == "table1_ridge0":
        runs = runs[(runs["ridge"] == 0) & runs["variation"].isin([BASELINE, variation_name("ridge", 0)])]
        runs = runs[~runs["control"].astype(bool)]
    summary = summarise_slfn(runs)
    return summary, _readable_slfn(summary, runs)
