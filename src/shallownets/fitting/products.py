"""From a problem to a Pi-Sigma product for each output, on the raw inputs."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from shallownets.fitting.calibration import calibrate
from shallownets.fitting.model import constant_outputs, row_losses
from shallownets.fitting.online import fit_online
from shallownets.fitting.search import Request, Search
from shallownets.fitting.search_constants import (
    CLEARLY,
    LEAST_LOGISTIC_ALPHA,
    LEAST_LOGISTIC_SCALE,
    OUTLIER_PRICE,
    OUTLIER_SCALES,
)
from shallownets.fitting.validation import Validator, advantage
from shallownets.fitting.views import Views
from shallownets.pisigma.penalties import PENALTIES, Penalty
from shallownets.pisigma.product import Product
from shallownets.pisigma.pruning import ProductFit, PruningSolver
from shallownets.pisigma.pruning.shrinkage import removes_weights
from shallownets.pisigma.pruning.solver import refitted
from shallownets.problem import Matrix, Problem
from shallownets.scaling import InputScalings, Scaling, input_scalings


@dataclass(frozen=True)
class ProductRequest:
    """What the user asked for. `None` leaves the choice open. Only the online solver takes a `Penalty`."""

    n_units: int
    penalty: str | Penalty
    select_features: bool
    solver: str
    alpha: float | None = None
    learning_rate: float | None = None
    epochs: int | None = None

    @property
    def prunes(self) -> bool:
        return self.solver == "prune" and removes_weights(PENALTIES[str(self.penalty)])

    @property
    def chooses_size(self) -> bool:
        return self.prunes and self.alpha is None


def product_outputs(products: list[Product], X: Matrix) -> np.ndarray:
    """(N, k) from X (N, d)."""
    return np.column_stack([product.predict(X) for product in products])


def fit_products(problem: Problem, request: ProductRequest, rng: np.random.Generator) -> list[ProductFit]:
    """The fit of all rows, unless one without the outliers is far better when both are scored on all rows.

    A single fill value such as 9.9e36 takes its column out of a least-squares fit. But far values may just as
    well be the signal, so the targets decide.
    """
    problem = replace(problem, X=problem.X.astype(np.float64, copy=False))
    fits = _fit_rows(problem, request, rng)
    usual = (abs(input_scalings(problem.X).robust.transform(problem.X)) > OUTLIER_SCALES).sum(axis=1) == 0
    if usual.all() or not usual.any():
        return fits
    trimmed = _fit_rows(problem.subset(usual), request, rng)
    null = row_losses(constant_outputs(problem)[None], problem.T, problem.widths)
    # The trimmed fit is wild where it saw no rows, so each outlier is charged a fixed price.
    losses = np.where(usual, _losses(trimmed, problem), null + OUTLIER_PRICE * null.mean())
    return trimmed if advantage(losses, _losses(fits, problem), problem) > CLEARLY else fits


@np.errstate(over="ignore", invalid="ignore")
def _losses(fits: list[ProductFit], problem: Problem) -> np.ndarray:
    return row_losses(product_outputs([fit.product for fit in fits], problem.X), problem.T, problem.widths)


def _fit_rows(problem: Problem, request: ProductRequest, rng: np.random.Generator) -> list[ProductFit]:
    scaling = Scaling.of_inputs(problem.X)
    scaled = replace(problem, X=scaling.transform(problem.X))
    fits = [_fit_one(scaled, y, request, rng) for y in _targets(problem).T]
    if problem.widths:
        fits = _as_logits(fits, scaled, request, int(rng.integers(2**32)))
    return [
        replace(fit, product=replace(fit.product, factors=scaling.fold(fit.product.factors.T).T))
        for fit in fits
    ]


def _targets(problem: Problem) -> np.ndarray:
    return 2 * problem.T - 1 if problem.widths else problem.T


def _fit_one(rows: Problem, y: np.ndarray, request: ProductRequest, rng: np.random.Generator) -> ProductFit:
    X, units, alpha = rows.X, request.n_units, request.alpha
    if request.solver == "online":
        return fit_online(
            X.toarray() if sparse.issparse(X) else X,
            y,
            rows.weights,
            rng,
            n_units=units,
            penalty=request.penalty,
            alpha=alpha,
            rate=request.learning_rate,
            epochs=request.epochs,
        )
    solver = PruningSolver(
        X,
        y,
        rng,
        n_units=units,
        penalty=str(request.penalty),
        select_inputs=request.select_features,
        weights=rows.weights,
        counts=rows.observations,
    )
    return solver.best() if alpha is None else solver.path([alpha])[0]


def _as_logits(fits: list[ProductFit], rows: Problem, request: ProductRequest, seed: int) -> list[ProductFit]:
    """Calibrate the least-squares fits of ±1, or take logistic regression if they are not clearly better."""
    spread = np.sqrt((rows.X * rows.X).mean(axis=0))
    read = np.any([fit.product.support for fit in fits], axis=0) if request.select_features else spread > 0
    columns = np.flatnonzero(read) if read.any() else [0]
    # A variance of 1 for rare categories too, or the least penalty would be too much for them.
    X, unit = (
        rows.X[:, columns],
        Scaling(np.zeros(len(columns)), spread[columns].clip(min=LEAST_LOGISTIC_SCALE)),
    )
    validator = Validator(rows, Views(X, InputScalings(unit, unit)), seed, every_fold=True)
    held_out = validator.held_out
    scores = np.vstack([_held_out_scores(fits, rows, fold, request.prunes) for fold in validator.folds])
    slopes, offsets = calibrate(scores, held_out.T, held_out.weights, rows.widths)
    products = [
        Product(
            fit.product.factors,
            float(fit.product.gain * slope),
            float(fit.product.intercept * slope + offset),
        )
        for fit, slope, offset in zip(fits, slopes, offsets, strict=True)
    ]
    if request.chooses_size and read.any():
        final, trial = Search(validator, Request(2 * len(fits), "linear"), LEAST_LOGISTIC_ALPHA).fit()
        losses = row_losses(scores * slopes + offsets, held_out.T, rows.widths)
        # The products' starts saw the held-out rows, so their extra weights are charged for, as by the AIC.
        extra = sum(np.count_nonzero(each.factors[:, :-1]) - each.support.sum() for each in products)
        losses += extra / rows.weights.sum()
        if max(each.n_units for each in products) < 2 or advantage(losses, trial.losses, held_out) < CLEARLY:
            products = [
                Product(factor[None], 1.0, float(bias)).widened(np.append(read, True))
                for factor, bias in zip(final.network.hidden.T, final.network.output[-1], strict=False)
            ]
    return [replace(fit, product=product) for fit, product in zip(fits, products, strict=True)]


def _held_out_scores(fits: list[ProductFit], rows: Problem, fold: np.ndarray, refit: bool) -> np.ndarray:
    """(n, k): what the products would give for a fold's rows, had they been fitted without them."""
    held_out, rest = rows.subset(fold), rows.subset(rows.observations - fold)
    scores = []
    for fit, y, y_rest in zip(fits, _targets(held_out).T, _targets(rest).T, strict=True):
        if refit and fit.product.n_units > 1 and len(y_rest):
            scores.append(refitted(fit.product, rest.X, y_rest, rest.weights).predict(held_out.X))
        else:  # The leave-one-out formula, as if all rows had the same leverage.
            scores.append((fit.product.predict(held_out.X) - fit.leverage * y) / (1 - fit.leverage))
    return np.column_stack(scores)
