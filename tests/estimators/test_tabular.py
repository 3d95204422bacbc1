import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from shallownets import TabularClassifier, TabularRegressor


@parametrize_with_checks([TabularClassifier(2), TabularRegressor(2)])
def test_scikit_learn_check(estimator, check):
    check(estimator)


def mixed_table(rows, seed):
    """Each column but `name` and `noise` adds a known term to the signal."""
    rng = np.random.default_rng(seed)
    town, days, size = rng.integers(4, size=rows), rng.uniform(0, 1000, rows), rng.normal(size=rows)
    member, gap, grade = rng.random(rows) < 0.5, rng.random(rows) < 0.2, rng.integers(3, size=rows)
    frame = pd.DataFrame(
        {
            "town": np.array(["Aa", "Bb", "Cc", None])[town],
            "size": pd.array(np.where(gap, np.nan, size), dtype="Float64"),
            "name": [f"{seed}-{row}" for row in range(rows)],
            "day": pd.Timestamp("2020-01-01", tz="UTC") + pd.to_timedelta(days, "D"),
            "grade": pd.Categorical.from_codes(grade, ["low", "mid", "high"]),
            "noise": rng.normal(size=rows),
            "member": member,
        }
    )
    return frame, np.array([0, 1, -1, 0.5])[town] + 2 * np.where(gap, 1, size) + (days > 400) + member * grade


@pytest.fixture(scope="module")
def fitted():
    frame, signal = mixed_table(2000, 0)
    noise = np.random.default_rng(0).normal(0, 0.2, len(frame))
    return TabularRegressor(random_state=0).fit(frame, signal + noise)


def test_learns_from_every_kind_of_column(fitted):
    frame, signal = mixed_table(9000, 1)  # more than two chunks
    predicted = fitted.predict(frame)
    assert r2_score(signal, predicted) > 0.995
    assert fitted.predict(frame.iloc[[8999]]) == pytest.approx(predicted[-1])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(frame), predicted)


def test_importances_are_in_the_users_columns(fitted):
    importances = pd.Series(fitted.feature_importances_, fitted.feature_names_in_)
    assert importances.sum() == pytest.approx(1)
    assert importances.idxmax() == "size"
    assert importances[["name", "noise"]].max() < 0.02 < importances.drop(["name", "noise"]).min()


@pytest.mark.filterwarnings("ignore:Column .town. has no level")
def test_unseen_levels_and_gaps_give_an_average_prediction(fitted):
    frame, _ = mixed_table(1000, 1)
    usual = fitted.predict(frame).mean()
    for change in [{"town": "Zz"}, {"grade": None}, {"day": pd.NaT}]:
        assert fitted.predict(frame.assign(**change)).mean() == pytest.approx(usual, abs=0.2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame[frame.columns[::-1]], "same order"),
        (lambda frame: frame.drop(columns="day"), "day"),
        (lambda frame: frame.assign(noise=np.inf), "'noise' contains infinity"),
        (lambda frame: frame.assign(noise="loud"), "'noise' held numbers"),
        (lambda frame: frame[:0], "at least one row"),
    ],
)
def test_bad_rows_are_refused(fitted, change, message):
    with pytest.raises(ValueError, match=message):
        fitted.predict(change(mixed_table(5, 1)[0]))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"n_bins": 0}, "n_bins"), ({"budget": np.inf}, "budget"), ({"n_networks": 10**10}, "GB of memory")],
)
def test_a_refit_that_is_refused_leaves_the_old_model(parameters, message):
    frame, signal = mixed_table(100, 0)
    model = TabularClassifier(random_state=0).fit(frame, signal > 1)
    before = model.predict_proba(frame)
    with pytest.raises(ValueError, match=message):
        model.set_params(**parameters).fit(frame[["size"]], np.arange(100) % 3)
    np.testing.assert_array_equal(model.predict_proba(frame), before)


def test_probabilities_are_near_the_true_ones():
    frame, signal = mixed_table(4000, 0)
    labels = np.where(np.random.default_rng(5).random(4000) < expit(signal - 1), "yes", "no")
    test, signal = mixed_table(2000, 1)
    found = TabularClassifier(random_state=0).fit(frame, labels).predict_proba(test)[:, 1]
    assert np.abs(found - expit(signal - 1)).mean() < 0.04


def test_parity_cells_get_their_own_frequencies():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(4000, 3))
    y = (X.sum(axis=1) + (rng.random(4000) < 0.1)) % 2
    found = TabularClassifier(random_state=0).fit(X, y).predict_proba(X)[:, 1]
    np.testing.assert_allclose(found, np.where(X.sum(axis=1) % 2, 0.9, 0.1), atol=0.05)


def test_a_weight_is_as_good_as_copies():
    frame, signal = mixed_table(300, 0)
    weights = np.random.default_rng(0).integers(4, size=300)
    rows = np.random.default_rng(1).permutation(np.arange(300).repeat(weights))
    weighted = TabularRegressor(random_state=0).fit(frame, signal, sample_weight=weights)
    copied = TabularRegressor(random_state=0).fit(frame.iloc[rows], signal[rows])
    np.testing.assert_allclose(weighted.predict(frame), copied.predict(frame))


def test_many_levels_on_one_thread_and_on_two():
    rng = np.random.default_rng(0)
    effects, level = rng.normal(size=3000), rng.integers(3000, size=70_000)  # over 10,000 rows a fold
    frame = pd.DataFrame({"shop": pd.Categorical(level), "x": rng.normal(size=len(level))})
    signal = effects[level] + frame["x"]
    y, predictions = signal + rng.normal(0, 0.5, len(level)), []
    for threads in (1, 2):
        with threadpool_limits(threads):
            predictions.append(TabularRegressor(2, random_state=0).fit(frame, y).predict(frame))
    np.testing.assert_array_equal(*predictions)
    assert r2_score(signal, predictions[0]) > 0.98


def test_one_positive_in_a_thousand_is_ranked():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120_000, 5))
    y = rng.random(len(X)) < expit(1.5 * X[:, 0] - 8)
    model = TabularClassifier(random_state=0).fit(X[:20_000], y[:20_000])
    found = roc_auc_score(y[20_000:], model.decision_function(X[20_000:]))
    assert found > roc_auc_score(y[20_000:], X[20_000:, 0]) - 0.06


def test_units_and_a_wild_cell_do_not_matter():
    X = np.random.default_rng(0).normal(size=(1500, 2))
    y = np.sin(2 * X[:, 0]) + X[:, 1]
    X *= [1e-200, 1e300]
    X[0, 0] = 1e100
    model = TabularRegressor(random_state=0).fit(X[:1000], y[:1000])
    assert model.score(X[1000:], y[1000:]) > 0.98


def test_progress_is_shown_only_when_asked(capsys):
    frame, signal = mixed_table(50, 0)
    TabularRegressor().fit(frame, signal)
    assert capsys.readouterr() == ("", "")
    TabularRegressor(verbose=True).fit(frame, signal)
    assert "6/6" in capsys.readouterr().err


def test_a_constant_target_or_column_gives_the_mean():
    frame, signal = mixed_table(200, 0)
    np.testing.assert_allclose(
        TabularRegressor(random_state=0).fit(frame, np.full(200, 3e-5)).predict(frame), 3e-5, rtol=1e-3
    )
    model = TabularRegressor(random_state=0).fit(pd.DataFrame({"a": [np.nan] * 200, "b": "same"}), signal)
    assert model.predict(pd.DataFrame({"a": [5.0], "b": "new"})) == pytest.approx(signal.mean(), abs=0.15)
    assert not model.feature_importances_.any()


def test_a_list_of_mixed_rows_is_read_like_a_frame():
    frame, signal = mixed_table(100, 0)
    frame = frame[["town", "noise"]]
    model = TabularRegressor(random_state=0)
    expected = model.fit(frame, signal).predict(frame)
    rows = frame.to_numpy().tolist()
    np.testing.assert_array_equal(model.fit(rows, signal).predict(rows), expected)


def test_rare_rows_are_learned_beside_one_much_repeated_row():
    rng = np.random.default_rng(0)
    x = np.repeat((rng.random(1800) < 0.1) * rng.uniform(1, 5, 1800), 3)
    model = TabularClassifier(random_state=0).fit(x[:, None], x > 4.5)
    low, high = model.predict_proba([[2], [4.9]])[:, 1]
    assert low < 0.05 and high > 0.7


def hourly(start, days):
    """A trend, a working day, a weekend and a season."""
    when = pd.date_range(start, periods=24 * days, freq="h")
    trend, season = (when - pd.Timestamp("2020-01-01")).days / 500, np.cos(when.day_of_year / 58.1)
    signal = trend + season + ((when.hour > 7) & (when.hour < 18)) + (when.day_of_week > 4)
    return pd.DataFrame(
        {"shop": "A", "when": when, "noise": np.random.default_rng(0).random(len(when))}
    ), signal


def test_a_date_gives_the_hour_the_weekday_and_the_season_of_later_rows():
    frame, signal = hourly("2020-01-01", 1100)
    model = TabularRegressor(random_state=0).fit(frame[::5], signal[::5])
    assert model.score(*hourly("2023-01-10", 300)) > 0.9
    assert model.feature_importances_[1] > 0.95


def test_a_trend_goes_on_after_less_than_two_years():
    days = np.arange(200)
    frame = pd.DataFrame({"day": pd.Timestamp("2021-01-01") + pd.to_timedelta(np.append(days, 400), "D")})
    y = days + np.random.default_rng(0).normal(0, 5, 200)
    assert TabularRegressor(random_state=0).fit(frame[:-1], y).predict(frame[-1:]) > y.max()


def test_a_simple_rule_keeps_few_units():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 10))
    model = TabularRegressor(random_state=0).fit(X[:1000], X[:1000, 0] + rng.normal(size=1000))
    assert model.n_hidden_ == 64
    assert model.score(X[1000:], X[1000:, 0]) > 0.9


def test_the_process_that_compiles_fits_the_same_model_as_later_ones(tmp_path):
    script = """
from sklearn.datasets import make_friedman1
from shallownets import TabularRegressor

X, y = make_friedman1(1000, 32, noise=1, random_state=0)
print(TabularRegressor(2, random_state=0).fit(X, y).predict(X[:20]).tolist())
"""
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, later = (subprocess.check_output([sys.executable, "-c", script], env=env) for _ in range(2))
    assert list(tmp_path.rglob("*.nbc"))
    assert first == later
