"""Weights and repeated rows: copies are no evidence, but a few cells that are seen many times are."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.base import is_classifier
from sklearn.metrics import log_loss, r2_score

from estimators.tables import all_classifiers, all_estimators, all_regressors, outputs
from shallownets import ELMClassifier, SLFNClassifier
from shallownets.estimators.rows import make_problem

pytestmark = pytest.mark.filterwarnings("error")


@all_regressors
@pytest.mark.parametrize("features", [2, 5])
def test_weights_on_rating_scales_cost_no_accuracy(make, features):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 4, (1300, features)).astype(float)
    truth = X[:, 0] - X[:, 1]
    y = truth + 2 * rng.standard_normal(1300)
    for weights in (np.full(300, 2), rng.integers(500, 1500, 300)):
        assert r2_score(truth[300:], make().fit(X[:300], y[:300], weights).predict(X[300:])) > 0.9


@all_classifiers
@pytest.mark.parametrize(("features", "levels"), [(6, 2), (5, 4), (1, 10**6)])
def test_heavy_weights_give_no_false_confidence(make, features, levels):
    rng = np.random.default_rng(0)
    X = rng.integers(levels, size=(3300, features)) / (levels - 1)
    y = rng.random(3300) < 0.2 + 0.6 * X[:, 0]
    plain, heavy = (
        log_loss(y[300:], make().fit(X[:300], y[:300], weight).predict_proba(X[300:])) for weight in (1, 1000)
    )
    assert heavy < plain + 0.03


@all_estimators
def test_a_weight_is_so_many_copies_of_a_measured_row(make):
    rng = np.random.default_rng(0)
    X, y, counts = rng.random((40, 2)), rng.integers(2, size=40), rng.integers(0, 30, 40)
    order = rng.permutation(np.arange(40).repeat(counts))
    np.testing.assert_array_equal(
        outputs(make().fit(X, y, counts), X), outputs(make().fit(X[order], y[order]), X)
    )


@all_classifiers
@pytest.mark.parametrize(("bits", "flipped"), [(2, 0), (2, 0.1), (4, 0), (4, 0.1), (6, 0)])
def test_parity_is_learnt_with_the_cells_frequencies(make, bits, flipped):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(1000, bits))
    parity = X.sum(axis=1) % 2
    chances = make().fit(X, parity ^ (rng.random(1000) < flipped)).predict_proba(X)[np.arange(1000), parity]
    assert chances.min() > 0.5
    assert chances.mean() == pytest.approx(1 - flipped, abs=0.05)


@all_estimators
@pytest.mark.parametrize("rows", [1000, 30_000])
def test_xor_of_one_hot_categories_is_learnt(make, rows):
    a, b = np.random.default_rng(0).integers(3, size=(2, rows))
    X, y = np.hstack([np.eye(3)[a], np.eye(3)[b]]), (a == 0) ^ (b == 0)
    model = make()
    assert model.fit(X, y if is_classifier(model) else 1.0 * y).score(X, y) > 0.99


@all_regressors
def test_lookup_tables_are_learnt(make):
    rng = np.random.default_rng(0)
    product, bits = rng.integers(30, size=3000), rng.integers(2, size=(1000, 4))
    for X, y in [
        (np.eye(30)[product], rng.random(30)[product]),
        (np.c_[bits, 1 - bits], bits.sum(axis=1) % 2),
    ]:
        assert make().fit(X, y).score(X, y) > 0.99


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("levels", "steps", "copies"),
    [(6, [0.5, 0.5], True), (5, [0.5, 0.5], False), (50, [0.5, 1, 1], False), (50, [1, 0.1, 0, 0.3], True)],
)
def test_equal_rows_are_copies_if_two_columns_hold_measurements(store, levels, steps, copies):
    X = np.outer(np.arange(levels).repeat(3), steps)
    problem = make_problem(store(X), X[:, :1], np.ones(len(X)))
    assert problem.observations.tolist() == [1 if copies else 3] * levels


@all_estimators
@pytest.mark.parametrize("shift", [0, 0.3])
def test_the_many_rows_that_are_zero_in_every_column_are_observations(make, shift):
    rng = np.random.default_rng(0)
    X = (rng.random((3000, 3)) < 0.1) * rng.uniform(1, 5, (3000, 3))
    X, signal, model = X - shift, X @ [1, -1, 1], make()
    if is_classifier(model):
        y = signal + rng.logistic(size=3000) > 0
        chances = model.fit(X[:1000], y[:1000]).predict_proba(X[1000:])
        assert log_loss(y[1000:], chances) < log_loss(y[1000:], expit(signal[1000:])) + 0.03
    else:
        assert model.fit(X[:1000], signal[:1000]).score(X[1000:], signal[1000:]) > 0.99


def test_a_large_sparse_table_has_copies_of_its_measured_rows_but_not_of_its_empty_ones():
    X = sparse.random_array((30_000, 100), density=0.01, format="csr", random_state=0)
    problem = make_problem(sparse.vstack([X, X]), np.zeros((60_000, 1)), np.ones(60_000))
    filled = np.count_nonzero(np.diff(X.indptr))
    assert sorted(problem.observations) == [1] * filled + [2 * (30_000 - filled)]


def test_a_heavy_discrete_row_is_not_shared_out_with_a_light_one():
    problem = make_problem(np.zeros((3, 1)), np.zeros((3, 1)), np.array([1.0, 1000, 1]))
    assert problem.observations.tolist() == [2, 1]
    np.testing.assert_allclose(problem.weights * problem.weight_unit, [2, 1000])


@pytest.mark.parametrize("rows", [500, 7000, 21_000])
def test_repeating_every_row_changes_nothing_at_any_size(rows):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, 20))
    y = X[:, 0] + X[:, 1] + 1.5 * rng.standard_normal(rows) > 0
    for model in (ELMClassifier(32, random_state=0), SLFNClassifier(16, random_state=0)):
        once = model.fit(X, y).predict_proba(X)
        np.testing.assert_allclose(
            model.fit(np.tile(X, (3, 1)), np.tile(y, 3)).predict_proba(X), once, atol=0.02
        )


@all_classifiers
@pytest.mark.parametrize("features", [2, 10])
def test_an_oversampled_class_is_not_memorised(make, features):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((32_000, features))
    y = X[:, 0] + rng.standard_normal(32_000) > 2.2
    rows = np.arange(2000).repeat(np.where(y[:2000], 15, 1))
    chances = make().fit(X[rows], y[rows]).predict_proba(X[2000:])
    assert log_loss(y[2000:], chances, sample_weight=np.where(y[2000:], 15, 1)) < 0.5
