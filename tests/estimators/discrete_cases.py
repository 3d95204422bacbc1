"""Easy tables: lookups, parities, noiseless targets and tiny samples, each with a peer that learns it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

TEST_ROWS = 2000


class EasyCase(NamedTuple):
    """The first `traits["rows"]` rows are for training."""

    traits: dict
    frame: pd.DataFrame
    y: np.ndarray

    @property
    def classes(self):
        return self.traits["classes"]


def lookup(rng):
    """A category decides the target. Other columns may follow from it, or be unrelated."""
    levels = rng.choice([3, 12, 30, 50, 200], p=[0.2, 0.25, 0.25, 0.25, 0.05])
    level = rng.integers(levels, size=levels * rng.choice([10, 30, 200]) + TEST_ROWS)
    others = {
        "code": 1000 + 7 * level,
        "region": pd.Categorical(rng.integers(4, size=levels)[level]),
        "rate": rng.random(levels)[level],
        "coin": rng.integers(2, size=len(level)),
    }
    kept = {name: values for name, values in others.items() if rng.random() < 0.4}
    return pd.DataFrame({"level": pd.Categorical(level)} | kept), rng.permutation(levels)[level]


def parity(rng):
    bits = rng.integers(2, 5)
    X = rng.integers(2, size=(2**bits * rng.choice([10, 50, 500]) + TEST_ROWS, bits))
    return pd.DataFrame(X * rng.choice([1, 2, 0.5]) - rng.choice([0, 1])), X.sum(axis=1) % 2


def ratings(rng):
    X = rng.integers(rng.choice([2, 5, 10]), size=(rng.choice([100, 1000]) + TEST_ROWS, rng.integers(1, 6)))
    return pd.DataFrame(X), X @ rng.uniform(1, 3, X.shape[1])


def tiny(rng):
    X = rng.standard_normal((rng.choice([10, 20, 40]) + TEST_ROWS, rng.integers(1, 4)))
    return pd.DataFrame(X.round(rng.choice([0, 6]))), X[:, 0]


def discrete_case(seed):
    rng = np.random.default_rng(seed)
    kind = [lookup, parity, ratings, tiny, lookup][seed % 5]
    (frame, signal), classes, noise = kind(rng), bool(rng.random() < 0.5), rng.choice([0, 0, 0.4])
    y = (signal - signal.mean()) / signal.std() + noise * rng.standard_normal(len(signal))
    rows = len(y) - TEST_ROWS
    if classes:
        y = (y > y[:rows].mean()).astype(int)
    traits = {"kind": kind.__name__, "rows": rows, "columns": frame.nunique().to_dict(), "noise": noise}
    return EasyCase(traits | {"classes": classes}, frame.rename(columns=str), y)


def shortfall(model, case):
    """How far the test loss is above the peer's, as a share of the constant model's.

    The peer is a decision tree for parity, and otherwise a linear model on one-hot columns.
    """
    one_hot, rows = pd.get_dummies(case.frame, dtype=float).to_numpy(float), case.traits["rows"]

    def loss(model, X):
        model.fit(X[:rows], case.y[:rows])
        if is_classifier(model):
            return log_loss(case.y[rows:], model.predict_proba(X[rows:]).clip(1e-3, 1 - 1e-3))
        return mean_squared_error(case.y[rows:], model.predict(X[rows:]))

    if case.traits["kind"] == "parity":
        peer = (DecisionTreeClassifier if case.classes else DecisionTreeRegressor)(random_state=0)
    else:
        peer = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000) if case.classes else Ridge())
    ours = loss(model, case.frame if type(model).__name__.startswith("Tabular") else one_hot)
    return (ours - loss(peer, one_hot)) / loss(
        DummyClassifier() if case.classes else DummyRegressor(), one_hot
    )
