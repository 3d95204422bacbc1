import pickle

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss

from estimators.tables import each, table, target_for
from shallownets import ELMClassifier, ELMRegressor

both = each(ELMClassifier, ELMRegressor)


def stream(model, X, y, batches, weights=None):
    for rows in np.array_split(np.arange(len(y)), batches):
        model.partial_fit(X[rows], y[rows], sample_weight=None if weights is None else weights[rows])
    return model


def test_output_weights_are_the_weighted_ridge_solution():
    X, y = table(80)
    weights = np.random.default_rng(0).uniform(0, 5, 80)
    model = ELMRegressor(12, alpha=0.3, random_state=0).fit(X, y, weights)
    H = np.tanh(X @ model.hidden_weights_[:-1] + model.hidden_weights_[-1])
    ridge = Ridge(alpha=0.3).fit(H, y, weights)
    np.testing.assert_allclose(model.output_weights_[:, 0], [*ridge.coef_, ridge.intercept_], rtol=1e-8)
    np.testing.assert_allclose(model.predict(X), ridge.predict(H), atol=1e-10)


@both
def test_batches_give_the_output_weights_of_one_fit(make):
    X, y = table(300)
    y, weights = target_for(make(), y), np.random.default_rng(0).uniform(0, 5, 300)
    whole = make(30, alpha=0.1, scale=False).fit(X, y, weights)
    batched = stream(make(30, alpha=0.1, scale=False), X, y, 7, weights)
    np.testing.assert_allclose(batched.output_weights_, whole.output_weights_, atol=1e-9)
    assert batched.score(X, y) == pytest.approx(whole.score(X, y))


@both
@pytest.mark.parametrize("rows", [100, 6000])
def test_streaming_with_defaults_is_about_as_good_as_one_fit(make, rows):
    X, y = table(rows + 1000)
    X, y = 50 * X + 1000, target_for(make(), y)
    whole, batched = make(100).fit(X[:rows], y[:rows]), stream(make(100), X[:rows], y[:rows], 5)
    assert batched.score(X[rows:], y[rows:]) > whole.score(X[rows:], y[rows:]) - 0.04


def test_memory_does_not_grow_with_the_rows_and_probabilities_stay_calibrated():
    X, y = table(40_000)
    y = y > 1.5
    model = stream(ELMClassifier(20, random_state=0), X[:4000], y[:4000], 4)
    early, hidden = len(pickle.dumps(model)), model.hidden_weights_.copy()
    stream(model, X[4000:], y[4000:], 100)
    assert len(pickle.dumps(model)) < 1.4 * early
    np.testing.assert_array_equal(model.hidden_weights_, hidden)
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), rel=0.1)


def test_batches_may_each_hold_one_class():
    X, y = table(6000)
    y = np.digitize(y, [-0.5, 0.5])
    model = ELMClassifier(random_state=0)
    for label in range(3):
        model.partial_fit(X[y == label], y[y == label], classes=[0, 1, 2])
    assert log_loss(y, model.predict_proba(X)) < 0.4
    with pytest.raises(ValueError, match="not among the classes"):
        model.partial_fit(X[:1], [7])


def test_a_column_that_is_constant_in_the_first_batch_still_counts():
    X, y = table()
    model = ELMRegressor(random_state=0).partial_fit(X[:1], y[:1])
    assert np.isfinite(model.predict(X)).all()
    assert model.partial_fit(X[1:400], y[1:400]).score(X[400:], y[400:]) > 0.9


def test_a_fit_told_to_interpolate_does_not_trust_its_training_scores():
    X, y = table(1100)
    y = y > 0
    model = ELMClassifier(alpha=0, random_state=0).fit(X[:100], y[:100])
    assert log_loss(y[100:], model.predict_proba(X[100:])) < 1.05 * np.log(2)


@pytest.mark.parametrize("shape", ["sinc", "gauges"])
def test_a_thousand_one_row_batches_predict_as_one_fit_does(shape):
    Z = np.random.default_rng(0).uniform(size=(1500, 1 if shape == "sinc" else 3))
    X, y = (20 * Z, np.sinc(6 * Z[:, 0] - 3)) if shape == "sinc" else (1e6 + Z, np.sin(5 * Z[:, 0] * Z[:, 1]))
    model, row = ELMRegressor(64, random_state=0), np.empty_like(X[:1])
    for index in range(1000):
        row[:] = X[index]  # The caller reuses its buffer.
        model.partial_fit(row, y[index : index + 1], sample_weight=1000)
    whole = ELMRegressor(64, random_state=0).fit(X[:1000], y[:1000])
    assert model.score(X[1000:], y[1000:]) > whole.score(X[1000:], y[1000:]) - 0.005


def test_many_rows_of_many_columns_lose_nothing_to_the_best_ridge():
    X, _ = table(12_000, 60)
    y = X[:, :30].sum(axis=1) + np.random.default_rng(1).standard_normal(len(X))
    model = ELMRegressor(100, random_state=0).fit(X[:8000], y[:8000])
    H = np.tanh(X @ model.hidden_weights_[:-1] + model.hidden_weights_[-1])
    best = max(
        Ridge(alpha).fit(H[:8000], y[:8000]).score(H[8000:], y[8000:]) for alpha in np.logspace(-3, 3, 7)
    )
    assert model.score(X[8000:], y[8000:]) > best - 0.002
