"""Paper B's equations, written plainly in float64, and a problem to try them on."""

import numpy as np
from scipy.special import expit

FUNCTIONS = {"logistic": expit, "tanh": np.tanh, "relu": lambda Z: np.maximum(Z, 0)}


def problem(rows=200, features=5, units=8, outputs=2, seed=0, dtype=np.float64):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    T = np.sin(X @ rng.normal(size=(features, outputs))) + 0.1 * rng.normal(size=(rows, outputs))
    return X.astype(dtype), T.astype(dtype), rng.uniform(-1, 1, (features + 1, units)).astype(dtype)


def with_ones(X):
    return np.column_stack([X, np.ones(len(X))])


def hidden(X, W, activation="logistic"):
    return FUNCTIONS[activation](with_ones(X) @ W)


def solution(X, T, W, ridge, activation="logistic"):
    """U and F."""
    H = hidden(X, W, activation)
    stacked = np.vstack([H, np.sqrt(ridge) * np.eye(H.shape[1])])
    U = np.linalg.pinv(stacked)[:, : len(H)] @ T
    return U, np.sum((H @ U - T) ** 2) + ridge * np.sum(U**2)


def gradient(X, T, W, ridge):
    H, (U, _) = hidden(X, W), solution(X, T, W, ridge)
    return 2 * with_ones(X).T @ (H * (1 - H) * ((H @ U - T) @ U.T))


def value_and_gradient(objective, W):
    """Of the objective under test."""
    point = objective.at(W)
    return point.loss, objective.gradient(point)
