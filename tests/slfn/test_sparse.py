import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse
import scipy.special
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import plain_slfn as plain
from shallownets import slfn
from shallownets.slfn import inputs, sparse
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
    if sparse.suits_one_pass(W):
        fenced[2:-2] = np.nan
        sparse.multiply_in_one_pass(np.ascontiguousarray(X), W, fenced[2:-2])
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


@pytest.mark.parametrize(("gain", "function"), [(1, np.tanh), (0.5, scipy.special.expit)])
def test_the_compiled_activations_are_good_to_float32s_rounding(gain, function):
    Z = np.float32([[*np.linspace(-25, 25, 20_001), -np.inf, np.inf, np.nan]])
    expected = function(Z.astype(float))
    sparse.add_and_squash(Z, np.zeros_like(Z[0]), np.float32(gain))
    assert_allclose(Z, expected, atol=4e-7)


def test_one_generic_cache_serves_processors_with_and_without_avx512(tmp_path):
    code = """
import sys, numpy as np
from numba.core import codegen
codegen.get_host_cpu_features = lambda: sys.argv[1]
from shallownets.slfn import inputs, sparse
X = np.random.default_rng(0).integers(3, size=(100, 70)).astype(np.float32)
print((sparse.multiply(sparse.compress(X), X.T, np.empty((100, 100), np.float32)) == X @ X.T).all())
"""
    env = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    for features in ("+avx2", "+avx2,+avx512f"):
        assert subprocess.check_output([sys.executable, "-c", code, features], env=env).strip() == b"True"


def test_blas_takes_over_if_the_kernel_fails(mostly_zeros, monkeypatch):
    X, _, W = mostly_zeros
    monkeypatch.setattr(sparse, "compress", None)
    monkeypatch.setattr(inputs, "_kernel_works", inputs._kernel_works.__wrapped__)
    with pytest.warns(UserWarning, match="Using BLAS"):
        assert_allclose(slfn.predict(X, W, np.eye(70)), plain.hidden(X, W), atol=1e-5)
