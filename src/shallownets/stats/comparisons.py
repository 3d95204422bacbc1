"""Comparisons of runs that are paired by seed, each set against the mark that a claim must pass."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from shallownets.runs.run import Run
from shallownets.stats.estimates import Estimate, binomial, paired_t, paired_t_between
from shallownets.stats.rules import VerdictRules

Unit = Literal["reduction", "gain", "ratio", "share"]

# From the scale of the test to the effect as it is given. Ratios are tested as logarithms.
_SHOWN: dict[Unit, Callable[[float], float]] = {
    "reduction": lambda log: 0 - np.expm1(-log),
    "gain": float,
    "ratio": np.exp,
    "share": float,
}
_WORDS = {"reduction": (100, "%"), "gain": (100, " points"), "ratio": (1, "×"), "share": (100, "%")}

ROUNDING = 1e-12  # of an error whose targets are of size 1
_CLOCK_SECONDS = 1e-6


@dataclass(frozen=True)
class Comparison:
    """Each p-value is twice the one-sided one, so it is below alpha when the interval shows the same."""

    what: str
    unit: Unit
    seeds: int
    needed: tuple[float, float] = (math.nan, math.nan)  # the effects that would bear the claim out
    effect: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = 1.0  # small if the effect lies within `needed`
    p_short: float = 1.0  # small if it lies outside
    p_direction: float = 1.0  # small if it lies on the claim's side of zero
    obstacle: str = ""  # why it can decide nothing

    def outcome(self, alpha: float) -> str:
        if self.p < alpha:
            return "met"
        if self.p_short < alpha:
            return "too small to matter" if self.p_direction < alpha else "not met"
        return "undecided"

    def __str__(self) -> str:
        if math.isnan(self.effect):
            return f"{self.what}: {self.obstacle}"
        scale, suffix = _WORDS[self.unit]
        effect, low, high, least, most = (
            np.format_float_positional(scale * value, 3, fractional=False, trim="-").replace("-", "−")
            if abs(value) < 1e6
            else f"{scale * value:.3g}".replace("inf", "∞").replace("-", "−")
            for value in (self.effect, self.low, self.high, *self.needed)
        )
        bounded = self.unit == "ratio" and math.isfinite(self.needed[1])
        needed = (
            f"over {least}" if not bounded else f"{least} to {most}" if self.needed[0] else f"under {most}"
        )
        note = f", but {self.obstacle}" if self.obstacle else ""
        return (
            f"{self.what}: {effect}{suffix} ({low} to {high}), where the claim needs {needed}{suffix}{note}"
        )


@np.errstate(over="ignore")
def compare(
    what: str, unit: Unit, estimate: Estimate, needed: tuple[float, float], seeds: int, obstacle: str = ""
) -> Comparison:
    """`needed` is on the estimate's scale."""
    least, most = needed
    sides = [(estimate.p_above(least), estimate.p_below(least))] if math.isfinite(least) else []
    sides += [(estimate.p_below(most), estimate.p_above(most))] if math.isfinite(most) else []
    inside, outside = max(side[0] for side in sides), min(side[1] for side in sides)
    # Only a claim that one method beats another can be right in direction and wrong in size.
    direction = estimate.p_above(0) if unit in ("reduction", "gain") else inside
    p, p_short, p_direction = (
        1.0 if obstacle else min(1.0, 2 * each) for each in (inside, outside, direction)
    )
    least, most, effect, low, high = map(
        _SHOWN[unit], (*needed, estimate.effect, estimate.low, estimate.high)
    )
    return Comparison(what, unit, seeds, (least, most), effect, low, high, p, p_short, p_direction, obstacle)


class Measure(NamedTuple):
    """A number that each run has, and the least by which two of them can be told apart."""

    name: str
    value: Callable[[Any], float]
    resolution: Callable[[Any], float]

    def mean(self, runs: Sequence[Run]) -> float:
        return float(np.mean([self.value(run) for run in runs]))


TRAIN_RMSE = Measure("training RMSE", lambda run: run.train_score, lambda run: ROUNDING)
TEST_RMSE = Measure("test RMSE", lambda run: run.test_score, lambda run: ROUNDING)
TRAIN_ACCURACY = Measure("training accuracy", lambda run: run.train_score, lambda run: 1 / run.train_rows)
TEST_ACCURACY = Measure("test accuracy", lambda run: run.test_score, lambda run: 1 / run.test_rows)
OBJECTIVE = Measure("objective", lambda run: run.loss, lambda run: run.train_rows * ROUNDING**2)
TRAIN_TIME = Measure("training time", lambda run: run.cpu_seconds, lambda run: _CLOCK_SECONDS)
TEST_TIME = Measure("test time", lambda run: run.test_seconds, lambda run: _CLOCK_SECONDS)


def paired(first: Sequence[Run], second: Sequence[Run]) -> list[tuple[Run, Run]]:
    others = {(run.seed, run.fold): run for run in second}
    return [(run, others[run.seed, run.fold]) for run in first if (run.seed, run.fold) in others]


@np.errstate(invalid="ignore")
def differences(values: np.ndarray, resolution: float, logarithmic: bool) -> tuple[np.ndarray, float]:
    """The first column less the second, and the resolution on that scale."""
    if logarithmic:
        values = np.log(np.maximum(values, resolution))  # An error can be exactly zero.
        resolution = math.log1p(resolution / np.exp(values.mean()))
    return values[:, 0] - values[:, 1], resolution


def _counted(count: int, what: str) -> str:
    return f"{count} run{'s' * (count > 1)} {what}" if count else ""


@dataclass(frozen=True)
class Judge:
    """`ours` are the runs of the method that a claim is about. A rival that diverges keeps its score."""

    rules: VerdictRules

    def marks(self, unit: Unit) -> tuple[float, float]:
        """The reductions or gains that matter, on the scale of the test."""
        reduction, gain = -math.log1p(-self.rules.smallest_reduction), self.rules.smallest_accuracy_gain
        return reduction if unit == "reduction" else gain, math.inf

    def obstacle(self, ours: Sequence[Run], seeds: int) -> str:
        return (
            _counted(sum(run.status == "diverged" for run in ours), "diverged")
            or _counted(
                sum(run.status == "stalled" and not run.iterations_run for run in ours), "never moved"
            )
            or (f"it takes at least {self.rules.min_seeds} seeds" if seeds < self.rules.min_seeds else "")
        )

    def _paired(
        self,
        what: str,
        unit: Unit,
        ours: Sequence[Run],
        other: Sequence[Run],
        measure: Measure,
        needed: tuple[float, float],
    ) -> Comparison:
        pairs = paired(other, ours) if unit == "reduction" else paired(ours, other)
        values = np.array([[measure.value(run) for run in pair] for pair in pairs])
        obstacle = self.obstacle(ours, len(pairs))
        if len(pairs) < 2 or not np.isfinite(values).all():
            return Comparison(what, unit, len(pairs), obstacle=obstacle or "a score is not finite")
        found, resolution = differences(values, max(map(measure.resolution, ours)), unit != "gain")
        return compare(
            what, unit, paired_t(found, resolution, self.rules.alpha), needed, len(pairs), obstacle
        )

    def lower(self, what: str, ours: Sequence[Run], other: Sequence[Run], measure: Measure) -> Comparison:
        """By what share of the other's value ours is lower."""
        return self._paired(what, "reduction", ours, other, measure, self.marks("reduction"))

    def higher(self, what: str, ours: Sequence[Run], other: Sequence[Run], measure: Measure) -> Comparison:
        return self._paired(what, "gain", ours, other, measure, self.marks("gain"))

    def alike(self, what: str, ours: Sequence[Run], other: Sequence[Run], measure: Measure) -> Comparison:
        """The ratio of two times, which must lie within a factor."""
        limit = math.log(self.rules.time_factor)
        return self._paired(what, "ratio", ours, other, measure, (-limit, limit))

    def no_lower(self, what: str, ours: Sequence[Run], other: Sequence[Run], measure: Measure) -> Comparison:
        """The ratio of two times, where ours must not be lower by an amount that matters."""
        return self._paired(what, "ratio", ours, other, measure, (-self.marks("reduction")[0], math.inf))

    @np.errstate(divide="ignore", invalid="ignore")
    def fewer(self, what: str, ours: Sequence[Run], counts: np.ndarray, others: np.ndarray) -> Comparison:
        """As `lower`, for whole numbers that are known only between bounds: (seeds, 2) each."""
        unit: Unit = "reduction"
        obstacle, bounds = self.obstacle(ours, len(counts)), np.log(others) - np.log(counts)[:, ::-1]
        if len(counts) < 2 or not np.isfinite(bounds).all(axis=0).any():
            return Comparison(
                what, unit, len(counts), obstacle=obstacle or "the sizes that ran do not settle it"
            )
        estimate = paired_t_between(
            bounds[:, 0],
            bounds[:, 1],
            math.log1p(1 / counts[np.isfinite(counts) & (counts > 0)].mean()),
            self.rules.alpha,
        )
        return compare(what, unit, estimate, self.marks(unit), len(counts), obstacle)

    def mostly(self, what: str, ours: Sequence[Run], holds: Sequence[bool]) -> Comparison:
        """The share of seeds in which something holds."""
        estimate = binomial(sum(holds), len(holds), self.rules.alpha)
        needed = self.rules.smallest_share, math.inf
        return compare(what, "share", estimate, needed, len(holds), self.obstacle(ours, len(holds)))
