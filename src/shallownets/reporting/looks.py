"""How each method is named and drawn. Methods differ in dash and marker too, so colour is never needed."""

from typing import Any

from shallownets.typed import Model


class Look(Model, frozen=True):
    label: str
    color: str
    linestyle: Any
    marker: str


_DASHES = ["-", (0, (5, 2)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (3, 1, 1, 1, 1, 1)), (0, (2, 2))]
# Okabe and Ito's colours for built-in methods and Tol's for others. Both suit colour-blind readers.
_BUILT_IN = {
    "elm": ("ELM", "#E69F00", 1, "s"),
    "usa": ("USA", "#009E73", 2, "^"),
    "ausa": ("Accelerated USA", "#D55E00", 4, "*"),
    "cg": ("CG", "#0072B2", 0, "o"),
    "sd": ("Steepest descent", "#CC79A7", 3, "d"),
    "l2": ("L2", "#E69F00", 3, "v"),
    "l12": ("L1/2", "#009E73", 2, "D"),
    "group_lasso": ("Group Lasso", "#0072B2", 0, "P"),
    "smooth_l12": ("Smooth L1/2", "#CC79A7", 1, "<"),
    "smooth_group_lasso": ("Smooth Group Lasso", "#56B4E9", 4, ">"),
    "none": ("No penalty", "#555555", 5, "X"),
    "linear": ("Linear model", "#555555", 5, "x"),
    "estimator_auto": ("SLFN estimator", "#56B4E9", 4, "h"),
    "estimator_tabular": ("Tabular estimator", "#000000", 3, "8"),
}
_COLORS = ["#D55E00", "#882255", "#332288", "#999933", "#44AA99", "#AA4499", "#117733", "#CC6677"]
_MARKERS = "pH+1324"
_SOLVERS = {"lbfgs": "L-BFGS", "adam": "Adam"}


def default_label(method: str) -> str:
    if method in _BUILT_IN:
        return _BUILT_IN[method][0]
    if (solver := method.removeprefix("estimator_")) != method:
        return f"SLFN estimator with {_SOLVERS.get(solver, solver.upper())}"
    return method


def default_look(method: str, index: int) -> Look:
    """`index` tells apart the methods that are not built in."""
    own = "", _COLORS[index % len(_COLORS)], index % len(_DASHES), _MARKERS[index % len(_MARKERS)]
    _, color, dash, marker = _BUILT_IN.get(method, own)
    return Look(label=default_label(method), color=color, linestyle=_DASHES[dash], marker=marker)


class Looks(Model, frozen=True):
    own: dict[str, Look] = {}  # noqa: RUF012

    def __getitem__(self, method: str) -> Look:
        return self.own.get(method) or default_look(method, sum(method.encode()))

    def label(self, method: str) -> str:
        return self[method].label
