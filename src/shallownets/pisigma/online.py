"""The online gradient algorithm of Liu and Fan (2022), as published."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shallownets.common.status import Status
from shallownets.pisigma.activations import ACTIVATIONS
from shallownets.pisigma.penalties import PENALTIES, Penalty

# A loop compiled for one shape is faster, but repays its compilation only in long runs of small networks.
_MOST_UNROLLED_WEIGHTS = 16
_FEWEST_UNROLLED_STEPS = 400_000


@dataclass(frozen=True)
class OnlineFit:
    """A trained Pi-Sigma network and the history of its training, as `pisigma.train_online` returns them.

    Attributes
    ----------
    weights : ndarray of shape (D, n)
        The weights of the D summing units.
    loss : ndarray
        E at the start, and after each epoch.
    data_loss : ndarray
        The same without the penalty's term.
    grad_norm : ndarray
        The norm of E's gradient over all samples, at the same points.
    status : {"converged", "max_iterations", "diverged"}
        After "diverged", the weights and the histories' last entries may be infinite or NaN.
    """

    weights: np.ndarray
    loss: np.ndarray
    data_loss: np.ndarray
    grad_norm: np.ndarray
    status: Status


def check_name(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise ValueError(f"Unknown {kind} {name!r}. Choose one of: {', '.join(known)}.")


def _network(X: ArrayLike, weights: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Both as contiguous matrices that fit each other: float32 if X is, and otherwise float64."""
    dtype = np.float32 if np.asarray(X).dtype == np.float32 else np.float64
    X, weights = np.require(X, dtype, ["C", "W"]), np.require(weights, dtype, ["C", "W"])
    if X.ndim != 2 or weights.ndim != 2 or X.shape[1] != weights.shape[1] or not weights.size:
        raise ValueError(f"X must be (M, n) and weights (D, n), but they are {X.shape} and {weights.shape}.")
    if not np.isfinite(X).all():
        raise ValueError("X holds NaN or infinity.")
    return X, weights


def predict(X: ArrayLike, weights: ArrayLike, activation: str = "identity") -> np.ndarray:
    """Compute the output g(∏ₗ wₗ·x) of paper A's network for each row.

    Parameters
    ----------
    X : array of shape (M, n)
        The inputs, with −1 in the last column.
    weights : array of shape (D, n)
        The weights of the D summing units.
    activation : {"identity", "tanh", "logistic"}, default="identity"
        The function g that the network was trained with.

    Returns
    -------
    outputs : ndarray of shape (M,)
        In float32 if X is float32, and otherwise in float64.

    Examples
    --------
    Two units compute (x − 1)(x + 2).

    >>> from shallownets import pisigma
    >>> pisigma.predict([[2, -1], [3, -1]], [[1, 1], [1, -2]]).tolist()
    [4.0, 10.0]
    """
    check_name("activation", activation, ACTIVATIONS)
    X, weights = _network(X, weights)
    with np.errstate(all="ignore"):  # a diverged run's weights give inf or NaN, as its status already says
        return ACTIVATIONS[activation]((weights @ X.T).prod(axis=0))[0]


def train_online(
    X: ArrayLike,
    y: ArrayLike,
    weights: ArrayLike,
    *,
    penalty: str | Penalty = "group_lasso",
    lam: float = 1e-4,
    eta: float = 4e-4,
    epochs: int = 5000,
    tol: float = 1e-4,
    activation: str = "identity",
    smoothing: float = 0.05,
    eta_decay: float = 0.0,
    shuffle: bool = False,
    rng: np.random.Generator | int | None = 0,
    batch_size: int | None = 1,
    momentum: float = 0.0,
) -> OnlineFit:
    """Minimise E = ½ Σ (y − output)² + lam·P(w) by paper A's online gradient algorithm.

    Parameters
    ----------
    X : array of shape (M, n)
        The inputs, with −1 in the last column.
    y : array of shape (M,)
        The targets.
    weights : array of shape (D, n)
        The starting weights of the D summing units.
    penalty : str or Penalty, default="group_lasso"
        P: "none", "l2", "l12", "group_lasso", "smooth_l12" or "smooth_group_lasso".
    lam : float, default=1e-4
        The penalty's strength.
    eta : float, default=4e-4
        The learning rate.
    epochs : int, default=5000
        The most passes over the samples.
    tol : float, default=1e-4
        Training stops once E is below this.
    activation : {"identity", "tanh", "logistic"}, default="identity"
        The function that is applied to the product.
    smoothing : float, default=0.05
        The width that the smooth penalties round off.
    eta_decay : float, default=0
        The rate is `eta / (1 + eta_decay·epoch)`, with epochs counted from 0.
    shuffle : bool, default=False
        Whether each epoch visits the samples in a new order.
    rng : Generator or int, default=0
        The source of those orders.
    batch_size : int or None, default=1
        The samples between two updates. None takes them all. A batch's step is the sum of its samples' steps.
    momentum : float, default=0
        Each update adds `v` to the weights, after `v ← momentum·v − step`.

    Returns
    -------
    fit : OnlineFit
        The last weights, and the error and the gradient's norm after each epoch.

    Examples
    --------
    >>> import numpy as np
    >>> from shallownets import pisigma
    >>> x = np.linspace(-1, 1, 21)
    >>> X, start = np.c_[x, -np.ones(21)], np.array([[0.5, 0.1], [0.3, -0.2]])
    >>> pisigma.train_online(X, x**2 - 0.25, start, penalty="none", eta=0.05).status
    'converged'
    """
    from shallownets.pisigma.online_kernel import online_kernel  # Only training waits for Numba to load.

    if not isinstance(penalty, Penalty):
        check_name("penalty", penalty, PENALTIES)
        penalty = PENALTIES[penalty]
    check_name("activation", activation, ACTIVATIONS)
    X, weights = _network(X, weights)
    y = np.require(y, X.dtype, ["C", "W"])
    if y.shape != (len(X),) or not len(y):
        raise ValueError(f"y must hold one target for each row of X, but they are {y.shape} and {X.shape}.")
    if not (np.isfinite(y).all() and np.isfinite(weights).all()):
        raise ValueError("y or weights holds NaN or infinity.")
    if not (lam >= 0 and epochs >= 0 and eta_decay >= 0 and eta > 0 and smoothing > 0):
        raise ValueError("eta and smoothing must be above 0, and lam, eta_decay and epochs at least 0.")
    if not (0 <= momentum < 1 and (batch_size is None or batch_size >= 1)):
        raise ValueError("momentum must be at least 0 and under 1, and batch_size at least 1 or None.")

    batch = int(batch_size or len(y)), float(momentum)
    unroll = weights.size <= _MOST_UNROLLED_WEIGHTS and epochs * len(y) >= _FEWEST_UNROLLED_STEPS
    shape = weights.shape if unroll else None
    run = online_kernel(
        penalty.curve, penalty.grouped, ACTIVATIONS[activation], X.dtype.name, shape, batch != (1, 0)
    )
    arguments = tuple(map(float, (smoothing, *penalty.params)))
    history = np.empty((3, epochs + 1))
    schedule = float(eta), float(eta_decay), bool(shuffle), np.random.default_rng(rng)
    weights, last = run(X, y, weights, float(lam), *schedule, *batch, arguments, float(tol), history)
    loss, data_loss, grad_norm = history[:, : last + 1].copy()
    status: Status = "converged" if loss[-1] < tol else "max_iterations"
    if not np.isfinite(history[:, last]).all():
        status = "diverged"
    return OnlineFit(weights, loss, data_loss, grad_norm, status)
