"""Calling a function that a task names, with settings of the type that its first parameter has."""

import os
from collections.abc import Callable
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

from shallownets.jobs.code import load
from shallownets.jobs.job import ORIGIN_VARIABLE


def origin() -> Path:
    return Path(os.environ.get(ORIGIN_VARIABLE, ".")).resolve()


def bound(reference: str, settings: dict[str, Any]) -> Callable[..., Any]:
    function = load(reference)
    first = next(iter(signature(function).parameters.values()))
    return partial(function, first.annotation.model_validate(settings))
