"""The paper's table, and the numbers that its section of the report quotes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from shallownets.common.words import number, with_spread
from shallownets.experiments.paper_a.claims import (
    EPOCHS,
    FINAL_ERROR,
    OURS,
    PenaltyRuns,
    median_gap,
    separate_starts,
)
from shallownets.experiments.paper_a.config import PAPERS_PENALTIES, PUBLISHED, TABLE_MEASURES, PiSigmaRun
from shallownets.experiments.suite import ReportContext
from shallownets.jobs.job import Inputs
from shallownets.reporting.prose import Prose
from shallownets.reporting.table import Table, TableColumn, as_frame, run_counts, summarise
from shallownets.runs.run import BASELINE, by_method, grouped
from shallownets.stats.comparisons import TEST_RMSE, TRAIN_RMSE, paired

_HEADINGS = {"loss": "error E", "data_loss": "data term", "test_rmse": "test RMSE"}


def table(context: ReportContext, inputs: Inputs) -> Table:
    summary = summarise(as_frame(inputs.runs(PiSigmaRun)), ["penalty"], TABLE_MEASURES, median=True)
    # Nothing is bold, since the penalties differ by less than the digits that a spread warrants.
    plain = [False] * len(summary)
    means = [
        with_spread(*pair) for pair in zip(summary["test_rmse_mean"], summary["test_rmse_sd"], strict=True)
    ]
    medians = [
        TableColumn(f"Median {heading}", [number(value, 4) for value in summary[f"{measure}_median"]], plain)
        for measure, heading in _HEADINGS.items()
    ]
    penalties = TableColumn("Penalty", [context.styles.label(name) for name in summary["penalty"]])
    columns = [penalties, *medians, TableColumn("Mean test RMSE", means, plain), run_counts(summary)]
    return Table(summary, columns, shows_ties=True)


@dataclass(frozen=True)
class ThreePenalties:
    """What can be said once all of the paper's penalties have run, and every score is finite."""

    seeds: int
    gap_between_penalties: float  # in test RMSE, in the median seed
    gap_between_starts: float  # the same, with a start for each penalty
    fits_best: float  # the share of such trials in which Group Lasso has the lowest training error
    wins_all: float  # and the share in which it also wins on A2 to A4
    typical_norm: float
    gap_to_control: float | None
    spike: float  # the untrained network's gradient norm over that after one epoch, in the median
    first_seed_falls: bool  # whether figure 6's own gradient norm passes the rule


@dataclass(frozen=True)
class PiSigmaFacts:
    settings: dict[str, Any]
    departures: dict[str, float]
    runs: int
    converged: int
    diverged: int
    least_data_loss: float
    three: ThreePenalties | None
    final_gradients: dict[str, float]  # the median norm after the long runs, by their rate


def _median(values: Iterable[float]) -> float:
    """A run that overflowed counts as the highest."""
    return float(np.median(np.nan_to_num(list(values), nan=np.inf, posinf=np.inf)))


def _three_penalties(runs: PenaltyRuns, control: list[PiSigmaRun]) -> ThreePenalties | None:
    together = np.array([runs.values(each) for each in (TRAIN_RMSE, TEST_RMSE, EPOCHS, FINAL_ERROR)])
    if not np.isfinite(together).all() or together.shape[2] < len(PAPERS_PENALTIES):
        return None
    apart = separate_starts(together)
    wins = apart[:, -1] < apart[:, :-1].min(axis=1)
    gradients = [run.gradient for run in runs[OURS]]
    norms = np.array([run.unit_norms for run in runs[OURS]])
    to_control = [abs(ours.test_score / none.test_score - 1) for ours, none in paired(runs[OURS], control)]
    return ThreePenalties(
        together.shape[2],
        median_gap(together[1]),
        median_gap(apart[1]),
        fits_best=wins[0].mean(),
        wins_all=wins.all(axis=0).mean(),
        typical_norm=float(np.median(norms)),
        gap_to_control=float(np.median(to_control)) if to_control else None,
        spike=float(np.median([each.before.start / each.after.start for each in gradients])),
        first_seed_falls=runs.falls(gradients[0]),
    )


def prose(context: ReportContext, inputs: Inputs) -> Prose:
    long = grouped(inputs.runs(PiSigmaRun), lambda run: run.variation)
    runs, (settings,) = long.pop(BASELINE), context.settings.values()
    penalties = by_method(runs)
    has_all = penalties.keys() >= set(PAPERS_PENALTIES)
    facts = PiSigmaFacts(
        settings,
        departures={key: value for key, value in PUBLISHED.items() if settings[key] != value},
        runs=len(runs),
        converged=sum(run.status == "converged" for run in runs),
        diverged=sum(run.status == "diverged" for run in runs),
        least_data_loss=runs[0].least_data_loss,
        three=_three_penalties(PenaltyRuns(runs, context.claims), penalties.get("none", []))
        if has_all
        else None,
        final_gradients={name: _median(run.grad_norm for run in each) for name, each in long.items()},
    )
    return Prose("experiments/paper_a/section.md.jinja", facts)
