"""The papers' two generated problems."""

from collections.abc import Callable, Sequence

import numpy as np

from shallownets.datasets.split import Split

# How paper A's scalar x becomes inputs; it does not say. A constant −1 follows them.
ENCODINGS: dict[str, Callable[[np.ndarray], list[np.ndarray]]] = {
    "square": lambda x: [x, x**2],
    "repeat": lambda x: [x, x],
}


def g(x: np.ndarray) -> np.ndarray:
    """Paper A's target."""
    return x * np.cos(np.pi * x / 2)


def encode(x: np.ndarray, encoding: str) -> np.ndarray:
    return np.column_stack([*ENCODINGS[encoding](x), -np.ones_like(x)])


def g_samples(samples: int, interval: Sequence[float], encoding: str) -> Split:
    """Evenly spaced training points, with their midpoints as the test set."""
    x = np.linspace(interval[0], interval[1], samples)
    between = (x[:-1] + x[1:]) / 2
    return Split(encode(x, encoding), g(x), encode(between, encoding), g(between))


def sinc_samples(rng: np.random.Generator, samples: int, noise: float) -> Split:
    """Paper B's sin(x)/x on (−10, 10). Noise is uniform, and on the training targets alone."""
    x = rng.uniform(-10, 10, (2, samples))
    y = np.sinc(x / np.pi)
    return Split(x[0, :, None], y[0] + rng.uniform(-noise, noise, samples), x[1, :, None], y[1])
