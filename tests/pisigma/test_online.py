"""The paper's solver against its equations, written out plainly."""

import os
import subprocess
import sys
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import chisquare

from shallownets import pisigma
from shallownets.pisigma.penalties import PENALTIES, Penalty

A = 0.3


def f(t):
    return np.where(abs(t) >= A, abs(t), -(t**4) / (8 * A**3) + 3 * t**2 / (4 * A) + 3 * A / 8)


def df(t):
    return np.where(abs(t) >= A, np.sign(t), -(t**3) / (2 * A**3) + 3 * t / (2 * A))


def norms(w):
    return np.linalg.norm(w, axis=1, keepdims=True)


def over(top, bottom):
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom != 0)


EQUATIONS = {
    "none": (lambda w: 0, lambda w: 0 * w),
    "l2": (lambda w: np.sum(w**2), lambda w: 2 * w),
    "l12": (lambda w: np.sum(abs(w) ** 0.5), lambda w: over(np.sign(w), 2 * abs(w) ** 0.5)),
    "group_lasso": (lambda w: np.sum(norms(w)), lambda w: over(w, norms(w))),
    "smooth_l12": (lambda w: np.sum(f(w) ** 0.5), lambda w: df(w) / (2 * f(w) ** 0.5)),
    "smooth_group_lasso": (lambda w: np.sum(f(norms(w))), lambda w: over(df(norms(w)) * w, norms(w))),
}
G = {
    "identity": (lambda z: z, lambda z: 1),
    "tanh": (np.tanh, lambda z: np.cosh(z) ** -2),
    "logistic": (expit, lambda z: expit(z) * expit(-z)),
}
CASES = [(name, "identity") for name in EQUATIONS] + [("group_lasso", "tanh"), ("l2", "logistic")]


def problem(seed=0, rows=12, units=3, inputs=4):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.uniform(-1, 1, (rows, inputs - 1)), -np.ones(rows)]
    w = rng.uniform(-1, 1, (units, inputs))
    w[0] *= 0.1  # inside the smoothed corner
    return X, rng.uniform(0, 1, rows), w


def energy(X, y, w, penalty, activation, lam):
    return np.sum((y - G[activation][0](np.prod(X @ w.T, axis=1))) ** 2) / 2 + lam * EQUATIONS[penalty][0](w)


def plain_epoch(X, y, w, penalty, activation, lam, eta):
    g, dg = G[activation]
    for x, target in zip(X, y, strict=True):
        z = np.prod(w @ x)
        others = np.array([np.prod(np.delete(w @ x, k)) for k in range(len(w))])
        w = w - eta * (
            (g(z) - target) * dg(z) * np.outer(others, x) + lam / len(X) * EQUATIONS[penalty][1](w)
        )
    return w


def assert_follows_equations(X, y, w, penalty, activation):
    options = {"penalty": penalty, "activation": activation, "lam": 0.05}
    fit = pisigma.train_online(X, y, w, eta=0.02, epochs=4, tol=0, smoothing=A, **options)
    path = [w]
    for _ in range(4):
        path.append(plain_epoch(X, y, path[-1], eta=0.02, **options))
    np.testing.assert_allclose(fit.weights, path[-1], atol=1e-10)
    np.testing.assert_allclose(fit.loss, [energy(X, y, v, **options) for v in path])
    np.testing.assert_allclose(fit.data_loss, [energy(X, y, v, "none", activation, 0) for v in path])
    assert fit.status == "max_iterations"


@pytest.mark.parametrize(("penalty", "activation"), CASES)
@pytest.mark.parametrize("first_unit", [1, 0])
def test_follows_the_equations(penalty, activation, first_unit):
    X, y, w = problem()
    w[0] *= first_unit
    assert_follows_equations(X, y, w, penalty, activation)


def test_the_rate_falls_from_one_epoch_to_the_next():
    X, y, w = problem()
    fit = pisigma.train_online(X, y, w, lam=0.05, eta=0.02, eta_decay=0.5, epochs=4, tol=0)
    for eta in (0.02, 0.02 / 1.5, 0.01, 0.008):
        w = plain_epoch(X, y, w, "group_lasso", "identity", 0.05, eta)
    np.testing.assert_allclose(fit.weights, w, atol=1e-12)


@pytest.mark.parametrize(("batch_size", "momentum"), [(None, 0), (5, 0.9), (1, 0.5), (99, 0.5)])
def test_a_batch_s_step_is_the_sum_of_its_rows_steps_and_momentum_carries_it_on(batch_size, momentum):
    X, y, w = problem()
    options = {"lam": 0.05, "eta": 0.01, "epochs": 3, "tol": 0}
    fit = pisigma.train_online(X, y, w, batch_size=batch_size, momentum=momentum, **options)
    velocity, size = 0, batch_size or len(y)
    for start in 3 * list(range(0, len(y), size)):
        rows = range(len(y))[start : start + size]
        moved = [plain_epoch(X[[m]], y[[m]], w, "group_lasso", "identity", 0.05 / len(y), 0.01) for m in rows]
        velocity = momentum * velocity - sum(w - each for each in moved)
        w = w + velocity
    np.testing.assert_allclose(fit.weights, w, atol=1e-12)


def test_each_shuffled_epoch_takes_any_order_with_the_same_chance():
    X, y, start = problem(rows=3)
    orders, ends = list(map(list, permutations(range(3)))), []
    for first, second in product(orders, orders):
        w = plain_epoch(X[first], y[first], start, "group_lasso", "identity", 0.05, 0.2)
        ends.append(plain_epoch(X[second], y[second], w, "group_lasso", "identity", 0.05, 0.2))
    options = {"lam": 0.05, "eta": 0.2, "epochs": 2, "tol": 0, "shuffle": True}
    fits = [pisigma.train_online(X, y, start, rng=seed, **options).weights for seed in range(720)]
    distances = abs(np.array(fits)[:, None] - ends).max(axis=(2, 3))
    assert distances.min(axis=1).max() < 1e-12
    assert chisquare(np.bincount(distances.argmin(axis=1), minlength=36)).pvalue > 0.01
    np.testing.assert_array_equal(pisigma.train_online(X, y, start, rng=0, **options).weights, fits[0])


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 5), st.integers(1, 6))
def test_follows_the_equations_at_any_shape(seed, rows, units, inputs):
    assert_follows_equations(*problem(seed, rows, units, inputs), "group_lasso", "identity")


@pytest.mark.parametrize(("penalty", "activation"), [(name, "identity") for name in PENALTIES] + CASES[-2:])
def test_gradient_norm_matches_finite_differences(penalty, activation):
    X, y, w = problem()

    def start(v):
        options = {"penalty": penalty, "activation": activation, "smoothing": A}
        return pisigma.train_online(X, y, v.reshape(w.shape), lam=0.5, epochs=0, **options)

    gradient = approx_fprime(w.ravel(), lambda v: start(v).loss[0])
    assert start(w).grad_norm[0] == pytest.approx(np.linalg.norm(gradient), rel=1e-5)


def test_the_unrolled_loop_of_long_runs_gives_the_same_numbers():
    X, y, w = problem(rows=101, inputs=3)
    short, long = (pisigma.train_online(X, y, w, epochs=epochs) for epochs in (100, 5000))
    np.testing.assert_array_equal(short.loss, long.loss[:101])


def test_stops_at_the_first_loss_under_tol_and_keeps_its_arguments():
    X, _, w = problem()
    y, start = pisigma.predict(X, w), w + 0.1
    fit = pisigma.train_online(X, y, start, penalty="none", eta=0.05)
    assert fit.status == "converged"
    assert fit.loss[-1] < 1e-4 <= fit.loss[:-1].min()
    np.testing.assert_array_equal(start, w + 0.1)


@pytest.mark.filterwarnings("error")
def test_divergence_is_a_status():
    X, y, w = problem()
    fit = pisigma.train_online(X, y, w, eta=100)
    assert fit.status == "diverged"
    assert np.isfinite(fit.loss[:-1]).all()
    assert not np.isfinite(pisigma.predict(X, fit.weights)).any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("activation", G)
def test_huge_sums_in_float32(activation):
    X = np.float32([[1e4], [-1e4]])
    outputs = pisigma.predict(X, [[1]], activation)
    assert outputs.dtype == np.float32
    np.testing.assert_allclose(outputs, G[activation][0](X[:, 0]))


def test_trains_in_float32():
    X, y, w = problem()
    single, double = (pisigma.train_online(X.astype(t), y, w, epochs=50) for t in (np.float32, np.float64))
    assert single.weights.dtype == np.float32
    np.testing.assert_allclose(single.weights, double.weights, atol=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": np.full((12, 4), np.nan)}, "NaN"),
        ({"y": np.full(12, np.inf)}, "infinity"),
        ({"y": np.zeros(5)}, "one target for each row"),
        ({"weights": np.ones((3, 2))}, "must be"),
        ({"penalty": "lasso"}, "group_lasso"),
        ({"activation": "relu"}, "tanh"),
        ({"eta": -1}, "eta"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ValueError, match=message):
        pisigma.train_online(**dict(zip(("X", "y", "weights"), problem(), strict=True)) | change)


def test_a_second_process_loads_the_compiled_loop():
    pisigma.train_online([[1.0]], [1.0], [[1.0]], epochs=1)
    code = "from shallownets import pisigma; pisigma.train_online([[1.0]], [1.0], [[1.0]], epochs=1)"
    env = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
    log = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True).stdout
    assert "data loaded" in log
    assert "data saved" not in log


def halved(t):
    return t / 2


def scaled_square(t, a, factor):
    return factor * halved(t) * t, factor * t


def test_a_plain_function_with_a_helper_and_a_parameter_is_a_penalty():
    rng = np.random.default_rng(0)
    X, y, start = rng.normal(size=(20, 3)), rng.normal(size=20), rng.uniform(-1, 1, (2, 3))
    own, built_in = (
        pisigma.train_online(X, y, start, penalty=penalty, lam=lam, epochs=20)
        for penalty, lam in [(Penalty(scaled_square, False, (6,)), 1), ("l2", 3)]
    )
    np.testing.assert_allclose(own.loss, built_in.loss, rtol=1e-12)
