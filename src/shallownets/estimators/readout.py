"""What an extreme learning machine keeps of the rows that it has seen, and the output layer that follows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shallownets.estimators.calibration import calibrated, sample_weights
from shallownets.fitting.ridge import Ridge
from shallownets.problem import Problem
from shallownets.slfn.activations import activation_named
from shallownets.slfn.least_squares import Moments
from shallownets.slfn.objective import Objective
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


class Summary(NamedTuple):
    """Running sums, and a sample of a few thousand rows at most. Neither grows with the rows seen."""

    moments: Moments
    sample: Sample
    observations: float
    groups: tuple[int, ...]


def summarise(problem: Problem, hidden: np.ndarray, activation: str, earlier: Summary | None) -> Summary:
    """The summary of a batch, together with any earlier ones."""
    X, weights, groups = problem.X, problem.weights * problem.weight_unit, problem.groups
    objective = Objective(X, problem.T, 0.0, activation, None if (weights == 1).all() else weights, False)
    # With few inputs or rows the units are nearly dependent, and float32 products would blur them.
    independent = min(8 * X.shape[1], X.shape[0] / 8) >= hidden.shape[1]
    moments = objective.moments(hidden, X.dtype if independent else np.float64)

    observations = problem.weights.sum() + (earlier.observations if earlier else 0)
    seed = round(observations)
    drawn = sample_weights(problem.T, weights, groups, seed, share=problem.weights.sum() / observations)
    rows = np.flatnonzero(drawn)
    H = activation_named(activation).apply(X[rows] @ hidden[:-1] + hidden[-1])
    sample = Sample(H, problem.T[rows], np.ones(len(rows)) if problem.counted else weights[rows], drawn[rows])
    if earlier:
        products = moments.products + earlier.moments.products
        moments = Moments(products, np.hypot(moments.noise, earlier.moments.noise))
        sample = Sample(*map(np.concatenate, zip(earlier.sample, sample, strict=True)))
        if not (drawn := sample_weights(sample.T, sample.weights, groups, seed)).all():
            sample = Sample(*(values[drawn > 0] for values in sample._replace(weights=drawn)))
    return Summary(moments, sample, observations, groups)


@dataclass(frozen=True)
class Readout:
    """The output layer for a summary. With no `alpha`, `streamed` says which way to choose it."""

    summary: Summary
    alpha: float | None
    streamed: bool

    @cached_property
    def solution(self) -> Solution:
        """Worked out on first use, so that a run of small batches pays for it once."""
        moments, (H, T, own, weights), observations, groups = self.summary
        with one_blas_thread():
            ridge = Ridge(moments, H.shape[1])
            if self.alpha is not None:
                alpha = max(self.alpha, ridge.least_alpha)
            elif self.streamed:
                alpha = ridge.by_generalised_cross_validation(observations)
            else:
                alpha = ridge.by_leave_one_out(H, T, own, weights)
            layer = ridge.solve(alpha)
            if not groups:
                return Solution(alpha, layer, layer)
            scores = ridge.left_out(alpha, H, T, own)
            counts = weights * (observations / weights.sum())
            return Solution(alpha, layer, calibrated(layer, scores, T, counts, groups))
