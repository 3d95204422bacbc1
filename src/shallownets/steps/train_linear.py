"""The baseline for a user's data: logistic or ridge regression, on the networks' own split."""

from time import perf_counter

from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from shallownets.steps.recording import save, scores
from shallownets.steps.sampling import split_for
from shallownets.study.plan import Plan

_MAX_ITER = 1000


def run(plan: Plan) -> None:
    (settings,) = plan.settings["runs"]
    split = split_for(plan, settings)
    classes = settings["task"] == "classification"
    linear = LogisticRegression(max_iter=_MAX_ITER) if classes else RidgeCV([10.0**k for k in range(-4, 5)])
    began = perf_counter()
    model = make_pipeline(StandardScaler(), linear).fit(split.X_train, split.y_train)
    outcome = {"algorithm": "linear", "n_hidden": 0, "seconds": perf_counter() - began}
    outcome["status"] = "max_iterations" if classes and linear.n_iter_.max() >= _MAX_ITER else "converged"
    save(plan, [{**settings, **outcome, **scores(model.predict, split, settings["task"])}])
