"""Effects with confidence intervals, over runs that are paired by seed."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

_UNITS = {"reduction": (100, "%"), "gain": (100, " points"), "ratio": (1, "×"), "share": (100, "%")}


@dataclass(frozen=True)
class Comparison:
    what: str
    unit: str  # reduction, gain, ratio or share
    needed: tuple[float, float]  # the effects that would bear the claim out
    seeds: int
    effect: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = 1.0  # below alpha exactly when the interval lies wholly within `needed`
    obstacle: str = ""  # why it can decide nothing

    @property
    def contradicts(self) -> bool:
        return not self.obstacle and (self.high < self.needed[0] or self.low > self.needed[1])

    def __str__(self) -> str:
        if math.isnan(self.effect):
            return f"{self.what}: {self.obstacle}"
        scale, suffix = _UNITS[self.unit]
        effect, low, high, least, most = (
            f"{scale * value:.3g}".replace("-", "−")
            for value in (self.effect, self.low, self.high, *self.needed)
        )
        needed = f"{least} to {most}" if self.unit == "ratio" else f"over {least}"
        note = f", but {self.obstacle}" if self.obstacle else ""
        return (
            f"{self.what}: {effect}{suffix} ({low} to {high}), where the claim needs {needed}{suffix}{note}"
        )


def _diverged(*groups: pd.DataFrame) -> str:
    count = sum(int((runs["status"] == "diverged").sum()) for runs in groups)
    return f"{count} run{'s' * (count > 1)} diverged" if count else ""


class Judge:
    """Makes comparisons under the config's `claims` section. Each frame holds one run a seed."""

    def __init__(self, rules: dict[str, Any]) -> None:
        self.rules = rules

    def _too_few(self, seeds: int) -> str:
        return f"{seeds} seeds are too few" if seeds < self.rules["min_seeds"] else ""

    def _paired(
        self,
        comparison: tuple[str, str],
        pair: tuple[pd.DataFrame, pd.DataFrame],
        column: str,
        bounds: tuple[float, float],
        shown: Callable[[Any], Any],
    ) -> Comparison:
        """Student's t on the first's value less the second's; on their logarithms, unless it is a gain."""
        what, unit = comparison
        first, second = (runs.set_index("seed")[column].astype(float) for runs in pair)
        if unit != "gain":  # a floor, because an error can be exactly zero
            first, second = (np.log(values.clip(lower=1e-300)) for values in (first, second))
        differences = (first - second).dropna().to_numpy()
        seeds, needed = len(differences), sorted(map(shown, bounds))
        obstacle = _diverged(*pair) or self._too_few(seeds)
        if seeds < 2:
            return Comparison(what, unit, (needed[0], needed[1]), seeds, obstacle=obstacle)
        mean, error = differences.mean(), max(stats.sem(differences), 1e-300)
        reach = error * stats.t.isf(self.rules["alpha"] / 2, seeds - 1)
        low, high = sorted([shown(mean - reach), shown(mean + reach)])
        margin = min(mean - bounds[0], bounds[1] - mean)
        p = 1.0 if obstacle else min(1.0, 2 * stats.t.sf(margin / error, seeds - 1))
        return Comparison(what, unit, (needed[0], needed[1]), seeds, shown(mean), low, high, p, obstacle)

    @np.errstate(over="ignore")
    def lower(self, what: str, ours: pd.DataFrame, other: pd.DataFrame, column: str) -> Comparison:
        """By what share of the other's value ours is lower."""
        bounds = (-math.inf, math.log1p(-self.rules["smallest_reduction"]))
        return self._paired((what, "reduction"), (ours, other), column, bounds, lambda log: 0 - np.expm1(log))

    def higher(self, what: str, ours: pd.DataFrame, other: pd.DataFrame, column: str) -> Comparison:
        """By how much our accuracy is higher."""
        bounds = (self.rules["smallest_accuracy_gain"], math.inf)
        return self._paired((what, "gain"), (ours, other), column, bounds, float)

    @np.errstate(over="ignore")
    def alike(self, what: str, ours: pd.DataFrame, other: pd.DataFrame, column: str) -> Comparison:
        """The ratio of two times, which must lie within a factor."""
        limit = math.log(self.rules["time_factor"])
        return self._paired((what, "ratio"), (ours, other), column, (-limit, limit), np.exp)

    def mostly(self, what: str, runs: pd.DataFrame, holds: pd.Series) -> Comparison:
        """The share of seeds in which something holds, by the exact binomial test. NA means unknown."""
        needed, seeds = (self.rules["smallest_share"], 1.0), len(holds)
        if holds.isna().any():
            return Comparison(what, "share", needed, seeds, obstacle="the sizes that ran do not settle it")
        count, obstacle = int(holds.sum()), _diverged(runs) or self._too_few(seeds)
        low, high = stats.binomtest(count, seeds).proportion_ci(1 - self.rules["alpha"])
        p = 1.0 if obstacle else min(1.0, 2 * stats.binomtest(count, seeds, needed[0], "greater").pvalue)
        return Comparison(what, "share", needed, seeds, count / seeds, low, high, p, obstacle)
