"""How fits of different sizes are compared, with no rows held out."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import lgamma
from typing import Any

import numpy as np
from scipy import sparse

from shallownets.pisigma.product import Product, ProductPoint, Rows

_ROUNDING = 1e-12  # errors below this share of the variance tie, so that the smaller model wins
_MOST_LEVERAGE = 0.98
_MOST_LEVERAGE_PARAMETERS = 1000
_BLOCK_ROWS = 512


def expected_error(mse: Any, parameters: Any, count: float) -> Any:
    """The mean squared error to expect on new rows, by generalised cross-validation."""
    spare = np.maximum(1 - parameters / count, 0)
    with np.errstate(divide="ignore"):
        return (mse + _ROUNDING) / spare**2


def information(error: Any, parameters: Any, count: float) -> Any:
    """The Bayesian information criterion, from an expected error, which already charges 2 a parameter."""
    return count * np.log(error) + max(np.log(count) - 2, 0) * parameters


def selection_cost(product: Product) -> float:
    """What the extended criterion adds for having picked these inputs: twice the log of the ways to pick."""
    d, kept = len(product.support), int(product.support.sum())
    return 2 * (lgamma(d + 1) - lgamma(kept + 1) - lgamma(d - kept + 1))


def affordable_weights(rows: Rows) -> int:
    """The most input weights that leave two observations for each parameter."""
    return int(rows.count / 2) - 2


def affordable_units(rows: Rows) -> int:
    return affordable_weights(rows) // max(rows.n_inputs, 1)


@dataclass(frozen=True)
class Candidate:
    product: Product
    parameters: float
    """Degrees of freedom."""
    error: float
    """`expected_error`."""
    score: float
    """`information`: lower is better."""

    @classmethod
    def at(cls, point: ProductPoint, rows: Rows, rival: float = np.inf) -> "Candidate":
        """Leverages can only worsen the score, so they are skipped if it already loses to `rival`."""
        # Each factor's length is fixed. So a plain product of inputs has only its gain and intercept.
        parameters = int(np.count_nonzero(point.factors)) - len(point.factors) + 2
        error = expected_error(point.mse, parameters, rows.count)
        contends = information(error, parameters, rows.count) < rival
        if contends and len(point.factors) > 1 and parameters <= _MOST_LEVERAGE_PARAMETERS:
            error = max(error, _left_out_error(point, rows))
        return cls(point.product(), parameters, error, information(error, parameters, rows.count))


def _left_out_error(point: ProductPoint, rows: Rows) -> float:
    """The leave-one-out error of the linearised model.

    A product of many factors can spend its weights on a few extreme rows, which an average leverage misses.
    """
    read = np.append(point.product().support, True)
    free = (point.factors != 0)[:, read].ravel()
    slopes, inputs = point.slopes(), rows.reading(read).inputs

    def jacobians() -> Iterator[tuple[slice, np.ndarray]]:
        for first in range(0, len(rows.y), _BLOCK_ROWS):
            block = slice(first, first + _BLOCK_ROWS)
            columns = inputs[:, block].toarray() if sparse.issparse(inputs) else inputs[:, block]
            by_weight = (slopes[:, None, block] * columns).reshape(len(free), -1)[free]
            yield block, np.vstack([by_weight, columns[-1]]) * np.sqrt(rows.share[block])

    gram = sum(jacobian @ jacobian.T for _, jacobian in jacobians())
    gram += np.diag(1e-9 * np.diag(gram) + 1e-300)
    inverse_root = np.linalg.inv(np.linalg.cholesky(gram))
    leverage = np.concatenate([((inverse_root @ jacobian) ** 2).sum(axis=0) for _, jacobian in jacobians()])
    # A row that stands for several observations loses only one of them.
    leverage /= 1 if rows.counts is None else rows.counts
    return rows.share @ (point.residual / (1 - np.minimum(leverage, _MOST_LEVERAGE))) ** 2
