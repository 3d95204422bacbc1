"""Penalties, each a sum over groups of weights: P(w) = Σ φ(t), where t is a group's Euclidean norm.

To add one, write a function like those below and list it in `PENALTIES`. Both solvers then offer it.
"""

from collections.abc import Callable
from math import sqrt
from typing import NamedTuple


class Penalty(NamedTuple):
    curve: Callable[..., tuple[float, float]]
    """(t, a) -> (φ(t), φ′(t)), for a norm t ≥ 0 and a smoothing width a. φ′(0) is taken from the right."""
    grouped: bool
    """Whether a group is a whole unit. If not, each weight is a group of its own."""
    params: tuple[float, ...] = ()
    """The curve's further arguments, after t and a."""


def zero(t: float, a: float) -> tuple[float, float]:
    return 0.0, 0.0


def square(t: float, a: float) -> tuple[float, float]:
    return t * t, 2 * t


def linear(t: float, a: float) -> tuple[float, float]:
    return t, 1.0


def root(t: float, a: float) -> tuple[float, float]:
    return sqrt(t), 0.5 / sqrt(t) if t > 0 else float("inf")


def smooth_linear(t: float, a: float) -> tuple[float, float]:
    """t, with the corner below `a` rounded off by a quartic."""
    if t >= a:
        return t, 1.0
    u = t / a
    return a * (3 + 6 * u * u - u * u * u * u) / 8, u * (3 - u * u) / 2


def smooth_root(t: float, a: float) -> tuple[float, float]:
    f, slope = smooth_linear(t, a)
    return sqrt(f), 0.5 * slope / sqrt(f)


PENALTIES = {
    "none": Penalty(zero, grouped=False),
    "l2": Penalty(square, grouped=False),
    "l12": Penalty(root, grouped=False),
    "group_lasso": Penalty(linear, grouped=True),
    "smooth_l12": Penalty(smooth_root, grouped=False),
    "smooth_group_lasso": Penalty(smooth_linear, grouped=True),
}
