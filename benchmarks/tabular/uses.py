"""The figures of docs/tabular.md on quantiles, counts, groups and explanations, and its plot."""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.dummy import DummyClassifier
from sklearn.metrics import log_loss, mean_pinball_loss, mean_poisson_deviance
from sklearn.model_selection import GroupKFold, KFold
from threadpoolctl import threadpool_limits

from benchmarks.tabular.peers import PeerClassifier, PeerRegressor
from benchmarks.tabular.tables import TABLES, table_set
from shallownets import TabularClassifier, TabularRegressor

LEVELS = [0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95]
FOLDS = KFold(4, shuffle=True, random_state=0)
PLOT = Path(__file__).parents[2] / "docs/explain.png"


def pinball(y, found):
    return np.mean(
        [mean_pinball_loss(y, own, alpha=level) for level, own in zip(LEVELS, found.T, strict=True)]
    )


def catboost_quantiles(source, train, test):
    X, y = source.read()
    options = {"loss_function": f"MultiQuantile:alpha={','.join(map(str, LEVELS))}"}
    peer = PeerRegressor(options=options).fit(X.iloc[train], y[train])
    return peer.predict(X.iloc[test]).reshape(len(test), -1)


def quantiles():
    """Coverage is over four folds. CatBoost is slow at this, so the comparison is on the first."""
    rows = {}
    for source in (each for each in table_set("ordinary") if not each.classes):
        X, y = source.read()
        folds, found = list(FOLDS.split(X)), np.empty((len(y), len(LEVELS)))
        for train, test in folds:
            model = TabularRegressor(quantiles=LEVELS, random_state=0).fit(X.iloc[train], y[train])
            found[test] = model.predict_quantiles(X.iloc[test])
        covered = pd.Series((found[:, 0] <= y) & (y <= found[:, -1]))
        train, test = folds[0]
        theirs = catboost_quantiles(source, train, test)
        rows[source.name] = {
            "pinball ratio": pinball(y[test], found[test]) / pinball(y[test], theirs),
            "covered": covered.mean(),
            "in the worst quarter": covered.groupby(pd.qcut(found[:, 3], 4), observed=True).mean().min(),
            "CatBoost covered": np.mean((theirs[:, 0] <= y[test]) & (y[test] <= theirs[:, -1])),
        }
    table = pd.DataFrame(rows).T
    return pd.concat([table, table.median().to_frame("median").T])


def subject_folds(X):
    """The features, each row's person if the table has several rows for each, and the folds."""
    if "zper" not in X:
        return X, np.arange(len(X)), list(FOLDS.split(X))
    people = X["zper"].to_numpy()
    return X.drop(columns=["zper", "totadm"]), people, list(GroupKFold(4).split(X, groups=people))


def counts():
    """Mean Poisson deviance on the first of four folds."""
    rows = {}
    for source in [TABLES["abalone"], TABLES["bikes"], *table_set("counts")]:
        X, y = source.read()
        X, people, ((train, test), *_) = subject_folds(X)
        ours = TabularRegressor(loss="poisson", random_state=0).fit(
            X.iloc[train], y[train], groups=people[train]
        )
        theirs = PeerRegressor(options={"loss_function": "Poisson"}).fit(X.iloc[train], y[train])
        models = {"Tabular": ours, "CatBoost": theirs}
        rows[source.name] = {
            name: mean_poisson_deviance(y[test], each.predict(X.iloc[test])) for name, each in models.items()
        }
    return pd.DataFrame(rows).T


def groups():
    """Log losses for people who were not in training."""
    X, visits = TABLES["randhie"].read()
    targets = {"in fair or poor health": (X["hlthf"] + X["hlthp"]).to_numpy() > 0, "saw a doctor": visits > 0}
    X, people, ((train, test), *_) = subject_folds(X.drop(columns=["hlthg", "hlthf", "hlthp"]))
    found = {}
    for target, y in targets.items():
        rows = X.iloc[train], y[train]
        models = {
            "Tabular with groups": TabularClassifier(random_state=0).fit(*rows, groups=people[train]),
            "Tabular without": TabularClassifier(random_state=0).fit(*rows),
            "CatBoost": PeerClassifier().fit(*rows),
            "A constant": DummyClassifier().fit(*rows),
        }
        found[target] = {
            name: log_loss(y[test], each.predict_proba(X.iloc[test])) for name, each in models.items()
        }
    return pd.DataFrame(found)


def cpu_seconds(function):
    """The least of two calls, since the first may compile."""
    seconds = []
    for _ in range(2):
        start = time.process_time()
        function()
        seconds.append(time.process_time() - start)
    return min(seconds)


def explain():
    """CPU seconds for 10,000 rows."""
    import catboost

    rows = {}
    for name in ("power", "diamonds", "cpu", "bikes"):
        X, y = TABLES[name].read()
        ours, theirs = TabularRegressor(random_state=0).fit(X, y), PeerRegressor().fit(X, y)
        X = X.sample(10_000, replace=True, random_state=0)
        pool = catboost.Pool(theirs.prepared(X), cat_features=theirs.model_.get_cat_feature_indices())
        rows[name] = {
            "Tabular": cpu_seconds(partial(ours.explain, X)),
            "CatBoost": cpu_seconds(
                partial(theirs.model_.get_feature_importance, pool, "ShapValues", thread_count=1)
            ),
        }
    return pd.DataFrame(rows).T.eval("ratio = CatBoost / Tabular")


def plot():
    X, y = TABLES["bikes"].read()
    train, test = next(FOLDS.split(X))
    new = X.iloc[test]
    found = TabularRegressor(random_state=0).fit(X.iloc[train], y[train]).explain(new)
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=[1, 1.2])
    row = found.loc[new.query("hr == 17 and workingday == 1 and weathersit == 'light rain/snow'").index[0]]
    parts = row.drop("baseline").sort_values(key=abs)[-7:]
    labels = [f"{name} = {new.loc[row.name, name]}" for name in parts.index]
    left.barh(labels, parts, color=np.where(parts > 0, "#0072b2", "#d55e00"))
    left.set(
        title=f"One row: {row.sum():.0f} riders, from a baseline of {row['baseline']:.0f}",
        xlabel="Contribution, in riders",
    )
    for working, label, colour, marker in (
        (1, "Working days", "#0072b2", "o"),
        (0, "Other days", "#d55e00", "^"),
    ):
        own = new["workingday"] == working
        hours = new["hr"][own] + 0.3 * (working - 0.5)
        right.scatter(hours, found["hr"][own], 7, colour, marker, alpha=0.5, linewidths=0, label=label)
    right.set(
        title="One column, for every test row",
        xlabel="hr, the hour of the day",
        ylabel="Its contribution, in riders",
    )
    right.legend(frameon=False, markerscale=2.5)
    figure.savefig(PLOT, dpi=110)
    return row


def main():
    uses = {function.__name__: function for function in (quantiles, counts, groups, explain, plot)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tabular.uses", description=__doc__)
    parser.add_argument("names", nargs="+", choices=uses)
    with threadpool_limits(1):
        for name in parser.parse_args().names:
            print(name, uses[name]().round(3).to_string(), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
