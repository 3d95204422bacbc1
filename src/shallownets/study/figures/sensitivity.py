"""Each paper's sensitivity study at a glance."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from shallownets.study.claims.ledger import judge_variations
from shallownets.study.figures.paper_b import score_axis
from shallownets.study.figures.style import PAGE, look, shared_legend
from shallownets.study.names import title
from shallownets.study.records import BASELINE
from shallownets.study.runs import under, where

# Fill, ink and letter. The fills differ in lightness, so that they survive greyscale.
_VERDICTS = {
    "supported": ("#0072B2", "white", "S"),
    "refuted": ("#F5C98A", "black", "R"),
    "inconclusive": ("#F2F2F2", "black", "?"),
    "not tested": ("white", "black", "–"),
}


def _readable(variation: str) -> str:
    return variation.replace("lam=", "λ=").replace("_", " ").replace("=", " = ")


def _verdict_grid(axes: Axes, runs: pd.DataFrame, verdicts: pd.DataFrame) -> None:
    variations, claims = list(verdicts["variation"].unique()), list(verdicts["id"].unique())
    for cell in verdicts.itertuples():
        fill, ink, letter = _VERDICTS[cell.verdict]
        x, y = claims.index(cell.id), variations.index(cell.variation)
        axes.bar(x, 0.9, 0.94, y - 0.45, color=fill)
        axes.text(x, y, letter, color=ink, ha="center", va="center")
    axes.set_xticks(range(len(claims)), labels=claims)
    diverged = where(runs, status="diverged")["variation"].value_counts()
    labels = [
        _readable(name) + (f" ({diverged[name]} diverged)" if name in diverged else "") for name in variations
    ]
    axes.set_yticks(range(len(variations)), labels=labels)
    axes.set(xlim=(-0.5, len(claims) - 0.5), ylim=(len(variations) - 0.5, -0.5), frame_on=False)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.grid(False)
    keys = [
        Patch(color=fill, label=f"{letter} {name}") for name, (fill, _, letter) in list(_VERDICTS.items())[:3]
    ]
    axes.legend(
        handles=keys, ncols=3, loc="upper right", bbox_to_anchor=(1.03, 0), handlelength=1, columnspacing=0.8
    )


def _effect_of_strength(axes: Axes, sweep: pd.DataFrame) -> None:
    scores = sweep.pivot_table("test_score", ["lam", "seed"], "penalty", sort=False)
    controlled = "none" in scores
    for penalty in scores.columns.drop("none", errors="ignore"):
        change = 100 * (scores[penalty] / scores["none"] - 1) if controlled else scores[penalty]
        axes.plot(change.groupby("lam").median(), markerfacecolor="white", **look(penalty))
    axes.set_yscale("symlog", linthresh=0.01)
    axes.set(xscale="log", xlabel="λ", ylabel="Change in test RMSE (%)" if controlled else "Test RMSE")
    axes.legend(loc="upper left", fontsize=7.5)


def _unit_norms(axes: Axes, runs: pd.DataFrame) -> None:
    ranked = pd.DataFrame(np.sort(np.array(list(runs["unit_norms"]), dtype=float)), index=runs["lam"])
    medians = ranked.groupby("lam").median()
    line = look(runs["penalty"].iloc[0], markersize=3)
    axes.plot(medians.index, medians.to_numpy(), **line)
    axes.set(xscale="log", xlabel="λ", ymargin=0.25)
    axes.set_title(title(runs["penalty"].iloc[0]), fontsize=8)


def paper_a(runs: pd.DataFrame, settings: dict[str, Any]) -> Figure:
    rows = runs["variation"].nunique()
    figure = Figure(figsize=(PAGE, 2.9 + max(0.22 * rows, 2.5)))
    top, bottom = figure.subfigures(2, squeeze=False, height_ratios=[max(0.22 * rows, 2.5) + 0.8, 2.1])[:, 0]
    grid, effect = top.subplots(1, 2, width_ratios=[4, 5])
    _verdict_grid(grid, runs, judge_variations(runs, settings["claims"]))
    sweep = runs[(runs["variation"] == BASELINE) | runs["variation"].str.startswith("lam=")]
    _effect_of_strength(effect, sweep)
    penalised = sweep[sweep["penalty"] != "none"].groupby("penalty", sort=False)
    panels = bottom.subplots(1, max(len(penalised), 1), sharey=True, squeeze=False)[0]
    for axes, (_, group) in zip(panels, penalised, strict=False):
        _unit_norms(axes, group)
    panels[0].set(ylabel="Norm of each unit", ylim=(0, None))
    return figure


def _variation_rows(axes: Axes, runs: pd.DataFrame, verdicts: pd.DataFrame) -> None:
    variations, algorithms = list(runs["variation"].unique()), list(runs["algorithm"].unique())
    label, scale = score_axis(runs)
    for row, variation in enumerate(variations):
        ran = under(runs, variation)
        for i, algorithm in enumerate(algorithms):
            scores, line = scale * where(ran, algorithm=algorithm)["test_score"], look(algorithm)
            y = row + 0.72 * ((i + 0.5) / len(algorithms) - 0.5)
            axes.hlines(y, scores.min(), scores.max(), color=line["color"], linewidth=0.8)
            axes.plot(scores.mean(), y, **look(algorithm, linestyle="", markersize=4))
        notes = [
            f"{cell.id} " + (f"({cell.other_data})" if cell.other_data else cell.verdict)
            for cell in where(verdicts, variation=variation).itertuples()
        ]
        diverged = (ran["status"] == "diverged").sum()
        notes += [f"{diverged} diverged"] if diverged else []
        axes.text(1.02, row, ", ".join(notes), va="center", transform=axes.get_yaxis_transform())
        axes.axhspan(row - 0.5, row + 0.5, color="0.96" if row % 2 else "none", zorder=0, linewidth=0)
    axes.set_yticks(range(len(variations)), labels=list(map(_readable, variations)))
    axes.set(xlabel=label, xscale="log" if scale == 1 else "linear", ylim=(len(variations) - 0.5, -0.5))
    axes.set_title(f"{runs['label'].iloc[0]}, {runs['n_hidden'].iloc[0]} units", loc="left")
    axes.grid(False, axis="y")


def paper_b(runs: pd.DataFrame, settings: dict[str, Any]) -> Figure:
    verdicts = judge_variations(runs, settings["claims"])
    rows = runs.groupby("experiment", sort=False)["variation"].nunique()
    figure = Figure(figsize=(PAGE, 0.4 + 0.7 * len(rows) + 0.3 * rows.sum()))
    panels = figure.subplots(len(rows), height_ratios=list(rows), squeeze=False)[:, 0]
    for axes, experiment in zip(panels, rows.index, strict=True):
        _variation_rows(axes, where(runs, experiment=experiment), where(verdicts, experiment=experiment))
    shared_legend(figure, panels)
    return figure
