import subprocess
import sys
from contextlib import suppress
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from threadpoolctl import threadpool_info, threadpool_limits

import plain_slfn as plain
from shallownets import slfn
from shallownets.slfn.line_search import CURVATURE, DECREASE, LinePoint, wolfe
from shallownets.slfn.methods import METHODS
from shallownets.slfn.objective import Objective

pytestmark = pytest.mark.filterwarnings("error")


def test_elm_solves_once_and_keeps_the_hidden_weights():
    X, T, W = plain.problem()
    fit = slfn.train(X, T, W, "elm", ridge=0.1)
    U, loss = plain.solution(X, T, W, 0.1)
    assert_array_equal(fit.weights, W)
    assert_allclose(fit.output_weights, U)
    assert_allclose(fit.loss, [loss])
    assert fit.status == "converged"


@pytest.mark.parametrize("ridge", [0, 0.1])
def test_usa_matches_the_equations(ridge):
    X, T, W = plain.problem()
    fit = slfn.train(X, T, W, "usa", iterations=5, ridge=ridge, step=1e-3)
    for loss in fit.loss[1:]:
        W = W - 1e-3 * plain.gradient(X, T, W, ridge)
        assert loss == pytest.approx(plain.solution(X, T, W, ridge)[1])
    assert_allclose(fit.weights, W)
    assert (len(fit.loss), fit.status) == (6, "max_iterations")


@pytest.mark.parametrize("method", ["cg", "sd"])
def test_steps_follow_the_directions_of_the_equations(method):
    X, T, W = plain.problem()
    path = [slfn.train(X, T, W, method, iterations=count, ridge=0.1).weights for count in range(6)]
    direction, previous = 0, np.inf
    for before, after in pairwise(path):
        gradient = plain.gradient(X, T, before, 0.1)
        direction = np.sum(gradient**2) / previous * direction * (method == "cg") - gradient
        previous = np.sum(gradient**2)
        step = after - before
        assert_allclose(step / np.linalg.norm(step), direction / np.linalg.norm(direction), atol=1e-7)


@pytest.mark.parametrize("line_search", ["armijo", "halving"])
def test_backtracking_takes_the_steps_of_a_plain_loop(line_search):
    X, T, W = plain.problem()
    fit = slfn.train(X, T, W, iterations=12, ridge=0.1, line_search=line_search)
    direction, previous, solves = 0, np.inf, 1
    decrease = plain.solution(X, T, W, 0.1)[1] / 4
    for _ in range(12):
        gradient, loss = plain.gradient(X, T, W, 0.1), plain.solution(X, T, W, 0.1)[1]
        direction, previous = np.sum(gradient**2) / previous * direction - gradient, np.sum(gradient**2)
        direction = direction if np.sum(direction * gradient) < 0 else -gradient
        slope = np.sum(direction * gradient)
        step, solves = 1.0 if line_search == "halving" else -decrease / slope, solves + 1
        while (tried := plain.solution(X, T, W + step * direction, 0.1)[1]) >= loss + 1e-4 * step * slope:
            parabola = -slope * step**2 / (2 * (tried - loss - slope * step))
            step = step / 2 if line_search == "halving" else np.clip(parabola, step / 10, step / 2)
            solves += 1
        W, decrease = W + step * direction, -step * slope
    assert_allclose(fit.weights, W, atol=1e-5)
    assert (fit.solves, fit.gradients) == (solves, 12)
    assert solves > 13


def test_armijo_s_search_follows_the_scale_of_the_targets():
    X, T, W = plain.problem()
    large, small = (slfn.train(X, scale * T, W, line_search="armijo") for scale in (1, 1e-6))
    assert_allclose(small.weights, large.weights, atol=1e-5)


@pytest.mark.parametrize("lookahead", [False, True])
def test_accelerated_usa_matches_the_equations(lookahead):
    X, T, W = plain.problem()
    fit = slfn.train(X, T, W, partial(METHODS["ausa"], lookahead=lookahead), 6, 0.1, 1e-3)
    Y, m = W, 1
    for _ in range(6):
        previous, W, following = W, Y - 1e-3 * plain.gradient(X, T, Y, 0.1), (1 + np.sqrt(1 + 4 * m**2)) / 2
        Y, m = W + (m - 1) / following * (W - previous), following
    assert_allclose(fit.weights, Y if lookahead else W, atol=1e-8)
    assert fit.solves == (7 if lookahead else 12)


@pytest.mark.parametrize("limit", [1, 2, 9, 10])
def test_a_run_keeps_its_last_point_within_max_solves(limit):
    whole, cut = (slfn.train(*plain.problem(), max_solves=most) for most in (None, limit))
    kept = np.sum(whole.solves_so_far <= limit)
    assert (cut.status, cut.solves) == ("max_solves", whole.solves_so_far[kept - 1])
    assert list(cut.loss) == list(whole.loss[:kept])
    assert_allclose(cut.weights, slfn.train(*plain.problem(), iterations=kept - 1).weights)


@pytest.mark.parametrize("limit", [{"max_solves": 20}, {"max_seconds": 0.05}])
def test_a_limit_ends_a_solver_that_never_yields_again(limit):
    def stubborn(objective, point, step):
        yield objective.at(0.5 * point.weights)
        while True:
            with suppress(Exception):
                objective.at(point.weights)

    fit = slfn.train(*plain.problem(), stubborn, **limit)
    assert (len(fit.loss), fit.solves) == (2, 2)
    assert fit.status in (*limit, "diverged")


def test_a_solver_gets_the_seed_s_generator_and_may_add_units():
    def grow(objective, point, step, rng):
        while True:
            point = objective.at(np.c_[point.weights, rng.uniform(-1, 1, len(point.weights))])
            yield point

    X, T, W = plain.problem()
    fit = slfn.train(X, T, W, grow, iterations=3, ridge=0.1, rng=7)
    W = np.c_[W, np.random.default_rng(7).uniform(-1, 1, (3, len(W))).T]
    assert_allclose(fit.weights, W)
    assert fit.loss[-1] == pytest.approx(plain.solution(X, T, W, 0.1)[1])


def test_an_activation_of_one_s_own_needs_no_slope_in_terms_of_its_value():
    def sine(z):
        return np.sin(z), np.cos(z)

    X, T, W = plain.problem()
    objective = Objective(X, T, 0.1, sine)
    expected = approx_fprime(W.ravel(), lambda flat: objective.at(flat.reshape(W.shape)).loss, 1e-7)
    assert_allclose(objective.gradient(point := objective.at(W)).ravel(), expected, rtol=1e-3, atol=1e-3)
    outputs = slfn.predict(X, W, point.output_weights, sine)
    assert_allclose(outputs, np.sin(X @ W[:-1] + W[-1]) @ point.output_weights)


def returns_the_point(objective, point, step):
    return point
    yield


@pytest.mark.parametrize(
    "solver", [lambda _, point, step: point, lambda _, point, step: iter([point.weights]), returns_the_point]
)
def test_a_solver_that_gives_the_wrong_thing_is_told_what_to_yield(solver):
    with pytest.raises(TypeError, match=r"yield objective\.at\(weights\)"):
        slfn.train(*plain.problem(), solver)


def test_solves_and_gradients_are_counted():
    fits = [slfn.train(*plain.problem(), method, iterations=7, step=1e-3) for method in ("elm", "usa")]
    assert [(fit.solves, fit.gradients) for fit in fits] == [(1, 0), (8, 7)]


@pytest.mark.parametrize("first_step", [1e-9, 1e-4, 1e-2, 1, 1e3])
def test_line_search_meets_the_strong_wolfe_conditions(first_step):
    X, T, W = plain.problem()
    objective, gradient = Objective(X, T, 0.1), plain.gradient(X, T, W, 0.1)
    start = LinePoint(0.0, objective.at(W), -np.sum(gradient**2), gradient)
    step = wolfe(objective, start, -gradient, first_step).step
    assert (
        plain.solution(X, T, W - step * gradient, 0.1)[1] < start.point.loss + DECREASE * step * start.slope
    )
    assert abs(np.sum(plain.gradient(X, T, W - step * gradient, 0.1) * gradient)) <= -CURVATURE * start.slope


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    rows=st.integers(1, 80),
    units=st.integers(1, 30),
    scale=st.sampled_from([0, 1e-3, 1, 255, 1e4]),
    ridge=st.sampled_from([0, 1e-10, 1e-3, 1]),
    dtype=st.sampled_from([np.float32, np.float64]),
    activation=st.sampled_from(list(plain.FUNCTIONS)),
)
def test_loss_never_rises_under_cg(rows, units, scale, ridge, dtype, activation):
    X, T, W = plain.problem(rows, 3, units, dtype=dtype)
    fit = slfn.train(scale * X, T, W, "cg", iterations=6, ridge=ridge, activation=activation)
    assert (np.diff(fit.loss) <= 0).all()
    assert fit.status != "diverged"
    assert np.isfinite(slfn.predict(scale * X, fit.weights, fit.output_weights, activation)).all()
    assert fit.weights.dtype == fit.output_weights.dtype == dtype


@pytest.mark.parametrize(("ridge", "rmse"), [(0, 1e-5), (1e-10, 1e-3)])
def test_sinc_is_fitted_at_a_condition_number_above_1e12(ridge, rmse):
    rng = np.random.default_rng(0)
    X, W = rng.uniform(-10, 10, (5000, 1)), rng.uniform(-1, 1, (2, 30))
    assert np.linalg.cond(plain.hidden(X, W)) > 1e12
    fit = slfn.train(X, np.sin(X) / X, W, "cg", iterations=3, ridge=ridge)
    error = slfn.predict(X, fit.weights, fit.output_weights) - np.sin(X) / X
    assert np.sqrt(np.mean(error**2)) < rmse


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("step", [1e6, 1e38, 1e308])
def test_a_huge_step_diverges_quietly(dtype, step):
    X, T, W = plain.problem(features=1, dtype=dtype)
    fit = slfn.train(X, T, W, "usa", step=step)
    assert fit.status == "diverged"
    assert np.isfinite(fit.loss).all()
    assert np.isfinite(slfn.predict(X, fit.weights, fit.output_weights)).all()


@pytest.mark.parametrize("method", METHODS)
def test_arguments_stay_unchanged_and_progress_is_reported(method):
    arguments = plain.problem()
    for array in arguments:
        array.flags.writeable = False
    calls = []
    fit = slfn.train(*arguments, method, iterations=3, step=1e-3, callback=lambda *call: calls.append(call))
    assert calls == list(enumerate(fit.loss))[1:]
    assert len(fit.seconds) == len(fit.loss)
    assert not np.shares_memory(fit.weights, arguments[2])


def test_threads_change_neither_the_result_nor_the_blas_limit():
    X, T, W = plain.problem(rows=9000, features=40, units=120, dtype=np.float32)

    def fitted_outputs():
        fit = slfn.train(X, T, W, iterations=2)
        return slfn.predict(X, fit.weights, fit.output_weights)

    with threadpool_limits(1):
        expected = fitted_outputs()
    with threadpool_limits(3):
        before = threadpool_info()
        assert_array_equal(fitted_outputs(), expected)
        assert threadpool_info() == before


@pytest.mark.parametrize("activation", plain.FUNCTIONS)
@pytest.mark.parametrize("rows", [1, 9000])
def test_predict_matches_the_equations(activation, rows):
    X, _, W = plain.problem(rows)
    U = np.arange(24.0).reshape(8, 3)
    assert_allclose(slfn.predict(X, W, U, activation), plain.hidden(X, W, activation) @ U, atol=1e-12)


def spoiled(array, value):
    array = array.copy()
    array[-1, -1] = value
    return array


X, T, W = plain.problem()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": spoiled(X, np.nan)}, "X holds NaN"),
        ({"X": spoiled(X, np.inf), "weights": 0 * W}, "X holds NaN or infinity"),
        ({"T": spoiled(T, np.inf)}, "T holds"),
        ({"T": 1e200 * T}, "overflows"),
        ({"weights": spoiled(W, np.nan)}, "weights holds"),
        ({"X": X[:, 0]}, "X must have shape"),
        ({"X": X[:0]}, "X must have shape"),
        ({"T": T[1:]}, "T must be a matrix of 200 rows"),
        ({"weights": W[1:]}, "weights must be a matrix of 6 rows"),
        ({"sample_weight": -np.ones(200)}, "negative"),
        ({"ridge": -1}, "ridge"),
        ({"iterations": -1}, "iterations"),
        ({"method": "usa"}, "needs a step"),
        ({"method": "newton"}, "elm, usa, ausa, cg"),
        ({"activation": "sine"}, "logistic, tanh, relu"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        slfn.train(**{"X": X, "T": T, "weights": W, **change})


def test_small_problems_import_no_heavy_library():
    code = (
        "import sys; from shallownets import slfn; slfn.warm_up([[1.0, 0.0]]);"
        "print(*{'numba', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


def test_a_blas_that_is_loaded_later_is_held_to_one_thread_too():
    code = """
from shallownets.slfn import threads, warm_up
from threadpoolctl import threadpool_info, threadpool_limits
warm_up([[1.0]])
import scipy.linalg
with threadpool_limits(2), threads.one_blas_thread():
    print(*(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"))
"""
    assert set(subprocess.check_output([sys.executable, "-c", code], text=True).split()) <= {"1"}
