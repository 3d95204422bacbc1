"""Small generated problems, and the estimators to try on them."""

from functools import partial

import numpy as np
import pytest
from sklearn.base import is_classifier

from shallownets import (
    ELMClassifier,
    ELMRegressor,
    PiSigmaClassifier,
    PiSigmaRegressor,
    SLFNClassifier,
    SLFNRegressor,
)


def each(*classes):
    """Run a test once a class, as `make`, which gives seeded estimators."""
    makers = [partial(kind, random_state=0) for kind in classes]
    return pytest.mark.parametrize("make", makers, ids=[kind.__name__ for kind in classes])


every_estimator = each(ELMClassifier, ELMRegressor, SLFNClassifier, SLFNRegressor)
every_classifier = each(ELMClassifier, SLFNClassifier)
every_regressor = each(ELMRegressor, SLFNRegressor)
# The same with the Pi-Sigma pair, for targets that a product can fit.
all_classifiers = each(ELMClassifier, SLFNClassifier, PiSigmaClassifier)
all_regressors = each(ELMRegressor, SLFNRegressor, PiSigmaRegressor)
all_estimators = each(
    ELMClassifier, ELMRegressor, SLFNClassifier, SLFNRegressor, PiSigmaClassifier, PiSigmaRegressor
)


def table(rows=600, features=4, seed=0):
    """Inputs, and a smooth noisy function of the first two."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, features))
    return X, np.sin(1.5 * X[:, 0]) + X[:, 1] + 0.1 * rng.standard_normal(rows)


def target_for(model, y):
    return y > np.median(y) if is_classifier(model) else y


def held_out_score(model, X, y):
    """Fit on the first half of the rows, and score on the second."""
    half, y = len(y) // 2, target_for(model, y)
    return model.fit(X[:half], y[:half]).score(X[half:], y[half:])


def outputs(model, X):
    return model.decision_function(X) if is_classifier(model) else model.predict(X)
