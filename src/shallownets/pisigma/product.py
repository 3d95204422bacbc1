"""One product of affine factors, and the weighted rows that it is fitted to."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

MOST_DIRECT_WEIGHTS = 200
"""With more weights than this, forming JᵀJ costs more than conjugate gradients do."""


@dataclass(frozen=True)
class Product:
    """intercept + gain · ∏ₗ (vₗ·x + aₗ). Row l of `factors`, (D, d + 1), is vₗ followed by aₗ."""

    factors: np.ndarray
    gain: float
    intercept: float

    @property
    def n_units(self) -> int:
        return len(self.factors)

    @property
    def support(self) -> np.ndarray:
        """(d,): which inputs some unit reads."""
        return np.count_nonzero(self.factors[:, :-1], axis=0) > 0

    def widened(self, kept: np.ndarray) -> "Product":
        """With zero weights put back for the inputs that the mask `kept` had left out."""
        factors = np.zeros((self.n_units, len(kept)))
        factors[:, kept] = self.factors
        return replace(self, factors=factors)

    def predict(self, X: Any) -> np.ndarray:
        """(N,), for X of (N, d), dense or sparse."""
        sums = self.factors[:, :-1] @ X.T + self.factors[:, -1:]
        return self.intercept + self.gain * sums.prod(axis=0)


@dataclass(frozen=True)
class Rows:
    """Training data."""

    inputs: Any
    """(d + 1, N), a column for each sample. The last row is ones. Dense, unless there are many inputs."""
    y: np.ndarray
    """(N,), with a weighted mean of 0 and variance of 1."""
    share: np.ndarray
    """(N,): the samples' weights, which add up to 1."""
    count: float
    """How many observations the rows stand for."""
    counts: np.ndarray | None = None
    """(N,): how many independent observations each sample is, if not one."""

    def __post_init__(self) -> None:
        if sparse.issparse(self.inputs) and self.inputs.shape[0] <= MOST_DIRECT_WEIGHTS:
            object.__setattr__(self, "inputs", self.inputs.toarray(order="C"))

    @property
    def n_inputs(self) -> int:
        return self.inputs.shape[0] - 1

    def sample(self, size: int, rng: np.random.Generator) -> "Rows":
        """At most `size` of the rows, drawn at random."""
        if size >= len(self.y):
            return self
        chosen = rng.choice(len(self.y), size, replace=False)
        part = self.share[chosen].sum()
        inputs = self.inputs[:, chosen] if sparse.issparse(self.inputs) else self.inputs.take(chosen, axis=1)
        counts = None if self.counts is None else self.counts[chosen]
        return Rows(inputs, self.y[chosen], self.share[chosen] / part, self.count * part, counts)

    def reading(self, inputs: np.ndarray) -> "Rows":
        """The same samples with only the inputs that a mask, (d + 1,), keeps."""
        return self if inputs.all() else replace(self, inputs=self.inputs[inputs])


class ProductPoint:
    """Factors scaled to unit length, with the gain and intercept that suit them best.

    Unit length is what lets a penalty remove a unit: as vₗ shrinks the factor tends to ±1, not to 0.
    """

    def __init__(self, rows: Rows, factors: np.ndarray, gain_ridge: float = 0.0) -> None:
        self.factors = factors / np.sqrt((factors * factors).sum(axis=1, keepdims=True))
        self.sums = self.factors @ rows.inputs
        product = self.sums.prod(axis=0)
        mean, level = rows.share @ product, rows.share @ rows.y
        self.centred = product - mean
        weighted = rows.share * self.centred
        self.variance = weighted @ self.centred + gain_ridge + 1e-24
        self.gain = weighted @ rows.y / self.variance
        self.intercept = level - self.gain * mean
        self.residual = self.gain * self.centred + (level - rows.y)
        self.mse = float(rows.share @ self.residual**2)

    def product(self) -> Product:
        return Product(self.factors, float(self.gain), float(self.intercept))

    def slopes(self) -> np.ndarray:
        """(D, N): the output's derivative by each unit's sum, found without dividing, as a sum can be 0."""
        slopes = np.empty_like(self.sums)
        slopes[0] = self.gain
        for k in range(1, len(slopes)):
            np.multiply(slopes[k - 1], self.sums[k - 1], out=slopes[k])
        later = self.sums[-1]
        for k in range(len(slopes) - 2, -1, -1):
            slopes[k] *= later
            later = later * self.sums[k]
        return slopes
