import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from estimators.tables import held_out_score, table
from shallownets import SLFNClassifier, SLFNRegressor
from shallownets.fitting.solvers import PATIENCE, SOLVERS

every_solver = pytest.mark.parametrize("solver", [name for name in SOLVERS if name != "linear"])


@every_solver
@pytest.mark.parametrize("activation", ["logistic", "tanh", "relu"])
def test_each_solver_fits_a_plain_network(solver, activation):
    X, y = table(400)
    X, y = (10 * X + 3).astype(np.float32), np.column_stack([y, 100 * X[:, 2]])
    model = SLFNRegressor(12, solver=solver, activation=activation, alpha=0.01, random_state=0)
    assert held_out_score(model, X, y) > 0.9
    assert (model.solver_, model.activation_, model.alpha_) == (solver, activation, 0.01)
    assert model.n_iter_ == len(model.loss_curve_)
    assert model.loss_curve_[-1] < model.loss_curve_[0]
    Z = X @ model.hidden_weights_[:-1] + model.hidden_weights_[-1]
    H = {"logistic": 1 / (1 + np.exp(-Z)), "tanh": np.tanh(Z), "relu": np.maximum(Z, 0)}[activation]
    np.testing.assert_allclose(
        model.predict(X), H @ model.output_weights_[:-1] + model.output_weights_[-1], atol=0.01
    )


@every_solver
def test_verbose_and_max_iter_are_honoured(solver, capsys):
    X, y = table(60)
    model = SLFNRegressor(4, solver=solver, max_iter=3, random_state=0).fit(X, y)
    assert model.n_iter_ == 3
    assert capsys.readouterr() == ("", "")
    model.set_params(verbose=True).fit(X, y)
    assert any(f"training {solver}" in line and "3/3" in line for line in capsys.readouterr().err.split("\r"))


@pytest.mark.parametrize("solver", ["adam", "cg", "lbfgs", "lm"])
def test_early_stopping_ends_an_overfitting_run(solver):
    X, y = table(200, 8)
    y += np.random.default_rng(1).standard_normal(200)
    model = SLFNRegressor(10, solver=solver, alpha=1e-4, max_iter=200, early_stopping=True, random_state=0)
    model.fit(X, y)
    assert model.n_iter_ == np.argmin(model.validation_curve_) + 1 + PATIENCE < 200
    assert model.status_ == "converged"


@pytest.mark.parametrize("solver", ["usa", "adam"])
@pytest.mark.parametrize("step", [1e3, 1e38])
def test_divergence_is_blamed_on_the_step(solver, step):
    X, y = table(100)
    with pytest.warns(ConvergenceWarning, match="learning_rate"):
        model = SLFNRegressor(8, solver=solver, learning_rate=step, max_iter=4, random_state=0).fit(X, y)
    assert model.status_ == "diverged"


@every_solver
@pytest.mark.filterwarnings("error")
def test_nothing_to_learn(solver):
    X, y = table(30)
    model = SLFNRegressor(4, solver=solver, random_state=0)
    np.testing.assert_allclose(model.fit(X, np.full(30, 7.0)).predict(X), 7, atol=0.02)
    np.testing.assert_allclose(model.fit(np.ones_like(X), y).predict(X), y.mean(), atol=0.1)


def test_auto_fits_a_noiseless_function_to_five_digits():
    X = np.random.default_rng(0).uniform(-10, 10, (2000, 1))
    y = np.sinc(X[:, 0] / np.pi)
    model = SLFNRegressor(30, random_state=0).fit(X[:1000], y[:1000])
    assert model.solver_ == "lm"
    assert np.sqrt(np.mean((model.predict(X[1000:]) - y[1000:]) ** 2)) < 1e-5


def test_auto_trains_for_longer_on_an_intricate_target():
    X = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
    assert held_out_score(SLFNClassifier(random_state=0), X, np.sin(6 * X[:, 0]) * np.sin(6 * X[:, 1])) > 0.9


def redundant_table():
    rng = np.random.default_rng(0)
    causes, faint = rng.standard_normal((24_000, 4)), rng.standard_normal((24_000, 48))
    return causes @ rng.standard_normal((4, 48)) + 0.02 * faint, causes, faint


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_redundant_columns_cost_no_accuracy(container):
    X, causes, _ = redundant_table()
    model = SLFNClassifier(32, random_state=0)
    assert held_out_score(model, container(X[:6000]), causes[:6000, 0]) > 0.98


def test_the_reduction_is_dropped_if_it_loses_the_signal():
    X, _, faint = redundant_table()
    assert held_out_score(SLFNClassifier(32, random_state=0), X, faint[:, 0] - faint[:, 1]) > 0.85


def test_more_columns_than_rows():
    X, _ = table(200, 1500)
    y = np.arange(200) % 2
    X[:, :100] += y[:, None]
    assert held_out_score(SLFNClassifier(random_state=0), X, y) > 0.95


def test_lm_refuses_a_network_too_large_for_it():
    with pytest.raises(ValueError, match="Lower n_hidden"):
        SLFNRegressor(2000, solver="lm").fit(*table(30))
