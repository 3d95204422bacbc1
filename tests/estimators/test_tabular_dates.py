"""Dates beyond the training range."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from shallownets import TabularClassifier, TabularRegressor


def dated(days, **columns):
    return pd.DataFrame({"day": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"), **columns})


@pytest.mark.parametrize(("span", "loss"), [(100, "squared_error"), (750, "squared_error"), (750, "poisson")])
def test_a_straight_trend_goes_on(span, loss):
    rng = np.random.default_rng(0)
    days = np.sort(rng.integers(1.5 * span, size=1500))
    X, truth = dated(days, x=rng.normal(size=len(days))), 2 + 3 * days / span
    truth = np.exp(truth) if loss == "poisson" else truth
    y = rng.poisson(truth) if loss == "poisson" else truth + rng.normal(0, 0.1, len(days))
    model = TabularRegressor(loss=loss, random_state=0).fit(X[days < span], y[days < span])
    assert r2_score(truth[days >= span], model.predict(X[days >= span])) > 0.85


def test_dates_that_advance_together_share_one_trend():
    rng, days = np.random.default_rng(0), np.arange(1000)
    X = dated(
        days,
        delivered=dated(days + rng.integers(9, size=1000))["day"],
        born=dated(-rng.permutation(days))["day"],
    )
    model = TabularRegressor(random_state=0).fit(X[:750], 0.1 * days[:750] + rng.normal(size=750))
    assert model.score(X[750:], 0.1 * days[750:]) > 0.85


@pytest.mark.parametrize("step", [300, 550])
def test_a_new_level_is_held(step):
    days = np.arange(900)
    y = 5 * (days > step) + np.random.default_rng(0).normal(size=900)
    model = TabularRegressor(random_state=0).fit(dated(days[:600]), y[:600])
    assert model.predict(dated(days[600:])) == pytest.approx(5, abs=1)


def seasonal(days, rng):
    """A price that follows the demand, whose season the date can stand in for only inside training."""
    demand = np.sin(days / 25) + rng.normal(0, 0.1, len(days))
    shocks = np.random.default_rng(1).normal(0, 0.5, 1000)[days // 5]
    shocks[(days >= 235) & (days < 240) | (days >= 295) & (days < 300)] = 1.5
    return dated(days, demand=demand), demand + shocks


def test_a_passing_shock_is_not_carried_forward_and_is_kept_inside_the_range():
    rng = np.random.default_rng(0)
    X, y = seasonal(np.arange(300).repeat(8), rng)
    later, _ = seasonal(np.arange(300, 400), rng)
    model = TabularRegressor(random_state=0).fit(X, y)
    assert np.abs(model.predict(later) - later["demand"]).mean() < 0.4
    assert model.score(X, y) > 0.95

    classifier = TabularClassifier(random_state=0).fit(X, y > 0)
    assert classifier.score(later, later["demand"] > 0) > 0.8
