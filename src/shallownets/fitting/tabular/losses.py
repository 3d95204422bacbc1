"""The losses of the Tabular pair, and the units that its networks work in.

A network has an output for each column of the targets, and then one for each quantile. The squared, Huber,
absolute and pinball losses are one family, whose gradient is `clip(steepness · residual, low, high)`.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import xlogy

from shallownets.fitting.model import mean_loss
from shallownets.fitting.problem import Problem
from shallownets.fitting.tabular.steps import LARGEST_EXPONENT, KernelLoss
from shallownets.scaling import Scaling

REGRESSION_LOSSES = ("squared_error", "absolute_error", "poisson", "gamma")
LOG_LINKED = ("poisson", "gamma")
HUBER_LIMIT = 3.0  # typical residuals, beyond which a robust network's loss is linear
QUANTILE_WEIGHT = 8.0  # of the mean pinball loss, in typical residuals, beside the main loss
FARTHEST = 1e8  # typical distances from the median, at which the absolute error clips its targets
STEEP = 1e12  # makes the clipped residual a step


@dataclass(frozen=True)
class Loss:
    """Under the log link, the targets have a mean of 1, and a main output z predicts exp(spread · z)."""

    name: str  # one of `REGRESSION_LOSSES`, or "log_loss"
    scale: np.ndarray  # (targets,): the typical size of a residual
    levels: tuple[float, ...] = ()  # of the quantiles, which need a single target
    spreads: np.ndarray | None = None  # (targets,), under the log link
    dispersion: float = 1.0  # the mean squared gradient of a constant model
    robust: bool = False

    @cached_property
    def _clipping(self) -> np.ndarray:
        """(3, outputs): the steepness, and the bounds of the gradient."""
        steepness, limit = np.ones_like(self.scale), np.full_like(self.scale, np.inf)
        if self.name == "absolute_error":
            steepness, limit = STEEP * steepness, self.scale
        elif self.name == "squared_error" and self.robust:
            limit = HUBER_LIMIT * self.scale
        main = np.array([steepness, -limit, limit])
        if not self.levels:
            return main
        levels, weight = np.array(self.levels), QUANTILE_WEIGHT * self.scale[0] / len(self.levels)
        return np.hstack([main, [np.full_like(levels, STEEP), -weight * levels, weight * (1 - levels)]])

    def objective(self, widths: tuple[int, ...], unit: np.ndarray) -> KernelLoss:
        """For a network whose outputs, and targets, are divided by `unit` (outputs,)."""
        steepness, *bounds = self._clipping
        spreads = np.array(() if self.spreads is None else self.spreads, np.float32)
        clipping = np.array([steepness, *(bounds / unit)], np.float32)
        return KernelLoss(np.array(widths, np.int64), spreads, self.name == "gamma", *clipping)

    def residuals(self, outputs: np.ndarray, T: np.ndarray) -> np.ndarray:
        """(N, outputs). For a main output under the log link, they are the loss's gradient."""
        if self.spreads is None:
            return outputs - T
        residuals, means = outputs - (T - 1) / self.spreads, self._means(outputs)
        residuals[:, : T.shape[1]] = (means - T) / (self.spreads * (means if self.name == "gamma" else 1))
        return residuals

    def _means(self, outputs: np.ndarray) -> np.ndarray:
        exponents = self.spreads * outputs[:, : len(self.scale)]
        return np.exp(exponents.clip(-LARGEST_EXPONENT, LARGEST_EXPONENT))

    def assess(self, outputs: np.ndarray, rows: Problem) -> tuple[float, float, float]:
        """The mean loss of the main outputs, that of the quantiles, and the noise that is left."""
        if rows.widths:
            loss = mean_loss(outputs, rows)
            return loss, 0.0, loss
        steepness, low, high = self._clipping
        residuals, shares, main = (
            self.residuals(outputs, rows.T),
            rows.weights / rows.weights.sum(),
            len(self.scale),
        )
        slopes = np.minimum(np.maximum(steepness * residuals, low), high)
        losses = shares @ (slopes * (residuals - slopes / (2 * steepness)))
        if self.spreads is not None:
            losses[:main] = (
                shares @ _half_deviances(self.name, self._means(outputs), rows.T) / self.spreads**2
            )
        return losses[:main].sum(), losses[main:].sum(), (shares @ np.square(slopes[:, :main])).sum()

    @property
    def has_scale(self) -> bool:
        """Whether `scale` enters the loss."""
        return bool(np.isfinite(self._clipping[2]).any())

    def rescaled(self, outputs: np.ndarray, rows: Problem) -> Self:
        """With a `scale` that is nearer to the winsorised mean size of these outputs' residuals."""
        if self.spreads is None:
            sizes = np.abs(outputs[:, : len(self.scale)] - rows.T)
        else:
            sizes = np.abs(self._means(outputs) - rows.T) / self.spreads
        scale, shares = self.scale, rows.weights / rows.weights.sum()
        for _ in range(3):
            scale = shares @ np.minimum(sizes, HUBER_LIMIT * scale)
        # It falls gradually, because rows that are fitted exactly would take it to 0, and stop all training.
        return replace(self, scale=np.maximum(scale, self.scale / 2))


def _half_deviances(name: str, means: np.ndarray, T: np.ndarray) -> np.ndarray:
    if name == "poisson":
        return xlogy(T, T / means) - T + means
    return T / means - np.log(T / means) - 1


def standardised(problem: Problem, name: str, levels: tuple[float, ...]) -> tuple[Problem, Loss, Scaling]:
    """A regression in the networks' units, its loss, and the scaling that gives their outputs the user's.

    Under the log link, the main outputs are then the logarithms of the predictions.
    """
    if name == "absolute_error":  # A fill value such as 1e36 would round all other targets to one number.
        robust = robust_scaling(problem)
        reach = FARTHEST * robust.scale
        problem = replace(problem, T=problem.T.clip(robust.center - reach, robust.center + reach))
    targets = Scaling.of_targets(problem.T, problem.weights)
    ones, shares = np.ones(len(targets.scale)), problem.weights / problem.weights.sum()
    varies = (problem.T[0] != problem.T).any(axis=0)  # A constant is predicted exactly.
    if name not in LOG_LINKED:
        T, loss = targets.transform(problem.T), Loss(name, ones, levels)
        main = further = targets.center, targets.scale * varies
    else:
        T = problem.T / targets.center
        # A target that varies little needs small steps of its logarithm.
        spreads = np.sqrt((2 * shares @ _half_deviances(name, ones, T)).clip(1e-10, 1))
        loss = Loss(name, ones, levels, spreads, max(np.mean(shares @ np.square((T - 1) / spreads)), 1))
        main = np.log(targets.center), spreads * varies
        further = targets.center, targets.center * spreads * varies
    center, scale = (np.append(a, np.repeat(b, len(levels))) for a, b in zip(main, further, strict=True))
    return replace(problem, T=T), loss, Scaling(center, scale)


def robust_scaling(problem: Problem) -> Scaling:
    """The targets' medians, and the upper quartiles of their distances from those, other than 0."""
    centers, scales = [], []
    for values in problem.T.T:
        centers.append(weighted_quantile(values, problem.weights, 0.5))
        distances = np.abs(values - centers[-1])
        moved = problem.weights * (distances > 0)
        scales.append(weighted_quantile(distances, moved, 0.75) if moved.any() else 1.0)
    return Scaling(np.array(centers), np.array(scales))


def weighted_quantile(values: np.ndarray, weights: np.ndarray, level: float) -> float:
    return float(np.quantile(values, level, weights=weights, method="inverted_cdf"))
