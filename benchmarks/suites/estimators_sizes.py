"""`fit`, `partial_fit` and `predict` from 100 to 1,000,000 generated rows."""

import tracemalloc
import warnings

import numpy as np
import scipy.sparse
from sklearn.neural_network import MLPClassifier

from benchmarks.cases import Case, Contender

TITLE = "The estimators at every size"
UNITS = 100
BATCH_ROWS = 10_000
TEST_ROWS = 5000


def table(rows, features=20, dtype="float64", sparse=False):
    """Training and test rows of three classes, with curved boundaries and some noise."""
    rng = np.random.default_rng(0)
    rule = np.random.default_rng(1).standard_normal((features, 6)).astype(dtype)
    shape = rows + TEST_ROWS, features
    if sparse:
        X = scipy.sparse.random_array(shape, density=20 / features, dtype=dtype, format="csr", rng=rng)
    else:
        X = rng.standard_normal(shape, dtype=dtype)
    Z = X @ rule
    Z = (Z - Z.mean(axis=0)) / Z.std(axis=0)
    y = (Z[:, :3] + np.abs(Z[:, 3:]) + rng.normal(0, 0.2, (shape[0], 3))).argmax(axis=1)
    return X[:rows], y[:rows], X[rows:], y[rows:]


def classifier(family, units=UNITS, seed=0, **settings):
    if family == "MLP":
        warnings.simplefilter("ignore")
        return MLPClassifier(units, random_state=seed, **settings)
    import shallownets

    return getattr(shallownets, f"{family}Classifier")(units, random_state=seed, **settings)


def fitting(family, method="fit", memory=False, units=UNITS, **shape):
    X, y, X_test, y_test = table(**shape)

    def train(seed, rows=slice(None)):
        # On many rows, the perceptron would otherwise run for minutes after it had stopped improving.
        patient = {"early_stopping": len(y) >= 10_000, "n_iter_no_change": 3} if family == "MLP" else {}
        model = classifier(family, units, seed, **(patient if method == "fit" else {}))
        inputs, labels = (X, y) if rows == slice(None) else (X[rows], y[rows])
        if method == "fit":
            return model.fit(inputs, labels)
        for first in range(0, len(labels), BATCH_ROWS):
            batch = slice(first, first + BATCH_ROWS)
            model.partial_fit(inputs[batch], labels[batch], classes=range(3))
        model.predict(X_test[:1])  # An ELM solves for its output weights on first use.
        return model

    train(0, slice(2000 if shape.get("sparse") else 100))
    facts = {}
    if memory:
        tracemalloc.start()
        train(0)
        share = tracemalloc.get_traced_memory()[1] / (2 * X.nbytes + len(y) * units * X.itemsize)
        tracemalloc.stop()
        facts = {"working memory ÷ (2 × data + H)": share}

    def run(repeat):
        model = train(repeat)
        return lambda: {"test accuracy": model.score(X_test, y_test), **facts}

    return run


def predicting(family, rows, units, **shape):
    X, y, _, _ = table(max(rows, 500), **shape)
    settings = {} if family == "ELM" else {"max_iter": 2}
    model, X = classifier(family, units, **settings).fit(X[:500], y[:500]), X[:rows]

    def run(repeat):
        model.predict(X)

    return run


def described(rows, features=20, dtype="float64", sparse=False):
    return f"{rows:,} × {features:,} {dtype}{', sparse' if sparse else ''}"


def cases(smoke):
    def sides(prepare, families, **arguments):
        return [Contender(family, prepare, {"family": family, **arguments}) for family in families]

    narrow, single = {"features": 20}, {"features": 50, "dtype": "float32"}
    wide = {"features": 2000, "sparse": True}
    if smoke:
        yield Case("`fit`", sides(fitting, ["SLFN", "ELM"], rows=100))
        yield Case("`predict`", sides(predicting, ["ELM", "MLP"], rows=1, units=UNITS))
        return
    for rows in (1, 100_000):
        for units, shape in [(100, narrow), (256, {"features": 784, "dtype": "float32"}), (100, wide)]:
            name = f"`predict`, {described(rows, **shape)}, {units} units"
            yield Case(name, sides(predicting, ["SLFN", "MLP"], rows=rows, units=units, **shape))
    for rows, shape in [(100, narrow), (10_000, narrow), (100_000, single), (20_000, wide)]:
        contenders = sides(fitting, ["SLFN", "MLP"], rows=rows, **shape)
        yield Case(f"`fit`, {described(rows, **shape)}", contenders, repeats=2, warm_up=False)
    for rows, shape in [
        (100, narrow),
        (10**6, narrow),
        (10**6, single),
        (10**5, wide | {"dtype": "float32"}),
    ]:
        contenders = sides(fitting, ["ELM", "MLP"], rows=rows, method="partial_fit", **shape)
        contenders.append(Contender("ELM, one `fit`", fitting, {"family": "ELM", "rows": rows, **shape}))
        yield Case(f"`partial_fit`, {described(rows, **shape)}", contenders, repeats=2, warm_up=rows == 100)
    for family, repeats in [("ELM", 3), ("SLFN", 1)]:
        arguments = {"family": family, "memory": True, **single}
        sizes = [Contender(f"{rows:,} rows", fitting, {"rows": rows, **arguments}) for rows in (10**6, 10**5)]
        yield Case(
            f"{family} `fit`, ten times the rows", sizes, repeats=repeats, warm_up=False, plotted=False
        )
    arguments = {"family": "ELM", "rows": 10**6, "units": 256, **single}
    threads = [
        Contender("two threads", fitting, arguments, threads=2),
        Contender("one thread", fitting, arguments),
    ]
    yield Case(
        f"ELM `fit`, {described(10**6, **single)}, 256 units",
        threads,
        repeats=3,
        warm_up=False,
        plotted=False,
    )
