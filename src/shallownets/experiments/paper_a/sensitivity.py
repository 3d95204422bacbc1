"""Paper A's sensitivity study at a glance."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from shallownets.experiments.kind import View
from shallownets.experiments.paper_a.claims import variations
from shallownets.experiments.paper_a.specs import PAPERS_PENALTIES, PiSigmaRun
from shallownets.experiments.variations import Variation
from shallownets.jobs.inputs import Inputs
from shallownets.reporting import style
from shallownets.runs.run import BASELINE, by_method, grouped
from shallownets.words import variation_words

# Fill, ink and letter. The fills differ in lightness, so that they survive greyscale.
_VERDICTS = {
    "supported": ("#0072B2", "white", "S"),
    "negligible": ("#BFE0F2", "black", "N"),
    "refuted": ("#F0B35B", "black", "R"),
    "inconclusive": ("#F2F2F2", "black", "?"),
    "not tested": ("white", "black", "–"),
}


def _verdict_grid(axes: Axes, runs: Sequence[PiSigmaRun], rows: Sequence[Variation]) -> None:
    labels = []
    for y, row in enumerate(rows):
        for x, judged in enumerate(row.verdicts):
            fill, ink, letter = _VERDICTS[judged.verdict]
            axes.bar(x, 0.9, 0.94, y - 0.45, color=fill)
            axes.text(x, y, letter, color=ink, ha="center", va="center")
        ran = [run for run in runs if run.variation == row.name and run.penalty in PAPERS_PENALTIES]
        diverged, seeds = {run.seed for run in ran if run.status == "diverged"}, {run.seed for run in ran}
        labels.append(
            variation_words(row.name) + f" ({len(diverged)}/{len(seeds)} diverged)" * bool(diverged)
        )
    claims = [judged.examined.claim.id for judged in rows[0].verdicts]
    axes.set_xticks(range(len(claims)), labels=claims)
    axes.set_yticks(range(len(rows)), labels=labels, fontsize=7.5)
    axes.set(xlim=(-0.5, len(claims) - 0.5), ylim=(len(rows) - 0.5, -0.5), frame_on=False)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.grid(False)
    keys = [
        Patch(color=fill, label=f"{letter} {name}") for name, (fill, _, letter) in list(_VERDICTS.items())[:4]
    ]
    axes.legend(
        handles=keys, ncols=2, loc="upper right", bbox_to_anchor=(1.03, 0), handlelength=1, columnspacing=0.8
    )


def _effect_of_strength(axes: Axes, view: View, sweep: dict[str, list[PiSigmaRun]]) -> None:
    control = {(run.lam, run.seed): run.test_score for run in sweep.get("none", [])}

    def change(run: PiSigmaRun) -> float:
        return 100 * (run.test_score / control[run.lam, run.seed] - 1) if control else run.test_score

    for penalty in (name for name in sweep if name != "none"):
        by_strength = grouped(sweep[penalty], lambda run: run.lam)
        medians = [np.median([change(run) for run in runs]) for runs in by_strength.values()]
        axes.plot(list(by_strength), medians, **style.line(view.looks[penalty], markerfacecolor="white"))
    axes.set_yscale("symlog", linthresh=0.01)
    axes.set(xscale="log", xlabel="λ", ylabel="Change in test RMSE (%)" if control else "Test RMSE")
    axes.legend(loc="upper left", fontsize=7.5)


def _unit_norms(axes: Axes, view: View, runs: list[PiSigmaRun]) -> None:
    by_strength, look = grouped(runs, lambda run: run.lam), view.looks[runs[0].method]
    medians = [np.median([sorted(run.unit_norms) for run in each], axis=0) for each in by_strength.values()]
    axes.plot(list(by_strength), medians, **style.line(look, markersize=3))
    axes.set(xscale="log", xlabel="λ", ymargin=0.25)
    axes.set_title(style.literal(look.label, 20), fontsize=8)


def figure(view: View, inputs: Inputs) -> Figure:
    runs, rows = inputs.runs(PiSigmaRun), variations(view, inputs)
    height = max(0.24 * len(rows), 2.5)
    whole = Figure(figsize=(style.PAGE, 3.0 + height))
    top, bottom = whole.subfigures(2, squeeze=False, height_ratios=[height + 0.9, 2.1])[:, 0]
    grid, effect = top.subplots(1, 2, width_ratios=[4, 5])
    _verdict_grid(grid, runs, rows)
    along = [run for run in runs if run.variation == BASELINE or run.variation.startswith("lam=")]
    sweep = by_method(sorted(along, key=lambda run: run.lam))
    _effect_of_strength(effect, view, sweep)
    penalised = [each for name, each in sweep.items() if name != "none"]
    panels = bottom.subplots(1, max(len(penalised), 1), sharey=True, squeeze=False)[0]
    for axes, each in zip(panels, penalised, strict=False):
        _unit_norms(axes, view, each)
    panels[0].set(ylabel="Norm of each unit", ylim=(0, None))
    return whole
