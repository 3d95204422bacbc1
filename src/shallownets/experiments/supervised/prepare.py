"""Where an experiment's data comes from, and the jobs that store it as arrays for the training jobs."""

import hashlib
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from shallownets.common.errors import InputError
from shallownets.common.files import file_digest, write_text
from shallownets.datasets import mnist, prepared
from shallownets.datasets.catalog import DATASETS
from shallownets.datasets.csv.options import CsvOptions
from shallownets.datasets.prepared import FILES, SUMMARY, Layout, Prepared
from shallownets.experiments.suite import PlanContext
from shallownets.experiments.supervised.config import Bundled, SupervisedConfig, UserCsv
from shallownets.jobs.code import code_of, reference_to
from shallownets.jobs.job import Cost, Job, JobResult, JobSpec

SINC_SAMPLES = 5000

RAW_MNIST = "data/raw/mnist"


class Source(NamedTuple):
    jobs: tuple[Job, ...]  # none for generated data
    shape: tuple[int, int]  # rows and features, for estimates of time and memory
    rescale: bool
    split: Literal["independent", "overlapping", "shared", "ordered"]
    names: tuple[str, ...]  # the digests of its files, or its name in the catalog


class Splitting(NamedTuple):
    """The keys that only a user's experiment has."""

    folds: int | None = None
    test_csv: str | None = None
    groups: str | None = None
    order_by: str | None = None


def _rough_shape(path: Path) -> tuple[int, int]:
    """A CSV's rows and columns, without parsing it."""
    with path.open("rb") as file:
        start = file.read(1 << 20)
    lines = max(start.count(b"\n"), start.count(b"\r"), 1)
    columns = max(start.count(delimiter) for delimiter in b",;\t|") // lines + 1
    return lines * path.stat().st_size // max(len(start), 1), columns


def _cost(shape: tuple[int, int]) -> Cost:
    return Cost(40.0 * shape[0] * shape[1], shape[0] * shape[1] / 1e6)


def _places(folder: str, *more: str) -> tuple[str, tuple[Job, ...], tuple[str, ...]]:
    folder = f"data/prepared/{folder}/{{}}"
    return f"{folder}/receipt.data", (), tuple(f"{folder}/{name}" for name in (*FILES, *more))


def _csv(context: PlanContext, name: str, settings: SupervisedConfig, splitting: Splitting) -> Source:
    given = {"csv": settings.csv, "test_csv": splitting.test_csv}
    paths = {key: context.origin / Path(path).expanduser() for key, path in given.items() if path}
    for key, path in paths.items():
        if not path.is_file():
            raise InputError(
                f"`experiments.{name}.{key}`: there is no file {path}. "
                "Paths are relative to where you run the command."
            )
    options = settings.model_dump(include=set(CsvOptions.model_fields)) | {"task": settings.known_task}
    table = UserCsv(
        options=CsvOptions.model_validate(options),
        groups=splitting.groups,
        order_by=splitting.order_by,
        digests={key: file_digest(path) for key, path in paths.items()},
    )
    function, shape = f"{__name__}:prepare_csv", _rough_shape(paths["csv"])
    places = _places(f"csv/{context.name}/{name}", SUMMARY)
    locations = {key: str(path) for key, path in paths.items()}
    job = Job("prepare_csv", function, table, code_of([function]), *places, locations, _cost(shape), name)
    names = tuple(table.digests.values())
    if splitting.order_by:
        return Source((job,), shape, True, "ordered", names)
    return Source((job,), shape, True, "shared" if splitting.test_csv else "overlapping", names)


def data_source(context: PlanContext, name: str, settings: SupervisedConfig, splitting: Splitting) -> Source:
    if settings.csv:
        return _csv(context, name, settings, splitting)
    assert settings.dataset, "the settings have one or the other"
    dataset, names = DATASETS[settings.dataset], (settings.dataset,)
    if settings.dataset == "sinc":
        return Source((), (2 * (settings.samples or SINC_SAMPLES), 1), dataset.rescale, "independent", names)
    which = Bundled(dataset=settings.dataset, task=dataset.task, test_rows=dataset.test_rows or 0)
    if dataset.load:
        rule, locations = "prepare_bundled", {}
        code = code_of(
            [f"{__name__}:{rule}", reference_to(dataset.load)], ["shallownets.datasets.catalog:DATASETS"]
        )
    else:  # How the files are fetched cannot change them, since they have checksums.
        folder = context.mnist_dir and str(context.origin / Path(context.mnist_dir).expanduser())
        rule, locations = "prepare_mnist", {"folder": folder, "mirrors": list(context.mnist_urls)}
        code = code_of([f"{__name__}:{rule}"], ["shallownets.datasets.download:download"])
    job = Job(
        rule, f"{__name__}:{rule}", which, code, *_places(settings.dataset), locations, _cost(dataset.shape)
    )
    return Source(
        (job,), dataset.shape, dataset.rescale, "shared" if dataset.test_rows else "overlapping", names
    )


def _store(data: Prepared, job: JobSpec, rules: str = "") -> JobResult:
    prepared.save(job.receipt.parent, data)
    content = hashlib.sha256((data.layout.model_dump_json() + rules + " ".join(data.keys)).encode())
    for array in (data.X, data.y, *data.keys.values()):
        content.update(np.ascontiguousarray(array).data)
    return JobResult([], content.hexdigest())


def _from_arrays(which: Bundled, X: np.ndarray, y: np.ndarray) -> Prepared:
    classes, y = np.unique(y, return_inverse=True) if which.task == "classification" else ((), y)
    layout = Layout(classes=tuple(map(str, classes)), test_rows=which.test_rows)
    return Prepared(X.astype(np.result_type(X, np.float32), copy=False), y, layout)


def prepare_bundled(which: Bundled, job: JobSpec) -> JobResult:
    load = DATASETS[which.dataset].load
    assert load, "only SinC and MNIST have no loader"
    return _store(_from_arrays(which, *load()), job)


def prepare_mnist(which: Bundled, job: JobSpec) -> JobResult:
    from shallownets.datasets.download import download

    if not (folder := job.locations["folder"]):
        download(mnist.CHECKSUMS, job.locations["mirrors"], folder := Path(RAW_MNIST))
    X_train, y_train, X_test, y_test = mnist.read(folder)
    return _store(_from_arrays(which, np.vstack([X_train, X_test]), np.r_[y_train, y_test]), job)


def prepare_csv(table: UserCsv, job: JobSpec) -> JobResult:
    from shallownets.datasets.csv.reuse import read_like
    from shallownets.datasets.csv.table import read_table
    from shallownets.datasets.from_tables import as_prepared

    files = {key: Path(path) for key, path in job.locations.items()}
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
    write_text(job.receipt.parent / prepared.SUMMARY, f"[{summaries}]")
    # A saved model reads new rows by these rules, so it is saved again when they change.
    rules = tables[0].summary.model_dump_json(
        exclude={"rows": True, "rows_left_out": True, "columns": {"__all__": {"reason", "gaps", "examples"}}}
    )
    return _store(data, job, rules)
