from sklearn.utils.estimator_checks import parametrize_with_checks

from shallownets import ELMClassifier, ELMRegressor, SLFNClassifier, SLFNRegressor


@parametrize_with_checks([ELMClassifier(), ELMRegressor(), SLFNClassifier(), SLFNRegressor()])
def test_scikit_learn_check(estimator, check):
    check(estimator)
