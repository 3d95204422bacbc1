import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import plain_slfn as plain
from shallownets import slfn
from shallownets.slfn import sparse
from shallownets.slfn.inputs import skips_zeros


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    rows=st.integers(1, 40),
    depth=st.integers(1, 70),
    units=st.integers(1, 200),
    density=st.sampled_from([0, 0.1, 1]),
    dtype=st.sampled_from([np.float32, np.float64]),
    order=st.sampled_from("CF"),
)
def test_product_is_exact_on_integers_and_stays_in_bounds(rows, depth, units, density, dtype, order):
    rng = np.random.default_rng(0)
    X = (rng.integers(-9, 9, (rows, depth)) * (rng.random((rows, depth)) < density)).astype(dtype, order)
    W = rng.integers(-9, 9, (depth, units)).astype(dtype)
    fenced = np.full((rows + 4, units), np.nan, dtype)
    sparse.multiply(sparse.compress(X), W, fenced[2:-2])
    assert_array_equal(fenced[2:-2], X @ W)
    assert np.isnan(fenced[[0, 1, -2, -1]]).all()


@pytest.fixture(scope="module")
def mostly_zeros():
    X, T, W = plain.problem(rows=16_400, features=256, units=70, dtype=np.float32)
    X[X < 1.2] = 0
    return X, T, W / 4


@pytest.mark.parametrize("storage", ["memory map", "csr", "float64"])
def test_training_through_the_kernel_matches_the_equations(mostly_zeros, storage, tmp_path):
    X, T, W = mostly_zeros
    np.save(tmp_path / "X.npy", X)
    stored = {
        "memory map": lambda: np.load(tmp_path / "X.npy", mmap_mode="r"),
        "csr": lambda: scipy.sparse.csr_array(X),
        "float64": lambda: X.astype(np.float64),
    }[storage]()
    assert skips_zeros(stored)
    fit = slfn.train(stored, T, W, "usa", iterations=2, step=1e-2)
    for _ in range(2):
        W = W - 1e-2 * plain.gradient(X, T, W, 1e-3)
    assert_allclose(fit.weights, W, atol=1e-4)
    outputs = slfn.predict(stored, fit.weights, fit.output_weights)
    assert_allclose(outputs, plain.hidden(X, W) @ fit.output_weights, atol=1e-4)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_the_kernel_does_not_skip_what_is_not_finite(mostly_zeros, value):
    X, T, W = (array.copy() for array in mostly_zeros)
    X[-1, -1] = value
    with pytest.raises(ValueError, match="X holds"):
        slfn.train(X, T, W, "elm")
