"""A user's method is scored for what it does, or refused. Jobs are carried out in this process."""

import sys

import numpy as np
import pandas as pd
import pytest

from shallownets.common.errors import InputError
from shallownets.experiments.comparison import notices
from shallownets.experiments.penalties import penalty_from
from shallownets.jobs.code import reference_to
from shallownets.pisigma.penalties import PENALTIES

X = np.random.default_rng(0).uniform(1, 4, 80).round(3)
VALUES = pd.DataFrame({"x": X, "y": np.log(X) + np.random.default_rng(1).normal(0, 0.05, 80)})
CLASSES = VALUES.assign(y=np.where(X > 2.5, "yes", "no"))


def study(methods, task="regression", **keys):
    settings = {
        "csv": "data.csv",
        "target": "y",
        "task": task,
        "n_hidden": [4],
        "iterations": 3,
        "ridge": 1e-3,
    }
    own = settings | {"algorithms": list(methods)} | keys
    return {"seeds": 1, "include": ["own"], "methods": methods, "experiments": {"own": own}}


IN_PLACE = """
import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

def changed(X, in_place):
    X = X if in_place else X.copy()
    X += 2
    return X

def make(classifies, in_place, tol):
    class Shifting(LogisticRegression if classifies else Ridge):
        def fit(self, X, y):
            super().fit(changed(X, in_place), y.copy())
            if in_place:
                y[:] = 0
            return self
        def predict(self, X):
            return super().predict(changed(X, in_place))
        if classifies:
            def predict_proba(self, X):
                return super().predict_proba(changed(X, in_place))
    return Shifting(tol=tol)
"""


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("classifies", [False, True])
def test_a_method_that_works_in_place_scores_as_one_that_copies(train, raw, classifies):
    method = {"estimator": "lab.py:make", "raw": raw, "params": {"classifies": classifies}}
    method |= {"grid": {"in_place": [True, False]}, "tune": {"tol": [1e-4, 1e-5]}}
    config = study({"m": method}, "classification" if classifies else "regression")
    runs = train("study", config, IN_PLACE, data=CLASSES if classifies else VALUES)
    changing, copying = (row for _, row in runs.query("algorithm != 'linear'").iterrows())
    assert changing["train_score"] == copying["train_score"]
    assert changing["test_score"] == copying["test_score"]
    assert changing["test_score"] > 0.8 if classifies else changing["test_score"] < 0.1
    np.testing.assert_equal(changing["predictions"], copying["predictions"])


SOLVERS = """
import numpy as np
from shallownets.slfn.objective import Objective

def honest(objective, point, step):
    while True:
        point = objective.at(point.weights - step * objective.gradient(point))
        yield point

def reuses_its_array(objective, point, step):
    while True:
        point.weights[:] -= step * objective.gradient(point)
        point = objective.at(point.weights)
        yield point

def both_layers(objective, point, step):
    U = 0.999 * point.output_weights
    H = 1 / (1 + np.exp(-(objective.X @ point.weights[:-1] + point.weights[-1])))
    loss = np.sum((H @ U - objective.T) ** 2) + objective.ridge * np.sum(U**2)
    yield point._replace(output_weights=U, loss=loss)

def in_place(objective, point, step):
    while True:
        point.weights[:] -= 0.5
        yield point

def tanh(objective, point, step):
    yield Objective(objective.X, objective.T, objective.ridge, "tanh").at(point.weights)

def rescales(objective, point, step):
    objective.X *= 3
    yield objective.at(point.weights)

def boasts(objective, point, step):
    yield point._replace(loss=0.9 * point.loss)

def nan(objective, point, step):
    point.weights[:] = np.nan
    yield objective.at(point.weights)

def told(objective, point, step, iterations=100, *, ridge, n_hidden):
    assert (iterations, ridge, n_hidden) == (3, objective.ridge, 4)
    yield point

def third(objective, point, iterations):
    yield point
"""


def solving(*names, **keys):
    return study({name: {"solver": f"lab.py:{name}"} for name in names}, **keys)


@pytest.mark.parametrize("name", ["in_place", "tanh", "rescales", "boasts"])
@pytest.mark.parametrize("ridge", [0, 1e-3])
def test_a_solver_whose_network_lacks_the_loss_that_it_reported_is_refused(train, name, ridge):
    with pytest.raises(InputError, match=f"{name} reported a loss of"):
        train("study", solving(name, ridge=ridge), SOLVERS, data=VALUES)


@pytest.mark.parametrize(
    "keys",
    [{}, {"ridge": 0, "n_hidden": [30, 100]}, {"csv": None, "dataset": "digits", "ridge": 0, "step": 1e-3}],
    ids=["plain", "ill-conditioned", "float32"],
)
def test_honest_solvers_pass_that_check(train, keys):
    runs = train("study", solving("honest", "reuses_its_array", **keys), SOLVERS, data=VALUES)
    scores = runs.sort_values("n_hidden").groupby("algorithm")["test_score"].agg(list)
    assert scores["honest"] == scores["reuses_its_array"]


def test_a_solver_may_set_the_output_weights_itself(train):
    runs = train("study", solving("both_layers"), SOLVERS, data=VALUES)
    assert runs.set_index("algorithm")["test_score"]["both_layers"] < 0.1


def test_a_solver_gets_the_experiment_s_settings_that_it_names_or_is_refused(train):
    runs = train("told", solving("told"), SOLVERS, data=VALUES)
    assert runs.set_index("algorithm")["iterations_run"]["told"] == 1
    with pytest.raises(InputError, match="`iterations` would get the step"):
        train("third", solving("third"), SOLVERS, data=VALUES)


ESTIMATORS = """
import numpy as np
from sklearn.base import BaseEstimator

class Constant(BaseEstimator):
    def __init__(self, value=0, chance=0.5, columns=1):
        self.value, self.chance, self.columns = value, chance, columns
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self
    def predict(self, X):
        return np.full((len(X), self.columns), np.nan if self.value is None else self.value)
    def predict_proba(self, X):
        return np.full((len(X), 2), self.chance)

def nan():
    return Constant(None)
"""


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ({"estimator": "sklearn.linear_model:Ridge"}, "m predicts values that are not among the classes"),
        ({"params": {"value": -1}}, "not among the classes"),
        ({"params": {"value": 2}}, "not among the classes"),
        ({"params": {"columns": 2}}, "one value for each row"),
        ({"params": {"chance": 1}}, "do not sum to 1"),
    ],
)
def test_answers_that_are_no_classes_or_probabilities_are_refused(train, method, message):
    config = study({"m": {"estimator": "lab.py:Constant"} | method}, "classification")
    with pytest.raises(InputError, match=message):
        train("study", config, ESTIMATORS, data=CLASSES)


@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize("family", ["solver", "estimator"])
def test_a_method_that_gives_nan_has_diverged_and_the_console_says_so(train, task, family):
    lab, data = SOLVERS if family == "solver" else ESTIMATORS, VALUES if task == "regression" else CLASSES
    run = train("study", study({"m": {family: "lab.py:nan"}}, task), lab, data=data).set_index("algorithm")
    assert run["status"]["m"] == "diverged"
    assert np.isnan(run["test_score"]["m"]) == (family == "estimator")
    assert list(notices.of_runs(train.study.jobs.values())) == ["own: m diverged or gave NaN in 1 of 1 run."]


WORKERS = """
import multiprocessing, time
from sklearn.dummy import DummyRegressor

def burn(connection):
    while time.process_time() < 0.2:
        pass
    connection.send("done")
    connection.recv()

class Busy(DummyRegressor):
    def fit(self, X, y):
        for ends in (True, False):
            ours, theirs = multiprocessing.Pipe()
            worker = multiprocessing.get_context("fork").Process(target=burn, args=[theirs], daemon=True)
            worker.start()
            ours.recv()
            if ends:
                ours.send("end")
                worker.join()
        Busy.left = worker
        return super().fit(X, y)
"""


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_cpu_time_of_workers_is_counted_whether_they_have_ended_or_not(train):
    runs = train("study", study({"m": {"estimator": "lab.py:Busy"}}), WORKERS, data=VALUES)
    worker = sys.modules["lab"].Busy.left
    worker.terminate()
    worker.join()
    assert runs.set_index("algorithm")["cpu_seconds"]["m"] > 0.35


@pytest.fixture
def penalty(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def made(body, parameters="", **options):
        file = tmp_path / "curves.py"
        file.write_text(f"from math import *\n\ndef curve(t, a{parameters}):\n    return {body}\n")
        return penalty_from(f"{file}:curve", False, {}, **options)

    yield made
    sys.modules.pop("curves", None)


@pytest.mark.parametrize(
    "body",
    [
        "t, -1.0",
        "t * t, t",
        "t * t, 2.1 * t",
        "t, 0.0",
        "t, nan",
        "min(t, 3), 1.0",
        "(t * t / a, t / a) if t < a else (2 * t - a, 2)",
    ],
)
def test_a_slope_that_is_not_the_value_s_derivative_is_refused(penalty, body):
    with pytest.raises(InputError, match="finite differences"):
        penalty(body)


@pytest.mark.parametrize(
    "body",
    [
        "min(t, 1e-3), float(t < 1e-3)",
        "float(t > 0), 0.0",
        "sqrt(t), 0.5 / sqrt(t + 1e-6)",
        "1 - exp(-t * t / 1e4), 2e-4 * t * exp(-t * t / 1e4)",
        "exp(t * t), 2 * t * exp(t * t)",
        "-log(1 - t), 1 / (1 - t)",
        "1 - cos(9 * t), 9 * sin(9 * t)",
    ],
)
def test_corners_guards_rounding_and_overflow_pass_that_check(penalty, body):
    assert penalty(body).params == ()


@pytest.mark.parametrize("smoothing", [1e-4, 0.05, 5])
def test_the_built_in_penalties_pass_it(smoothing):
    for each in PENALTIES.values():
        assert penalty_from(reference_to(each.curve), each.grouped, {}, smoothing=smoothing) == each


@pytest.mark.parametrize(
    ("name", "method", "keys"),
    [
        ("alpha", {}, {"tune": {"alpha": [0.3]}}),
        ("alpha", {"params": {"alpha": 0.3}}, {}),
        ("epochs", {}, {"grid": {"epochs": [5]}}),
    ],
)
def test_a_penalty_s_parameter_cannot_take_a_setting_of_the_network(train, name, method, keys):
    lab = f"def curve(t, a, {name}=0.5):\n    return {name} * t, {name}\n"
    with pytest.raises(InputError, match=f"its parameter `{name}` has the name of a setting"):
        train("study", study({"m": {"penalty": "lab.py:curve"} | method}, **keys), lab, data=VALUES)


def test_nor_can_it_hide_one_of_paper_a_s_protocol(train):
    config = {"include": ["pisigma"], "methods": {"m": {"penalty": "lab.py:curve"}}}
    config["experiments"] = {"pisigma": {"penalties": ["m"], "controls": [], "claim_seeds": 0}}
    with pytest.raises(InputError, match="its parameter `lam` has the name of a setting"):
        train("study", config, "def curve(t, a, lam=1):\n    return lam * t, lam\n")
