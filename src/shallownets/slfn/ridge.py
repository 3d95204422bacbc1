"""Ridge regression with a free intercept, from running sums, with the ridge chosen in closed form."""

from functools import cached_property

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from shallownets.slfn.least_squares import Moments


class Ridge:
    """min Σ s‖hU + b − t‖² + alpha·‖U‖², from the moments of [H T 1] for H of `units` columns.

    Where a method takes rows, they are H (n, L), T (n, k) and `own` (n,): the weight that leaving out one
    observation of the row takes away.
    """

    def __init__(self, moments: Moments, units: int) -> None:
        self.total = moments.products[-1, -1]
        mean = moments.products[-1, :-1] / self.total
        centred = moments.products[:-1, :-1] - self.total * np.outer(mean, mean)
        self.hidden_mean, self.target_mean = mean[:units], mean[units:]
        self.gram, self.cross = centred[:units, :units], centred[:units, units:]
        self.target_squares = centred.diagonal()[units:].sum()
        # Below this, the Gram matrix's eigenvalues are rounding, and may be negative.
        self.least_alpha = 8 * np.sqrt(units) * float(np.mean(moments.noise[:units] ** 2)) + 1e-30

    def solve(self, alpha: float) -> tuple[np.ndarray, np.ndarray]:
        """The output layer (L + 1, k), intercepts last, and the lower Cholesky factor that gave it."""
        factor = cholesky(self.gram + alpha * np.eye(len(self.gram)), lower=True, check_finite=False)
        half = solve_triangular(factor, self.cross, lower=True, check_finite=False)
        U = solve_triangular(factor, half, lower=True, trans="T", check_finite=False)
        return np.vstack([U, self.target_mean - self.hidden_mean @ U]), factor

    def left_out(
        self, layer: np.ndarray, factor: np.ndarray, H: np.ndarray, T: np.ndarray, own: np.ndarray
    ) -> np.ndarray:
        """What each row's outputs (n, k) would be, had the result of `solve` been fitted without it."""
        centred = (H - self.hidden_mean.astype(H.dtype)).T
        spread = solve_triangular(factor.astype(H.dtype), centred, lower=True, check_finite=False)
        leverage = own * (np.einsum("ij,ij->j", spread, spread) + 1 / self.total)
        return T - (T - H @ layer[:-1].astype(H.dtype) - layer[-1]) / np.maximum(1 - leverage, 1e-6)[:, None]

    def by_leave_one_out(self, H: np.ndarray, T: np.ndarray, own: np.ndarray, weights: np.ndarray) -> float:
        """The ridge with the least leave-one-out error.

        The rows may be a sample, whose `weights` (n,) make it stand for all. The training error comes exactly
        from the sums, so the sample only has to estimate what leaving out adds to it.
        """
        alphas, gains, vectors = self._path
        rotated = (H - self.hidden_mean) @ vectors
        kept = np.maximum(1 - own[:, None] * (rotated**2 @ gains + 1 / self.total), 1e-12)
        squares = np.zeros_like(kept)
        for cross, target in zip(self.cross.T @ vectors, (T - self.target_mean).T, strict=True):
            squares += (rotated @ (cross[:, None] * gains) - target[:, None]) ** 2
        return _largest_near_best(alphas, self._training_errors() + weights @ (squares / kept**2 - squares))

    def by_generalised_cross_validation(self, observations: float) -> float:
        """The ridge with the least GCV error (Golub, Heath and Wahba, 1979), which needs no rows."""
        alphas, gains, _ = self._path
        used = (1 + (1 - alphas * gains).sum(axis=0)) / observations
        # GCV tends to 0/0 as the fit nears interpolation, and then picks far too small a ridge.
        return _largest_near_best(alphas, self._training_errors() / np.maximum(1 - 1.2 * used, 1e-12) ** 2)

    @cached_property
    def _path(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Rising ridges (A,), 1 / (eigenvalue + ridge) as (L, A), and the eigenvectors (L, L)."""
        values, vectors = np.linalg.eigh(self.gram)
        alphas = np.geomspace(self.least_alpha, 100 * max(values[-1], self.least_alpha), 64)
        return alphas, 1 / (np.maximum(values, 0)[:, None] + alphas), vectors

    def _training_errors(self) -> np.ndarray:
        alphas, gains, vectors = self._path
        explained = np.square(vectors.T @ self.cross).sum(axis=1) @ (gains * (1 + alphas * gains))
        return np.maximum(self.target_squares - explained, 1e-15 * abs(self.target_squares))


def _largest_near_best(alphas: np.ndarray, errors: np.ndarray) -> float:
    return float(alphas[errors <= errors.min() + 1e-3 * abs(errors.min())][-1])
