"""Ridge regression with a free intercept, from running sums, with the ridge chosen in closed form."""

from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular

from shallownets.slfn.least_squares import Moments

RESOLUTION = 1e-7  # A leverage closer to 1 than this is lost in rounding.
NEGLIGIBLE_VARIANCE = 0.01  # of what a fit explains; no ridge could gain more than the fit's variance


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
        self._solved: dict[float, tuple[np.ndarray, np.ndarray]] = {}

    def solve(self, alpha: float) -> np.ndarray:
        """The output layer (L + 1, k), intercepts last."""
        return self._solve(alpha)[0]

    def _solve(self, alpha: float) -> tuple[np.ndarray, np.ndarray]:
        if alpha not in self._solved:
            shifted = self.gram.copy()
            shifted.flat[:: len(shifted) + 1] += alpha
            factor = cholesky(shifted.T, lower=True, overwrite_a=True, check_finite=False)
            U = cho_solve((factor, True), self.cross, check_finite=False)
            self._solved[alpha] = np.vstack([U, self.target_mean - self.hidden_mean @ U]), factor
        return self._solved[alpha]

    def left_out(
        self, alpha: float, H: np.ndarray, T: np.ndarray, own: np.ndarray, leverage: float | None = None
    ) -> np.ndarray:
        """What each row's outputs (n, k) would be, had the fit been made without it.

        A `leverage` for each unit of weight saves working out each row's own.
        """
        layer, factor = self._solve(alpha)
        if leverage is None:
            spread = solve_triangular(factor, (H - self.hidden_mean).T, lower=True, check_finite=False)
            leverage = np.einsum("ij,ij->j", spread, spread)
        kept = 1 - own * (leverage + 1 / self.total)
        # A fit that interpolates makes this 0/0. A slightly larger ridge gives nearly the same limit.
        if kept.min() < RESOLUTION and alpha < self.gram.trace():
            return self.left_out(100 * alpha, H, T, own)
        return T - (T - H @ layer[:-1] - layer[-1]) / np.maximum(kept, RESOLUTION)[:, None]

    def hardly_overfits(self, observations: float) -> bool:
        """Whether there are so many rows that finding the best ridge would not repay its cost."""
        used = len(self.gram) / observations
        explained = np.vdot(self.solve(self.least_alpha)[:-1], self.cross)
        variance = used * (self.target_squares - explained)
        return bool(used < 2 * NEGLIGIBLE_VARIANCE and variance < NEGLIGIBLE_VARIANCE * explained)

    def by_plug_in(self, observations: float) -> float:
        """Hoerl, Kennard and Baldwin's (1975) ridge: the noise's variance over the weights' mean square."""
        U = self.solve(self.least_alpha)[:-1]
        noise = (self.target_squares - np.vdot(U, self.cross)) / observations
        return max(float(len(U) * noise / np.vdot(U, U)), self.least_alpha)

    def by_leave_one_out(self, H: np.ndarray, T: np.ndarray, own: np.ndarray, weights: np.ndarray) -> float:
        """The ridge with the least leave-one-out error.

        The rows may be a sample, whose `weights` (n,) make it stand for all. The training error comes exactly
        from the sums, so the sample only has to estimate what leaving out adds to it.
        """
        alphas, gains, vectors = self._path
        rotated = (H - self.hidden_mean) @ vectors
        kept = 1 - own[:, None] * (rotated**2 @ gains + 1 / self.total)
        squares = np.zeros_like(kept)
        for cross, target in zip(self.cross.T @ vectors, (T - self.target_mean).T, strict=True):
            squares += (rotated @ (cross[:, None] * gains) - target[:, None]) ** 2
        errors = self._training_errors() + weights @ (squares / np.maximum(kept, RESOLUTION) ** 2 - squares)
        return _largest_near_best(alphas, np.where(kept.min(axis=0) > RESOLUTION, errors, np.inf))

    def by_generalised_cross_validation(self, observations: float) -> float:
        """The ridge with the least GCV error (Golub, Heath and Wahba, 1979), which needs no rows."""
        alphas, gains, _ = self._path
        used = (1 + (1 - alphas * gains).sum(axis=0)) / observations
        # GCV tends to 0/0 as the fit nears interpolation, and then picks far too small a ridge.
        errors = self._training_errors() / np.maximum(1 - used, RESOLUTION) ** 2
        return _largest_near_best(alphas, np.where(used < 0.8, errors, np.inf))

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
