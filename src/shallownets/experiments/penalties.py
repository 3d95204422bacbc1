"""A `Penalty` from a function that the config names, checked before anything is trained with it."""

import math
from collections.abc import Callable, Collection
from functools import cache
from inspect import Parameter, signature
from typing import Any

import numpy as np

from shallownets.common.errors import InputError
from shallownets.jobs.code import load, origin
from shallownets.pisigma.penalties import Penalty

_NORMS = np.geomspace(1e-3, 1e2, 200)  # where a slope is checked
_STEP = 1e-4  # of the norm
_TOLERANCE = 0.01  # of the slope, which leaves room for a guard such as 1 / (t + 1e-6)
_ROUNDING = 1e-14


@cache
@np.errstate(all="ignore")
def _check_slope(reference: str, curve: Callable[..., Any], arguments: tuple[float, ...]) -> None:
    """The slope must lie between the finite differences to either side, which also holds at a corner."""
    for t in _NORMS:
        step = _STEP * t
        try:
            found = [curve(each, *arguments) for each in (t - step, t, t + step)]
        except (
            ArithmeticError,
            ValueError,
        ):  # Where Python raises these, compiled code gives NaN or infinity.
            continue
        if np.shape(found) != (3, 2):
            raise InputError(f"{reference}: a penalty must give two numbers, its value and its slope.")
        (before, _), (value, slope), (after, _) = found
        if not math.isfinite(before + value + after):
            continue
        low, high = sorted([(value - before) / step, (after - value) / step])
        margin = _TOLERANCE * max(-low, high) + _ROUNDING * max(abs(value), 1) / step
        if not low - margin <= slope <= high + margin:
            raise InputError(
                f"{reference}: at t = {t:.3g} it gives a slope of {slope:.3g}, but finite differences of its "
                f"value give {(low + high) / 2:.3g}. The slope must be the value's derivative by t."
            )


def penalty_from(
    reference: str,
    grouped: bool,
    params: dict[str, Any],
    taken: Collection[str] = (),
    smoothing: float = 0.05,
) -> Penalty:
    """`taken` names the network's settings that the config gives, and `smoothing` is the curve's a."""
    curve = load(reference, origin())
    parameters = list(signature(curve).parameters.values())[2:]
    if clashes := [each.name for each in parameters if each.name in taken]:
        raise InputError(
            f"{reference}: its parameter `{clashes[0]}` has the name of a setting of the network, so the "
            "config's value could mean either. Rename the parameter."
        )
    values = {each.name: each.default for each in parameters} | params
    if len(values) > len(parameters) or Parameter.empty in values.values():
        takes = ", ".join(each.name for each in parameters) or "none"
        given = ", ".join(params) or "none"
        raise InputError(
            f"{reference}: its parameters after (t, a) are {takes}, but the config gives {given}."
        )
    _check_slope(reference, curve, tuple(map(float, (smoothing, *values.values()))))
    return Penalty(curve, grouped, tuple(values.values()))
