"""Output activations. Each gives g(z) and g′(z), for a number in compiled code or for an array."""

from collections.abc import Callable
from typing import Any

import numpy as np

Activation = Callable[[Any], tuple[Any, Any]]


def identity(z: Any) -> tuple[Any, Any]:
    return z, 1.0


def tanh(z: Any) -> tuple[Any, Any]:
    g = np.tanh(z)
    return g, 1 - g * g


def logistic(z: Any) -> tuple[Any, Any]:
    # Neither exponent is positive, so nothing overflows.
    g = np.exp(np.minimum(z, 0)) / (1 + np.exp(-np.abs(z)))
    return g, g * (1 - g)


ACTIVATIONS: dict[str, Activation] = {"identity": identity, "tanh": tanh, "logistic": logistic}
