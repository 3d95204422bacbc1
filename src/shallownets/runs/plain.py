"""Our own objects as JSON. Unlike a pickle, the data cannot name a function to call."""

from importlib import import_module
from typing import Any

import numpy as np
from pydantic import BaseModel

from shallownets.common.errors import InputError
from shallownets.common.files import PACKAGE
from shallownets.runs.packed import Packed

# Classes that had another name when a release stored them.
_RENAMED = {(f"{PACKAGE}.experiments.supervised.predictors", "Network"): "SolverNetwork"}


def is_ours(module: str) -> bool:
    return module.startswith(f"{PACKAGE}.") and not module.endswith("__")


def to_plain(value: Any) -> Any:
    """Raises TypeError for a function, or an object of a class that is not ours."""
    cls = type(value)
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype == object:
            return {"objects": to_plain(value.tolist())}
        return {
            "array" if isinstance(value, np.ndarray) else "scalar": Packed.of(np.asarray(value)).model_dump()
        }
    if cls is float and not np.isfinite(value):
        return to_plain(np.float64(value))
    if value is None or cls in (bool, int, float, str):
        return value
    if cls in (list, tuple, dict):
        return {cls.__name__: [to_plain(item) for item in (value.items() if cls is dict else value)]}
    if cls is np.random.RandomState:
        return {"random_state": to_plain(value.get_state(legacy=False))}
    if cls.__module__.startswith("scipy.sparse") and value.format == "csr":
        return {"sparse": to_plain(((value.data, value.indices, value.indptr), value.shape))}
    if cls is slice:
        return {"slice": [to_plain(part) for part in (value.start, value.stop, value.step)]}
    if not is_ours(cls.__module__):
        raise TypeError(f"{cls.__name__} cannot be stored as plain data")
    if isinstance(value, BaseModel):
        state = value.model_dump_json()
    else:
        state = to_plain(tuple(value) if isinstance(value, tuple) else vars(value))
    return {"object": [cls.__module__, cls.__name__, state]}


def _object(module: str, name: str, state: Any) -> Any:
    name = _RENAMED.get((module, name), name)
    cls = getattr(import_module(module), name, None) if is_ours(module) else None
    if not isinstance(cls, type) or not is_ours(cls.__module__):
        raise InputError(f"The stored model names {module}.{name}, which is not a class of this package.")
    if issubclass(cls, BaseModel):
        return cls.model_validate_json(state)
    if issubclass(cls, tuple):
        return tuple.__new__(cls, from_plain(state))
    found: Any = object.__new__(cls)
    # A class whose attributes have changed between releases migrates them in `__setstate__`.
    getattr(found, "__setstate__", vars(found).update)(from_plain(state))
    return found


def from_plain(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    ((tag, content),) = data.items()
    if tag == "object":
        return _object(*content)
    if tag == "slice":
        return slice(*map(from_plain, content))
    if tag == "random_state":
        generator = np.random.RandomState()
        generator.set_state(from_plain(content))
        return generator
    if tag == "sparse":
        from scipy.sparse import csr_array  # here, since most jobs of a workflow never need it

        matrix = csr_array(*from_plain(content))
        matrix.check_format()
        return matrix
    if tag == "objects":
        return np.array(from_plain(content), dtype=object)
    if tag in ("array", "scalar"):
        array = Packed.model_validate(content).array()
        return array if tag == "array" else array[()]
    return {"list": list, "tuple": tuple, "dict": dict}[tag](map(from_plain, content))
