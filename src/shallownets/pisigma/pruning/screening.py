"""The search for a start, when feature selection has too few rows to let every unit read every input."""

import numpy as np

from shallownets.pisigma.product import Product, ProductPoint, Rows
from shallownets.pisigma.pruning.criterion import Candidate, affordable_weights
from shallownets.pisigma.pruning.linear import linear
from shallownets.pisigma.pruning.search import search

_MOST_ROUNDS = 8


def screened_search(rows: Rows, most_units: int, rng: np.random.Generator) -> Product:
    """Search on a shortlist of inputs, then swap its weaker half for those that the errors point to."""
    width = max(affordable_weights(rows) // most_units, 2)
    length = np.sqrt((rows.inputs * rows.inputs) @ rows.share + 1e-300)
    # An input of a product need not be correlated with it, but their sizes are.
    size = np.sqrt(abs(rows.y - np.median(rows.y)))
    size = (size - rows.share @ size) / (size.std() or 1)
    promise = (
        np.hypot(rows.inputs @ (rows.share * rows.y), 2 * abs(rows.inputs) @ (rows.share * size)) / length
    )
    fits: list[tuple[Candidate, np.ndarray]] = []
    for _ in range(_MOST_ROUNDS):
        promise[-1] = np.inf  # the bias
        kept = np.zeros(len(promise), bool)
        kept[np.argsort(-promise)[: width + 1]] = True
        shortlist = rows.reading(kept)
        found = search(shortlist, linear(shortlist, rng), most_units, rng)
        fits.append((found, kept))
        stalled = len(fits) > 2 and found.error > 0.9 * min(fit.error for fit, _ in fits[:-1])
        if stalled or not found.product.n_units:
            break
        point = ProductPoint(rows, found.product.widened(kept).factors)
        promise = (
            np.linalg.norm((point.slopes() * rows.share * point.residual) @ rows.inputs.T, axis=0) / length
        )
        promise[np.argsort(-np.linalg.norm(point.factors, axis=0))[: width // 2 + 1]] = np.inf
    found, kept = min(fits, key=lambda fit: fit[0].score)
    return found.product.widened(kept)
