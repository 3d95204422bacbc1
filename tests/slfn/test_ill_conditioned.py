"""The pseudo-inverse's gradient where H is nearly singular, against 60-digit arithmetic."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

import plain_slfn as plain
from plain_slfn import value_and_gradient
from shallownets import slfn
from shallownets.slfn.objective import Objective
from shallownets.slfn.qr import TallQR, factorise

SMOOTH = {
    "sinc": lambda x: np.sinc(x / np.pi),
    "damped cosine": lambda x: np.exp(-((x / 6) ** 2)) * np.cos(x),
    "runge": lambda x: 1 / (1 + (x / 3) ** 2),
}


@mpmath.workdps(60)
def exact_gradient(x, y, W, ridge):
    exact = np.vectorize(mpmath.mpf)
    X, y = exact(np.c_[x, np.ones(len(x))]), exact(y)
    H = 1 / (1 + np.vectorize(mpmath.exp)(-X @ exact(W)))
    gram = mpmath.matrix((H.T @ H).tolist()) + ridge * mpmath.eye(W.shape[1])
    U = np.array(mpmath.lu_solve(gram, mpmath.matrix((H.T @ y).tolist())).tolist())[:, 0]
    return (2 * X.T @ (H * (1 - H) * np.outer(H @ U - y, U))).astype(float)


@pytest.mark.parametrize("ridge", [0, 1e-18])
@pytest.mark.parametrize("copies", [1, 100], ids=["one block", "several blocks"])
@pytest.mark.parametrize("units", [6, 14, 20, 24])
def test_the_gradient_is_as_exact_as_the_rounding_of_h_allows(units, copies, ridge):
    rng = np.random.default_rng(units)
    x, W = rng.uniform(-10, 10, 200), rng.uniform(-1, 1, (2, units))
    X, T = np.tile(x, copies)[:, None], np.tile(SMOOTH["sinc"](x), copies)[:, None]
    expected = copies * exact_gradient(x, T[:200, 0], W, ridge / copies)
    found = value_and_gradient(Objective(X, T, ridge), W)[1]
    condition = np.linalg.cond(plain.hidden(X, W, "logistic"))
    assert np.linalg.norm(found - expected) < (1e-9 + 1e-15 * condition) * np.linalg.norm(expected)


def test_a_repeated_unit_shares_its_gradient():
    X, T, W = plain.problem()
    single = value_and_gradient(Objective(X, T), W)[1]
    doubled = value_and_gradient(Objective(X, T), np.c_[W, W[:, 0]])[1]
    assert_allclose(doubled[:, 0] + doubled[:, -1], single[:, 0], atol=1e-8)


@pytest.mark.parametrize("function", SMOOTH.values(), ids=SMOOTH)
def test_cg_halves_elm_s_error_under_the_pseudo_inverse(function):
    ratios = []
    for seed in range(100, 110):
        rng = np.random.default_rng(seed)
        (X, X_test), W = rng.uniform(-10, 10, (2, 5000, 1)), rng.uniform(-1, 1, (2, 30))
        fits = [slfn.train(X, function(X), W, method, iterations=10, ridge=0) for method in ("cg", "elm")]
        errors = [slfn.predict(X_test, fit.weights, fit.output_weights) - function(X_test) for fit in fits]
        ratios.append(np.linalg.norm(errors[0]) / np.linalg.norm(errors[1]))
    assert np.exp(np.mean(np.log(ratios))) < 0.5, ratios


@pytest.mark.parametrize("heights", [[9], [2], [7, 2, 8], [1, 1, 2, 6]])
def test_the_blockwise_factors_multiply_back(heights):
    blocks = [np.random.default_rng(height).normal(size=(height, 5)) for height in heights]
    qr = TallQR(map(factorise, blocks), keep_q=True)
    assert_allclose(np.vstack(qr.q_times(qr.R)), np.vstack(blocks), atol=1e-13)


def test_on_sinc_armijo_s_cg_beats_usa_for_about_the_same_work():
    fits, ratios = [], []
    for seed in range(100, 125):
        rng = np.random.default_rng(seed)
        (X, X_test), W = rng.uniform(-10, 10, (2, 5000, 1)), rng.uniform(-1, 1, (2, 30))
        options = {"iterations": 10, "ridge": 0, "step": 1e4, "line_search": "armijo"}
        both = [slfn.train(X, SMOOTH["sinc"](X), W, method, **options) for method in ("cg", "usa")]
        outputs = [slfn.predict(X_test, fit.weights, fit.output_weights) for fit in both]
        cg, usa = (np.linalg.norm(each - SMOOTH["sinc"](X_test)) for each in outputs)
        fits.append(both[0])
        ratios.append(cg / usa)
    assert np.median([fit.solves for fit in fits]) <= 1.4 * both[1].solves
    assert np.mean(np.log(ratios)) < 0
    assert np.mean([fit.status == "stalled" for fit in fits]) <= 0.2
