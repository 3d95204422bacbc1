"""What an extreme learning machine keeps of the rows that it has seen, and the output layer that follows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from shallownets.estimators.calibration import calibrated, sample_weights
from shallownets.problem import Problem
from shallownets.slfn.activations import activation_named
from shallownets.slfn.least_squares import Moments
from shallownets.slfn.objective import Objective
from shallownets.slfn.ridge import Ridge
from shallownets.slfn.threads import one_blas_thread


class Sample(NamedTuple):
    """Some rows' hidden outputs and targets, one observation's weight, and the weight each stands for."""

    H: np.ndarray
    T: np.ndarray
    own: np.ndarray
    weights: np.ndarray


class Solution(NamedTuple):
    """The ridge, the least-squares layer (L + 1, k), and the layer that predicts: calibrated, for classes."""

    alpha: float
    least_squares: np.ndarray
    predicting: np.ndarray


@dataclass(frozen=True)
class Readout:
    """Running sums, and a sample of a few thousand rows at most. Neither grows with the rows seen."""

    moments: Moments
    sample: Sample
    observations: float
    groups: tuple[int, ...]
    alpha: float | None
    streamed: bool

    @classmethod
    def of(
        cls, problem: Problem, hidden: np.ndarray, activation: str, alpha: float | None, streamed: bool
    ) -> Self:
        X, weights = problem.X, problem.weights * problem.weight_unit
        objective = Objective(X, problem.T, 0.0, activation, None if (weights == 1).all() else weights, False)
        # With few inputs or rows the units are nearly dependent, and float32 products would blur them.
        independent = min(8 * X.shape[1], X.shape[0] / 8) >= hidden.shape[1]
        moments = objective.moments(hidden, X.dtype if independent else np.float64)
        drawn = sample_weights(problem.T, weights, problem.groups, seed=len(weights))
        rows = np.flatnonzero(drawn)
        H = activation_named(activation).apply(X[rows] @ hidden[:-1] + hidden[-1])
        own = np.ones(len(rows)) if problem.counted else weights[rows]
        sample = Sample(H, problem.T[rows], own, drawn[rows])
        return cls(moments, sample, problem.weights.sum(), problem.groups, alpha, streamed)

    def after(self, earlier: Self) -> Self:
        """This batch together with the earlier ones."""
        products = self.moments.products + earlier.moments.products
        moments = Moments(products, np.hypot(self.moments.noise, earlier.moments.noise))
        observations = self.observations + earlier.observations
        H, T, own, weights = map(np.concatenate, zip(earlier.sample, self.sample, strict=True))
        drawn = sample_weights(T, weights, self.groups, seed=int(observations))
        sample = Sample(*(values[drawn > 0] for values in (H, T, own, drawn)))
        return replace(self, moments=moments, sample=sample, observations=observations)

    @cached_property
    def solution(self) -> Solution:
        """Worked out on first use, so that a run of small batches pays for it once."""
        H, T, own, weights = self.sample
        with one_blas_thread():
            ridge = Ridge(self.moments, H.shape[1])
            if self.alpha is not None:
                alpha = max(self.alpha, ridge.least_alpha)
            elif self.streamed:
                alpha = ridge.by_generalised_cross_validation(self.observations)
            else:
                alpha = ridge.by_leave_one_out(H, T, own, weights)
            layer = ridge.solve(alpha)
            if not self.groups:
                return Solution(alpha, layer, layer)
            scores = ridge.left_out(alpha, H, T, own)
            counts = weights * (self.observations / weights.sum())
            return Solution(alpha, layer, calibrated(layer, scores, T, counts, self.groups))
