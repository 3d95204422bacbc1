"""Shallow networks: the solvers of two papers, and scikit-learn estimators built on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from shallownets.estimators.elm import ELMClassifier, ELMRegressor
    from shallownets.estimators.pisigma import PiSigmaClassifier, PiSigmaRegressor
    from shallownets.estimators.slfn import SLFNClassifier, SLFNRegressor
    from shallownets.estimators.tabular import TabularClassifier, TabularRegressor

__all__ = [
    "ELMClassifier",
    "ELMRegressor",
    "PiSigmaClassifier",
    "PiSigmaRegressor",
    "SLFNClassifier",
    "SLFNRegressor",
    "TabularClassifier",
    "TabularRegressor",
]
_MODULES = {
    **dict.fromkeys(["ELMClassifier", "ELMRegressor"], "estimators.elm"),
    **dict.fromkeys(["PiSigmaClassifier", "PiSigmaRegressor"], "estimators.pisigma"),
    **dict.fromkeys(["SLFNClassifier", "SLFNRegressor"], "estimators.slfn"),
    **dict.fromkeys(["TabularClassifier", "TabularRegressor"], "estimators.tabular"),
    "load_model": "experiments.comparison.model",
    "open_study": "study.results",
    "save_model": "runs.saved",
    "read_runs": "runs.dataframe",
}


def __getattr__(name: str) -> Any:
    # Lazy, so that a workflow job or `--help` never pays for importing scikit-learn.
    if name in _MODULES:
        return getattr(import_module(f"shallownets.{_MODULES[name]}"), name)
    if name == "__version__":
        return import_module("importlib.metadata").version("shallownets")
    raise AttributeError(f"module 'shallownets' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*globals(), *_MODULES])
