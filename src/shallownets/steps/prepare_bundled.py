"""Store a data set of the catalog, so that training jobs need not import what loads it."""

from pathlib import Path

import numpy as np

from shallownets.datasets import prepared
from shallownets.datasets.catalog import DATASETS
from shallownets.study.plan import Plan


def run(plan: Plan) -> None:
    dataset = DATASETS[plan.settings["dataset"]]
    assert dataset.load, "only SinC and MNIST have no loader"
    X, y = dataset.load()
    if dataset.task == "classification":
        y = np.unique(y, return_inverse=True)[1]
    prepared.save(Path(plan.outputs[0]).parent, X.astype(np.result_type(X, np.float32)), y, {})
