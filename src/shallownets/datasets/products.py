"""Problems for Pi-Sigma networks. None has a bias column."""

from collections.abc import Callable
from functools import partial

import numpy as np

from shallownets.datasets.split import Split
from shallownets.datasets.synthetic import g_samples


def planted_product(
    rng: np.random.Generator,
    factors: int = 3,
    features: int = 8,
    rows: int = 1000,
    noise: float = 0.05,
    irrelevant: int = 0,
) -> Split:
    """A product of affine factors, with standard normal inputs, weights and biases; `rows` in each half.

    The product is scaled to a standard deviation of 1, and both halves get Gaussian noise of standard
    deviation `noise`. The last `irrelevant` columns play no part.
    """
    weights, biases = rng.standard_normal((features, factors)), rng.standard_normal(factors)
    X = rng.standard_normal((2 * rows, features + irrelevant))
    product = (X[:, :features] @ weights + biases).prod(axis=1)
    y = product / product.std() + noise * rng.standard_normal(2 * rows)
    return Split(X[:rows], y[:rows], X[rows:], y[rows:])


def parity(rng: np.random.Generator, bits: int = 4) -> Split:
    """Every pattern of ±1 bits, and their product. The training rows are the test rows, shuffled."""
    X = 2.0 * (np.arange(2**bits)[:, None] >> np.arange(bits) & 1) - 1
    y = X.prod(axis=1)
    order = rng.permutation(len(X))
    return Split(X[order], y[order], X, y)


def gabor(rng: np.random.Generator, rows: int = 300) -> Split:
    """h(a, b) = exp(−(a² + b²) / 2σ²) cos(2π(a + b)) / 2πσ², with σ = ½, on the square [−½, ½]².

    The training points are uniform on the square, and the test points are a 16 × 16 grid.
    """
    side = np.linspace(-0.5, 0.5, 16)
    X = np.vstack([rng.uniform(-0.5, 0.5, (rows, 2)), np.stack(np.meshgrid(side, side), -1).reshape(-1, 2)])
    y = np.exp(-2 * (X**2).sum(axis=1)) * np.cos(2 * np.pi * X.sum(axis=1)) * 2 / np.pi
    return Split(X[:rows], y[:rows], X[rows:], y[rows:])


def g_without_bias(rng: np.random.Generator) -> Split:
    split = g_samples(101, (-2, 2), "square")
    return split._replace(X_train=split.X_train[:, :-1], X_test=split.X_test[:, :-1])


PROBLEMS: dict[str, Callable[[np.random.Generator], Split]] = {
    "g": g_without_bias,
    "planted": partial(planted_product, factors=3, features=5, rows=300),
    "parity": partial(parity, bits=4),
    "gabor": gabor,
}
