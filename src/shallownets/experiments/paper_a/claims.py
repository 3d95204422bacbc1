"""Paper A's claims."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from shallownets.experiments.kind import View
from shallownets.experiments.paper_a.specs import PAPERS_PENALTIES, Descent, PiSigmaRun
from shallownets.experiments.variations import Variation
from shallownets.jobs.inputs import Inputs
from shallownets.reporting.looks import default_label as label
from shallownets.runs.run import by_method, grouped
from shallownets.stats.comparisons import Comparison
from shallownets.stats.judge import ROUNDING, TEST_RMSE, TRAIN_RMSE, Judge, Measure
from shallownets.stats.rules import Rules
from shallownets.stats.verdicts import Claim, Evidence, Examined, NotTested, judge_family
from shallownets.words import number, percent

*RIVALS, OURS = PAPERS_PENALTIES
EPOCHS = Measure("epochs to settle", lambda run: run.epochs_to_settle, lambda run: 1)
FINAL_ERROR = Measure("final E", lambda run: run.loss, lambda run: ROUNDING)
DATA_TERM = Measure("final data term", lambda run: run.data_loss, lambda run: ROUNDING)


class Runs:
    def __init__(self, runs: Sequence[PiSigmaRun], rules: Rules) -> None:
        self.judge, self._by_penalty = Judge(rules), by_method(sorted(runs, key=lambda run: run.seed))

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
        return [
            self.judge.lower(what.format(label(name)), self[OURS], self[name], measure) for name in RIVALS
        ]


@np.errstate(invalid="ignore", divide="ignore")
def _fits_best(measure: Measure, errors: str, runs: Runs) -> Evidence:
    values = runs.values(measure)
    gap = np.median(values.max(axis=0) / values.min(axis=0) - 1)
    wins = np.sum(values[-1] < values[:-1].min(axis=0))
    return Evidence(
        runs.group_lasso_is_lower(measure),
        f"From one start, the three penalties' {errors} differ by {percent(gap)} in the median seed, and "
        f"Group Lasso's is the lowest in {wins} of {values.shape[1]} seeds.",
    )


def _converges_fastest(runs: Runs) -> Evidence:
    l2, l12, ours = np.median(runs.values(EPOCHS), axis=1)
    return Evidence(
        runs.group_lasso_is_lower(EPOCHS),
        f"The median run settles after {ours:.0f} epochs under Group Lasso, {l2:.0f} under L2 and {l12:.0f} "
        "under L1/2.",
    )


def _gap(comparison: Comparison) -> str:
    return f"{percent(abs(comparison.effect))} {'below' if comparison.effect > 0 else 'above'}"


def _ends_lowest(runs: Runs) -> Evidence:
    totals, fits = runs.group_lasso_is_lower(FINAL_ERROR), runs.group_lasso_is_lower(DATA_TERM)
    return Evidence(
        totals,
        f"Group Lasso's final E is {_gap(totals[0])} L2's and {_gap(totals[1])} L1/2's, but with the "
        f"penalty's own term left out it is {_gap(fits[0])} and {_gap(fits[1])}.",
    )


def _falls(runs: Runs) -> Evidence:
    visible = runs.judge.rules.vanishing_gradient

    def falls(curve: Descent) -> bool:
        return curve.largest_rise <= visible * curve.start and curve.end <= visible * curve.start

    comparisons, parts = [], []
    for name, key in (("E", "error"), ("the gradient norm", "gradient")):
        curves = [[getattr(run, key) for run in runs[penalty]] for penalty in PAPERS_PENALTIES]
        for penalty, each in zip(PAPERS_PENALTIES, curves, strict=True):
            what = f"Seeds in which {name} is seen to fall to 0 under {label(penalty)}"
            comparisons.append(runs.judge.mostly(what, runs[penalty], [falls(curve) for curve in each]))
        pooled = [curve for each in curves for curve in each]
        end = number(float(np.median([curve.end for curve in pooled])), 2)
        parts.append((sum(map(falls, pooled)), sum(not curve.rises for curve in pooled), end))
    (seen, strict, end), (seen_norm, strict_norm, end_norm) = parts
    return Evidence(
        comparisons,
        f"A linear plot shows E falling steadily to 0 in {seen} of {len(pooled)} runs and the gradient norm "
        f"in {seen_norm}, though strictly they never rise in {strict} and {strict_norm}, and end near {end} "
        f"and {end_norm}.",
    )


def _removes_units(runs: Runs) -> Evidence:
    ours = runs[OURS]
    removed = np.array([run.unit_norms for run in ours]) < runs.judge.rules.removed_norm
    holds = [bool(units.any() and not units.all()) for units in removed]
    smallest = np.min([run.unit_norms for run in ours])
    return Evidence(
        [runs.judge.mostly("Seeds in which Group Lasso removes a unit", ours, holds)],
        f"Group Lasso removes a unit in {sum(holds)} of {len(ours)} seeds, and the smallest norm that any "
        f"unit ends with is {number(smallest, 2)}.",
    )


CLAIMS: list[Claim[Runs]] = [
    Claim(
        "A1",
        "Group Lasso fits G better than L2 and L1/2",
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
        "Error and gradient norm fall monotonically towards 0 under all three penalties",
        "Paper A, section 4, on figures 5 and 6",
        "Under each penalty, in most seeds, no rise and no final value would show on a linear plot.",
        _falls,
    ),
    Claim(
        "A6",
        "Group Lasso removes whole hidden units",
        "Paper A, abstract and section 1; its experiment does not report on it",
        "In most seeds some units, but not all, end with a norm near 0.",
        _removes_units,
    ),
]


def _examined(runs: Sequence[PiSigmaRun], rules: Rules) -> list[Examined]:
    return [claim.examine(Runs(runs, rules)) for claim in CLAIMS]


def examine(view: View, inputs: Inputs) -> list[Examined]:
    return _examined(inputs.runs(PiSigmaRun), view.claims)


def variations(view: View, inputs: Inputs) -> list[Variation]:
    ((experiment, about),) = view.about.items()
    return [
        Variation(
            experiment, about.label, name, judge_family(_examined(runs, view.claims), view.claims.alpha)
        )
        for name, runs in grouped(inputs.runs(PiSigmaRun), lambda run: run.variation).items()
    ]
