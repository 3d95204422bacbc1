"""From a problem to a Pi-Sigma product for each output, on the raw inputs."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from shallownets.fitting.calibration import calibrate
from shallownets.fitting.model import constant_outputs, row_losses
from shallownets.fitting.online import default_epochs, fit_online
from shallownets.fitting.problem import Matrix, Problem
from shallownets.fitting.search import Request, Search
from shallownets.fitting.transforms import FAR, InputTransforms
from shallownets.fitting.validation import CLEARLY, Validator, advantage, stray_losses
from shallownets.pisigma.penalties import PENALTIES, Penalty
from shallownets.pisigma.product import Product
from shallownets.pisigma.pruning import ProductFit, PruningSolver
from shallownets.pisigma.pruning.shrinkage import removes_weights
from shallownets.pisigma.pruning.solver import refitted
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
    usual = (abs(input_scalings(problem.X).robust.transform(problem.X)) > FAR).sum(axis=1) == 0
    if usual.all() or not usual.any():
        return fits
    trimmed = _fit_rows(problem.subset(usual), request, rng)
    null = row_losses(constant_outputs(problem)[None], problem.T, problem.widths)
    losses = np.where(usual, _losses(trimmed, problem), stray_losses(null))
    return trimmed if advantage(losses, _losses(fits, problem), problem) > CLEARLY else fits


@np.errstate(over="ignore", invalid="ignore")
def _losses(fits: list[ProductFit], problem: Problem) -> np.ndarray:
    return row_losses(product_outputs([fit.product for fit in fits], problem.X), problem.T, problem.widths)


def _fit_rows(problem: Problem, request: ProductRequest, rng: np.random.Generator) -> list[ProductFit]:
    scaling = Scaling.of_inputs(problem.X)
    scaled = replace(problem, X=scaling.transform(problem.X))
    if problem.widths:
        fits = _classification(scaled, request, rng)
    else:
        fits = [_regression(scaled, y, request, rng) for y in problem.T.T]
    return [
        replace(fit, product=replace(fit.product, factors=scaling.fold(fit.product.factors.T).T))
        for fit in fits
    ]


def _regression(
    rows: Problem, y: np.ndarray, request: ProductRequest, rng: np.random.Generator
) -> ProductFit:
    """A product whose size was chosen gives way to ridge regression unless it also extrapolates.

    New rows can lie far outside the range of skewed columns. So the product is refitted without the outermost
    rows, and is charged for the refit's errors, and for how far the two disagree as far out again.
    """
    fit = _fit_one(rows, y, request, rng)
    if not request.chooses_size or fit.product.n_units < 2:
        return fit
    lengths = np.sqrt((rows.X * rows.X) @ fit.product.support)
    inner, outer = np.split(np.argsort(lengths), [-round(len(y) ** 0.5)])
    refit = refitted(fit.product, rows.X[inner], y[inner], rows.weights[inner])
    beyond = rows.X[outer] * (lengths.max() / (lengths[inner[-1]] or 1))
    doubt = rows.weights[outer] @ (fit.product.predict(beyond) - refit.predict(beyond)) ** 2
    ridge = _fit_one(rows, y, replace(request, n_units=1), rng)
    error, rival = rows.weights @ (product_outputs([refit, ridge.product], rows.X) - y[:, None]) ** 2
    # Far out, ridge regression's errors grow too, as much faster as they are larger here.
    return fit if error + doubt * error / rival < rival else ridge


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


def _classification(rows: Problem, request: ProductRequest, rng: np.random.Generator) -> list[ProductFit]:
    """Calibrated least-squares fits of ±1, unless held-out rows favour a simpler model that is allowed."""
    fits, seed = [_fit_one(rows, 2 * y - 1, request, rng) for y in rows.T.T], int(rng.integers(2**32))
    spread = np.sqrt((rows.X * rows.X).mean(axis=0))
    read = np.any([fit.product.support for fit in fits], axis=0) if request.select_features else spread > 0
    columns = np.flatnonzero(read) if read.any() else [0]
    # A variance of 1 for rare categories too, or logistic regression's least penalty would be too much.
    unit = Scaling(np.zeros(len(columns)), spread[columns].clip(min=0.1))
    transforms = InputTransforms(rows.X[:, columns], InputScalings(unit, unit))
    validator = Validator(rows, transforms, seed, every_fold=request.chooses_size)
    fits, losses = _as_logits(fits, validator, request)
    if request.solver == "online" and request.epochs is None:  # With few rows, a long run can overfit.
        short = replace(request, epochs=max(10, default_epochs(len(rows.T)) // 20))
        early = [_fit_one(rows, 2 * y - 1, short, rng) for y in rows.T.T]
        early, early_losses = _as_logits(early, validator, short)
        learnt = advantage(early_losses, validator.null_losses, validator.held_out) > 3 * CLEARLY
        return early if learnt and advantage(early_losses, losses, validator.held_out) > CLEARLY else fits
    if not (request.chooses_size and read.any()):
        return fits
    # A weaker penalty is sharper on most rows, and far worse on a few.
    search = Search(validator, Request(2 * len(fits), "linear"), least_alpha=1.0)
    hidden, output, _ = search.fit().network
    # The products' starts saw the held-out rows, so their extra weights are charged for, as by the AIC.
    extra = sum(np.count_nonzero(fit.product.factors[:, :-1]) - fit.product.support.sum() for fit in fits)
    gain = advantage(losses + extra / rows.weights.sum(), search.best.losses, validator.held_out)
    if max(fit.product.n_units for fit in fits) > 1 and gain >= CLEARLY:
        return fits
    return [
        replace(fit, product=Product(factor[None], 1.0, float(bias)).widened(np.append(read, True)))
        for fit, factor, bias in zip(fits, hidden.T, output[-1], strict=False)
    ]


def _as_logits(
    fits: list[ProductFit], validator: Validator, request: ProductRequest
) -> tuple[list[ProductFit], np.ndarray]:
    """The fits after Platt's scaling, and the log loss of each held-out row."""
    held_out = validator.held_out
    scores = np.column_stack([_held_out_scores(fit, k, validator, request) for k, fit in enumerate(fits)])
    slopes, offsets = calibrate(scores, held_out.T, held_out.weights, held_out.widths)
    scaled = [
        replace(
            fit, product=Product(fit.product.factors, fit.product.gain * a, fit.product.intercept * a + b)
        )
        for fit, a, b in zip(fits, slopes.tolist(), offsets.tolist(), strict=True)
    ]
    return scaled, row_losses(scores * slopes + offsets, held_out.T, held_out.widths)


def _held_out_scores(
    fit: ProductFit, column: int, validator: Validator, request: ProductRequest
) -> np.ndarray:
    """What a class's product would give for each fold's rows, had it been fitted without them."""
    rows, scores = validator.problem, []
    for fold in validator.folds:
        held_out, rest = rows.subset(fold), rows.subset(rows.observations - fold)
        y, y_rest = (2 * part.T[:, column] - 1 for part in (held_out, rest))
        if not len(y_rest) or (request.chooses_size and fit.product.n_units < 2):
            # The leave-one-out formula for ridge regression, as if all rows had the same leverage.
            scores.append((fit.product.predict(held_out.X) - fit.leverage * y) / (1 - fit.leverage))
        elif request.chooses_size:
            scores.append(refitted(fit.product, rest.X, y_rest, rest.weights).predict(held_out.X))
        else:  # With more weights than the rows determine, a refit would keep what it knew of the fold.
            own = fit.product.predict(rows.X)
            afresh = _fit_one(rest, y_rest, request, np.random.default_rng(validator.seed)).product
            scores.append(afresh.predict(held_out.X).clip(own.min(), own.max()))
    return np.concatenate(scores)
