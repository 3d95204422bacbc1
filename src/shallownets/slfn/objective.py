"""Variable projection: the training error as a function of the hidden weights alone."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from shallownets.slfn.activations import OwnActivation, activation_named
from shallownets.slfn.inputs import Block, as_inputs, as_matrix, require_finite, row_blocks
from shallownets.slfn.least_squares import Moments, Solution, accumulate, solve
from shallownets.slfn.threads import one_blas_thread, ordered_map


class Point(NamedTuple):
    """Hidden weights (d + 1, L), the best output weights (L, k) for them, and F there."""

    weights: np.ndarray
    output_weights: np.ndarray
    loss: float


class Objective:
    """F(W) = Σₙ sₙ‖hₙU − tₙ‖² + ridge·‖U‖², where H = σ([X 1] W) and U minimises it.

    X: (N, d), dense or SciPy-sparse. T: (N, k). sample_weight: (N,), the sₙ. Results have the dtype of X.
    With `gradients`, the latest H is kept for the gradient. Without, only a few blocks of it ever exist.
    `solves` and `gradients` count the work done so far. `before_solve` may raise, to end a run.
    """

    def __init__(
        self,
        X: Any,
        T: np.ndarray,
        ridge: float = 0.0,
        activation: str | OwnActivation = "logistic",
        sample_weight: np.ndarray | None = None,
        gradients: bool = True,
    ) -> None:
        if not 0 <= ridge < np.inf:
            raise ValueError(f"ridge must be a finite number that is not negative, not {ridge}")
        self.X = X = as_inputs(X)
        self.T = require_finite("T", as_matrix("T", T, X.shape[0], X.dtype))
        self.ridge = ridge
        self.activation = activation_named(activation)
        self._roots = None
        if sample_weight is not None:
            column = as_matrix("sample_weight", np.reshape(sample_weight, (-1, 1)), X.shape[0], X.dtype)
            if require_finite("sample_weight", column).min() < 0:
                raise ValueError("sample_weight must not be negative")
            self._roots = np.sqrt(column)
        self._layout: tuple[int, list[Block]] = 0, []  # The latest number of units, and its blocks.
        self._keep = gradients
        self.solves = self.gradients = 0
        self.before_solve: Callable[[], None] = lambda: None
        self._hidden: dict[Block, tuple[np.ndarray, np.ndarray]] = {}  # The latest weights, and their H.
        self._solved: tuple[np.ndarray, Solution] | None = None  # The latest weights, and their solution.

    def _blocks(self, units: int) -> list[Block]:
        """A solver may add units one by one, so nothing is kept for earlier sizes."""
        if self._layout[0] != units:
            self._layout, self._hidden = (units, row_blocks(self.X, self._keep, units)), {}
            self._solved = None
        return self._layout[1]

    def _own(self, weights: np.ndarray) -> np.ndarray:
        """A copy that no caller will change, so that its identity can stand for its value."""
        return as_matrix("weights", weights, self.X.shape[1] + 1, self.X.dtype).copy()

    def _rows(self, W: np.ndarray, block: Block) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        latest, H = self._hidden.get(block, (None, None))
        if H is None or latest is not W:
            H = block.hidden(W, self.activation, out=H)
            if self._keep:
                self._hidden[block] = W, H
        return H, self.T[block.rows], None if self._roots is None else self._roots[block.rows]

    @one_blas_thread()
    def _solution(self, W: np.ndarray, residuals: bool) -> Solution:
        if self._solved and self._solved[0] is W:
            return self._solved[1]
        self._solved = None  # Its orthogonal factor is as large as H.
        self.before_solve()
        self.solves += 1
        units = W.shape[1]
        solution = solve(partial(self._rows, W), self._blocks(units), units, self.ridge, W.dtype, residuals)
        self._solved = (W, solution) if residuals else None
        return solution

    @np.errstate(over="ignore", invalid="ignore")
    def moments(self, weights: np.ndarray, dtype: Any = np.float64) -> Moments:
        """HᵀH, HᵀT, TᵀT and the column sums, with each block's product formed in `dtype`."""
        W = self._own(weights)
        with one_blas_thread():
            return accumulate(partial(self._rows, W), self._blocks(W.shape[1]), dtype)

    @np.errstate(over="ignore", invalid="ignore")
    def at(self, weights: np.ndarray) -> Point:
        """Solve for the output weights. The loss is NaN if the weights are so large that H is not finite."""
        W = self._own(weights)
        U, loss, _ = self._solution(W, residuals=self._keep)
        return Point(W, np.ascontiguousarray(U, dtype=W.dtype), loss)

    @np.errstate(over="ignore", invalid="ignore")
    def gradient(self, point: Point) -> np.ndarray:
        """∇F = 2 X̃ᵀ[σ′ ∘ (S(HU − T)Uᵀ)]: (d + 1, L). Cheapest at the latest point."""
        self.gradients += 1
        U = point.output_weights
        blocks = self._blocks(len(U))
        with one_blas_thread():
            residuals = self._solution(point.weights, residuals=True).residuals
            exact = dict(zip(blocks, residuals(), strict=True)) if residuals else {}

        def share(block: Block) -> np.ndarray:
            H, T, roots = self._rows(point.weights, block)
            roots = np.ones(1, U.dtype) if roots is None else roots
            residual = exact[block].astype(U.dtype) if exact else (H @ U - T) * roots
            delta = (residual * roots) @ U.T
            delta *= self.activation.slope(block.times(point.weights) if self.activation.slope_needs_z else H)
            return block.transposed_times(delta)

        return 2 * sum(ordered_map(share, blocks), start=np.zeros_like(point.weights))
