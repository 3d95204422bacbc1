"""Tables that combine awkward traits at random, with targets that a scaled linear model can fit."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.preprocessing import StandardScaler

TEST_ROWS = 4000
COLUMNS = {
    "normal": lambda rng, n: rng.standard_normal(n),
    "rating": lambda rng, n: rng.integers(0, 4, n),
    "binary": lambda rng, n: rng.random(n) < 0.5,
    "flag": lambda rng, n: rng.random(n) < 0.05,
    "lognormal": lambda rng, n: rng.lognormal(0, rng.uniform(1, 2), n),
    "mostly zero": lambda rng, n: (rng.random(n) < 0.1) * rng.uniform(1, 5, n),
    "rounding": lambda rng, n: (rng.random(n) < 0.1) * rng.uniform(1, 5, n) + 1e-14 * rng.standard_normal(n),
    "idle": lambda rng, n: (rng.random(n) < 0.04) * rng.uniform(5, 10, n) + 1e-3 * rng.standard_normal(n),
    "date": lambda rng, n: 20240100 + rng.integers(1, 29, n),
    "unix time": lambda rng, n: 1.7e9 + rng.uniform(0, 86400, n),
    "tiny": lambda rng, n: 1e-9 * rng.standard_normal(n),
    "constant": lambda rng, n: np.full(n, 0.1),
}
WEIGHTS = {
    "none": lambda rng, n: None,
    "equal": lambda rng, n: np.full(n, rng.choice([1e-3, 2, 1000])),
    "survey": lambda rng, n: rng.integers(500, 1500, n),
    "lognormal": lambda rng, n: 100 * rng.lognormal(0, 0.7, n),
    "bootstrap": lambda rng, n: rng.poisson(1, n),
}
# On both sides of where the code changes course: sampled scales (2¹⁷ cells), batch sizes (2,000 and 20,000),
# an ELM's sample of rows (2,500), sorting (20,000), keeping a trial's network (25,000), transforms (32, 100).
ROWS = {150: 5, 400: 5, 600: 5, 1800: 2, 3000: 2, 19_000: 0.15, 27_000: 0.15}
FEATURES = {1: 1, 2: 2, 4: 4, 7: 4, 15: 2, 40: 1, 110: 0.3}


class Case(NamedTuple):
    traits: dict
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None
    X_test: np.ndarray
    y_test: np.ndarray

    @property
    def classes(self):
        return self.traits["task"] != "regression"


def _pick(rng, odds):
    return list(odds)[rng.choice(len(odds), p=np.array(list(odds.values())) / sum(odds.values()))]


def _target(rng, signals, task, rows):
    if task == "regression":
        return (
            rng.choice([0, 1e6])
            + signals[:, 0]
            + rng.choice([0.05, 0.3, 1]) * rng.standard_normal(len(signals))
        )
    logits = rng.choice([1.5, 4]) * signals
    if task == "three classes":
        return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    rate = 0.5 if task == "two classes" else max(20 / rows, 0.01)
    offset = brentq(lambda offset: expit(logits[:, 0] + offset).mean() - rate, -1e3, 1e3)
    return (rng.random(len(logits)) < expit(logits[:, 0] + offset)).astype(int)


def awkward_case(seed):
    rng = np.random.default_rng(seed)
    rows = _pick(rng, ROWS)
    features = min(_pick(rng, FEATURES), rows // 20)
    palette = rng.choice(list(COLUMNS)[:-1], rng.integers(1, 4))
    kinds = [*rng.choice(palette, features), *["constant"] * (rng.random() < 0.2)]
    traits = {
        "rows": rows,
        "features": features,
        "columns": sorted(set(map(str, kinds))),
        "task": _pick(rng, {"regression": 4, "two classes": 2, "three classes": 1, "rare class": 2}),
        "dtype": _pick(rng, {"float64": 2, "float32": 1}),
        "weights": _pick(rng, dict.fromkeys(WEIGHTS, 1) | {"none": 4}),
        "repeats": _pick(rng, {"none": 4, "thrice": 1, "uneven": 1, "oversampled": 1}),
        "sparse": bool(rng.random() < 0.2),
    }
    X = np.column_stack([COLUMNS[kind](rng, rows + TEST_ROWS) for kind in kinds]).astype(traits["dtype"])
    slopes = rng.standard_normal((features, 3)) * (rng.random((features, 1)) < 0.7)
    slopes[0] += np.sign(slopes[0]) + (slopes[0] == 0) * np.array([1, -1, 0.5])
    signals = StandardScaler().fit_transform(X[:, :features].astype(float)) @ slopes
    y = _target(rng, signals / signals.std(axis=0), traits["task"], rows)

    # Without two columns of measurements, copies are taken for observations, as in scikit-learn.
    if sum((column % 1).any() and len(set(column)) > 5 for column in X[:rows].T) < 2:
        traits["repeats"] = "none"
    weights = WEIGHTS[traits["weights"]](rng, rows)
    copies = {
        "none": 1,
        "thrice": 3,
        "uneven": rng.integers(1, 6, rows),
        "oversampled": np.where(y[:rows] > np.median(y), 4, 1),
    }[traits["repeats"]]
    kept = rng.permutation(np.arange(rows).repeat(copies))
    # The test rows are oversampled alike, or every model would be judged on the wrong priors.
    test_copies = np.where(y[rows:] > np.median(y), 4, 1) if traits["repeats"] == "oversampled" else 1
    test = np.arange(rows, len(y)).repeat(test_copies)
    return Case(traits, X[kept], y[kept], None if weights is None else weights[kept], X[test], y[test])


def _loss(model, X, case):
    if case.classes:
        return log_loss(case.y_test, model.predict_proba(X))
    return mean_squared_error(case.y_test, model.predict(X))


def shortfall(model, case):
    """How far the test loss is above a scaled linear model's, as a share of the constant model's."""
    store = sparse.csr_array if case.traits["sparse"] else np.asarray
    ours = _loss(model.fit(store(case.X), case.y, sample_weight=case.weights), store(case.X_test), case)
    scaler = StandardScaler().fit(
        case.X[slice(None) if case.weights is None else case.weights > 0].astype(float)
    )
    X, X_test = (scaler.transform(inputs.astype(float)) for inputs in (case.X, case.X_test))
    weights = None if case.weights is None else case.weights / case.weights.mean()
    peers = (
        (LogisticRegression(max_iter=1000), DummyClassifier())
        if case.classes
        else (Ridge(), DummyRegressor())
    )
    linear, constant = (_loss(peer.fit(X, case.y, sample_weight=weights), X_test, case) for peer in peers)
    # The linear model itself can do worse than a constant, on a value far beyond the training range.
    return (ours - linear) / max(constant, linear)
