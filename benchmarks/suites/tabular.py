"""The Tabular pair on generated tables: prediction beside CatBoost, a second thread, and growth."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
from sklearn.datasets import make_friedman1

from benchmarks.cases import Case, Contender

TITLE = "The Tabular pair, on generated tables"
TEST_ROWS = 10_000


def table(rows, numbers=20, categories=0, levels=20):
    """Friedman's first problem, with noise of 1. Every further column adds a term of its own."""
    X, y = make_friedman1(rows, numbers, noise=1, random_state=0)
    rng, frame = np.random.default_rng(0), pd.DataFrame(X).add_prefix("x")
    y += np.sin(6 * X[:, 5:]) @ rng.normal(size=numbers - 5)
    for index in range(categories):
        level = rng.integers(levels, size=rows)
        frame[f"c{index}"], y = pd.Categorical(level.astype(str)), y + rng.normal(size=levels)[level]
    return frame, y


def regressor(frame, catboost=False):
    if catboost:
        from catboost import CatBoostRegressor

        categories = list(frame.select_dtypes("category"))
        return CatBoostRegressor(
            cat_features=categories, thread_count=1, verbose=0, allow_writing_files=False
        )
    from shallownets import TabularRegressor

    return TabularRegressor(random_state=0)


def predicting(rows, catboost, **shape):
    frame, y = table(5000 + rows, **shape)
    model, frame = regressor(frame, catboost).fit(frame[:5000], y[:5000]), frame[5000:].copy()
    predict = partial(model.predict, thread_count=1) if catboost else model.predict

    def run(repeat):
        predict(frame)

    return run


def fitting(rows, catboost=False, memory=False, **shape):
    frame, y = table(rows + TEST_ROWS, **shape)
    train, facts = (frame[:rows], y[:rows]), {}
    regressor(frame, catboost).fit(frame[:50], y[:50])
    if memory:
        tracemalloc.start()
        regressor(frame).fit(*train)
        facts["working memory ÷ data"] = tracemalloc.get_traced_memory()[1] / train[0].memory_usage().sum()
        tracemalloc.stop()

    def run(repeat):
        model = regressor(frame, catboost).fit(*train)
        return lambda: {"test RMSE": np.sqrt(np.mean((model.predict(frame[rows:]) - y[rows:]) ** 2)), **facts}

    return run


def cases(smoke):
    def beside_catboost(prepare, **arguments):
        return [
            Contender(label, prepare, {"catboost": peer, **arguments}, peer=peer)
            for label, peer in [("Tabular", False), ("CatBoost", True)]
        ]

    if smoke:
        yield Case("Tabular `predict`", beside_catboost(predicting, rows=1, numbers=5))
        return
    for numbers, categories in [(5, 0), (10, 10), (20, 0), (50, 0), (100, 0)]:
        columns = f"{numbers} numbers" + f" and {categories} categories" * bool(categories)
        for rows in (1, 100_000):
            sides = beside_catboost(predicting, rows=rows, numbers=numbers, categories=categories)
            yield Case(f"Tabular `predict`, {rows:,} × {columns}", sides)
    case = partial(Case, warm_up=False, repeats=3)
    for rows in (10_000, 100_000):
        yield case(f"Tabular `fit`, {rows:,} × 20", beside_catboost(fitting, rows=rows), repeats=1)
        sides = [
            Contender("two threads", fitting, {"rows": rows}, threads=2),
            Contender("one thread", fitting, {"rows": rows}),
        ]
        yield case(f"Tabular `fit`, {rows:,} × 20", sides, plotted=False)
    for name, shape in [("", {}), (", with 10,000 levels", {"categories": 1, "levels": 10_000})]:
        arguments = {"memory": True, **shape}
        sides = [Contender(f"{rows:,} rows", fitting, {"rows": rows, **arguments}) for rows in (10**6, 10**5)]
        yield case(f"Tabular `fit`, ten times the rows{name}", sides, repeats=1, plotted=False)
