"""How methods and variations are named to readers."""

from typing import Any

_TITLES = {
    "none": "No penalty",
    "l12": "L1/2",
    "group_lasso": "Group Lasso",
    "smooth_l12": "Smooth L1/2",
    "smooth_group_lasso": "Smooth Group Lasso",
    "sd": "Steepest descent",
    "linear": "Linear model",
    "estimator_auto": "New default",
    "lbfgs": "L-BFGS",
    "adam": "Adam",
}


def title(method: str) -> str:
    """A penalty's or an algorithm's name in prose."""
    if method.startswith("estimator_") and method not in _TITLES:
        return f"Estimator with {title(method.removeprefix('estimator_'))}"
    return _TITLES.get(method, method.upper() if len(method) <= 3 else method.replace("_", " ").capitalize())


def variation_name(key: str, value: Any) -> str:
    if isinstance(value, list):
        return f"{key}=[{', '.join(f'{item:g}' for item in value)}]"
    return f"{key}={value}" if isinstance(value, str) else f"{key}={value:g}"


def listed(items: Any) -> str:
    """A, B and C."""
    *others, last = [str(item) for item in items] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last
