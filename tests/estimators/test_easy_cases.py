"""Problems that a linear model or a single product solves, which the defaults must solve too."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.datasets import make_classification
from sklearn.linear_model import RidgeCV

import shallownets
from estimators.tables import each, target_for
from shallownets import PiSigmaClassifier, PiSigmaRegressor, SLFNClassifier, SLFNRegressor

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("task", ["Classifier", "Regressor"])
@pytest.mark.parametrize(
    ("family", "levels", "dependent"),
    [
        *[("Tabular", 12, False), ("Tabular", 50, True), ("Tabular", 500, True)],
        *[("ELM", 12, True), ("ELM", 200, False), ("SLFN", 50, True), ("PiSigma", 200, True)],
    ],
)
def test_a_category_that_decides_the_target_is_learnt(task, family, levels, dependent):
    rng = np.random.default_rng(0)
    level = rng.integers(levels, size=12 * levels + 500)
    X = pd.DataFrame({"state": pd.Categorical(level)})
    if dependent:
        X = X.assign(code=1000 + 7 * level, region=pd.Categorical(level % 5))
    X = X if family == "Tabular" else pd.get_dummies(X, dtype=float)
    model = getattr(shallownets, family + task)(random_state=0)
    y = (rng.integers(4, size=levels) if is_classifier(model) else rng.standard_normal(levels))[level]
    assert model.fit(X[500:], y[500:]).score(X[:500], y[:500]) > 0.99


@pytest.mark.parametrize("solver", ["prune", "online"])
@pytest.mark.parametrize(("bits", "units", "low"), [(2, 2, -1), (2, 6, 0), (3, 3, 0), (4, 4, -1)])
def test_pi_sigma_learns_parity_from_one_row_a_pattern(solver, bits, units, low):
    X = np.array(list(itertools.product([low, 1], repeat=bits)))
    y = (X > 0).sum(axis=1) % 2
    assert PiSigmaClassifier(units, solver=solver, random_state=0).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("options", [{}, {"solver": "online", "epochs": 500}, {"penalty": "l2"}], ids=str)
def test_pi_sigma_learns_an_easy_table_with_more_weights_than_rows(options):
    X, y = make_classification(208, 60, n_informative=10, n_clusters_per_class=1, class_sep=3, random_state=0)
    assert PiSigmaClassifier(3, random_state=0, **options).fit(X[:156], y[:156]).score(X[156:], y[156:]) > 0.9


@pytest.mark.parametrize("seed", range(4))
def test_pi_sigma_keeps_up_with_ridge_on_skewed_columns_and_still_finds_a_product(seed):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(0, 1.5, (2500, 3))
    Y = np.c_[np.log(X[:, 0]), X[:, 0] * (X[:, 1] + 1)] + 0.3 * rng.standard_normal((2500, 2))
    ours, ridge = (
        np.square(model.fit(X[:500], Y[:500]).predict(X[500:]) - Y[500:]).mean(axis=0)
        for model in (PiSigmaRegressor(random_state=0), RidgeCV())
    )
    assert (ours < [1.2, 0.01] * ridge).all()


@each(SLFNRegressor, SLFNClassifier)
@pytest.mark.parametrize(
    ("fill", "store"), [(9.9e36, np.array), (1e9, np.array), (-3e38, np.float32), (9.9e36, sparse.csr_array)]
)
def test_a_fill_value_does_not_cost_its_column(make, fill, store):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((1500, 4)) * (rng.random((1500, 4)) < (0.4 if store is sparse.csr_array else 1))
    model = make()
    y = target_for(model, 2 * X[:, 0] + X[:, 1] + (0 if is_classifier(model) else rng.normal(0, 0.3, 1500)))
    X[3, 0] = fill
    assert model.fit(store(X[:1000]), y[:1000]).score(store(X[1000:]), y[1000:]) > 0.93
