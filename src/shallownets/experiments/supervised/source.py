"""Where an experiment's data comes from, and the job that prepares it."""

from pathlib import Path
from typing import Literal, NamedTuple

from shallownets.datasets.catalog import DATASETS
from shallownets.datasets.csv.options import CsvOptions
from shallownets.datasets.prepared import FILES, SUMMARY
from shallownets.errors import InputError
from shallownets.experiments.kind import Context
from shallownets.experiments.supervised.settings import Supervised
from shallownets.experiments.supervised.specs import Bundled, UserCsv
from shallownets.files import file_digest
from shallownets.jobs.code import code_of, reference_to
from shallownets.jobs.costs import Cost
from shallownets.jobs.job import Job

SINC_SAMPLES = 5000
_STEPS = "shallownets.experiments.supervised.prepare"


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


def _csv(context: Context, name: str, settings: Supervised, splitting: Splitting) -> Source:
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
    step, shape = f"{_STEPS}:prepare_csv", _rough_shape(paths["csv"])
    places = _places(f"csv/{context.name}/{name}", SUMMARY)
    locations = {key: str(path) for key, path in paths.items()}
    job = Job("prepare_csv", step, table, code_of([step]), *places, locations, _cost(shape), name)
    names = tuple(table.digests.values())
    if splitting.order_by:
        return Source((job,), shape, True, "ordered", names)
    return Source((job,), shape, True, "shared" if splitting.test_csv else "overlapping", names)


def data_source(context: Context, name: str, settings: Supervised, splitting: Splitting) -> Source:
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
            [f"{_STEPS}:{rule}", reference_to(dataset.load)], ["shallownets.datasets.catalog:DATASETS"]
        )
    else:  # How the files are fetched cannot change them, since they have checksums.
        folder = context.mnist_dir and str(context.origin / Path(context.mnist_dir).expanduser())
        rule, locations = "prepare_mnist", {"folder": folder, "mirrors": list(context.mnist_urls)}
        code = code_of([f"{_STEPS}:{rule}"], ["shallownets.datasets.download:download"])
    job = Job(
        rule, f"{_STEPS}:{rule}", which, code, *_places(settings.dataset), locations, _cost(dataset.shape)
    )
    return Source(
        (job,), dataset.shape, dataset.rescale, "shared" if dataset.test_rows else "overlapping", names
    )
