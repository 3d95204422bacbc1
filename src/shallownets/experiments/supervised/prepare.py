"""The steps that store a data set, so that training jobs need not import what reads it."""

import hashlib
from pathlib import Path

import numpy as np

from shallownets.datasets import mnist, prepared
from shallownets.datasets.catalog import DATASETS
from shallownets.datasets.prepared import Layout, Prepared
from shallownets.errors import InputError
from shallownets.experiments.supervised.specs import Bundled, UserCsv
from shallownets.files import file_digest, write_text
from shallownets.jobs.job import Made, Paths

RAW_MNIST = "data/raw/mnist"


def _store(data: Prepared, paths: Paths, rules: str = "") -> Made:
    prepared.save(paths.receipt.parent, data)
    content = hashlib.sha256((data.layout.model_dump_json() + rules + " ".join(data.keys)).encode())
    for array in (data.X, data.y, *data.keys.values()):
        content.update(np.ascontiguousarray(array).data)
    return Made([], content.hexdigest())


def _from_arrays(which: Bundled, X: np.ndarray, y: np.ndarray) -> Prepared:
    classes, y = np.unique(y, return_inverse=True) if which.task == "classification" else ((), y)
    layout = Layout(classes=tuple(map(str, classes)), test_rows=which.test_rows)
    return Prepared(X.astype(np.result_type(X, np.float32), copy=False), y, layout)


def prepare_bundled(which: Bundled, paths: Paths) -> Made:
    load = DATASETS[which.dataset].load
    assert load, "only SinC and MNIST have no loader"
    return _store(_from_arrays(which, *load()), paths)


def prepare_mnist(which: Bundled, paths: Paths) -> Made:
    from shallownets.datasets.download import download

    if not (folder := paths.task.locations["folder"]):
        download(mnist.CHECKSUMS, paths.task.locations["mirrors"], folder := Path(RAW_MNIST))
    X_train, y_train, X_test, y_test = mnist.read(folder)
    return _store(_from_arrays(which, np.vstack([X_train, X_test]), np.r_[y_train, y_test]), paths)


def prepare_csv(table: UserCsv, paths: Paths) -> Made:
    from shallownets.datasets.csv.reuse import read_like
    from shallownets.datasets.csv.table import read_table
    from shallownets.datasets.from_tables import as_prepared

    files = {key: Path(path) for key, path in paths.task.locations.items()}
    tables = [read_table(files["csv"], table.options, [key for key in (table.groups, table.order_by) if key])]
    if "test_csv" in files:
        tables.append(read_like(files["test_csv"], tables[0].summary))
    for key, path in files.items():
        if file_digest(path) != table.digests[key]:
            raise InputError(f"{path} changed while the workflow was running. Run it again.")
    try:
        data = as_prepared(tables, table.groups, table.order_by)
    except InputError as error:
        raise InputError(f"{files['csv']}: {error}") from None
    summaries = ",".join(each.summary.model_dump_json() for each in tables)
    write_text(paths.receipt.parent / prepared.SUMMARY, f"[{summaries}]")
    # A saved model reads new rows by these rules, so it is saved again when they change.
    rules = tables[0].summary.model_dump_json(
        exclude={"rows": True, "rows_left_out": True, "columns": {"__all__": {"reason", "gaps", "examples"}}}
    )
    return _store(data, paths, rules)
