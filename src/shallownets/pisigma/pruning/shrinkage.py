"""The penalised fit: reweighted steps shrink groups of weights, and a proximal step removes them."""

import numpy as np

from shallownets.pisigma.penalties import Penalty
from shallownets.pisigma.product import Product, ProductPoint, Rows
from shallownets.pisigma.pruning.marquardt import Descent

_STEPS = 25
_SMOOTHING = 1e-30  # a proximal step needs the corner at zero that smoothing would round off


def removes_weights(penalty: Penalty) -> bool:
    """Whether the penalty has a corner at zero, without which nothing ever reaches zero."""
    return penalty.curve(1e-12, _SMOOTHING)[1] > 1e-6


def shrink(rows: Rows, product: Product, penalty: Penalty, alpha: float, select_inputs: bool) -> Product:
    """Minimise ½ mse + alpha·P from `product`, dropping each unit whose input weights all reach zero.

    Under a penalty that removes weights, each group's term is φ(t) / φ(t at the last step) for each weight
    in it. That makes alpha the price of a weight, and favours one whole unit over two halves.
    """
    axes: list[int | tuple[()]] = [1 if penalty.grouped else ()]
    axes += [0] if select_inputs else []
    # Without this, the gain could grow while every unit shrinks, and a linear term would go unpenalised.
    gain_ridge = alpha * penalty.curve(1.0, _SMOOTHING)[1] * product.support.sum()
    descent = Descent(rows, product.factors, keep_zeros=True, gain_ridge=gain_ridge)
    for _ in range(_STEPS):
        ridge = np.zeros(descent.free.shape)
        ridge[:, :-1] = sum(alpha * _pull(descent.point.factors[:, :-1], penalty, axis) for axis in axes)
        fall = descent.step(ridge)
        factors = descent.point.factors.copy()
        if removes_weights(penalty):
            factors[:, :-1] *= _survivors(rows, descent.point, penalty, alpha, axes)
        if np.count_nonzero(factors) < np.count_nonzero(descent.point.factors):
            factors = factors[factors[:, :-1].any(axis=1)]
            if not len(factors):
                return Product(factors, 0.0, 0.0)
            descent = Descent(rows, factors, keep_zeros=True, gain_ridge=gain_ridge)
        elif fall < 1 / rows.count:
            break
    return descent.point.product()


def _norms(weights: np.ndarray, axis: int | tuple[()]) -> np.ndarray:
    return np.sqrt((weights * weights).sum(axis=axis, keepdims=True))


def _pull(weights: np.ndarray, penalty: Penalty, axis: int | tuple[()]) -> np.ndarray:
    """For each group, the slope of its term divided by its norm: the ridge that has the same gradient."""
    norms = np.maximum(_norms(weights, axis), 1e-12)
    value, slope = np.vectorize(penalty.curve, otypes=[float, float])(norms, _SMOOTHING)
    if removes_weights(penalty):
        slope *= (weights != 0).sum(axis=axis, keepdims=True) / value
    return slope / norms


def _survivors(
    rows: Rows, point: ProductPoint, penalty: Penalty, alpha: float, axes: list[int | tuple[()]]
) -> np.ndarray:
    """(D, d): False where a proximal gradient step would set the weight's group to zero."""
    weights, slopes = point.factors[:, :-1], point.slopes()
    weighted = slopes * rows.share
    curvature = (weighted * slopes).sum(axis=1, keepdims=True)
    gradient = ((weighted * point.residual) @ rows.inputs.T)[:, :-1]
    wanted = (curvature * weights - gradient) * (weights != 0)
    alive = np.ones(weights.shape, bool)
    for axis in axes:
        # Half the threshold, as at a stationary point the gradient alone comes to the whole of it.
        alive &= _norms(wanted, axis) > alpha * _pull(weights, penalty, axis) * _norms(weights, axis) / 2
    return alive
