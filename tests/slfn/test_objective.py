import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_limits

import plain_slfn as plain
from plain_slfn import value_and_gradient
from shallownets.slfn.objective import Objective


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    rows=st.integers(1, 60) | st.just(9000),
    features=st.integers(1, 6),
    units=st.integers(1, 20),
    ridge=st.sampled_from([1e-10, 1e-3, 1.0]),
    activation=st.sampled_from(list(plain.FUNCTIONS)),
)
def test_loss_and_outputs_match_plain_least_squares(rows, features, units, ridge, activation):
    X, T, W = plain.problem(rows, features, units)
    point = Objective(X, T, ridge, activation).at(W)
    U, loss = plain.solution(X, T, W, ridge, activation)
    H = plain.hidden(X, W, activation)
    assert point.loss == pytest.approx(loss, rel=1e-7)
    assert_allclose(H @ point.output_weights, H @ U, atol=1e-6)


@pytest.mark.parametrize("activation", plain.FUNCTIONS)
@pytest.mark.parametrize("ridge", [0, 0.1])
@pytest.mark.parametrize("weighted", [False, True])
def test_gradient_matches_finite_differences(activation, ridge, weighted):
    X, T, W = plain.problem()
    objective = Objective(X, T, ridge, activation, np.linspace(0, 3, len(X)) if weighted else None)
    steps = 1e-6 * np.eye(W.size).reshape(-1, *W.shape)
    differences = [(objective.at(W + step).loss - objective.at(W - step).loss) / 2e-6 for step in steps]
    assert_allclose(value_and_gradient(objective, W)[1].ravel(), differences, atol=1e-5)


def test_gradient_at_an_earlier_point_is_not_stale():
    X, T, W = plain.problem()
    objective = Objective(X, T, 0.1)
    expected, earlier = plain.gradient(X, T, W, 0.1), objective.at(W)
    W *= 2
    assert objective.at(W).loss != earlier.loss
    assert_allclose(objective.gradient(earlier), expected, atol=1e-9)


@pytest.mark.parametrize("ridge", [0, 0.1])
def test_whole_sample_weights_repeat_rows(ridge):
    X, T, W = plain.problem(rows=9000)
    counts = np.arange(len(X)) % 3
    weighted = value_and_gradient(Objective(X, T, ridge, sample_weight=counts), W)
    repeated = value_and_gradient(Objective(X.repeat(counts, 0), T.repeat(counts, 0), ridge), W)
    assert weighted[0] == pytest.approx(repeated[0])
    assert_allclose(weighted[1], repeated[1], atol=1e-7)


@pytest.mark.parametrize("kind", [scipy.sparse.csr_array, scipy.sparse.csc_matrix, np.asfortranarray])
def test_storage_of_the_inputs_does_not_matter(kind):
    X, T, W = plain.problem(rows=9000)
    X[X < 0] = 0
    gradient = value_and_gradient(Objective(kind(X), T, 0.1), W)[1]
    assert_allclose(gradient, plain.gradient(X, T, W, 0.1), atol=1e-7)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-6), (np.float64, 1e-12)])
def test_moments_are_the_products_of_hidden_outputs_targets_and_ones(dtype, tolerance):
    X, T, W = plain.problem(rows=9000)
    weights = np.linspace(0, 2, len(X))
    A = plain.with_ones(np.hstack([plain.hidden(X, W), T]))
    moments = Objective(X, T, sample_weight=weights).moments(W, dtype)
    assert_allclose(moments.products, A.T @ (weights[:, None] * A), rtol=0, atol=tolerance * len(X))


# A ridge of 1e-10 lets float64 use directions that are below the rounding of a float32 H.
@pytest.mark.parametrize(("ridge", "tolerance"), [(1e-3, 1e-4), (1e-6, 1e-3), (1e-10, 0.1)])
@pytest.mark.parametrize("features", [1, 2, 20])
def test_float32_is_accurate_however_ill_conditioned_the_units_are(features, ridge, tolerance):
    X, T, W = plain.problem(rows=9000, features=features, units=60, dtype=np.float32)
    point = Objective(X, T, ridge).at(W)
    assert point.output_weights.dtype == np.float32
    assert point.loss == pytest.approx(plain.solution(X, T, W, ridge)[1], rel=tolerance)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_no_ridge_gives_the_pseudo_inverse_of_repeated_units(dtype):
    X, T, W = plain.problem(dtype=dtype)
    U = Objective(X, T, 0).at(np.hstack([W, W])).output_weights
    assert_allclose(U, np.vstack([plain.solution(X, T, W, 0)[0] / 2] * 2), atol=1e-3)


def test_without_gradients_the_hidden_outputs_are_never_held():
    X, T, W = plain.problem(rows=200_000, units=64)
    objective = Objective(X, T, 0.1, gradients=False)
    with threadpool_limits(2):
        tracemalloc.start()
        objective.at(W)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 200_000 * 64 * 8 / 4
