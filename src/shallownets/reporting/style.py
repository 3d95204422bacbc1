"""One style for every figure."""

import textwrap
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from shallownets.reporting.labels import MethodStyle
from shallownets.runs.run import Run

COLUMN, PAGE = 4.6, 7.2  # widths in inches
OVERVIEW = 3.5, 2.6  # the size of a figure on the report's first screen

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


def literal(text: str, width: int = 0) -> str:
    """A user's text, which Matplotlib must not take for mathematics or hide from a legend."""
    text = textwrap.fill(text, width) if width else text
    return " " * text.startswith("_") + text.replace("$", r"\$")


def line(method_style: MethodStyle, **changes: object) -> dict[str, Any]:
    """Keywords for `plot`."""
    return {
        "color": method_style.color,
        "linestyle": method_style.linestyle,
        "marker": method_style.marker,
        "label": literal(method_style.label),
        **changes,
    }


def padded(histories: Iterable[Sequence[float] | np.ndarray]) -> np.ndarray:
    """One row a run. A run that stopped early keeps its last value, which is NaN if it overflowed."""
    rows = [np.array(history, dtype=float) for history in histories]
    stacked = np.array([np.pad(row, (0, max(map(len, rows)) - len(row)), mode="edge") for row in rows])
    return np.where(np.isfinite(stacked), stacked, np.nan)


def log_scale(axes: Axes, which: Literal["x", "y"] = "y") -> None:
    """A logarithmic axis, for data that is already drawn, with a few labels at any range."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    if not 0 < axis.get_data_interval()[1] < np.inf:
        return
    axes.set(**{f"{which}scale": "log"})
    low, high = axis.get_view_interval()
    for subs in [[1.0], [1.0, 3], [1.0, 2, 5], [1, 1.5, 2, 3, 5, 7], list(np.arange(1, 10, 0.5))]:
        locator = LogLocator(subs=subs, numticks=8)
        if sum(low <= tick <= high for tick in locator.tick_values(low, high)) >= 3:
            break
    axis.set_major_locator(locator)
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.6g}".replace("e-0", "e-")))
    axis.set_minor_formatter(NullFormatter())


def median_band(axes: Axes, x: Sequence[float] | np.ndarray, rows: np.ndarray, **style: Any) -> None:
    """The median over rows, in a band between the quartiles."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # where every run has diverged
        low, median, high = np.nanpercentile(rows, [25, 50, 75], axis=0)
    axes.fill_between(x, low, high, color=style["color"], alpha=0.15, linewidth=0)
    axes.plot(x, median, **style)


def shared_legend(figure: Figure, axes: Iterable[Axes], columns: int = 6, **options: Any) -> None:
    entries = {
        label: handle
        for each in axes
        for handle, label in zip(*each.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns, **options)


def note_diverged(axes: Axes, runs: Sequence[Run]) -> None:
    if count := sum(run.status == "diverged" for run in runs):
        note = f"{count} of {len(runs)} runs diverged"
        axes.text(0.99, 0.99, note, ha="right", va="top", transform=axes.transAxes)
