"""The peers at their defaults on one thread, each behind the least preparation that it needs."""

import numpy as np
from sklearn import ensemble
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier

NAMES = ["CatBoost", "LightGBM", "HistGradientBoosting", "RealMLP"]


class _Peer(BaseEstimator):
    def __init__(self, name="CatBoost", random_state=0):
        self.name = name
        self.random_state = random_state

    def fit(self, X, y):
        self.medians_ = X.median(numeric_only=True) if self.name == "RealMLP" else None
        X = self._prepared(X)
        self.model_ = self._model(list(X.select_dtypes("category"))).fit(X, y)
        if is_classifier(self):
            self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return np.ravel(self.model_.predict(self._prepared(X)))

    def _model(self, categories):
        kind, seed = "Classifier" if is_classifier(self) else "Regressor", {"random_state": self.random_state}
        if self.name == "CatBoost":
            import catboost

            quiet = {"verbose": 0, "allow_writing_files": False}
            return getattr(catboost, f"CatBoost{kind}")(
                thread_count=1, cat_features=categories, **quiet, **seed
            )
        if self.name == "LightGBM":
            import lightgbm

            return getattr(lightgbm, f"LGBM{kind}")(n_jobs=1, verbose=-1, **seed)
        if self.name == "RealMLP":
            import pytabkit

            # Its defaults aim at accuracy. These are what its authors advise for log loss.
            aim = {"val_metric_name": "cross_entropy", "use_ls": False} if is_classifier(self) else {}
            return getattr(pytabkit, f"RealMLP_TD_{kind}")(device="cpu", n_threads=1, **aim, **seed)
        return getattr(ensemble, f"HistGradientBoosting{kind}")(**seed)

    def _prepared(self, X):
        if self.name == "RealMLP":  # It takes no gap in a number,
            X = X.fillna(self.medians_)
        for column in X.select_dtypes(exclude=["number", "bool"]):
            values = X[column]
            if self.name == "CatBoost":  # and it takes none in a category.
                values = values.astype(object).fillna("nan").astype(str)
            X = X.assign(**{column: values.astype("category")})
        # LightGBM refuses some names.
        return X.set_axis([f"c{index}" for index in range(X.shape[1])], axis=1)


class PeerRegressor(RegressorMixin, _Peer):
    pass


class PeerClassifier(ClassifierMixin, _Peer):
    def predict_proba(self, X):
        return self.model_.predict_proba(self._prepared(X))
