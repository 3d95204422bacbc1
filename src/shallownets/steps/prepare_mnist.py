"""Download MNIST, or take it from `mnist_dir`, and store it with its test rows last."""

from pathlib import Path

import numpy as np

from shallownets.datasets import mnist, prepared
from shallownets.datasets.download import download
from shallownets.study.plan import Plan


def run(plan: Plan) -> None:
    folder = Path(plan.locations["folder"] or plan.locations["downloads"])
    if not plan.locations["folder"]:
        download(mnist.CHECKSUMS, plan.locations["mirrors"], folder)
    X_train, y_train, X_test, y_test = mnist.read(folder)
    prepared.save(Path(plan.outputs[0]).parent, np.vstack([X_train, X_test]), np.r_[y_train, y_test], {})
