"""The estimators' defaults on small tables, beside a scaled multi-layer perceptron trained to convergence."""

from functools import partial

import numpy as np
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.cases import Case, Contender

TITLE = "The estimators on small tables"
SEEDS = 5


def sinc(random_state):
    X = np.random.default_rng(random_state).uniform(-10, 10, (10_000, 1))
    return X, np.sinc(X[:, 0] / np.pi)


def bundled(load):
    return lambda random_state: load(return_X_y=True)


# A source of rows, and how many of them to train on. The defaults were tuned on other tables.
HELD_OUT = {
    "iris": (bundled(datasets.load_iris), 100),
    "wine": (bundled(datasets.load_wine), 120),
    "circles": (partial(datasets.make_circles, 4000, noise=0.2, factor=0.5), 500),
    "blobs": (partial(datasets.make_blobs, 4000, 8, centers=6, cluster_std=6), 1000),
    "Gaussian quantiles": (partial(datasets.make_gaussian_quantiles, n_samples=5000, n_features=6), 2000),
    "Friedman 2": (partial(datasets.make_friedman2, 4000, noise=100), 500),
    "Friedman 3": (partial(datasets.make_friedman3, 4000, noise=0.1), 1000),
    "sparse uncorrelated": (partial(datasets.make_sparse_uncorrelated, 4000), 400),
    "Swiss roll": (partial(datasets.make_swiss_roll, 4000, noise=1), 1000),
}
TABLES = HELD_OUT | {"SinC": (sinc, 5000), "breast cancer": (bundled(datasets.load_breast_cancer), 100)}


def split(table, seed):
    source, rows = TABLES[table]
    X, y = source(random_state=seed)
    return train_test_split(X, y, train_size=rows, random_state=seed)


def model_for(family, y, units, seed):
    classes = y.dtype.kind == "i"
    if family != "MLP":
        import shallownets

        return getattr(shallownets, family + ("Classifier" if classes else "Regressor"))(
            units, random_state=seed
        )
    kind = MLPClassifier if classes else MLPRegressor
    network = kind(hidden_layer_sizes=units, max_iter=5000, random_state=seed)
    model = make_pipeline(StandardScaler(), network)
    return model if classes else TransformedTargetRegressor(model, transformer=StandardScaler())


def fitting(family, table, units=100):
    splits = [split(table, seed) for seed in range(SEEDS)]

    def run(repeat):
        X, X_test, y, y_test = splits[repeat]
        model = model_for(family, y, units, repeat).fit(X, y)

        def facts():
            if table == "SinC":
                return {"test RMSE": np.sqrt(np.mean((model.predict(X_test) - y_test) ** 2))}
            return {"test accuracy" if y.dtype.kind == "i" else "test R²": model.score(X_test, y_test)}

        return facts

    return run


def cases(smoke):
    def side(family, table, **arguments):
        return Contender(family, fitting, {"family": family, "table": table, **arguments})

    for table in ["wine"] if smoke else HELD_OUT:
        name = f"{table[0].upper()}{table[1:]}, {TABLES[table][1]:,} rows"
        yield Case(name, [side("SLFN", table), side("MLP", table)], repeats=SEEDS)
    if not smoke:
        sides = [side("SLFN", "SinC", units=30), side("MLP", "SinC", units=30)]
        yield Case("SinC, 30 units", sides, repeats=3)
        for family in ["ELM", "SLFN"]:
            sides = [side(family, "breast cancer")]
            yield Case(f"Breast cancer, 100 rows, 100 units, {family}", sides, repeats=SEEDS)
