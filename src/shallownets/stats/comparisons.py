"""An estimate set against the mark that a claim must pass."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from shallownets.stats.estimates import Estimate

Unit = Literal["reduction", "gain", "ratio", "share"]

# From the scale of the test to the effect as it is given. Ratios are tested as logarithms.
_SHOWN: dict[Unit, Callable[[float], float]] = {
    "reduction": lambda log: 0 - np.expm1(-log),
    "gain": float,
    "ratio": np.exp,
    "share": float,
}
_WORDS = {"reduction": (100, "%"), "gain": (100, " points"), "ratio": (1, "×"), "share": (100, "%")}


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
