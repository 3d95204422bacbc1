"""Levenberg-Marquardt steps on a product's factors, with the gain and intercept solved exactly."""

from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.sparse.linalg import LinearOperator, cg

from shallownets.pisigma.product import MOST_DIRECT_WEIGHTS, ProductPoint, Rows

EXACT = 1e-14
"""A mean squared error, as a share of the target's variance, that counts as none."""

_CG_ITERATIONS = 20
_BLOCK_BYTES = 2**19  # a block of the Jacobian stays in cache

Solve = Callable[[float], np.ndarray]


class Descent:
    """Minimises mse + Σ ridge·w² + gain_ridge·gain² over the factors, (D, d + 1).

    Input weights that start at zero stay there if `keep_zeros` is set.
    """

    def __init__(
        self, rows: Rows, factors: np.ndarray, keep_zeros: bool = False, gain_ridge: float = 0.0
    ) -> None:
        self.rows, self.gain_ridge = rows, gain_ridge
        self.free = (factors != 0) | (not keep_zeros)
        self.free[:, -1] = True
        self.point = ProductPoint(rows, factors, gain_ridge)
        self.damping = 1e-2

    def run(self, iterations: int, tol: float) -> ProductPoint:
        """Step with no ridge on the factors, until two steps in a row gain less than `tol`."""
        ridge, slow = np.zeros(self.free.shape), 0
        for _ in range(iterations):
            slow = slow + 1 if self.step(ridge) < tol else 0
            if slow == 2:
                break
        return self.point

    @np.errstate(over="ignore", invalid="ignore")  # a step that overflows is simply not taken
    def step(self, ridge: np.ndarray) -> float:
        """Move downhill. Returns the fall in the objective, as a share of the mean squared error."""
        start = self.point
        if start.mse < EXACT or abs(start.gain) < EXACT:
            return 0.0
        model = _LocalModel(self.rows, start, self.free, ridge)
        solve = model.direct() if self.free.size <= MOST_DIRECT_WEIGHTS else model.iterative()
        before = self._objective(start, ridge)
        for attempt in range(8):
            trial = ProductPoint(self.rows, start.factors - solve(self.damping), self.gain_ridge)
            fall = before - self._objective(trial, ridge)
            if fall > 0:
                self.point, self.damping = trial, max(self.damping / (2 if attempt else 6), 1e-13)
                return fall / start.mse
            self.damping = min(self.damping * 4, 1e6)
        return 0.0

    def _objective(self, point: ProductPoint, ridge: np.ndarray) -> float:
        return point.mse + (ridge * point.factors**2).sum() + self.gain_ridge * point.gain**2


class _LocalModel:
    """The Gauss-Newton model at a point, for steps that keep each factor's length."""

    def __init__(self, rows: Rows, point: ProductPoint, free: np.ndarray, ridge: np.ndarray) -> None:
        self.rows, self.factors, self.free, self.ridge = rows, point.factors, free, ridge
        self.slopes = point.slopes()
        # The curvature only steers the step, so far from an exact fit it need not be precise.
        self.precision = np.float32 if point.mse > 1e-4 else np.float64
        weighted = self.slopes * rows.share
        self.scale = np.vdot(weighted, self.slopes) / len(weighted)
        self.gradient = self.tangent((weighted * point.residual) @ rows.inputs.T + ridge * point.factors)
        # The intercept and the gain follow each step, which takes a rank-one term each off the curvature.
        by_gain = (weighted * point.centred) @ rows.inputs.T / np.sqrt(point.variance)
        self.absorbed = np.array([weighted @ rows.inputs.T, by_gain]).reshape(2, -1)

    def tangent(self, change: np.ndarray) -> np.ndarray:
        return self.free * (change - self.factors * (change * self.factors).sum(axis=-1, keepdims=True))

    def direct(self) -> Solve:
        """Damped steps by Cholesky factorisation."""
        shape, size = self.factors.shape, self.factors.size
        curvature = np.diag(self.ridge.ravel()) - self.absorbed.T @ self.absorbed
        slopes = (self.slopes * np.sqrt(self.rows.share)).astype(self.precision)
        width = _BLOCK_BYTES // (size * slopes.itemsize)
        for first in range(0, slopes.shape[1], width):
            block = slice(first, first + width)
            jacobian = (slopes[:, None, block] * self.rows.inputs[:, block].astype(self.precision)).reshape(
                size, -1
            )
            curvature += jacobian @ jacobian.T
        for _ in range(2):
            curvature = self.tangent(curvature.T.reshape(size, *shape)).reshape(size, size)

        def solve(damping: float) -> np.ndarray:
            damped = curvature.copy()
            damped.flat[:: size + 1] += damping * self.scale
            _, change, failed = dposv(damped.T, self.gradient.ravel(), lower=True, overwrite_a=True)
            return np.zeros(shape) if failed else self.tangent(change.reshape(shape))

        return solve

    def iterative(self) -> Solve:
        """Damped steps by truncated conjugate gradients, whose cost is linear in the number of inputs."""
        shape, size, inputs = self.factors.shape, self.factors.size, self.rows.inputs

        def solve(damping: float) -> np.ndarray:
            def times(vector: np.ndarray) -> np.ndarray:
                change = self.tangent(vector.reshape(shape))
                moved = (self.slopes * (change @ inputs)).sum(axis=0) * self.rows.share
                result = (self.slopes * moved) @ inputs.T + self.ridge * change
                result -= (self.absorbed @ change.ravel() @ self.absorbed).reshape(shape)
                return self.tangent(result).ravel() + damping * self.scale * vector

            diagonal = self.ridge.ravel() + (1 + damping) * self.scale
            system = LinearOperator((size, size), times, dtype=float)
            guide = LinearOperator((size, size), lambda vector: vector / diagonal, dtype=float)
            change, _ = cg(system, self.gradient.ravel(), rtol=0.03, maxiter=_CG_ITERATIONS, M=guide)
            return self.tangent(change.reshape(shape))

        return solve
