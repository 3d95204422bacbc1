"""The peers at their defaults on one thread, each behind the least preparation that it needs."""

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier

DAY = 86_400


class _Peer(BaseEstimator):
    def __init__(self, name="CatBoost", random_state=0, options=None):
        self.name = name
        self.options = options
        self.random_state = random_state

    def fit(self, X, y):
        self.medians_ = X.median(numeric_only=True) if self.name == "RealMLP" else None
        X = self.prepared(X)
        self.model_ = (
            self._model(list(X.select_dtypes("category"))).set_params(**self.options or {}).fit(X, y)
        )
        if is_classifier(self):
            self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return np.ravel(self.model_.predict(self.prepared(X)))

    def _model(self, categories):
        kind, seed = "Classifier" if is_classifier(self) else "Regressor", {"random_state": self.random_state}
        if self.name == "CatBoost":
            import catboost

            quiet = {"verbose": 0, "allow_writing_files": False}
            return getattr(catboost, f"CatBoost{kind}")(
                thread_count=1, cat_features=categories, **quiet, **seed
            )
        if self.name == "ChimeraBoost":
            import chimeraboost

            return getattr(chimeraboost, f"ChimeraBoost{kind}")(
                thread_count=1, cat_features=categories or None, **seed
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

    def prepared(self, X):
        for column in X.select_dtypes(["datetime", "datetimetz"]):
            dates = X[column].dt.tz_localize(None)
            seconds = (dates - pd.Timestamp(0)).dt.total_seconds()
            parts = {
                "": seconds,
                " weekday": dates.dt.weekday,
                " day": dates.dt.day_of_year,
                " time": seconds % DAY,
            }
            X = X.assign(**{f"{column}{name}": values for name, values in parts.items()})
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
        return self.model_.predict_proba(self.prepared(X))
