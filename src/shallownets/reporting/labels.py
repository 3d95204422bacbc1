"""How each method is named and drawn. Methods differ in dash and marker too, so colour is never needed."""

from shallownets.common.typed import Model

LineStyle = str | tuple[float, tuple[float, ...]]  # as Matplotlib takes it


class MethodStyle(Model, frozen=True):
    label: str
    color: str
    linestyle: LineStyle
    marker: str


DASHES: list[LineStyle] = [
    "-",
    (0, (5, 2)),
    (0, (1, 1.2)),
    (0, (5, 1.5, 1, 1.5)),
    (0, (3, 1, 1, 1, 1, 1)),
    (0, (2, 2)),
]
# A paper's methods have their styles in its config.py. All colours are from Okabe and Ito's scheme or from
# Tol's, which suit colour-blind readers.
_BUILT_IN = {
    "linear": ("Linear model", "#555555", 5, "x"),
    "estimator_auto": ("SLFN estimator", "#56B4E9", 4, "h"),
    "estimator_tabular": ("Tabular estimator", "#000000", 3, "8"),
}
_COLORS = ["#D55E00", "#882255", "#332288", "#999933", "#44AA99", "#AA4499", "#117733", "#CC6677"]
_MARKERS = "pH+1324"
_SOLVERS = {"lbfgs": "L-BFGS", "adam": "Adam"}


def _default_label(method: str) -> str:
    if method in _BUILT_IN:
        return _BUILT_IN[method][0]
    if (solver := method.removeprefix("estimator_")) != method:
        return f"SLFN estimator with {_SOLVERS.get(solver, solver.upper())}"
    return method


def default_style(method: str, index: int) -> MethodStyle:
    """`index` tells apart the methods that are not built in."""
    own = "", _COLORS[index % len(_COLORS)], index % len(DASHES), _MARKERS[index % len(_MARKERS)]
    _, color, dash, marker = _BUILT_IN.get(method, own)
    return MethodStyle(label=_default_label(method), color=color, linestyle=DASHES[dash], marker=marker)


class MethodStyles(Model, frozen=True):
    own: dict[str, MethodStyle] = {}  # noqa: RUF012

    def __getitem__(self, method: str) -> MethodStyle:
        return self.own.get(method) or default_style(method, sum(method.encode()))

    def label(self, method: str) -> str:
        return self[method].label
