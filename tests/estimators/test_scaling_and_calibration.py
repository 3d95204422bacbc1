import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit

from shallownets.estimators.rows import make_problem
from shallownets.fitting.calibration import calibrate, sample_weights
from shallownets.scaling import Scaling, input_scalings

quick = settings(derandomize=True, deadline=None, max_examples=25)


@quick
@given(st.integers(1, 40), st.integers(1, 6), st.floats(0, 1), st.booleans())
def test_a_folded_layer_on_raw_inputs_equals_the_layer_on_scaled_ones(rows, columns, density, as_sparse):
    rng = np.random.default_rng(rows)
    X = rng.normal(5, 10, (rows, columns)) * (rng.random((rows, columns)) < density)
    X = sparse.csr_array(X) if as_sparse else X
    scaling, layer = Scaling.of_inputs(X), rng.standard_normal((columns + 1, 3))
    folded = scaling.fold(layer)
    np.testing.assert_allclose(
        X @ folded[:-1] + folded[-1], scaling.transform(X) @ layer[:-1] + layer[-1], atol=1e-9
    )


def test_scales_of_typical_columns():
    X = np.random.default_rng(0).normal(7, 3, (50_000, 4))
    X[::100, 1] = 1e9
    X[:, 2] = np.arange(len(X)) == 12_345
    X[:, 3] = 0.1
    standard, robust = input_scalings(X)
    for bell, _, rare, constant in (standard.scale, robust.scale):
        assert (bell, rare, constant) == (pytest.approx(3, rel=0.1), pytest.approx(1), np.inf)
    assert standard.scale[1] == pytest.approx(X[:, 1].std(), rel=0.2)
    assert robust.scale[1] < 6


@quick
@given(st.lists(st.integers(0, 4), min_size=3, max_size=30).filter(any), st.integers(2, 5), st.booleans())
def test_folds_share_out_the_observations_and_a_weight_makes_none(counts, n_folds, discrete):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(len(counts), 2)).astype(float) if discrete else rng.random((len(counts), 2))
    weighted = make_problem(X, X[:, :1], np.array(counts, float))
    copies = rng.permutation(X.repeat(counts, axis=0))
    repeated = make_problem(copies, copies[:, :1], np.ones(len(copies)))
    distinct = np.count_nonzero(counts)
    assert weighted.observations.sum() == distinct
    if discrete or distinct <= 5:
        assert repeated.observations.sum() == sum(counts)
    else:
        np.testing.assert_array_equal(weighted.X, repeated.X)
        np.testing.assert_array_equal(weighted.weights, repeated.weights)
    np.testing.assert_array_equal(sum(repeated.folds(n_folds, n_folds, rng)), repeated.observations)


def test_calibration_recovers_planted_logits_from_a_sample():
    rng = np.random.default_rng(0)
    scores = rng.standard_normal((200_000, 1))
    T = (rng.random(scores.shape) < expit(2 * scores - 6)).astype(float)
    weights = sample_weights(T, np.ones(len(T)), (1,))
    rows = np.flatnonzero(weights)
    assert len(rows) < 2500
    (slope,), (offset,) = calibrate(scores[rows], T[rows], weights[rows], (1,))
    assert (slope, offset) == (pytest.approx(2, abs=0.25), pytest.approx(-6, abs=0.4))
