"""Our own objects as JSON. Reading them back fills in attributes and calls nothing, unlike a pickle."""

from importlib import import_module
from typing import Any

import numpy as np
from pydantic import BaseModel

from shallownets.errors import InputError
from shallownets.runs.packed import Packed
from shallownets.sources import PACKAGE


def _is_ours(module: str) -> bool:
    return module.startswith(f"{PACKAGE}.") and not module.endswith("__")


def to_plain(value: Any) -> Any:
    """Raises TypeError for a function, or an object of a class that is not ours."""
    kind = type(value)
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype == object:
            return {"objects": to_plain(value.tolist())}
        return {
            "array" if isinstance(value, np.ndarray) else "scalar": Packed.of(np.asarray(value)).model_dump()
        }
    if kind is float and not np.isfinite(value):
        return to_plain(np.float64(value))
    if value is None or kind in (bool, int, float, str):
        return value
    if kind in (list, tuple, dict):
        return {kind.__name__: [to_plain(item) for item in (value.items() if kind is dict else value)]}
    if kind is slice:
        return {"slice": [to_plain(part) for part in (value.start, value.stop, value.step)]}
    if not _is_ours(kind.__module__):
        raise TypeError(f"{kind.__name__} cannot be stored as plain data")
    if isinstance(value, BaseModel):
        state = value.model_dump_json()
    else:
        state = to_plain(tuple(value) if isinstance(value, tuple) else vars(value))
    return {"object": [kind.__module__, kind.__name__, state]}


def _object(module: str, name: str, state: Any) -> Any:
    kind = getattr(import_module(module), name, None) if _is_ours(module) else None
    if not isinstance(kind, type) or not _is_ours(kind.__module__):
        raise InputError(f"The stored model names {module}.{name}, which is not a class of this package.")
    if issubclass(kind, BaseModel):
        return kind.model_validate_json(state)
    if issubclass(kind, tuple):
        return tuple.__new__(kind, from_plain(state))
    found: Any = object.__new__(kind)
    vars(found).update(from_plain(state))
    return found


def from_plain(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    ((tag, content),) = data.items()
    if tag == "object":
        return _object(*content)
    if tag == "slice":
        return slice(*map(from_plain, content))
    if tag == "objects":
        return np.array(from_plain(content), dtype=object)
    if tag in ("array", "scalar"):
        array = Packed.model_validate(content).array()
        return array if tag == "array" else array[()]
    return {"list": list, "tuple": tuple, "dict": dict}[tag](map(from_plain, content))
