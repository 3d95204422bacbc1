import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime, minimize
from sklearn.linear_model import LogisticRegression, Ridge

from plain_slfn import value_and_gradient
from shallownets.fitting import adam_kernel
from shallownets.fitting.levenberg_marquardt import curvature
from shallownets.fitting.model import Network, Settings, mean_loss
from shallownets.fitting.noise import InputNoise
from shallownets.fitting.problem import Problem
from shallownets.fitting.projected import DecayedObjective
from shallownets.fitting.solvers import run


def planted(rows=40, noise=0.0):
    rng = np.random.default_rng(0)
    X, W = rng.standard_normal((rows, 2)), rng.standard_normal((3, 3))
    T = np.tanh(X @ W[:-1] + W[-1]) @ rng.standard_normal((3, 2)) + noise * rng.standard_normal((rows, 2))
    return Problem(X, T, rng.uniform(0.5, 1.5, rows)), W


@pytest.mark.parametrize("activation", adam_kernel.ACTIVATION_CODES)
@pytest.mark.parametrize("widths", [(), (4,), (1, 3)])
@pytest.mark.parametrize("dense", [True, False])
def test_adams_gradient_matches_finite_differences(activation, widths, dense):
    rng = np.random.default_rng(0)
    X = (rng.standard_normal((6, 3)) * (rng.random((6, 3)) < 0.7)).astype(np.float32)
    T = np.eye(4, dtype=np.float32)[[0, 1, 2, 3, 1, 2]]
    T[0, 1] = widths == (1, 3)
    weights = np.linspace(0.5, 1.5, 6, dtype=np.float32)
    state = np.zeros((4, 20 + 24), np.float32)
    state[0] = 0.7 * rng.standard_normal(44)

    def loss(values):
        output = np.vstack([values[20:40].reshape(4, 5).T, values[40:]])
        network = Network(values[:20].reshape(4, 5), output, activation)
        return mean_loss(network.outputs(X.astype(float)), Problem(X, T, weights, widths))

    code, batches = adam_kernel.ACTIVATION_CODES[activation], np.arange(6)[None]
    shared = T, weights, np.array(widths, np.int64), code, batches, np.zeros(1, np.float32), np.float32(0)
    if dense:
        total = adam_kernel.dense_steps(
            state, X, *shared, np.zeros(3, np.float32), np.zeros((1, 6, 2), np.int64)
        )
    else:
        rows = sparse.csr_array(X)
        matrix = rows.indptr.astype(np.int64), rows.indices, rows.data
        total = adam_kernel.sparse_steps(state, *matrix, *shared, np.ones(3, np.float32))
    assert total / 6 == pytest.approx(loss(state[0].astype(float)), rel=1e-4)
    np.testing.assert_allclose(state[1], approx_fprime(state[0].astype(float), loss), atol=2e-4)


def test_the_decayed_gradient_matches_finite_differences():
    problem, W = planted(noise=0.3)
    objective = DecayedObjective(problem.X, problem.T, 0.2, "tanh", problem.weights)
    expected = approx_fprime(W.ravel(), lambda values: objective.at(values.reshape(W.shape)).loss)
    np.testing.assert_allclose(value_and_gradient(objective, W)[1].ravel(), expected, atol=1e-4)


def test_the_curvature_is_the_hessian_where_the_fit_is_exact():
    problem, W = planted()
    objective = DecayedObjective(problem.X, problem.T, 0.0, "tanh", problem.weights)
    hessian = approx_fprime(
        W.ravel(), lambda values: value_and_gradient(objective, values.reshape(3, 3))[1].ravel()
    )
    found = curvature(objective, objective.at(W), np.sqrt(problem.weights))
    np.testing.assert_allclose(2 * found, hessian, atol=1e-4)


@pytest.mark.parametrize("solver", ["lm", "lbfgs"])
def test_second_order_solvers_descend_to_where_scipy_finds_nothing_lower(solver):
    problem, _ = planted(200, noise=0.1)
    result = run(problem, Settings(solver, 3, "tanh", alpha=0.1, max_iter=500), seed=0)
    assert (np.diff(result.losses) <= 0).all()
    objective = DecayedObjective(problem.X, problem.T, 0.1, "tanh", problem.weights)
    polished = minimize(lambda values: objective.at(values.reshape(3, 3)).loss, result.network.hidden.ravel())
    assert result.losses[-1] == pytest.approx(polished.fun / 2 / problem.weights.sum(), rel=0.01)


def test_noise_follows_each_class_own_spread():
    rng = np.random.default_rng(0)
    label = np.arange(200) % 2
    X = 100 * rng.standard_normal((200, 1)) * np.eye(2)[label]  # Each class varies along its own axis.
    noise = InputNoise(Problem(X, label[:, None] * 1.0, np.ones(200), (1,)), 0.5, rng)
    added = noise.table[noise.offsets(np.arange(200))[..., None] + np.arange(2)].sum(axis=1)
    assert added[np.arange(200), 1 - label].std() == pytest.approx(0.5, rel=0.2)
    assert 5 < added[np.arange(200), label].std() < 60


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_linear_solver_is_scikit_learns_ridge_or_logistic_regression(classes):
    rows, _ = planted(200, noise=0.5)
    X, y = rows.X, rows.T[:, 0]
    if classes:
        y = np.digitize(y, np.quantile(y, np.arange(1, classes) / classes))
        T = np.eye(classes)[y][:, classes == 2 :]
        rows = Problem(X, T, rows.weights, (T.shape[1],))
        expected = LogisticRegression(C=1 / 3, tol=1e-8).fit(X, y, rows.weights).decision_function(X)
    else:
        expected = Ridge(3).fit(X, rows.T, rows.weights).predict(X)
    found = run(rows, Settings("linear", 6, "relu", alpha=3), seed=0).network.outputs(X)
    found -= found.mean(axis=1, keepdims=True) * (classes == 3)
    np.testing.assert_allclose(found.squeeze(), expected, atol=5e-3)
