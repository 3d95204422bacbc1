"""A trained network's outputs."""

from typing import Any

import numpy as np

from shallownets.slfn.activations import OwnActivation, activation_named
from shallownets.slfn.inputs import Block, as_inputs, as_matrix, row_blocks
from shallownets.slfn.threads import ordered_map


@np.errstate(over="ignore", invalid="ignore")
def predict(
    X: Any, weights: np.ndarray, output_weights: np.ndarray, activation: str | OwnActivation = "logistic"
) -> np.ndarray:
    """Compute the outputs σ([X 1] W) U of paper B's network.

    Parameters
    ----------
    X : array or SciPy sparse matrix of shape (N, d)
        The inputs.
    weights : ndarray of shape (d + 1, L)
        The hidden weights W, with the biases in the last row.
    output_weights : ndarray of shape (L, k)
        The output weights U.
    activation : {"logistic", "tanh", "relu"} or function, default="logistic"
        The function σ that the network was trained with.

    Returns
    -------
    outputs : ndarray of shape (N, k)
        In float32 if X is float32, and otherwise in float64.

    Examples
    --------
    >>> import numpy as np
    >>> from shallownets import slfn
    >>> X = np.linspace(-3, 3, 100)[:, None]
    >>> start = np.random.default_rng(0).uniform(-1, 1, (2, 10))
    >>> fit = slfn.train(X, np.sin(X), start, "elm", ridge=0)
    >>> slfn.predict(np.array([[0.5], [1.0]]), fit.weights, fit.output_weights).round(2).ravel()
    array([0.48, 0.84])
    """
    X = as_inputs(X)
    W = as_matrix("weights", weights, X.shape[1] + 1, X.dtype)
    U = as_matrix("output_weights", output_weights, W.shape[1], X.dtype)
    function = activation_named(activation)

    def outputs(block: Block) -> np.ndarray:
        return block.hidden(W, function) @ U

    return np.concatenate(list(ordered_map(outputs, row_blocks(X, units=len(U)))))
