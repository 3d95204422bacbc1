"""Paper A's figures 2 to 6."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from shallownets.study.figures.style import COLUMN, PAGE, look, median_band, note_diverged, padded
from shallownets.study.names import title

_MOST_POINTS = 600


def fit(runs: pd.DataFrame, settings: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(COLUMN, 3.9))
    upper, lower = figure.subplots(2, sharex=True, height_ratios=[2.4, 1])
    penalty = runs["penalty"].iloc[0]
    x, target = (np.array(runs["curve"].iloc[0][key]) for key in ("x", "target"))
    upper.plot(x, target, color="black", linewidth=1, label="$G(x)$", zorder=4)
    for i, curve in enumerate(runs["curve"]):
        fitted = np.array(curve["fit"], dtype=float)
        bold = {"linewidth": 2.4, "linestyle": (0, (3, 1.5)), "zorder": 3}
        line = {"color": look(penalty)["color"], **({"linewidth": 0.7, "alpha": 0.45} if i else bold)}
        label = {0: f"{title(penalty)}, first seed", 1: "Other seeds"}.get(i)
        upper.plot(x, fitted, label=label, **line)
        lower.plot(x, fitted - target, **line)
    upper.set(ylabel="Output")
    upper.legend(loc="lower left")
    lower.set(xlabel="$x$", ylabel="Fit − $G(x)$")
    note_diverged(upper, runs)
    return figure


def _history(runs: pd.DataFrame, key: str, name: str) -> Figure:
    figure = Figure(figsize=(PAGE, 3.0))
    left, right = figure.subplots(1, 2)
    histories = padded(history[key] for history in runs["history"])
    # Evenly spaced on the logarithmic axis: more points would not show, and would bloat the PDF.
    epochs = np.unique(np.geomspace(1, histories.shape[1], _MOST_POINTS).round().astype(int)) - 1
    by_penalty = {name: histories[runs["penalty"] == name][:, epochs] for name in runs["penalty"].unique()}
    reference = "group_lasso" if "group_lasso" in by_penalty else next(iter(by_penalty))
    for i, (penalty, rows) in enumerate(by_penalty.items()):
        line = look(penalty, markevery=(0.04 * i, 0.14), markerfacecolor="white")
        median_band(left, epochs, rows, **line)
        if penalty != reference:
            median_band(right, epochs, 100 * (rows / by_penalty[reference] - 1), **line)
    right.axhline(0, color=look(reference)["color"], linewidth=1)
    left.set(yscale="log", ylabel=name)
    right.set(ylabel=f"Excess over {title(reference)}\nin the same seed (%)")
    left.set_xscale("symlog", linthresh=1, linscale=0.3)
    for axes in (left, right):
        axes.set(xlabel="Epoch", xlim=(0, max(epochs[-1], 1)))
    left.legend(loc="lower left")
    note_diverged(left, runs)
    return figure


def error(runs: pd.DataFrame, settings: dict[str, Any]) -> Figure:
    return _history(runs, "loss", "Error $E$, penalty included")


def gradient_norm(runs: pd.DataFrame, settings: dict[str, Any]) -> Figure:
    return _history(runs, "grad_norm", r"Gradient norm $\Vert\nabla E\Vert$")
