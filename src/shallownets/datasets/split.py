"""Training and test rows, and the preprocessing that is learnt from the training rows alone."""

from typing import NamedTuple

import numpy as np


class Split(NamedTuple):
    X_train: np.ndarray
    y_train: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray


def random_split(
    X: np.ndarray, y: np.ndarray, rng: np.random.Generator, test_share: float, stratify: bool
) -> Split:
    """Hold out `test_share` of the rows, or of each class. Every class keeps a training row."""
    order = rng.permutation(len(y))
    groups = [order[y[order] == label] for label in np.unique(y)] if stratify else [order]
    is_test = np.zeros(len(y), dtype=bool)
    for rows in groups:
        is_test[rows[: min(max(round(test_share * len(rows)), 1), len(rows) - 1)]] = True
    return Split(X[~is_test], y[~is_test], X[is_test], y[is_test])


def impute_and_scale(split: Split) -> Split:
    """Fill gaps with the training median, and map the training range to [−1, 1]."""
    train, test = split.X_train.copy(), split.X_test.copy()
    for column in np.flatnonzero(np.isnan(train).any(axis=0) | np.isnan(test).any(axis=0)):
        known = train[~np.isnan(train[:, column]), column]
        for X in (train, test):
            X[np.isnan(X[:, column]), column] = np.median(known) if len(known) else 0.0
    low, high = train.min(axis=0), train.max(axis=0)
    # A column that is constant in training says nothing, whatever the test rows hold.
    factor = np.divide(2, high - low, out=np.zeros_like(low), where=high > low)
    for X in (train, test):
        X -= (low + high) / 2
        X *= factor
    return split._replace(X_train=train, X_test=test)
