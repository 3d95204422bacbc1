import numpy as np
import pytest
from sklearn import linear_model

from shallownets.fitting.ridge import Ridge
from shallownets.slfn.objective import Objective


def ridge_problem(rows, units):
    rng = np.random.default_rng(0)
    X, W = rng.standard_normal((rows, 5)), rng.standard_normal((6, units))
    T = np.sin(X[:, :2]) + 0.5 * rng.standard_normal((rows, 2))
    return Ridge(Objective(X, T, activation="tanh").moments(W), units), np.tanh(X @ W[:-1] + W[-1]), T


@pytest.mark.parametrize(("units", "alpha"), [(8, 0.5), (60, 0.5), (60, 1e-11)])
def test_left_out_outputs_equal_refits(units, alpha):
    ridge, H, T = ridge_problem(20, units)
    refits = [
        linear_model.Ridge(alpha, solver="svd").fit(H[others], T[others]).predict(H[~others])[0]
        for others in ~np.eye(20, dtype=bool)
    ]
    np.testing.assert_allclose(ridge.left_out(alpha, H, T, np.ones(20)), refits, atol=1e-3)


@pytest.mark.parametrize("units", [10, 40, 200])
def test_the_chosen_ridge_has_about_the_least_leave_one_out_error(units):
    ridge, H, T = ridge_problem(40, units)

    def error(alphas):
        return -linear_model.RidgeCV(alphas).fit(H, T).best_score_

    least = error(np.geomspace(1e-4, 1e5, 100))
    assert error([ridge.by_leave_one_out(H, T, np.ones(40), np.ones(40))]) < 1.01 * least
    assert error([ridge.by_generalised_cross_validation(40)]) < 1.1 * least
