"""Rows of one group are held out together."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from shallownets import SLFNClassifier, SLFNRegressor, TabularClassifier, TabularRegressor
from shallownets.estimators.rows import make_problem


def people(count, seed=0):
    """Eight visits a person. The class is the person's own, and the features identify the person."""
    rng = np.random.default_rng(seed)
    person = np.arange(count).repeat(8)
    traits = rng.standard_normal((count, 10))
    y = traits[:, 0] + 2 * rng.standard_normal(count) > 0
    return traits[person] + 0.05 * rng.standard_normal((len(person), 10)), y[person], person


@pytest.mark.parametrize("n_groups", [2, 7, 50])
@pytest.mark.parametrize("discrete", [False, True])
def test_every_group_falls_whole_into_one_fold(n_groups, discrete):
    rng = np.random.default_rng(0)
    X = 1.0 * rng.integers(2, size=(400, 2)) if discrete else rng.random((400, 2))
    problem = make_problem(X, X[:, :1].round(), np.ones(400), (1,), rng.integers(n_groups, size=400))
    folds = problem.folds(5, 5, rng)
    np.testing.assert_array_equal(sum(folds), problem.observations)
    assert problem.observations.sum() == 400
    assert len(folds) == min(n_groups, 5)
    assert sum(len(set(problem.subset(fold).groups)) for fold in folds) == n_groups


@pytest.mark.parametrize("kind", [SLFNClassifier, TabularClassifier])
def test_groups_prevent_false_confidence_about_new_people(kind):
    (X, y, person), (X_new, y_new, _) = people(150), people(500, seed=1)
    model = kind(random_state=0).fit(X, y, groups=[f"p{number}" for number in person])
    assert log_loss(y_new, model.predict_proba(X_new)) < 0.7


@pytest.mark.parametrize("model", [SLFNRegressor(4, solver="adam"), TabularRegressor(1, budget=0.1)], ids=str)
def test_metadata_routing_passes_groups_to_the_splitter_and_the_estimator(model):
    X, y, person = people(20)
    model.set_params(random_state=0)
    with config_context(enable_metadata_routing=True):
        found = cross_validate(
            make_pipeline(FunctionTransformer(), model),
            X,
            1.0 * y,
            cv=GroupKFold(2),
            params={"groups": person},
            return_estimator=True,
            return_indices=True,
        )
    rows, routed = found["indices"]["train"][0], found["estimator"][0].predict(X)
    np.testing.assert_array_equal(routed, model.fit(X[rows], 1.0 * y[rows], groups=person[rows]).predict(X))
    assert (routed != model.fit(X[rows], 1.0 * y[rows]).predict(X)).any()


@pytest.mark.parametrize("kind", [SLFNRegressor, TabularRegressor])
@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([0, 1], "one label a row"),
        ([0, 1, np.nan], "a label for every row"),
        (["a", "b", None], "a label for every row"),
        (pd.array(["a", "b", pd.NA]), "a label for every row"),
        ([7, 7, 7], "only one group"),
    ],
)
def test_bad_groups_are_refused(kind, groups, message):
    with pytest.raises(ValueError, match=message):
        kind().fit(np.eye(3), [1, 2, 3], groups=groups)
