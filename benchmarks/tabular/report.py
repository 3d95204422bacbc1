"""The ratios and the plot of docs/performance.md: `python -m benchmarks.tabular.report`.

The study's runs replace the same runs in runs.csv, so the pair can be measured again without its slow peers.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator
from scipy.stats import gmean

from benchmarks.tabular.tables import HELD_OUT, OFFSET, TABLES, table_set

STUDY = Path("reports/tabular/runs.csv")
SAVED = Path(__file__).with_name("runs.csv")
PLOT = Path(__file__).parents[2] / "docs/tabular.png"
LABELS = {
    "pair": "Tabular",
    "catboost": "CatBoost",
    "chimeraboost": "ChimeraBoost",
    "realmlp": "RealMLP",
    "lightgbm": "LightGBM",
    "boosting": "HistGradientBoosting",
}
KEYS = ["experiment", "algorithm", "fold"]


def spread(source):
    return np.concatenate([source.read(test)[1] for test in {False, source.set == "hard"}]).std()


def study_runs():
    """A row a run. The loss is log loss, or RMSE over the target's standard deviation."""
    runs = pd.read_csv(STUDY).query("algorithm in @LABELS")
    spreads = runs["experiment"].map(
        {name: spread(each) for name, each in TABLES.items() if not each.classes}
    )
    runs["fold"] = runs["fold"].fillna(0).astype(int)
    runs["loss"] = runs["test_log_loss"].where(spreads.isna(), runs["test_score"] / spreads)
    if len(failed := runs[runs["loss"].isna()]):
        raise SystemExit(f"These runs have no loss:\n{failed[['experiment', 'algorithm', 'fold', 'status']]}")
    return runs[[*KEYS, "loss", "cpu_seconds"]]


def means(runs, column, name):
    """A row for each table of a set, and a column a method."""
    table = runs.pivot_table(column, "experiment", "algorithm").loc[[each.name for each in table_set(name)]]
    return table.filter(LABELS).rename(columns=LABELS).dropna(axis=1, how="all")


def summary(losses, seconds, peer):
    ratios, held = losses.div(losses[peer], axis=0), losses.index.isin(HELD_OUT)
    columns = {
        "median": ratios.median(),
        "tuning": ratios[~held].median(),
        "held out": ratios[held].median(),
        "worst": ratios.max(),
        "seconds": seconds.apply(gmean),
        "time": seconds.div(seconds[peer], axis=0).apply(gmean),
    }
    return pd.DataFrame(columns)


def pair_over_peers(table):
    return table.drop(columns="Tabular").rdiv(table["Tabular"], axis=0)


def show(title, table):
    print(title, table.round(3).to_string(), "", sep="\n")


def plot(losses, seconds):
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for (method, row), marker in zip(summary(losses, seconds, "CatBoost").iterrows(), "osPD^v", strict=False):
        mark = axes.scatter(row.time, row["median"], 110, marker=marker, ec="black", label=method, zorder=3)
        ratios = (each[method] / each["CatBoost"] for each in (seconds, losses))
        axes.scatter(*ratios, 12, color=mark.get_facecolor(), marker=marker, alpha=0.6)
    axes.axhline(1, color="grey", linewidth=0.8)
    axes.set(xscale="log", yscale="log", xlabel="Fit time over CatBoost's", ylabel="Loss ratio to CatBoost")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.yaxis.set(major_locator=LogLocator(subs=(1, 1.5, 2, 3, 5, 7)), minor_locator=NullLocator())
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_title("A dot for each table. Large marks: median loss, geometric mean of time", fontsize=10)
    figure.legend(loc="outside lower center", ncols=3, fontsize=9, frameon=False)
    figure.savefig(PLOT, dpi=110)


def main():
    runs = pd.read_csv(SAVED)
    if STUDY.exists():
        runs = pd.concat([runs, study_runs()]).drop_duplicates(KEYS, keep="last").sort_values(KEYS)
        runs.to_csv(SAVED, index=False, float_format="%.5g")

    losses, seconds = means(runs, "loss", "ordinary") + OFFSET, means(runs, "cpu_seconds", "ordinary")
    for peer in losses.filter(["CatBoost", "ChimeraBoost", "RealMLP"]):
        show(f"Ordinary tables: ratios to {peer}", summary(losses, seconds, peer))
    show("The pair's loss ratio to each peer", pair_over_peers(losses).sort_values("CatBoost"))
    plot(losses, seconds)

    losses, seconds = means(runs, "loss", "hard") + OFFSET, means(runs, "cpu_seconds", "hard")
    table = (losses - OFFSET).assign(ratio=pair_over_peers(losses).max(axis=1)).sort_values("ratio")
    show(f"Hard tables: losses, and the ratio to the best peer (median {table['ratio'].median():.3f})", table)
    show("The pair's fit time over each peer's", pair_over_peers(seconds).apply(gmean, nan_policy="omit"))


if __name__ == "__main__":
    main()
