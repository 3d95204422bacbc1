"""Levenberg–Marquardt on the projected objective, with Kaufman's (1975) Jacobian."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from shallownets.fitting.model import Iterations, Settings
from shallownets.fitting.problem import Problem
from shallownets.fitting.projected import iterate
from shallownets.slfn.methods import Iterates
from shallownets.slfn.objective import Objective, Point
from shallownets.slfn.threads import ordered_map

MOST_WEIGHTS = 8000  # The curvature matrix of so many takes 0.5 GB.
BLOCK_ROWS = 1024


def levenberg_marquardt(problem: Problem, settings: Settings, rng: np.random.Generator) -> Iterations:
    """Always in float64. An iteration costs N·P² for P = (d + 1)·L hidden weights."""
    count = (problem.X.shape[1] + 1) * settings.n_hidden
    if count > MOST_WEIGHTS:
        raise ValueError(
            f"solver='lm' handles at most {MOST_WEIGHTS} hidden weights, and this network has {count}. "
            "Lower n_hidden, or use solver='lbfgs' or 'adam'."
        )
    X = problem.X if isinstance(problem.X, np.ndarray) else problem.X.toarray()
    problem = replace(problem, X=X.astype(np.float64, copy=False))
    return iterate(partial(_points, np.sqrt(problem.weights)), 50, problem, settings, rng)


def _points(roots: np.ndarray, objective: Objective, point: Point) -> Iterates:
    damping = None
    while (gradient := objective.gradient(point).ravel() / 2).any():
        matrix = curvature(objective, point, roots)
        damping = damping or 1e-2 * matrix.diagonal().max() or 1.0
        for refusals in range(1, 12):
            try:
                factor = cho_factor(matrix + damping * np.eye(len(matrix)), check_finite=False)
            except LinAlgError:
                damping *= 10
                continue
            step = -cho_solve(factor, gradient, check_finite=False)
            reached = objective.at(point.weights + step.reshape(point.weights.shape))
            if reached.loss < point.loss:
                break
            damping *= 2**refusals
        else:
            return "stalled"
        # Nielsen's rule: the closer the actual decrease to the predicted one, the less damping.
        agreement = min((point.loss - reached.loss) / (step @ (damping * step - gradient)), 1)
        damping *= max(0.2, 1 - (2 * agreement - 1) ** 3)
        point = reached
        yield point
    return "converged"


def curvature(objective: Objective, point: Point, roots: np.ndarray) -> np.ndarray:
    """Half the Gauss–Newton Hessian (P, P) of the decayed objective. `roots` (N,) are √sample weights.

    With A = X̃ ⊗ σ′ row by row, it is what of AᵀA the columns of H cannot absorb, times UUᵀ unit by unit.
    """
    W, U = point.weights, point.output_weights
    inputs, units = W.shape

    def products(first: int) -> np.ndarray:
        rows = slice(first, first + BLOCK_ROWS)
        X = np.column_stack([objective.X[rows], np.ones(len(roots[rows]))])
        H = objective.activation.apply(X @ W)
        X *= roots[rows, None]
        both = np.empty((len(X), inputs + 1, units))
        np.multiply(X[:, :, None], objective.activation.slope(H)[:, None], out=both[:, :-1])
        np.multiply(H, roots[rows, None], out=both[:, -1])
        flat = both.reshape(len(X), -1)
        return flat.T @ flat

    gram = sum(ordered_map(products, range(0, len(roots), BLOCK_ROWS)), start=np.zeros(()))
    values, vectors = np.linalg.eigh(gram[-units:, -units:])
    floor = max(1e-14 * values[-1], np.finfo(float).tiny)  # Smaller eigenvalues are rounding.
    absorbed = gram[:-units, -units:] @ (vectors / np.sqrt(np.maximum(values + objective.ridge, floor)))
    matrix = (gram[:-units, :-units] - absorbed @ absorbed.T) * np.tile(U @ U.T, (inputs, inputs))
    slopes = np.arange(W.size - units)
    matrix[slopes, slopes] += objective.ridge
    return matrix
