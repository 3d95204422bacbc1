"""The Tabular pair's losses, quantiles and class weights, against planted answers."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit
from sklearn.linear_model import RidgeCV
from sklearn.metrics import mean_pinball_loss, r2_score

from shallownets import TabularClassifier, TabularRegressor


def rows(count=2000, columns=4, seed=0):
    rng = np.random.default_rng(seed)
    return rng, rng.normal(size=(count, columns)), rng.normal(size=(4000, columns))


def line(X):
    return 2 * X[:, 0] + X[:, 1]


@pytest.mark.parametrize("noise", [stats.t(1.5), stats.cauchy(), stats.lognorm(1.5, loc=-np.exp(1.125))])
def test_heavy_tailed_noise_costs_at_most_twice_what_it_costs_ridge(noise):
    ratios = []
    for seed in range(5):
        rng, X, new = rows(1000, seed=seed)
        y, models = (
            line(X) + noise.rvs(len(X), random_state=rng),
            (TabularRegressor(random_state=0), RidgeCV()),
        )
        ours, ridge = (np.mean((model.fit(X, y).predict(new) - line(new)) ** 2) for model in models)
        ratios.append(ours / ridge)
    assert np.median(ratios) < 2


def test_the_squared_error_gives_the_mean_where_only_the_tails_differ():
    rng, X, _ = rows(8000, 2)
    y = rng.normal(size=len(X)) + 40 * (rng.random(len(X)) < 0.05) * (X[:, 0] > 0)
    predicted = TabularRegressor(random_state=0).fit(X, y).predict(X)
    assert [predicted[X[:, 0] < -0.3].mean(), predicted[X[:, 0] > 0.3].mean()] == pytest.approx(
        [0, 2], abs=0.4
    )


def test_the_absolute_error_gives_the_median_whatever_the_outliers():
    rng, X, new = rows()
    y = line(X) + rng.exponential(size=len(X)) - np.log(2)
    y[:20], y[20] = 1e9, 9.9e36
    predicted = TabularRegressor(loss="absolute_error", random_state=0).fit(X, y).predict(new)
    assert np.mean(predicted - line(new)) == pytest.approx(0, abs=0.1)  # The mean lies 0.3 higher.
    assert r2_score(line(new), predicted) > 0.99


@pytest.mark.parametrize(
    ("loss", "level", "slope", "draw"),
    [
        ("poisson", -2, 0.4, lambda rng, mean: rng.poisson(mean)),
        ("poisson", 9, 0.4, lambda rng, mean: rng.poisson(mean)),
        ("gamma", -20, 0.6, lambda rng, mean: rng.gamma(2, mean / 2)),
        ("gamma", 5, 1e-3, lambda rng, mean: rng.gamma(1e6, mean / 1e6)),
    ],
)
def test_the_log_link_finds_the_logarithm_of_the_mean(loss, level, slope, draw):
    rng, X, new = rows(4000)
    model = TabularRegressor(loss=loss, random_state=0).fit(X, draw(rng, np.exp(level + slope * line(X))))
    assert r2_score(level + slope * line(new), np.log(model.predict(new))) > 0.9


@pytest.mark.parametrize("loss", ["squared_error", "absolute_error", "poisson", "gamma"])
def test_quantiles_are_ordered_and_cover_their_share_where_the_noise_is_low_and_high(loss):
    (rng, X, new), levels = rows(4000), [0.95, 0.05, 0.5]  # in the user's order
    law, new_law = (stats.gamma(4, loc=10 + each[:, 1], scale=np.exp(each[:, 0] / 2)) for each in (X, new))
    model = TabularRegressor(loss=loss, quantiles=levels, random_state=0).fit(X, law.rvs(random_state=rng))
    found, y = model.predict_quantiles(new), new_law.rvs(random_state=rng)
    for level, own in zip(levels, found.T, strict=True):
        for half in (new[:, 0] < 0, new[:, 0] > 0):
            assert new_law.cdf(own)[half].mean() == pytest.approx(level, abs=0.035)
        ours, best = (mean_pinball_loss(y, each, alpha=level) for each in (own, new_law.ppf(level)))
        assert ours < 1.06 * best
    centre = new_law.median() if loss == "absolute_error" else new_law.mean()
    assert np.mean(model.predict(new) - centre) == pytest.approx(0, abs=0.12)
    assert (np.diff(model.predict_quantiles(30 * new)[:, [1, 2, 0]]) >= 0).all()


@pytest.mark.parametrize(
    ("parameters", "y", "message"),
    [
        ({"loss": "huber"}, [1, 2], "loss must be one of"),
        ({"loss": "poisson"}, [-1, 2], "never negative"),
        ({"loss": "poisson"}, [0, 0], "not always 0"),
        ({"loss": "gamma"}, [0, 2], "always positive"),
        ({"quantiles": [0.5]}, [[1, 2], [3, 4]], "single target"),
        *(({"quantiles": each}, [1, 2], "above 0") for each in (0.5, [], [5, 95], [0.0], [np.nan], ["0.5"])),
        ({}, [1, 2], "has no quantiles"),
    ],
)
def test_bad_losses_and_quantiles_are_refused(parameters, y, message):
    with pytest.raises(ValueError, match=message):
        TabularRegressor(1, **parameters).fit([[0], [1]], y).predict_quantiles([[0]])


@pytest.mark.parametrize("class_weight", ["balanced", {"ill": 4}])
def test_a_class_weight_multiplies_the_odds(class_weight):
    rng, X, new = rows(6000, 2)
    ill = rng.random(len(X)) < expit(X[:, 0] - 2.5)
    model = TabularClassifier(class_weight=class_weight, random_state=0).fit(X, np.where(ill, "ill", "fit"))
    shift = -logit(ill.mean()) if class_weight == "balanced" else np.log(4)
    assert np.median(model.decision_function(new) - (new[:, 0] - 2.5)) == pytest.approx(shift, abs=0.25)


@pytest.mark.parametrize("class_weight", ["equal", {0: -1}, {0: 0, 1: 0}, {"a": 2}])
def test_bad_class_weights_are_refused(class_weight):
    with pytest.raises(ValueError, match="weight"):
        TabularClassifier(class_weight=class_weight).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("levels", [12, 50, 500])
def test_a_lookup_is_learnt_beside_columns_that_follow_from_it(levels):
    rng = np.random.default_rng(levels)
    state = rng.integers(levels, size=6000)
    X = pd.DataFrame({"state": [f"s{each}" for each in state], "code": state, "region": state % 7})
    for model, values in [
        (TabularClassifier(random_state=0), rng.integers(4, size=levels)),
        (TabularRegressor(random_state=0), rng.uniform(size=levels)),
    ]:
        for columns in (["state"], list(X)):
            model.fit(X[columns][:5000], values[state[:5000]])
            assert model.score(X[columns][5000:], values[state[5000:]]) > 0.99
