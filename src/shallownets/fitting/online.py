"""The paper's algorithm as an estimator's solver: several starts, and a rate that does not diverge."""

import numpy as np

from shallownets.pisigma import OnlineFit, train_online
from shallownets.pisigma.penalties import Penalty
from shallownets.pisigma.product import Product
from shallownets.pisigma.pruning import ProductFit

_STARTS = 4
_PAPERS_LAM = 1e-4
_PAPERS_EPOCHS = 5000
_MOST_STEPS = 2_000_000
_RATES = 0.01 / 4.0 ** np.arange(16)  # to be divided by the inputs' mean squared length


def default_epochs(n_rows: int) -> int:
    return max(10, min(_PAPERS_EPOCHS, _MOST_STEPS // n_rows))


def fit_online(
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    rng: np.random.Generator,
    *,
    n_units: int,
    penalty: str | Penalty,
    alpha: float | None,
    rate: float | None,
    epochs: int | None,
) -> ProductFit:
    """Fit y (N,) from scaled X (N, d). Settings that are None are chosen here. Divergence gives the mean."""
    spread = float(np.sqrt(np.average(y * y, weights=weights))) or 1.0
    lam = _PAPERS_LAM if alpha is None else alpha * len(y)
    epochs = epochs or default_epochs(len(y))
    # The product is homogeneous, so scaling a row and its target weights that row's error.
    order, root = rng.permutation(len(y)), np.sqrt(weights / weights.mean())
    inputs = (np.c_[X, -np.ones(len(y))] * root[:, None] ** (1 / n_units))[order]
    targets = (y * root / spread)[order]
    length = np.vdot(inputs, inputs) / len(y)

    def train(start: np.ndarray, eta: float, epochs: int) -> OnlineFit:
        return train_online(inputs, targets, start, penalty=penalty, lam=lam, eta=eta, epochs=epochs)

    # Factors start near 1, as a product of many near 0 has almost no gradient.
    starts = rng.uniform(-1, 1, (_STARTS, n_units, inputs.shape[1])) / np.sqrt(length * n_units)
    starts[..., -1] -= 1
    for eta in [rate] if rate else _RATES / length:
        trials = [
            trial for start in starts if (trial := train(start, eta, epochs // 10)).status != "diverged"
        ]
        if trials:
            fit = train(min(trials, key=lambda trial: trial.loss[-1]).weights, eta, epochs - epochs // 10)
            if fit.status != "diverged":
                factors = fit.weights * np.append(np.ones(X.shape[1]), -1)
                return ProductFit(Product(factors, spread, 0.0), lam / len(y), status=fit.status)
    mean = Product(np.empty((0, inputs.shape[1])), 0.0, float(np.average(y, weights=weights)))
    return ProductFit(mean, lam / len(y), status="diverged")
