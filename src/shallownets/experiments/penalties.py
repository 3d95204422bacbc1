"""A `Penalty` from a function that the config names."""

from inspect import Parameter, signature
from typing import Any

from shallownets.errors import InputError
from shallownets.jobs.calls import origin
from shallownets.jobs.code import load
from shallownets.pisigma.penalties import Penalty


def penalty_from(reference: str, grouped: bool, params: dict[str, Any]) -> Penalty:
    curve = load(reference, origin())
    parameters = list(signature(curve).parameters.values())[2:]
    values = {each.name: each.default for each in parameters} | params
    if len(values) > len(parameters) or Parameter.empty in values.values():
        takes = ", ".join(each.name for each in parameters) or "none"
        given = ", ".join(params) or "none"
        raise InputError(
            f"{reference}: its parameters after (t, a) are {takes}, but the config gives {given}."
        )
    return Penalty(curve, grouped, tuple(values.values()))
