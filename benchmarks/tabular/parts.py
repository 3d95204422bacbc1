"""The rise in loss without each part of the recipe, on the tuning tables."""

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score

from benchmarks.tabular.tables import HELD_OUT, OFFSET, tables
from shallownets import TabularClassifier, TabularRegressor
from shallownets.fitting.tabular.recipe import Recipe

FOLDS = 3  # of four
SEEDS = 2
WITHOUT = {
    "Bins": {"bin_amplitude": 0},
    "48 bins, not 8": {"n_bins": 8},
    "Smaller bin features on small tables": {"bin_prior": 0},
    "The standardised value beside the bins": {"line_amplitude": 0},
    "Clipping it, in every other network": {"clips": (np.inf,)},
    "A learned scale for each feature and each column": {"scale_rate": 0},
    "A penalty on squared weights and scales": {"penalty": 0, "class_penalty": 0},
    "A moving average of the weights": {"averaging": 0},
    "A later checkpoint, if it is nearly the best": {"slack": 0},
    "Six networks, not one": {"n_networks": 1},
    "A temperature for the logits": {"temperature_prior": 1e12},
    "Merging, which is for speed": {"merge_tolerance": 1e-12},
}


def mean_loss(recipe, frame, y, classes):
    kind = type("Varied", (TabularClassifier if classes else TabularRegressor,), {"_recipe": recipe})
    splitter = (StratifiedKFold if classes else KFold)(4, shuffle=True, random_state=0)
    folds = list(islice(splitter.split(frame, y), FOLDS))
    scoring = "neg_log_loss" if classes else "neg_root_mean_squared_error"
    models = [kind(recipe.n_networks, n_bins=recipe.n_bins, random_state=seed) for seed in range(SEEDS)]
    score = partial(cross_val_score, X=frame, y=y, cv=folds, scoring=scoring, error_score="raise")
    return -np.mean([score(model) for model in models]) / (1 if classes else y.std())


def losses(chosen, **change):
    recipe = replace(Recipe(), **change)
    return pd.Series({name: mean_loss(recipe, *table) + OFFSET for name, table in chosen.items()})


def show(part, ratios):
    cells = [f"{ratio - 1:.1%}" for ratio in (ratios.median(), gmean(ratios))]
    print(part, *cells, f"{ratios.max() - 1:.0%}, {ratios.idxmax()}", sep=" | ", flush=True)


def main():
    tuning = {name: table for name, *table in tables() if name not in HELD_OUT}
    whole = losses(tuning)
    for part, change in WITHOUT.items():
        show(part, losses(tuning, **change) / whole)

    # These two parts are for columns that the tables lack.
    named = {
        name: (frame.assign(id=frame.index.astype(str)), *rest) for name, (frame, *rest) in tuning.items()
    }
    show("Smaller features for rare levels", losses(named, level_prior=0) / losses(named))
    frame, *rest = tuning["bikes"]
    hours = 24 * (frame["day"] - 1) + frame["hr"]
    frame = frame.drop(columns=["season", "mnth", "day", "hr", "weekday", "workingday"])
    plain, dated = (
        losses({"bikes": (frame.assign(time=time), *rest)})
        for time in (hours, pd.to_datetime(hours, unit="h", origin="2011-01-01"))
    )
    show("A date's cycles", plain / dated)


if __name__ == "__main__":
    main()
