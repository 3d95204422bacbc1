"""Train the estimators as a user gets them, on the protocol's data, at each size of one experiment."""

from time import perf_counter

import numpy as np
from sklearn.base import clone

from shallownets.datasets.split import Split
from shallownets.estimators.slfn import SLFNClassifier, SLFNRegressor
from shallownets.steps.recording import progress, save, scores
from shallownets.steps.sampling import split_for
from shallownets.study.plan import Plan
from shallownets.study.records import Run


def _warm_up(model: SLFNClassifier | SLFNRegressor, split: Split) -> None:
    X = split.X_train[:64]
    clone(model).set_params(n_hidden=2, solver="adam", max_iter=1).fit(X, np.arange(len(X)) % 2)


def run(plan: Plan) -> None:
    first = plan.settings["runs"][0]
    split, say = split_for(plan, first), progress(plan)
    results: list[Run] = []
    estimator = SLFNClassifier if first["task"] == "classification" else SLFNRegressor
    for settings in plan.settings["runs"]:
        model = estimator(
            n_hidden=settings["n_hidden"], solver=settings["solver"], random_state=plan.settings["seed"]
        )
        if not results:  # loads the compiled code, outside the timer
            _warm_up(model, split)
        began = perf_counter()
        model.fit(split.X_train, split.y_train)
        outcome: Run = {"seconds": perf_counter() - began, "status": model.status_, "solver": model.solver_}
        outcome["history"] = {"loss": model.loss_curve_}
        results.append({**settings, **outcome, **scores(model.predict, split, settings["task"])})
        say(f"{settings['n_hidden']} units: {model.solver_}, {model.n_iter_} iterations")
    save(plan, results)
