"""The Pi-Sigma estimators, as their users meet them."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeCV
from sklearn.metrics import log_loss
from sklearn.metrics import root_mean_squared_error as rmse
from sklearn.model_selection import train_test_split
from sklearn.utils.estimator_checks import parametrize_with_checks

from shallownets import PiSigmaClassifier, PiSigmaRegressor
from shallownets.datasets.products import parity, planted_product
from shallownets.pisigma.penalties import PENALTIES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
NOISE = 0.05


def planted(seed=0, **options):
    return planted_product(np.random.default_rng(seed), **{"factors": 3, "features": 5} | options)


def regressor(**options):
    return PiSigmaRegressor(random_state=0, **options)


def classifier(**options):
    return PiSigmaClassifier(random_state=0, **options)


@parametrize_with_checks(
    [
        PiSigmaRegressor(),
        PiSigmaClassifier(),
        PiSigmaRegressor(2, solver="online", epochs=200),
        PiSigmaClassifier(2, solver="online", epochs=200),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("factors", [2, 3, 4])
def test_finds_the_planted_size(factors):
    X, y, X_test, y_test = planted(factors=factors)
    model = regressor().fit(X, y)
    assert model.n_units_ == len(model.products_[0].factors) == factors
    assert rmse(y_test, model.predict(X_test)) < 1.2 * NOISE
    assert regressor(alpha=model.alpha_).fit(X, y).n_units_ == factors


def test_removes_irrelevant_features():
    X, y, X_test, _ = planted(irrelevant=10)
    model = regressor(select_features=True).fit(X, y)
    assert model.get_support(indices=True).tolist() == [0, 1, 2, 3, 4]
    np.testing.assert_array_equal(model.predict(X_test), model.predict(X_test * model.get_support()))


def test_selects_among_more_features_than_rows():
    X = np.random.default_rng(0).standard_normal((100, 400))
    model = regressor(select_features=True).fit(X, X[:, :3] @ [1, -2, 3] + 0.1 * np.sin(np.arange(100)))
    assert model.get_support(indices=True).tolist() == [0, 1, 2]


def test_reaches_the_papers_tolerance_on_its_function():
    x = np.linspace(-2, 2, 101)
    X, y = np.c_[x, x * x], x * np.cos(np.pi * x / 2)
    assert np.sum((regressor().fit(X, y).predict(X) - y) ** 2) / 2 < 1e-4


@pytest.mark.parametrize("bits", [3, 4, 5, 6])
def test_parity_of_zeros_and_ones(bits):
    X = parity(np.random.default_rng(0), bits)[0] > 0
    model = classifier(n_units=bits).fit(X, X.sum(axis=1) % 2)
    assert model.score(X, X.sum(axis=1) % 2) == 1
    assert model.n_units_ == bits


def test_plain_targets_get_plain_models():
    X, _, X_test, _ = planted(rows=300)
    noise = np.random.default_rng(1).standard_normal(300)
    model = regressor().fit(X, np.c_[np.full(300, 0.1), noise, X @ np.arange(5) + 7])
    assert model.n_units_.tolist() == [0, 0, 1]
    wanted = np.c_[np.full(300, 0.1), np.full(300, noise.mean()), X_test @ np.arange(5) + 7]
    np.testing.assert_allclose(model.predict(X_test), wanted, atol=1e-6)


def test_keeps_up_with_ridge_on_a_real_table():
    X, X_test, y, y_test = train_test_split(*load_diabetes(return_X_y=True), random_state=0)
    assert regressor().fit(X, y).score(X_test, y_test) > RidgeCV().fit(X, y).score(X_test, y_test) - 0.02


def test_unscaled_constant_and_duplicated_columns():
    X, y, X_test, y_test = planted()

    def spoil(X):
        return np.c_[X * [1e-6, 1, 1e6, 1, 1] + [0, 1e5, 0, 0, -3], X[:, 0], np.full(len(X), 4)]

    model = regressor().fit(spoil(X), 1e4 * y + 1e6)
    assert rmse(1e4 * y_test + 1e6, model.predict(spoil(X_test))) < 1.2e4 * NOISE
    assert not model.get_support()[-1]


def test_a_fill_value_does_not_spoil_the_fit():
    X, y, X_test, y_test = planted()
    X[0, 0], X[1, 3] = 9.9e36, -9999
    assert rmse(y_test, regressor().fit(X, y).predict(X_test)) < 1.2 * NOISE


def test_finds_a_product_among_more_features_than_rows():
    X, y, X_test, y_test = planted(factors=2, rows=300, irrelevant=400)
    model = regressor(select_features=True).fit(X, y)
    assert (model.n_units_, model.get_support().sum()) == (2, 5)
    assert rmse(y_test, model.predict(X_test)) < 1.2 * NOISE


def test_large_sparse_input():
    X = sparse.random_array((3000, 1200), density=0.01, format="csr", random_state=0)
    y = X @ np.random.default_rng(0).standard_normal(1200)
    assert regressor().fit(X[:2500], y[:2500]).score(X[2500:], y[2500:]) > 0.9


def test_as_many_units_as_rows():
    X, X_test, y, y_test = train_test_split(
        *load_breast_cancer(return_X_y=True), train_size=100, random_state=0
    )
    assert classifier(n_units=100).fit(X, y).score(X_test, y_test) > 0.9


def test_huge_float32_inputs_give_probabilities():
    X, y = load_iris(return_X_y=True)
    chances = classifier().fit(np.float32(X), y).predict_proba(np.float32([[1e4] * 4, [-1e4] * 4]))
    np.testing.assert_allclose(chances.sum(axis=1), 1)


@pytest.mark.parametrize("solver", ["prune", "online"])
def test_probabilities_beat_the_priors(solver):
    X, X_test, y, y_test = train_test_split(*load_iris(return_X_y=True), random_state=0)
    model = classifier(solver=solver).fit(X, y)
    assert model.n_units_.shape == (3,)
    assert log_loss(y_test, model.predict_proba(X_test)) < np.log(3) / 2


def test_probabilities_stay_near_the_priors_on_wide_noise():
    X, y = np.random.default_rng(0).standard_normal((400, 300)), np.arange(400) % 2
    assert log_loss(y[100:], classifier().fit(X[:100], y[:100]).predict_proba(X[100:])) < 1.1 * np.log(2)


def test_the_formula_gives_the_predictions():
    X, y, _, _ = planted(rows=300)
    table = pd.DataFrame(X * 50 + 200, columns=["mass", "flow rate", "class", "b", "c"])
    model = regressor().fit(table, 1000 * y - 30)
    np.testing.assert_allclose(table.eval(model.formula()), model.predict(table), atol=1e-6)
    with pytest.raises(ValueError, match="order"):
        model.predict(table.iloc[:, ::-1])


def test_the_formula_gives_each_classes_logit():
    X, y = load_iris(return_X_y=True)
    model = classifier().fit(X, y)
    logits = [eval(line, {f"x{i}": X[:, i] for i in range(4)}) for line in model.formula().splitlines()]
    np.testing.assert_allclose(np.transpose(logits), model.decision_function(X), atol=1e-6)


def test_a_rounded_formula_is_short():
    x = np.arange(10.0)[:, None]
    assert regressor().fit(x, np.full(10, -2.5)).formula(3) == "-2.5"
    assert regressor().fit(x, 1 - 2 * x.ravel()).formula(3) == "-8 - 2 * (x0 - 4.5)"


def test_the_online_solver_keeps_every_unit_and_honours_weights():
    X, y, X_test, y_test = planted(factors=2, rows=300)
    y[:100] = 1
    model = regressor(n_units=2, solver="online").fit(X, y, np.where(np.arange(300) < 100, 1e-6, 1))
    assert model.n_units_ == 2
    assert rmse(y_test, model.predict(X_test)) < 1.2 * NOISE


def test_divergence_is_blamed_on_the_step():
    X, y, _, _ = planted(rows=100)
    with pytest.warns(ConvergenceWarning, match="learning_rate"):
        model = regressor(solver="online", learning_rate=10).fit(X, y)
    assert model.status_ == "diverged"
    np.testing.assert_allclose(model.predict(X), y.mean())


@pytest.mark.parametrize("solver", ["prune", "online"])
@pytest.mark.parametrize("verbose", [False, True])
def test_verbose(solver, verbose, capsys):
    regressor(solver=solver, verbose=verbose, epochs=10).fit(*planted(rows=30)[:2])
    assert ("units" in capsys.readouterr().out) == verbose


@pytest.mark.parametrize(
    "options",
    [
        {"n_units": 0},
        {"penalty": "lasso"},
        {"alpha": -1},
        {"solver": "adam"},
        {"learning_rate": 0},
        {"select_features": True, "penalty": "l2"},
        {"select_features": True, "solver": "online"},
    ],
)
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        regressor(**options).fit(*planted(rows=30)[:2])


def test_a_pickle_predicts_the_same_in_a_new_process():
    X, y, _, _ = planted(rows=100)
    model = regressor().fit(X, y)
    code = "import sys, pickle as p; m, X = p.load(sys.stdin.buffer); p.dump(m.predict(X), sys.stdout.buffer)"
    done = subprocess.run([sys.executable, "-c", code], input=pickle.dumps((model, X)), capture_output=True)
    np.testing.assert_allclose(pickle.loads(done.stdout), model.predict(X))


@pytest.mark.parametrize("name", ["inf", "dose_\u00b5g", "peak\namps"])
def test_a_name_that_pandas_would_misread_is_refused_with_a_way_out(name):
    table = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (100, 2)), columns=[name, "größe (m)"])
    model = regressor().fit(table, table.prod(axis=1))
    with pytest.raises(ValueError, match="names="):
        model.formula()
    assert name in model.formula(digits=2)
    renamed = table.rename(columns={name: "other"})
    np.testing.assert_allclose(
        renamed.eval(model.formula(names=renamed.columns)), table.prod(axis=1), atol=1e-5
    )


def test_the_online_solver_takes_a_penalty_object():
    X, y, _, _ = planted(factors=2, rows=50)
    by_name, by_object = (
        regressor(n_units=2, solver="online", epochs=20, penalty=penalty).fit(X, y).predict(X)
        for penalty in ("l2", PENALTIES["l2"])
    )
    np.testing.assert_array_equal(by_name, by_object)
