"""Columns whose far values are the signal, large offsets, and rare classes."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from estimators.tables import all_classifiers, all_regressors, held_out_score
from shallownets import PiSigmaClassifier, SLFNRegressor

pytestmark = pytest.mark.filterwarnings("error")


@all_classifiers
@pytest.mark.parametrize("rate", [0.005, 0.03, 0.3])
def test_a_sensor_that_idles_and_jumps_at_faults(make, rate):
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((6000, 5)), rng.random(6000) < rate
    X[:, 0] = 0.001 * X[:, 0] + y * rng.uniform(5, 10, 6000)
    assert (make().fit(X[:3000], y[:3000]).predict(X[3000:]) == y[3000:]).all()


@all_regressors
@pytest.mark.parametrize("rate", [0.01, 0.1])
def test_a_column_that_is_mostly_zero_up_to_rounding(make, rate):
    rng = np.random.default_rng(0)
    X, (a, b) = rng.standard_normal((3000, 4)), rng.uniform(1, 100, (2, 3000))
    fee = (rng.random(3000) < rate) * rng.uniform(1, 5, 3000)
    X[:, 3] = (a + b + fee) - a - b
    assert held_out_score(make(), X, X[:, 0] + 2 * fee + 0.05 * rng.standard_normal(3000)) > 0.99


@all_regressors
def test_a_column_that_is_constant_up_to_rounding(make):
    rng = np.random.default_rng(0)
    X, a = rng.standard_normal((1000, 3)), rng.uniform(1, 4, 1000)
    X[:, 2] = (a + 7.3) - a
    assert held_out_score(make(), X, (X[:, 0] + 1) * X[:, 1] + 0.05 * rng.standard_normal(1000)) > 0.95


@all_regressors
@pytest.mark.parametrize(("start", "step"), [(2000, 1), (20240100, 2), (1.7e9, 128)])
def test_years_dates_and_unix_times_in_float32(make, start, step):
    rng = np.random.default_rng(0)
    X, day = rng.standard_normal((2000, 3)).astype(np.float32), rng.integers(15, size=2000)
    X[:, 2] = start + step * day
    assert held_out_score(make(), X, X[:, 0] + day / 3 + 0.1 * rng.standard_normal(2000)) > 0.99


@all_regressors
@pytest.mark.parametrize("seed", range(3))
def test_a_linear_target_of_lognormal_columns(make, seed):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(0, 2, (3000, 4))
    assert held_out_score(make(), X, X[:, 0] + X[:, 1] + rng.standard_normal(3000)) > 0.98


def test_a_kinked_target_of_lognormal_columns():
    X = np.random.default_rng(0).lognormal(0, 2, (3000, 3))
    assert held_out_score(SLFNRegressor(random_state=0), X, np.maximum(X[:, 0], X[:, 1])) > 0.98


@all_classifiers
@pytest.mark.parametrize("seed", [0, 9])
def test_one_positive_in_a_thousand_ranks_as_logistic_regression_does(make, seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((105_000, 6))
    y = rng.logistic(size=len(X)) + 1.5 * X[:, 0] + X[:, 1] > 8.4
    ours, theirs = (
        roc_auc_score(y[5000:], model.fit(X[:5000], y[:5000]).decision_function(X[5000:]))
        for model in (make(), LogisticRegression())
    )
    assert ours > theirs - 0.07


def test_pi_sigma_probabilities_keep_up_with_logistic_regression_where_least_squares_masks_classes():
    rng = np.random.default_rng(0)
    y = rng.integers(5, size=2000)
    X = rng.standard_normal((2000, 4)) + 2 * y[:, None] * [1, 0.5, 0, 0]
    ours, theirs = (
        log_loss(y[600:], model.fit(X[:600], y[:600]).predict_proba(X[600:]))
        for model in (
            PiSigmaClassifier(random_state=0),
            make_pipeline(StandardScaler(), LogisticRegression()),
        )
    )
    assert ours < 1.05 * theirs
