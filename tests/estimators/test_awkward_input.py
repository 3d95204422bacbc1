import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

from estimators.tables import (
    every_classifier,
    every_estimator,
    every_regressor,
    held_out_score,
    outputs,
    table,
    target_for,
)
from shallownets import ELMClassifier, ELMRegressor, SLFNClassifier, SLFNRegressor

pytestmark = pytest.mark.filterwarnings("error")


@every_estimator
def test_unscaled_constant_and_duplicated_columns_cost_no_accuracy(make):
    X, y = table(2400)
    messy = np.column_stack([X * [1e-6, 1e6, 1, 30] + [0, 1e9, -5, 2000], np.full(len(X), 0.1), X[:, 0]])
    clean = held_out_score(make(), X, y)
    assert clean > 0.9
    assert held_out_score(make(), messy, y) > clean - 0.02


@every_regressor
def test_targets_may_be_in_any_units(make):
    X, y = table()
    assert held_out_score(make(), X.astype(np.float32), 1e9 + 1e-3 * y) > 0.9
    tiny = make().fit(1e200 * X, 1e-200 * y).predict(1e200 * X)
    assert np.std(1e200 * tiny - y) < 0.3


@every_classifier
def test_as_many_units_as_rows_is_no_collapse(make):
    scores = []
    for seed in range(3):
        X, X_test, y, y_test = train_test_split(
            *load_breast_cancer(return_X_y=True), train_size=100, random_state=seed
        )
        scores.append(make(100).fit(X, y).score(X_test, y_test))
    assert np.mean(scores) >= 0.92


@every_estimator
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("activation", ["logistic", "tanh", "relu"])
def test_huge_pre_activations_give_no_overflow(make, dtype, activation):
    X, y = table(100)
    X[:2] = [[1e6], [-1e6]]
    X = X.astype(dtype)
    model = make(16, activation=activation)
    model.fit(X, target_for(model, y))
    assert np.abs(X @ model.hidden_weights_[:-1]).max() > 1e4 or activation == "relu"
    assert np.isfinite(model.predict_proba(X) if is_classifier(model) else model.predict(X)).all()


@every_estimator
def test_bad_data_is_refused(make):
    X, y = table(40)
    model = make(8)
    y = target_for(model, y).astype(float)
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        model.fit(X, y[1:])
    with pytest.raises(ValueError, match="not negative"):
        model.fit(X, y, sample_weight=-np.ones(40))
    for bad in (np.nan, np.inf):
        with pytest.raises(ValueError, match=r"NaN|inf"):
            model.fit(np.where(X > 1, bad, X), y)
        with pytest.raises(ValueError, match=r"NaN|inf"):
            model.fit(X, np.append(y[1:], bad))
    X[:, 3] = 1  # Its weights are zero, which must not hide a NaN.
    model.fit(X, y)
    for bad in (np.nan, np.inf):
        X[7, 3] = bad
        for container in (np.array, sparse.csr_array):
            with pytest.raises(ValueError, match=r"NaN|inf"):
                model.predict(container(X))
    with pytest.raises(ValueError, match="features"):
        model.predict(X[:2, :2])


@every_estimator
@pytest.mark.parametrize(
    ("name", "value"),
    [("n_hidden", 0), ("n_hidden", 2.5), ("activation", "sigmoid"), ("alpha", -1), ("alpha", "best")],
)
def test_a_bad_parameter_is_named(make, name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        make(**{name: value}).fit([[0.0], [1.0]], [0, 1])


@pytest.mark.parametrize(
    "model",
    [ELMClassifier(random_state=0)]
    + [SLFNClassifier(12, solver=solver, random_state=0) for solver in ("auto", "usa", "cg", "lbfgs", "lm")],
    ids=repr,
)
def test_probabilities_agree_with_predictions_and_beat_the_priors(model):
    X, y = table(1100)
    y = np.array(["low", "middle", "high"])[np.digitize(y, [-1, 0.3])]
    probabilities = model.fit(X[:100], y[:100]).predict_proba(X[100:])
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(X[100:]))
    priors = np.tile(np.unique(y, return_counts=True)[1] / len(y), (1000, 1))
    assert log_loss(y[100:], probabilities) < 0.85 * log_loss(y[100:], priors)


@every_estimator
def test_pure_noise_is_not_learnt(make):
    X, _ = table(1080, 20)
    model = make()
    y = target_for(model, np.random.default_rng(1).standard_normal(len(X)))
    model.fit(X[:80], y[:80])
    if is_classifier(model):
        assert log_loss(y[80:], model.predict_proba(X[80:])) < 1.15 * np.log(2)
    else:
        assert model.score(X[80:], y[80:]) > -0.15


@every_estimator
def test_a_second_fit_is_a_fresh_one(make):
    (X, y), (other_X, other_y) = table(80), table(50, 7, seed=1)
    model = make(16)
    y = target_for(model, y)
    model.fit(other_X, np.digitize(other_y, [-1, 1])).fit(X, y)
    np.testing.assert_array_equal(outputs(model, X), outputs(make(16).fit(X, y), X))


@every_estimator
def test_reordered_columns_are_refused(make):
    X, y = table(40)
    frame, model = pd.DataFrame(X, columns=list("abcd")), make(8)
    model.fit(frame, pd.Series(target_for(model, y)))
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[list("badc")])


def test_pickles_predict_the_same_in_a_new_process():
    X, y = table(60)
    models = [kind(8) for kind in (ELMClassifier, ELMRegressor, SLFNClassifier, SLFNRegressor)]
    models = [model.fit(X, target_for(model, y)) for model in models] + [ELMRegressor(8).partial_fit(X, y)]
    script = (
        "import pickle, sys; models, X = pickle.load(sys.stdin.buffer);"
        "pickle.dump([model.predict(X) for model in models], sys.stdout.buffer)"
    )
    answer = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps((models, X)))
    np.testing.assert_array_equal(pickle.loads(answer), [model.predict(X) for model in models])


@every_estimator
def test_the_number_of_threads_changes_nothing(make):
    X, y = table(25_000, 10)
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            model = make(32)
            results.append(outputs(model.fit(X, target_for(model, y)), X))
    np.testing.assert_array_equal(*results)


def test_a_grid_search_over_a_pipeline_scores_the_same_with_any_n_jobs():
    X, y = table(120)
    pipeline = make_pipeline(FunctionTransformer(), ELMRegressor())
    candidates = [ELMRegressor(20, random_state=0), SLFNRegressor(8, random_state=0)]
    searches = [GridSearchCV(pipeline, {"elmregressor": candidates}, cv=2, n_jobs=jobs) for jobs in (1, 2)]
    scores = [search.fit(X, y).cv_results_["mean_test_score"] for search in searches]
    np.testing.assert_array_equal(*scores)
    assert scores[0].min() > 0.7


@every_estimator
def test_outliers_do_not_squash_a_column(make):
    X, y = table(1000)
    X[:3, 1] = [1e7, -9999, 5e4]
    assert held_out_score(make(), X, y) > 0.85


@every_estimator
def test_a_faint_direction_can_carry_the_signal(make):
    X, _ = table(1000)
    assert held_out_score(make(), X[:, :1] + 1e-3 * X, X[:, 1] - X[:, 2]) > 0.9


@every_classifier
def test_a_rare_class_is_found_and_its_rate_is_right(make):
    X, y = table(12_000)
    y = y > np.quantile(y, 0.98)
    model = make().fit(X[:6000], y[:6000])
    assert model.predict(X[6000:])[y[6000:]].mean() > 0.5
    assert model.predict_proba(X[6000:])[:, 1].mean() == pytest.approx(0.02, rel=0.3)


@every_estimator
def test_large_sparse_input_with_empty_columns_and_an_unscaled_one(make):
    X, y = table(3000, 2)
    rare = sparse.random_array((3000, 300), density=0.001, random_state=0)
    X = sparse.hstack([sparse.csr_array((3000, 5000)), rare, X + np.array([2000, 0])], format="csr")
    before = X.copy()
    assert held_out_score(make(), X, y) > 0.75
    assert (before != X).nnz == 0


@every_classifier
def test_several_outputs_with_their_own_labels(make):
    X, _ = table()
    y = np.column_stack(
        [np.where(X[:, 0] > 0, "yes", "no"), np.array(list("abc"))[np.digitize(X[:, 1], [-1, 1])]]
    )
    model = make().fit(X[:400], y[:400])
    assert (model.predict(X[400:]) == y[400:]).mean(axis=0).min() > 0.85
    assert [part.shape for part in model.predict_proba(X[400:])] == [(200, 2), (200, 3)]


@every_classifier
def test_repeats_of_discrete_rows_are_evidence(make):
    bits = np.random.default_rng(0).integers(2, size=(400, 3))
    parity = bits.sum(axis=1) % 2
    assert log_loss(parity, make().fit(bits, parity).predict_proba(bits)) < 0.1


@every_regressor
def test_the_size_of_the_weights_does_not_change_the_penalty(make):
    X, y = table(100)
    heavy = make(16).fit(X, y, sample_weight=np.full(100, 1024)).predict(X)
    np.testing.assert_allclose(heavy, make(16).fit(X, y).predict(X), atol=1e-6)


@every_regressor
def test_weights_count_on_a_large_table(make):
    X, y = table(24_000)
    second = np.arange(len(y)) % 2
    model = make(32).fit(X, y + 4 * second, sample_weight=1 + 2 * second)
    assert np.mean(model.predict(X) - y) == pytest.approx(3, abs=0.1)
