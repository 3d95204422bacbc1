"""One look for every figure. Methods differ in dash and marker too, so colour is never needed."""

import warnings
import zlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shallownets.study.names import title

Drawing = Callable[[pd.DataFrame, dict[str, Any]], Figure]

COLUMN, PAGE = 4.6, 7.2  # widths in inches

JOURNAL: Any = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.92",
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_LOOKS = [
    ("#E69F00", (0, (5, 2)), "s"),
    ("#009E73", (0, (1, 1.2)), "^"),
    ("#0072B2", "-", "o"),
    ("#CC79A7", (0, (5, 1.5, 1, 1.5)), "D"),
    ("#56B4E9", (0, (3, 1, 1, 1, 1, 1)), "v"),
    ("#555555", (0, (2, 2)), "X"),
]
_METHODS = {"l2": 0, "l12": 1, "group_lasso": 2, "smooth_l12": 3, "smooth_group_lasso": 4, "none": 5}
_METHODS |= {"elm": 0, "usa": 1, "cg": 2, "sd": 3, "linear": 5}


def look(method: str, **changes: Any) -> dict[str, Any]:
    colour, dash, marker = _LOOKS[_METHODS.get(method, 3 + zlib.crc32(method.encode()) % 3)]
    return {"color": colour, "linestyle": dash, "marker": marker, "label": title(method), **changes}


def padded(histories: Iterable[list[float | None]]) -> np.ndarray:
    """One row a run. A run that stopped early keeps its last value, which is NaN if it overflowed."""
    rows = [np.array(history, dtype=float) for history in histories]
    return np.array([np.pad(row, (0, max(map(len, rows)) - len(row)), mode="edge") for row in rows])


def median_band(axes: Axes, x: Any, rows: np.ndarray, **line: Any) -> None:
    """The median over rows, in a band between the quartiles."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # where every run has diverged
        low, median, high = np.nanpercentile(rows, [25, 50, 75], axis=0)
    axes.fill_between(x, low, high, color=line["color"], alpha=0.15, linewidth=0)
    axes.plot(x, median, **line)


def shared_legend(figure: Figure, axes: Iterable[Axes], columns: int = 6) -> None:
    entries = {
        label: handle
        for each in axes
        for handle, label in zip(*each.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def note_diverged(axes: Axes, runs: pd.DataFrame) -> None:
    if count := (runs["status"] == "diverged").sum():
        axes.text(
            0.99,
            0.99,
            f"{count} of {len(runs)} runs diverged",
            ha="right",
            va="top",
            transform=axes.transAxes,
        )
