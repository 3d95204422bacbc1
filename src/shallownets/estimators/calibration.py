"""Probabilities from logits, and logits from the scores of a least-squares fit."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from shallownets.problem import Problem, group_slices

SAMPLE_ROWS = 2000


def probabilities(logits: np.ndarray) -> np.ndarray:
    """Probabilities (N, classes) from one output's logits: (N, 1) for two classes, else (N, classes)."""
    logits = logits.astype(np.float64)
    return expit(np.hstack([-logits, logits])) if logits.shape[1] == 1 else softmax(logits, axis=1)


def calibrate(
    scores: np.ndarray, T: np.ndarray, weights: np.ndarray, groups: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Slopes and offsets (k,) that make `scores * slopes + offsets` logits for the 0/1 targets T (N, k).

    This is Platt's scaling, with one slope an output and one offset a class. The scores should be held-out
    ones. If they carry no information, the slope is near zero and the probabilities are the class priors.
    """
    slopes, offsets = np.empty(T.shape[1]), np.empty(T.shape[1])
    for columns in group_slices(groups):
        score, target = scores[:, columns].astype(np.float64), T[:, columns]
        if target.shape[1] == 1:
            slope, (negative, positive) = _platt(
                np.hstack([np.zeros_like(score), score]), np.hstack([1 - target, target]), weights
            )
            slopes[columns], offsets[columns] = slope, positive - negative
        else:
            slopes[columns], offsets[columns] = _platt(score, target, weights)
    return slopes, offsets


def calibration_sample(problem: Problem, seed: int = 0) -> Problem:
    """A few thousand rows at most, rich in the rare classes, and reweighted to stand for all the rows."""
    T = problem.T
    if len(T) <= SAMPLE_ROWS:
        return problem
    share = SAMPLE_ROWS / max(T.shape[1], 2)
    ones = np.ones(len(T)) @ T
    chance = T @ (share / np.maximum(ones, 1))
    if max(problem.groups) == 1:
        chance += (1 - T) @ (share / np.maximum(len(T) - ones, 1))
    chance = np.clip(chance, SAMPLE_ROWS / 4 / len(T), 1)
    drawn = np.random.default_rng(seed).random(len(T)) < chance
    return problem.reweighted(drawn * problem.weights / chance)


def _platt(scores: np.ndarray, onehot: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    # Classes run along the first axis, where NumPy reduces fastest.
    mean = weights @ scores / weights.sum()
    centred = np.ascontiguousarray((scores - mean).T)
    spread = np.sqrt((centred**2).mean(axis=0) @ weights / weights.sum()) + 1e-12
    centred /= spread
    # Each class lends one observation to all, so that separable scores still get a finite slope.
    doubt = onehot @ (1 / (weights @ onehot + 2))
    wanted = np.ascontiguousarray((onehot.T * (1 - doubt) + doubt / len(mean)) * weights)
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
    bounds = [(0, None)] + [(None, None)] * len(mean)
    best = minimize(log_loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}).x
    slope = best[0] / spread
    return slope, best[1:] - slope * mean
