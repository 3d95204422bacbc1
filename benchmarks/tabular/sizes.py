"""Prediction time, a second thread, and growth with rows and levels."""

import tracemalloc
from time import perf_counter
from timeit import repeat

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.datasets import make_friedman1
from threadpoolctl import threadpool_limits

from benchmarks.tabular.tables import model_for, read_table
from shallownets import TabularRegressor

PREDICTED = ["airfoil", "power", "puma", "bikes", "diamonds", "churn", "cells"]


def generated(rows, levels=0):
    """Friedman's first problem in 20 columns, with noise of 1, and perhaps a column of text."""
    X, y = make_friedman1(rows, 20, noise=1, random_state=0)
    frame = pd.DataFrame(X).add_prefix("x")
    if levels:
        rng = np.random.default_rng(0)
        level = rng.integers(levels, size=rows)
        frame["shop"], y = level.astype(str), y + rng.normal(size=levels)[level]
    return frame, y


def fit_seconds(frame, y, threads):
    with threadpool_limits(threads):
        began = perf_counter()
        TabularRegressor(random_state=0).fit(frame, y)
        return perf_counter() - began


def threads():
    for rows in (10_000, 100_000):
        table = generated(rows)
        one, two = np.min([[fit_seconds(*table, count) for count in (1, 2)] for _ in range(3)], axis=0)
        print(f"{rows:,} rows: {one:.2f} s on one thread, {one / two:.2f} times as fast on two", flush=True)


def growth():
    for rows, levels in [(100_000, 0), (1_000_000, 0), (100_000, 10_000), (1_000_000, 10_000)]:
        frame, y = generated(rows + 10_000, levels)
        tracemalloc.start()
        began = perf_counter()
        model = TabularRegressor(random_state=0).fit(frame[:rows], y[:rows])
        seconds, peak = perf_counter() - began, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        memory = peak / frame[:rows].memory_usage(deep=True).sum()
        error = np.sqrt(np.mean((model.predict(frame[rows:]) - y[rows:]) ** 2))
        print(
            f"{rows:,} rows, {levels:,} levels: {seconds:.1f} s, peak of {memory:.2f} times the data, "
            f"test RMSE {error:.3f}",
            flush=True,
        )


def prediction(folder):
    found = []
    for entry in pd.read_csv(folder / "index.csv").query("name in @PREDICTED").itertuples():
        frame, y = read_table(folder, entry)
        classes = entry.task == "classification"
        ours = model_for("Tabular", classes, 0).fit(frame, y)
        peer = model_for("CatBoost", classes, 0).fit(frame, y)
        found.append([])
        for count, calls in [(1, 100), (100_000, 1)]:
            rows = frame.sample(count, replace=True, random_state=0)
            sides = {"ours": ours, "theirs": peer.model_, "rows": rows, "prepared": peer._prepared(rows)}
            statements = "ours.predict(rows)", "theirs.predict(prepared, thread_count=1)"
            own, theirs = (
                min(repeat(each, number=calls, repeat=3, globals=sides)) / calls for each in statements
            )
            found[-1].append(own / theirs)
            print(
                f"{entry.name}, {count:,} rows: {own * 1e3:.2f} ms, {own / theirs:.2f} of CatBoost's",
                flush=True,
            )
    print("geometric means:", gmean(found).round(2))
