"""The rise in loss without each part of the recipe, on the tuning tables and some of the hard ones."""

import argparse
from dataclasses import fields, replace
from itertools import islice

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score

from benchmarks.tabular.tables import HELD_OUT, OFFSET, TABLES, table_set
from shallownets import TabularClassifier, TabularRegressor
from shallownets.fitting.tabular.recipe import Recipe, Style

HARD = ["california", "letter", "loans", "magic", "wages"]  # The other five take far longer.
WITHOUT = {
    "Clipping the standardised value": {"clip": np.inf},
    "A moving average of the weights": {"averaging": 0},
    "A later checkpoint, if it is nearly the best": {"slack": 0},
    "A temperature for the logits": {"temperature_prior": 1e12},
    "Weighting the two styles": {"blend_gain": 0},
    "Merging, which is for speed": {"merge_tolerance": 1e-12},
    "Smaller bin features on small tables": {"bin_prior": 0},
    "A learned scale for each feature and each column": {"scale_rate": 0},
    "Six networks, not two": {"n_networks": 2},
    "The standardised value beside the bins": {"line_amplitude": 0},
    "Bins": {"bin_amplitude": 0},
    "A penalty on squared weights and scales": {"penalty": 0},
}


def changed(change):
    """A setting that a style has is changed in both styles."""
    if change.keys() <= {field.name for field in fields(Style)}:
        return Recipe(styles=tuple(replace(style, **change) for style in Recipe.styles))
    return Recipe(**change)


def mean_loss(recipe, source, n_folds, named):
    """`Source.read` leaves out a hard table's test rows."""
    frame, y = source.read()
    frame = frame.assign(row_name="row " + frame.index.astype(str)) if named else frame
    kind = type("Varied", (TabularClassifier if source.classes else TabularRegressor,), {"_recipe": recipe})
    splitter = (StratifiedKFold if source.classes else KFold)(4, shuffle=True, random_state=1)
    folds = list(islice(splitter.split(frame, y), n_folds))
    scoring = "neg_log_loss" if source.classes else "neg_root_mean_squared_error"
    model = kind(recipe.n_networks, random_state=0)
    scores = cross_val_score(model, frame, y, cv=folds, scoring=scoring, error_score="raise")
    return -scores.mean() / (1 if source.classes else y.std())


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tabular.parts", description=__doc__)
    parser.add_argument("--folds", type=int, choices=range(1, 5), default=1, help="how many of four to use")
    n_folds = parser.parse_args().folds
    sources = [each for each in table_set("ordinary") if each.name not in HELD_OUT] + [
        TABLES[name] for name in HARD
    ]

    def losses(change, named=False):
        recipe = changed(change)
        return pd.Series({each.name: mean_loss(recipe, each, n_folds, named) + OFFSET for each in sources})

    def show(part, ratios):
        means = [f"{gmean(each) - 1:.1%}" for each in (ratios.drop(HARD), ratios[HARD])]
        print(part, *means, f"{ratios.max() - 1:.0%}, {ratios.idxmax()}", sep=" | ", flush=True)

    part = "Smaller features for rare levels, with a column of row names added"
    show(part, losses({"level_prior": 0}, named=True) / losses({}, named=True))
    whole = losses({})
    for part, change in WITHOUT.items():
        show(part, losses(change) / whole)


if __name__ == "__main__":
    main()
