"""What an extreme learning machine keeps of the rows that it has seen, and the output layer that follows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shallownets.fitting.calibration import calibrated, calibrated_loss, sample_weights
from shallownets.fitting.elm_layer import LINK_SCALE
from shallownets.fitting.problem import Problem
from shallownets.fitting.ridge import Ridge
from shallownets.slfn.activations import activation_named
from shallownets.slfn.inputs import Block, row_blocks
from shallownets.slfn.least_squares import Moments, accumulate
from shallownets.slfn.threads import one_blas_thread

_STRONGER_RIDGES = 30.0 ** np.arange(4)  # multiples of the least-squares choice, for classes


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
    """Running sums, and a sample of a few thousand rows at most. Neither grows with the rows seen.

    `lost` is what rounding has taken from the sums so far, for Kahan's compensated summation.
    """

    moments: Moments
    sample: Sample
    observations: float
    widths: tuple[int, ...]
    lost: np.ndarray | float = 0.0


def summarise(problem: Problem, hidden: np.ndarray, activation: str, earlier: Summary | None) -> Summary:
    """The summary of a batch, together with any earlier ones."""
    weights, widths, units = problem.weights * problem.weight_unit, problem.widths, hidden.shape[1]
    observations = problem.weights.sum() + (earlier.observations if earlier else 0)
    seed = round(observations)
    drawn = sample_weights(problem.T, weights, widths, seed, share=problem.weights.sum() / observations)
    rows = np.flatnonzero(drawn)

    dtype = np.result_type(problem.X.dtype, hidden.dtype)
    X, hidden = problem.X.astype(dtype, copy=False), hidden.astype(dtype, copy=False)
    roots = None if (weights == 1).all() else np.sqrt(weights)[:, None]
    H = np.empty((len(rows), units), dtype)

    def hidden_outputs(block: Block) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        outputs = block.hidden(hidden, activation_named(activation))
        sampled = slice(*np.searchsorted(rows, [block.rows.start, block.rows.stop]))
        H[sampled] = outputs[rows[sampled] - block.rows.start]
        return outputs, problem.T[block.rows], None if roots is None else roots[block.rows]

    # With few inputs or rows the units are nearly dependent, and float32 products would blur them.
    independent = min(8 * X.shape[1], X.shape[0] / 8) >= units
    with np.errstate(over="ignore", invalid="ignore"):
        moments = accumulate(hidden_outputs, row_blocks(X, units=units), dtype if independent else np.float64)
    sample = Sample(H, problem.T[rows], weights[rows] / problem.observations[rows], drawn[rows])
    if not earlier:
        return Summary(moments, sample, observations, widths)

    # Plain addition would pile up rounding errors over many batches, until HᵀH was no longer positive.
    added = moments.products + earlier.lost
    products = earlier.moments.products + added
    lost = added - (products - earlier.moments.products)
    sample = Sample(*map(np.concatenate, zip(earlier.sample, sample, strict=True)))
    if not (drawn := sample_weights(sample.T, sample.weights, widths, seed)).all():
        sample = Sample(*(values[drawn > 0] for values in sample._replace(weights=drawn)))
    moments = Moments(products, np.hypot(moments.noise, earlier.moments.noise))
    return Summary(moments, sample, observations, widths, lost)


@dataclass(frozen=True)
class Readout:
    """The output layer for a summary. With no `alpha`, `streamed` says which way to choose it.

    The last `links` units are direct links, which a ridge that is chosen here all but spares.
    """

    summary: Summary
    alpha: float | None
    streamed: bool
    links: int = 0

    @cached_property
    @one_blas_thread()
    def solution(self) -> Solution:
        """Worked out on first use, so that a run of small batches pays for it once."""
        (products, noise), (H, T, own, weights), observations, widths, _ = self.summary
        units, scales = H.shape[1], np.ones(len(noise))
        if self.links and self.alpha is None:
            scales[units - self.links : units] = LINK_SCALE
            products, noise, H = products * np.outer(scales, scales), noise * scales, H * scales[:units]
        ridge, scores = Ridge(Moments(products, noise), units), None
        if self.alpha is not None:
            alpha = max(self.alpha, ridge.least_alpha)
        elif self.streamed:
            alpha = ridge.by_generalised_cross_validation(observations)
        elif not self.links and ridge.hardly_overfits(observations):
            alpha = ridge.by_plug_in(observations)
            scores = ridge.left_out(alpha, H, T, own, leverage=units / ridge.total)
        else:
            alpha = ridge.by_leave_one_out(H, T, own, weights)
        counts = weights * (observations / weights.sum())
        if widths and self.links and self.alpha is None:
            # Squared error rewards units for imitating a sigmoid, which calibration supplies anyway.
            alpha = min(
                alpha * _STRONGER_RIDGES,
                key=lambda each: calibrated_loss(ridge.left_out(each, H, T, own), T, counts, widths),
            )
        layer = ridge.solve(alpha) * np.append(scales[:units], 1)[:, None]
        if not widths:
            return Solution(alpha, layer, layer)
        scores = ridge.left_out(alpha, H, T, own) if scores is None else scores
        return Solution(alpha, layer, calibrated(layer, scores, T, counts, widths))
