"""A Pi-Sigma solver that removes units and inputs: search for a start, shrink, refit, and compare."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from shallownets.common.status import Status
from shallownets.pisigma.online import check_name
from shallownets.pisigma.penalties import PENALTIES
from shallownets.pisigma.product import Product, ProductPoint, Rows
from shallownets.pisigma.pruning.criterion import Candidate, affordable_units, selection_cost
from shallownets.pisigma.pruning.linear import constant, linear
from shallownets.pisigma.pruning.marquardt import Descent
from shallownets.pisigma.pruning.screening import screened_search
from shallownets.pisigma.pruning.search import padded, search
from shallownets.pisigma.pruning.shrinkage import removes_weights, shrink

_FEWEST_UNSCREENED_UNITS = 6  # with rows for fewer full units than this, inputs are shortlisted first
_SEARCH_ROWS = 2500
_SEARCH_ROWS_PER_WEIGHT = 10
_TOLERATED_LOSS = 1.05  # no model is chosen that should predict much worse than ridge regression


@dataclass(frozen=True)
class ProductFit:
    product: Product
    """In the units of X and y."""
    alpha: float
    """The penalty's strength, beside half the mean squared error of the scaled target."""
    leverage: float = 0.0
    """Degrees of freedom for each observation: the share of a row's error that pruning's fit hides."""
    status: Status | None = None
    """How the run ended, for a fit that is the work of one run."""


class PruningSolver:
    """Fits of y, (N,), by products of at most `n_units` factors. Making one does the search for a start.

    X, (N, d), is dense or sparse, has no bias column, and should have columns of like size near zero.
    `weights`, (N,), are positive and add up to the effective sample size. `counts`, (N,), says how many
    independent observations each row is, if not one.
    """

    def __init__(
        self,
        X: Any,
        y: np.ndarray,
        rng: np.random.Generator,
        *,
        n_units: int = 6,
        penalty: str = "group_lasso",
        select_inputs: bool = False,
        weights: np.ndarray | None = None,
        counts: np.ndarray | None = None,
    ) -> None:
        check_name("penalty", penalty, PENALTIES)
        self._rng, self._n_units, self._select_inputs = rng, n_units, select_inputs
        self._penalty = PENALTIES[penalty]
        rows, self._mean, self._spread = _standardised(X, y, weights)
        self._used = abs(rows.inputs).sum(axis=1) > 0
        self._rows = rows = replace(rows.reading(self._used), counts=counts)

        self._linear = self._start = linear(rows, rng)
        if rows.n_inputs and rows.y.any() and (found := self._search()).n_units > 1:
            rival = Candidate.at(ProductPoint(rows, found.factors), rows)
            if rival.score + selection_cost(found) < self._linear.score:
                self._start = rival

    def path(self, alphas: Sequence[float] | np.ndarray) -> list[ProductFit]:
        """A fit for each strength, starting from all `n_units` units. What is removed stays removed.

        `train_online`'s lam, which stands beside a sum of squares, corresponds to alpha = lam / (N·var y).
        """
        alphas = np.asarray(alphas, float)
        order = np.argsort(alphas)
        stages = dict(zip(order, self._stages(self._n_units, alphas[order]), strict=True))
        return [self._in_units(self._settled(stages[i]), alpha) for i, alpha in enumerate(alphas)]

    def best(self) -> ProductFit:
        """The fit at the strength that the information criterion favours."""
        rows, units = self._rows, self._start.product.n_units
        noise = self._start.error / rows.count
        if not removes_weights(self._penalty):
            return self.path([noise])[0]
        # A unit's price grows with its weights, so on wide data the path must start lower.
        alphas = min(noise / 4, 0.003 / max(rows.n_inputs, 1)) * 2.0 ** np.arange(64)
        # One more unit than the search kept, since it may have seen only some of the rows.
        units = max(units, min(units + 1, self._n_units, affordable_units(rows)), 1)
        best, visited = self._start, []
        # Ridge regression has few degrees of freedom but reads every input, so it is no rival here.
        best_score = (constant(rows) if self._select_inputs and best is self._linear else best).score
        best_score += selection_cost(best.product)
        for alpha, stage in zip(alphas, self._stages(units, alphas), strict=True):
            visited.append((alpha, stage))
            score = stage.score + selection_cost(stage.product)
            if score < best_score and stage.error < _TOLERATED_LOSS * self._linear.error:
                best, best_score = stage, score
            elif alpha > 4 * best.error * np.log(rows.count) / rows.count:
                break  # far above the criterion's own price for a weight, nothing worth removing is left
            if not stage.product.n_units:
                break
        alike = [alpha for alpha, stage in visited if stage.product.n_units == best.product.n_units]
        plateau = [alpha for alpha, stage in visited if stage is best] or alike or [alpha]
        return self._in_units(self._settled(best), plateau[len(plateau) // 2])

    def _search(self) -> Product:
        rows, units, rng = self._rows, self._n_units, self._rng
        if self._select_inputs and affordable_units(rows) < min(units, _FEWEST_UNSCREENED_UNITS):
            return screened_search(rows, min(units, _FEWEST_UNSCREENED_UNITS), rng)
        sample = rows.sample(max(_SEARCH_ROWS, _SEARCH_ROWS_PER_WEIGHT * units * rows.n_inputs), rng)
        return search(sample, self._linear if sample is rows else linear(sample, rng), units, rng).product

    def _stages(self, units: int, alphas: Iterable[float]) -> Iterator[Candidate]:
        """For rising strengths, the units and weights that survive, refitted without the penalty."""
        rows, stage = self._rows, None
        product = constant(rows).product
        if rows.n_inputs and rows.y.any():
            product = replace(product, factors=padded(self._start.product.factors, units, self._rng))
        for alpha in alphas:
            if product.n_units:
                product = shrink(rows, product, self._penalty, alpha, self._select_inputs)
            if not product.n_units:
                stage = constant(rows)
            elif not removes_weights(self._penalty):
                stage = replace(Candidate.at(ProductPoint(rows, product.factors), rows), product=product)
            elif stage is None or _n_weights(product) < _n_weights(stage.product):
                refit = Descent(rows, product.factors, keep_zeros=True).run(30, tol=1 / rows.count)
                stage = Candidate.at(refit, rows)
            yield stage

    def _settled(self, stage: Candidate) -> Candidate:
        """A single unit is a linear model, for which ridge regression is the better refit."""
        if stage.product.n_units != 1 or stage is self._linear or not removes_weights(self._penalty):
            return stage
        kept = np.append(stage.product.support, True)
        ridge = linear(self._rows.reading(kept), self._rng)
        return replace(ridge, product=ridge.product.widened(kept))

    def _in_units(self, stage: Candidate, alpha: float) -> ProductFit:
        product = stage.product.widened(self._used)
        gain, intercept = product.gain * self._spread, product.intercept * self._spread + self._mean
        leverage = min(stage.parameters / self._rows.count, 1 - 1e-12)
        return ProductFit(Product(product.factors, gain, intercept), alpha, leverage)


def _n_weights(product: Product) -> int:
    return int(np.count_nonzero(product.factors[:, :-1]))


def refitted(product: Product, X: Any, y: np.ndarray, weights: np.ndarray) -> Product:
    """The least-squares fit of other rows, which starts from `product` and keeps its units and zeros."""
    rows, mean, spread = _standardised(X, y, weights)
    read = np.append(product.support, True)
    point = Descent(rows.reading(read), product.factors[:, read], keep_zeros=True).run(30, tol=1 / rows.count)
    fit = point.product().widened(read)
    return Product(fit.factors, fit.gain * spread, fit.intercept * spread + mean)


def _standardised(X: Any, y: np.ndarray, weights: np.ndarray | None) -> tuple[Rows, float, float]:
    """The rows, with the mean and the standard deviation that were taken out of y."""
    y = np.asarray(y, float)
    if X.ndim != 2 or y.shape != X.shape[:1] or not len(y):
        raise ValueError(f"X must be (N, d) and y (N,), but they are {X.shape} and {y.shape}.")
    if not (np.isfinite(X.data if sparse.issparse(X) else X).all() and np.isfinite(y).all()):
        raise ValueError("X or y holds NaN or infinity.")
    if sparse.issparse(X):
        inputs = sparse.csr_array(sparse.hstack([X, np.ones((len(y), 1))], dtype=float)).T
    else:
        inputs = np.ones((X.shape[1] + 1, len(y)))
        inputs[:-1] = X.T
    weights = np.ones(len(y)) if weights is None else weights
    share = weights / weights.sum()
    mean = float(share @ y if np.ptp(y) else y[0])
    spread = float(np.sqrt(share @ (y - mean) ** 2)) or 1.0
    return Rows(inputs, (y - mean) / spread, share, float(weights.sum())), mean, spread
