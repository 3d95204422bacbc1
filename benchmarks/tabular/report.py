"""The ratios and the plot of docs/performance.md, from the study: `python -m benchmarks.tabular.report`."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator
from scipy.stats import gmean

from benchmarks.tabular.tables import HELD_OUT, OFFSET, tables

STUDY = Path("reports/tabular/runs.csv")
SAVED = Path(__file__).with_name("runs.csv")
PLOT = Path(__file__).parents[2] / "docs/tabular.png"
LABELS = {
    "pair": "Tabular",
    "catboost": "CatBoost",
    "realmlp": "RealMLP",
    "lightgbm": "LightGBM",
    "boosting": "HistGradientBoosting",
}


def study_runs():
    """A row a run. The loss is log loss, or RMSE over the target's standard deviation."""
    runs = pd.read_csv(STUDY).query("algorithm in @LABELS")
    spreads = runs["experiment"].map({name: y.std() for name, _, y, classes in tables() if not classes})
    runs["loss"] = runs["test_log_loss"].where(spreads.isna(), runs["test_score"] / spreads)
    if len(failed := runs[runs["loss"].isna()]):
        raise SystemExit(f"These runs have no loss:\n{failed[['experiment', 'algorithm', 'fold', 'status']]}")
    return runs[["experiment", "algorithm", "fold", "loss", "cpu_seconds"]]


def means(runs, column):
    """A row a table, and a column a method."""
    return runs.pivot_table(column, "experiment", "algorithm")[list(LABELS)].rename(columns=LABELS)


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


def plot(losses, seconds):
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for (method, row), marker in zip(summary(losses, seconds, "CatBoost").iterrows(), "osD^v", strict=True):
        mark = axes.scatter(row.time, row["median"], 110, marker=marker, ec="black", label=method, zorder=3)
        ratios = (each[method] / each["CatBoost"] for each in (seconds, losses))
        axes.scatter(*ratios, 12, color=mark.get_facecolor(), marker=marker, alpha=0.6)
    axes.axhline(1, color="grey", linewidth=0.8)
    axes.set(xscale="log", yscale="log", xlabel="Fit time over CatBoost's", ylabel="Loss ratio to CatBoost")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.yaxis.set(major_locator=LogLocator(subs=(1, 1.5, 2, 3, 5, 7)), minor_locator=NullLocator())
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_title("A dot for each table. Large marks: median loss, geometric mean of time", fontsize=10)
    figure.legend(loc="outside lower center", ncols=len(LABELS), fontsize=9, columnspacing=0.8, frameon=False)
    figure.savefig(PLOT, dpi=110)


def main():
    runs = study_runs()
    runs.to_csv(SAVED, index=False, float_format="%.5g")
    losses, seconds = means(runs, "loss") + OFFSET, means(runs, "cpu_seconds")
    for peer in ("CatBoost", "RealMLP"):
        print(f"Ratios to {peer}", summary(losses, seconds, peer).round(3).to_string(), "", sep="\n")
    ours = losses.drop(columns="Tabular").rdiv(losses["Tabular"], axis=0)
    print("The pair's loss ratio to each peer", ours.sort_values("CatBoost").round(3).to_string(), sep="\n")
    plot(losses, seconds)


if __name__ == "__main__":
    main()
