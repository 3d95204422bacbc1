"""Paper A's figure 1, drawn from the numbers of inputs and units."""

from itertools import product
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from shallownets.datasets.synthetic import encode
from shallownets.experiments.paper_a.specs import Protocol
from shallownets.jobs.inputs import Inputs
from shallownets.reporting.style import COLUMN


def network(protocol: Protocol, inputs: Inputs) -> Figure:
    n, units = encode(np.zeros(1), protocol.encoding).shape[1], protocol.n_units
    tallest = max(n, units)
    figure = Figure(figsize=(COLUMN, min(0.9 + 0.65 * tallest, 12)))
    axes = figure.subplots()
    features, sums = ([(x, (count - 1) / 2 - i) for i in range(count)] for x, count in ((0, n), (1.2, units)))
    product_unit, output = (2.3, 0), (3.2, 0)

    def arrow(start: tuple[float, float], end: tuple[float, float], **line: Any) -> None:
        ends = {"arrowstyle": "-|>", "shrinkA": 13, "shrinkB": 13, "linewidth": 0.8}
        axes.annotate("", end, start, arrowprops=ends | line)

    def node(place: tuple[float, float], symbol: str, colour: str = "white") -> None:
        axes.plot(
            *place, "o", markersize=25, markerfacecolor=colour, markeredgecolor="black", markeredgewidth=0.9
        )
        axes.text(*place, symbol, ha="center", va="center_baseline", fontsize=11)

    for start, end in product(features, sums):
        arrow(start, end, color="#0072B2")
    for place in sums:
        arrow(place, product_unit, color="black", linestyle="--")
        node(place, "Σ", "0.92")
    for i, place in enumerate(features, 1):
        node(place, f"$x_{{{i}}}$" if i < n else "−1")
    arrow(product_unit, output, color="black")
    node(product_unit, "Π", "0.92")
    node(output, "$y$")

    top = (tallest - 1) / 2
    axes.text(0.6, top + 0.2, "weights $w_{li}$", ha="center", color="#0072B2")
    axes.text(1.9, (units - 1) / 4 + 0.3, "fixed at 1", ha="center")
    axes.text(2.75, 0.12, "$g$", ha="center", fontsize=11)
    for x, layer in [(0, f"{n} inputs"), (1.2, f"{units} summing units"), (2.3, "product"), (3.2, "output")]:
        axes.text(x, -top - 0.6, layer, ha="center")
    axes.set(xlim=(-0.35, 3.55), ylim=(-top - 0.7, top + 0.45))
    axes.set_axis_off()
    return figure
