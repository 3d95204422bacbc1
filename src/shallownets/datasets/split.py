"""Ways to divide rows into training and test rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from shallownets.common.errors import InputError


class Split(NamedTuple):
    X_train: np.ndarray
    y_train: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray


class Division(NamedTuple):
    """Row numbers. A slice spares a copy of data that is mapped from disk."""

    train: np.ndarray | slice
    test: np.ndarray | slice


def _from_mask(is_test: np.ndarray) -> Division:
    return Division(np.flatnonzero(~is_test), np.flatnonzero(is_test))


def _held_out(count: int, share: float) -> int:
    return min(max(round(share * count), 1), count - 1)


def at_random(y: np.ndarray, rng: np.random.Generator, share: float, stratify: bool) -> Division:
    """Hold out `share` of the rows, or of each class. Every class keeps a training row."""
    order = rng.permutation(len(y))
    groups = [order[y[order] == label] for label in np.unique(y)] if stratify else [order]
    is_test = np.zeros(len(y), dtype=bool)
    for rows in groups:
        is_test[rows[: _held_out(len(rows), share)]] = True
    return _from_mask(is_test)


def with_copies(
    copies: np.ndarray | None, y: np.ndarray, divide: Callable[[np.ndarray], Division]
) -> Division:
    """`divide` gets the targets of the distinct rows, and each row's copies go where it goes."""
    if copies is None:
        return divide(y)
    _, firsts, places = np.unique(copies, return_index=True, return_inverse=True)
    is_test = np.zeros(len(firsts), dtype=bool)
    is_test[divide(y[firsts]).test] = True
    return _from_mask(is_test[places])


def _levels(values: np.ndarray, key: str, least: int = 2) -> np.ndarray:
    if len(levels := np.unique(values)) < least:
        raise InputError(f"The column under `{key}` has too few different values to split the rows by it.")
    return levels


def by_group(groups: np.ndarray, rng: np.random.Generator, share: float) -> Division:
    """Hold out `share` of the groups, each whole."""
    levels = rng.permutation(_levels(groups, "groups"))
    return _from_mask(np.isin(groups, levels[: _held_out(len(levels), share)]))


def by_order(order: np.ndarray, share: float) -> Division:
    """Hold out the last `share` of the rows. Rows that tie stay together."""
    first = np.sort(order)[-_held_out(len(order), share)]
    return _from_mask(order >= max(first, _levels(order, "order_by")[1]))


def in_folds(
    y: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator, folds: int, stratify: bool
) -> list[Division]:
    from sklearn import model_selection

    if groups is not None:
        _levels(groups, "groups", folds)
    name = "Stratified" * stratify + "Group" * (groups is not None) + "KFold"
    splitter = getattr(model_selection, name)(folds, shuffle=True, random_state=int(rng.integers(2**32)))
    try:
        return [Division(*rows) for rows in splitter.split(y, y, groups)]
    except ValueError as error:
        raise InputError(f"The rows are too few for {folds} `folds`: {error}") from None
