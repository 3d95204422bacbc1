"""Paper A's claims."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from shallownets.common.words import counted, number, percent, variation_words
from shallownets.experiments.paper_a.config import (
    PAPERS_PENALTIES,
    CurveSummaries,
    CurveSummary,
    PiSigmaRun,
    label,
)
from shallownets.experiments.suite import ReportContext
from shallownets.jobs.job import Inputs
from shallownets.runs.run import BASELINE, by_method, grouped
from shallownets.stats.comparisons import ROUNDING, TEST_RMSE, TRAIN_RMSE, Comparison, Judge, Measure
from shallownets.stats.rules import VerdictRules
from shallownets.stats.verdicts import Claim, Evidence, Examined, NotTested, Variation, judge_family

*RIVALS, OURS = PAPERS_PENALTIES
EPOCHS = Measure("epochs to settle", lambda run: run.epochs_to_settle, lambda run: 1)
FINAL_ERROR = Measure("final E", lambda run: run.loss, lambda run: ROUNDING)
DATA_TERM = Measure("final data term", lambda run: run.data_loss, lambda run: ROUNDING)


class PenaltyRuns:
    """One reading's runs.

    A start from which every penalty diverges says nothing of which is better, so comparisons between
    penalties leave it out. It still counts against a claim about most seeds.
    """

    def __init__(
        self,
        runs: Sequence[PiSigmaRun],
        rules: VerdictRules,
        plot_starts: Literal["before", "after"] = "after",
    ) -> None:
        ours = sorted((run for run in runs if run.method in PAPERS_PENALTIES), key=lambda run: run.seed)
        kept = {run.seed for run in ours if run.status != "diverged"} or {run.seed for run in ours}
        self.lost = len({run.seed for run in ours} - kept)
        self.judge, self._by_penalty = Judge(rules), by_method(run for run in ours if run.seed in kept)
        self.plot_starts = plot_starts

    def __getitem__(self, penalty: str) -> list[PiSigmaRun]:
        if penalty not in self._by_penalty:
            raise NotTested(f"This study has no runs of paper A's experiment under {label(penalty)}.")
        return self._by_penalty[penalty]

    def values(self, measure: Measure) -> np.ndarray:
        """(penalties, seeds), with Group Lasso last."""
        return np.array(
            [[measure.value(run) for run in self[name]] for name in PAPERS_PENALTIES], dtype=float
        )

    def group_lasso_is_lower(self, measure: Measure) -> list[Comparison]:
        what = "Group Lasso's reduction of {}'s " + measure.name
        what += f", but for {counted(self.lost, 'seed')} in which all three diverged" * bool(self.lost)
        return [
            self.judge.lower(what.format(label(name)), self[OURS], self[name], measure) for name in RIVALS
        ]

    def mostly(self, what: str, penalty: str, holds: Sequence[bool]) -> Comparison:
        return self.judge.mostly(what, self[penalty], [*holds, *[False] * self.lost])

    def falls(self, curve: CurveSummaries) -> bool:
        """Whether a linear plot would show neither a rise nor a final value above zero."""
        shown: CurveSummary = getattr(curve, self.plot_starts)
        return bool(
            np.max([shown.largest_rise, shown.end]) <= self.judge.rules.vanishing_gradient * shown.start
        )


def median_gap(errors: np.ndarray) -> float:
    """From (penalties, seeds), the share by which the worst exceeds the best in the median seed."""
    return float(np.median(errors.max(axis=0) / errors.min(axis=0) - 1))


def separate_starts(values: np.ndarray) -> np.ndarray:
    """From (…, penalties, seeds), trials in which no two penalties share a start."""
    return np.stack([np.roll(values[..., place, :], place, axis=-1) for place in range(values.shape[-2])], -2)


@np.errstate(invalid="ignore", divide="ignore")
def _fits_best(measure: Measure, errors: str, runs: PenaltyRuns) -> Evidence:
    values = runs.values(measure)
    gap = median_gap(values)
    wins = np.sum(values[-1] < values[:-1].min(axis=0))
    return Evidence(
        runs.group_lasso_is_lower(measure),
        f"From one start, the three penalties' {errors} differ by {percent(gap)} in the median seed, and "
        f"Group Lasso's is the lowest in {wins} of {values.shape[1]} seeds.",
    )


def _converges_fastest(runs: PenaltyRuns) -> Evidence:
    l2, l12, ours = np.median(runs.values(EPOCHS), axis=1)
    return Evidence(
        runs.group_lasso_is_lower(EPOCHS),
        f"The median run settles after {ours:.0f} epochs under Group Lasso, {l2:.0f} under L2 and {l12:.0f} "
        "under L1/2.",
    )


def _gap(comparison: Comparison) -> str:
    return f"{percent(abs(comparison.effect))} {'below' if comparison.effect > 0 else 'above'}"


def _ends_lowest(runs: PenaltyRuns) -> Evidence:
    totals, fits = runs.group_lasso_is_lower(FINAL_ERROR), runs.group_lasso_is_lower(DATA_TERM)
    return Evidence(
        totals,
        f"Group Lasso's final E is {_gap(totals[0])} L2's and {_gap(totals[1])} L1/2's. With each penalty's "
        f"own term left out, the larger gap is {percent(max(abs(each.effect) for each in fits))}.",
    )


def _falls(key: str, name: str, runs: PenaltyRuns) -> Evidence:
    curves = {penalty: [getattr(run, key) for run in runs[penalty]] for penalty in PAPERS_PENALTIES}
    what = f"Seeds in which the {name} is seen to fall to 0 under "
    pooled = [curve for each in curves.values() for curve in each]
    end = number(float(np.median([curve.after.end for curve in pooled])), 2)
    return Evidence(
        [runs.mostly(what + label(pen), pen, list(map(runs.falls, each))) for pen, each in curves.items()],
        f"The {name} levels off near {end}. A linear plot shows it falling steadily to zero in "
        f"{sum(map(runs.falls, pooled))} of {len(pooled) + len(curves) * runs.lost} runs.",
    )


def _removes_units(runs: PenaltyRuns) -> Evidence:
    ours = runs[OURS]
    removed = np.array([run.unit_norms for run in ours]) < runs.judge.rules.removed_norm
    holds = [bool(units.any() and not units.all()) for units in removed]
    smallest = np.min([run.unit_norms for run in ours])
    return Evidence(
        [runs.mostly("Seeds in which Group Lasso removes a unit", OURS, holds)],
        f"Group Lasso removes a unit in {sum(holds)} of {len(ours) + runs.lost} seeds, and the smallest norm "
        f"that any unit ends with is {number(smallest, 2)}.",
    )


_PLOT_TEST = "Under each penalty, in most seeds, no rise and no final value would show on a linear plot."
_ABOUT_PLOTS = ("A5", "A7")
CLAIMS: list[Claim[PenaltyRuns]] = [
    Claim(
        "A1",
        "Group Lasso fits the target function better than L2 and L1/2",
        "Paper A, section 4, on figures 2 to 4",
        "Its training RMSE is lower than each of theirs.",
        partial(_fits_best, TRAIN_RMSE, "training errors"),
    ),
    Claim(
        "A2",
        "Group Lasso generalises best",
        "Paper A, abstract and section 4, which infers it from the fits of A1",
        "Its RMSE midway between the training points is lower than each of theirs.",
        partial(_fits_best, TEST_RMSE, "test errors"),
    ),
    Claim(
        "A3",
        "Group Lasso converges fastest",
        "Paper A, abstract and section 4, on figures 5 and 6",
        "Its data term takes fewer epochs than each of theirs to stay within 10% of its final value.",
        _converges_fastest,
    ),
    Claim(
        "A4",
        "Group Lasso ends with the smallest error",
        "Paper A, section 4, on figure 5",
        "Its final E, penalty included, is lower than each of theirs.",
        _ends_lowest,
    ),
    Claim(
        "A5",
        "The error falls monotonically towards 0 under all three penalties",
        "Paper A, section 4, on figure 5",
        _PLOT_TEST,
        partial(_falls, "error", "error"),
    ),
    Claim(
        "A6",
        "Group Lasso removes whole hidden units",
        "Paper A, abstract and section 1; its experiment does not report on it",
        "In most seeds some units, but not all, end with a norm near 0.",
        _removes_units,
        role="premise",
    ),
    Claim(
        "A7",
        "The gradient norm falls monotonically towards 0 under all three penalties",
        "Paper A, section 4, on figure 6",
        _PLOT_TEST,
        partial(_falls, "gradient", "gradient norm"),
    ),
]


def _examined(runs: Sequence[PiSigmaRun], rules: VerdictRules, reading: str = "") -> list[Examined]:
    return [claim.examine(PenaltyRuns(runs, rules), reading) for claim in CLAIMS]


def examine(context: ReportContext, inputs: Inputs) -> list[Examined]:
    readings = grouped(inputs.runs(PiSigmaRun), lambda run: run.variation)
    ours = readings.pop(BASELINE, [])
    found = _examined(ours, context.claims)
    for name, runs in readings.items():
        found += _examined(runs, context.claims, variation_words(name))
    return found + [
        claim.examine(
            PenaltyRuns(ours, context.claims, "before"), "a plot that starts before the first epoch"
        )
        for claim in CLAIMS
        if claim.id in _ABOUT_PLOTS
    ]


def variations(context: ReportContext, inputs: Inputs) -> list[Variation]:
    ((experiment, info),) = context.info.items()
    return [
        Variation(
            experiment, info.label, name, judge_family(_examined(runs, context.claims), context.claims.alpha)
        )
        for name, runs in grouped(inputs.runs(PiSigmaRun), lambda run: run.variation).items()
    ]
