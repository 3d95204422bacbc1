"""Fit a method on three folds of each table, and keep its test loss and CPU time."""

from dataclasses import replace
from time import process_time

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import KFold, StratifiedKFold

from benchmarks.tabular.peers import NAMES, PeerClassifier, PeerRegressor
from shallownets import TabularClassifier, TabularRegressor
from shallownets.fitting.tabular.recipe import Recipe

FOLDS = 3  # of four
HELD_OUT = ["abalone", "cpu", "german", "juice", "satimage", "wine"]  # The recipe was tuned on the others.
WITHOUT = {
    "nothing": {},  # the baseline, run along with the others
    "bins": {"bin_amplitude": 0},
    "fine bins": {"n_bins": 8},
    "bin shrinkage": {"bin_prior": 0},
    "standardised value": {"line_amplitude": 0},
    "clipping": {"clips": (np.inf,)},
    "level shrinkage": {"level_prior": 0},
    "learned scales": {"scale_rate": 0},
    "penalty": {"penalty": 0},
    "dropout": {"dropout": 0},
    "moving average": {"averaging": 0},
    "ensemble": {"n_networks": 1},
    "temperature": {"temperature_prior": 1e12},
}


def model_for(method, classes, seed):
    """`method` is a peer, "Tabular", or a key of `WITHOUT`."""
    if method in NAMES:
        return (PeerClassifier if classes else PeerRegressor)(method, seed)
    recipe = Recipe() if method == "Tabular" else replace(Recipe(), **WITHOUT[method])
    kind = TabularClassifier if classes else TabularRegressor
    model = kind(recipe.n_networks, n_bins=recipe.n_bins, random_state=seed)
    model._recipe = recipe
    return model


def read_table(folder, entry):
    frame = pd.read_csv(folder / f"{entry.name}.csv.xz")
    y = frame.pop(entry.target).to_numpy()
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude=["number", "bool"]), "category"))
    return frame, np.unique(y, return_inverse=True)[1] if entry.task == "classification" else y


def runs(folder, method):
    """`folder` holds NAME.csv.xz for each row of its index.csv, which has `name`, `target` and `task`."""
    for entry in pd.read_csv(folder / "index.csv").itertuples():
        if method in WITHOUT and entry.name in HELD_OUT:
            continue
        (frame, y), classes = read_table(folder, entry), entry.task == "classification"
        splitter = (StratifiedKFold if classes else KFold)(4, shuffle=True, random_state=0)
        for fold, (train, test) in zip(range(FOLDS), splitter.split(frame, y), strict=False):
            model, rows = model_for(method, classes, 0 if method in NAMES else fold), frame.iloc[train]
            began = process_time()
            model.fit(rows, y[train])
            seconds = process_time() - began
            if classes:
                loss = log_loss(y[test], model.predict_proba(frame.iloc[test]))
            else:
                loss = root_mean_squared_error(y[test], model.predict(frame.iloc[test])) / y.std()
            yield {"table": entry.name, "fold": fold, "method": method, "loss": loss, "seconds": seconds}
