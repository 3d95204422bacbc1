"""The hidden units' functions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Activation(NamedTuple):
    """`apply(Z)` overwrites Z with H = σ(Z) and returns it. `slope(H)` is σ′(Z), as a new array.

    `tanh_gain` is the g for which σ(z) = g·tanh(g·z) + 1 − g, if there is one. With `slope_needs_z`,
    `slope` takes Z in place of H.
    """

    apply: Callable[[np.ndarray], np.ndarray]
    slope: Callable[[np.ndarray], np.ndarray]
    tanh_gain: float | None = None
    slope_needs_z: bool = False


OwnActivation = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]  # from Z to σ(Z) and σ′(Z)


def _logistic(Z: np.ndarray) -> np.ndarray:
    # Unlike exp, tanh cannot overflow, and leaves no subnormal numbers to slow the products down.
    Z *= 0.5
    np.tanh(Z, out=Z)
    Z *= 0.5
    Z += 0.5
    return Z


ACTIVATIONS = {
    "logistic": Activation(_logistic, lambda H: (1 - H) * H, 0.5),
    "tanh": Activation(lambda Z: np.tanh(Z, out=Z), lambda H: 1 - H * H, 1.0),
    "relu": Activation(lambda Z: np.maximum(Z, 0, out=Z), lambda H: H > 0),
}


def activation_named(name: str | OwnActivation) -> Activation:
    if callable(name):

        def apply(Z: np.ndarray) -> np.ndarray:
            Z[...] = name(Z)[0]
            return Z

        return Activation(apply, lambda Z: name(Z)[1], slope_needs_z=True)
    if name not in ACTIVATIONS:
        raise ValueError(f"activation must be one of {', '.join(ACTIVATIONS)}, not {name!r}")
    return ACTIVATIONS[name]
