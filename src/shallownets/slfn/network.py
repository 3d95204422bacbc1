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
    """σ([X 1] W) U: (N, k) from X (N, d), weights (d + 1, L) and output_weights (L, k), in X's dtype."""
    X = as_inputs(X)
    W = as_matrix("weights", weights, X.shape[1] + 1, X.dtype)
    U = as_matrix("output_weights", output_weights, W.shape[1], X.dtype)
    function = activation_named(activation)

    def outputs(block: Block) -> np.ndarray:
        return block.hidden(W, function) @ U

    return np.concatenate(list(ordered_map(outputs, row_blocks(X, units=len(U)))))
