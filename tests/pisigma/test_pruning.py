"""The pruning solver and its parts, against planted answers, SciPy and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import least_squares
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV

from shallownets.datasets.products import gabor, parity, planted_product
from shallownets.pisigma.penalties import PENALTIES
from shallownets.pisigma.product import Product, ProductPoint, Rows
from shallownets.pisigma.pruning import PruningSolver
from shallownets.pisigma.pruning.criterion import Candidate
from shallownets.pisigma.pruning.linear import linear
from shallownets.pisigma.pruning.marquardt import Descent
from shallownets.pisigma.pruning.shrinkage import shrink

pytestmark = pytest.mark.filterwarnings("error")


def rows_of(X, y, weights=None):
    weights = np.ones(len(y)) if weights is None else weights
    return Rows(np.vstack([X.T, np.ones(len(y))]), y, weights / weights.sum(), weights.sum())


def known_product(rng, units, inputs, rows, noise=0.05):
    factors = rng.standard_normal((units, inputs + 1))
    factors /= np.linalg.norm(factors, axis=1, keepdims=True)
    X = rng.standard_normal((rows, inputs))
    return factors, X, Product(factors, 1, 0.3).predict(X) + noise * rng.standard_normal(rows)


def test_descent_reaches_scipys_weighted_minimum():
    rng = np.random.default_rng(0)
    factors, X, y = known_product(rng, 3, 4, 200)
    weights, start = rng.uniform(0.1, 2, 200), factors + 0.1 * rng.standard_normal(factors.shape)

    def errors(p):
        return (p[0] + (np.c_[X, np.ones(200)] @ p[1:].reshape(3, 5).T).prod(axis=1) - y) * np.sqrt(weights)

    reference = least_squares(errors, np.append(0, start))
    point = Descent(rows_of(X, y, weights), start).run(50, 1e-9)
    assert point.mse == pytest.approx(2 * reference.cost / weights.sum(), rel=1e-6)


def test_descent_by_conjugate_gradients_recovers_a_wide_product():
    rng = np.random.default_rng(0)
    factors, X, y = known_product(rng, 2, 120, 1000, noise=0)
    point = Descent(rows_of(X, y), factors + 0.05 * rng.standard_normal(factors.shape)).run(50, 1e-6)
    np.testing.assert_allclose(point.factors, factors, atol=1e-5)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 999), st.integers(1, 4), st.integers(1, 4), st.integers(1, 30))
def test_a_step_never_raises_the_error(seed, units, inputs, count):
    rng = np.random.default_rng(seed)
    factors, X, y = known_product(rng, units, inputs, count, noise=1)
    descent = Descent(rows_of(X, y), factors)
    for _ in range(5):
        before = descent.point.mse
        descent.step(np.zeros(factors.shape))
        assert descent.point.mse <= before
    assert np.mean((descent.point.product().predict(X) - y) ** 2) == pytest.approx(
        descent.point.mse, abs=1e-9
    )


def test_the_expected_error_is_near_that_of_leaving_each_row_out():
    factors, X, y = known_product(np.random.default_rng(0), 3, 2, 60)
    point = Descent(rows_of(X, y), factors).run(50, 1e-9)
    misses = [
        Descent(rows_of(np.delete(X, i, 0), np.delete(y, i)), point.factors)
        .run(50, 1e-9)
        .product()
        .predict(X)[i]
        for i in range(60)
    ] - y
    assert Candidate.at(point, rows_of(X, y)).error == pytest.approx(np.mean(misses**2), rel=0.1)


@pytest.mark.parametrize("inputs", [20, 150])
def test_one_unit_is_ridge_regression(inputs):
    rng = np.random.default_rng(0)
    _, X, y = known_product(rng, 1, inputs, 300, noise=0.3)
    ours = linear(rows_of(X[:100], y[:100]), rng).product.predict(X[100:])
    theirs = RidgeCV(np.logspace(-3, 4, 30)).fit(X[:100], y[:100]).predict(X[100:])
    assert np.std(ours - y[100:]) < 1.1 * np.std(theirs - y[100:])
    nearest = least_squares(
        lambda log: Ridge(np.exp(log[0])).fit(X[:100], y[:100]).predict(X[100:]) - ours, [2]
    )
    np.testing.assert_allclose(nearest.fun, 0, atol=1e-3)


def test_noise_with_about_as_many_inputs_as_rows_is_not_interpolated():
    rng = np.random.default_rng(0)
    for _ in range(40):
        X, y = rng.standard_normal((250, 49)), rng.standard_normal(50)
        assert np.std(linear(rows_of(X[:50], y), rng).product.predict(X[50:])) < 1


@pytest.mark.parametrize("penalty", ["group_lasso", "smooth_group_lasso", "l12", "smooth_l12"])
def test_the_penalty_alone_removes_surplus_units_and_keeps_those_through_the_origin(penalty):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((500, 4))
    rows = rows_of(X, X[:, 0] * X[:, 1] + 0.05 * rng.standard_normal(500))
    start = np.eye(5)[[0, 1, 4, 4, 4]] + 0.05 * rng.standard_normal((5, 5))
    pruned = shrink(rows, ProductPoint(rows, start).product(), PENALTIES[penalty], 1e-4, select_inputs=False)
    assert pruned.n_units == 2
    assert np.std(pruned.predict(X) - rows.y) < 0.06
    assert np.count_nonzero(pruned.factors[:, :-1]) == (8 if PENALTIES[penalty].grouped else 2)


def test_the_penalty_joins_a_linear_target_that_is_split_over_units():
    rng = np.random.default_rng(0)
    _, X, y = known_product(rng, 1, 4, 500)
    start = Product(np.c_[0.1 * rng.standard_normal((4, 4)), np.ones(4)], 1, 0)
    pruned = shrink(rows_of(X, y), start, PENALTIES["group_lasso"], 1e-4, select_inputs=False)
    assert pruned.n_units == 1
    np.testing.assert_allclose(pruned.predict(X), LinearRegression().fit(X, y).predict(X), atol=0.02)


def test_the_path_runs_from_every_unit_to_none_in_the_order_asked_for():
    rng = np.random.default_rng(0)
    X, y, _, _ = planted_product(rng, factors=3, features=5)
    kept = X.copy(), y.copy()
    path = PruningSolver(X, y, rng).path([1e-3, 0, 10])
    assert [fit.product.n_units for fit in path] == [3, 6, 0]
    np.testing.assert_allclose(path[2].product.predict(X), y.mean())
    np.testing.assert_equal((X, y), kept)


def test_l2_shrinks_and_removes_nothing():
    rng = np.random.default_rng(0)
    X, y, X_test, y_test = planted_product(rng, factors=2, features=5)
    solver = PruningSolver(X, y, rng, penalty="l2", n_units=4)
    best, strong = solver.best().product, solver.path([1.0])[0].product
    assert best.n_units == strong.n_units == 4
    assert np.std(best.predict(X_test) - y_test) < 0.06
    assert np.std(strong.predict(X)) < np.std(best.predict(X)) / 2


@pytest.mark.parametrize(("X", "y"), [(np.ones((3, 2)), np.ones(4)), (np.full((3, 2), np.nan), np.ones(3))])
def test_bad_input(X, y):
    with pytest.raises(ValueError, match="X"):
        PruningSolver(X, y, np.random.default_rng(0))


def test_generated_problems():
    rng = np.random.default_rng(0)
    X, y, X_test, _ = parity(rng, 3)
    assert len(np.unique(X, axis=0)) == len(X_test) == 8
    np.testing.assert_array_equal(y < 0, (X < 0).sum(axis=1) % 2)
    _, _, X_test, y_test = gabor(rng)
    assert X_test[0].tolist() == [-0.5, -0.5]
    assert y_test[0] == pytest.approx(np.exp(-1) / (2 * np.pi * 0.25))
    X, y, _, _ = planted_product(rng, factors=1, features=2, irrelevant=3)
    assert LinearRegression().fit(X[:, :2], y).score(X[:, :2], y) == pytest.approx(1 - 0.05**2, abs=5e-4)
