"""Probabilities from logits, and logits from the scores of a least-squares fit."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, softmax

from shallownets.fitting.model import row_losses
from shallownets.fitting.problem import output_slices

SAMPLE_ROWS = 2000


def probabilities(logits: np.ndarray) -> np.ndarray:
    """Probabilities (N, classes) from one output's logits: (N, 1) for two classes, else (N, classes)."""
    logits = logits.astype(np.float64)
    return expit(np.hstack([-logits, logits])) if logits.shape[1] == 1 else softmax(logits, axis=1)


def fit_temperature(
    logits: np.ndarray, T: np.ndarray, weights: np.ndarray, widths: tuple[int, ...], prior: float = 12.0
) -> tuple[float, float]:
    """The divisor of held-out logits that gives the least summed log loss, and what its prior adds to that.

    The prior is on the squared logarithm. Without it, a few lucky rows would make the model overconfident.
    """

    def loss(log: float) -> float:
        return row_losses(logits / np.exp(log), T, widths) @ weights + prior * log**2

    log = minimize_scalar(loss, bounds=(-1.5, 1.5), options={"xatol": 0.01}).x
    return float(np.exp(log)), float(prior * log**2)


def calibrate(
    scores: np.ndarray, T: np.ndarray, weights: np.ndarray, widths: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Slopes and offsets (k,) that make `scores * slopes + offsets` logits for the 0/1 targets T (N, k).

    This is Platt's scaling, with one slope an output and one offset a class. The scores should be held-out
    ones. If they carry no information, the slope is near zero and the probabilities are the class priors.
    """
    slopes, offsets = np.empty(T.shape[1]), np.empty(T.shape[1])
    for columns in output_slices(widths):
        score, target = scores[:, columns].astype(np.float64), T[:, columns]
        if target.shape[1] == 1:
            slope, (negative, positive) = _platt(
                np.hstack([np.zeros_like(score), score]), np.hstack([1 - target, target]), weights
            )
            slopes[columns], offsets[columns] = slope, positive - negative
        else:
            slopes[columns], offsets[columns] = _platt(score, target, weights)
    return slopes, offsets


def calibrated(
    layer: np.ndarray, scores: np.ndarray, T: np.ndarray, weights: np.ndarray, widths: tuple[int, ...]
) -> np.ndarray:
    """Turn the output layer (L + 1, k), biases last, whose held-out scores these are into one of logits."""
    slopes, offsets = calibrate(scores, T, weights, widths)
    layer = layer * slopes
    layer[-1] += offsets
    return layer


def calibrated_loss(scores: np.ndarray, T: np.ndarray, weights: np.ndarray, widths: tuple[int, ...]) -> float:
    """The summed log loss of the scores, once they are calibrated."""
    slopes, offsets = calibrate(scores, T, weights, widths)
    return float(row_losses(scores * slopes + offsets, T, widths) @ weights)


def sample_weights(
    T: np.ndarray, weights: np.ndarray, widths: tuple[int, ...], seed: int = 0, share: float = 1
) -> np.ndarray:
    """Weights (N,), mostly 0, under which a few thousand rows, rich in the rare classes, stand for all.

    Rows that are only a `share` of the data get that share of the sample.
    """
    size = share * SAMPLE_ROWS
    if len(T) <= 1.25 * size:
        return weights
    total = weights.sum()
    rarity = np.full(len(T), 1 / total)
    if widths:
        ones = weights @ T
        by_class = T @ (1 / np.where(ones > 0, ones, np.inf))
        if max(widths) == 1:
            by_class += (1 - T) @ (1 / np.where(total - ones > 1e-12 * total, total - ones, np.inf))
        rarity = (rarity + by_class / (weights @ by_class)) / 2
    chance = np.minimum(size * weights * rarity, 1)
    return (np.random.default_rng(seed).random(len(T)) < chance) * weights / chance


def _platt(scores: np.ndarray, onehot: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    # Classes run along the first axis, where NumPy reduces fastest.
    mean = weights @ scores / weights.sum()
    centred = np.ascontiguousarray((scores - mean).T)
    spread = np.sqrt((centred**2).mean(axis=0) @ weights / weights.sum()) + 1e-12
    centred /= spread
    # Platt's label smoothing, by which separable scores still get a finite slope.
    smoothing = onehot @ (1 / (weights @ onehot + 2))
    wanted = np.ascontiguousarray((onehot.T * (1 - smoothing) + smoothing / len(mean)) * weights)
    totals, agreement = wanted.sum(axis=1), np.vdot(wanted, centred)

    def log_loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logits = parameters[0] * centred + parameters[1:, None]
        top = logits.max(axis=0)
        odds = np.exp(logits - top)
        total = odds.sum(axis=0)
        odds *= weights / total
        loss = weights @ (top + np.log(total)) - parameters[0] * agreement - parameters[1:] @ totals
        return loss, np.append(np.vdot(odds, centred) - agreement, odds.sum(axis=1) - totals)

    start = np.append(1.0, np.log(totals))
    # The slope is at least about its standard error, so that scores keep their order where few rows test it.
    bounds = [(min(weights.sum() ** -0.5, 1), None)] + [(None, None)] * len(mean)
    best = minimize(log_loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}).x
    slope = best[0] / spread
    return slope, best[1:] - slope * mean
