"""The tables and the plot of docs/tabular.md, from saved runs."""

import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import gmean

from benchmarks.tabular.peers import NAMES
from benchmarks.tabular.tables import HELD_OUT, WITHOUT

OFFSET = 0.01  # added to both losses of a ratio, so that a table which everyone solves decides nothing


def ratios(runs, method, to):
    """A row a table, with the ratios of mean loss and mean seconds over the folds that both ran."""
    sides = [
        runs[runs.method == name].set_index(["table", "fold"])[["loss", "seconds"]] for name in (method, to)
    ]
    ours, theirs = (side.groupby("table").mean() + [OFFSET, 0] for side in sides[0].align(sides[1], "inner"))  # noqa: RUF005
    return ours / theirs


def summary(runs, methods, to):
    def row(each):
        held = each.index.isin(HELD_OUT)
        return {
            "median": each.loss.median(),
            "tuning": each.loss[~held].median(),
            "held out": each.loss[held].median(),
            "geometric mean": gmean(each.loss),
            "worst": each.loss.max(),
            "worst on": each.loss.idxmax(),
            "time": gmean(each.seconds),
        }

    present = [method for method in methods if method in set(runs.method)]
    return pd.DataFrame({method: row(ratios(runs, method, to)) for method in present}).T.infer_objects()


def text(runs):
    peers = [name for name in NAMES if name in set(runs.method)]
    parts = {f"Ratios to {name}": summary(runs, ["Tabular", *peers], name) for name in peers}
    parts["Tabular's loss ratio to each peer"] = pd.DataFrame(
        {to: ratios(runs, "Tabular", to).loss for to in peers}
    )
    parts["Without each part, as ratios to the whole recipe"] = summary(runs, WITHOUT, "nothing")
    return "\n\n".join(f"{title}\n{table.round(3).to_string()}" for title, table in parts.items())


def plot(runs, path):
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for method, row in summary(runs, ["Tabular", *NAMES], "CatBoost").iterrows():
        mark = axes.scatter(row.time, row["median"], s=110, edgecolors="black", label=method, zorder=3)
        each = ratios(runs, method, "CatBoost")
        axes.scatter(each.seconds, each.loss, s=12, alpha=0.5, color=mark.get_facecolor())
    axes.axhline(1, color="grey", linewidth=0.8)
    axes.set(xscale="log", xlabel="Fit time over CatBoost's", ylabel="Loss ratio to CatBoost")
    axes.set_title("A dot for each table. Large marks: median loss, geometric mean of time", fontsize=10)
    axes.legend()
    figure.savefig(path, dpi=110)
