"""Where each experiment's data comes from."""

from dataclasses import dataclass
from pathlib import Path

from shallownets.datasets.catalog import DATASETS
from shallownets.errors import InputError
from shallownets.files import file_digest
from shallownets.study import costs, paths
from shallownets.study.config import CSV_KEYS, Config
from shallownets.study.jobs import Job


@dataclass(frozen=True)
class Source:
    jobs: list[Job]  # the one that prepares it; none for generated data
    shape: tuple[int, int]
    rescale: bool
    test_rows: int | None


def _rough_shape(path: Path) -> tuple[int, int]:
    """A CSV's rows and columns, for estimates, without parsing it."""
    with path.open("rb") as file:
        start = file.read(1 << 20)
    lines = max(start.count(b"\n"), start.count(b"\r"), 1)
    columns = max(start.count(delimiter) for delimiter in b",;\t|") // lines + 1
    return lines * path.stat().st_size // max(len(start), 1), columns


def data_source(config: Config, experiment: str, origin: Path) -> Source:
    """`origin` is the folder that the user's paths are relative to."""
    settings = config["experiments"][experiment]
    if settings["csv"]:
        path = origin / Path(settings["csv"]).expanduser()
        if not path.is_file():
            raise InputError(
                f"`experiments.{experiment}.csv`: there is no file {path}. "
                "Paths are relative to where you run the command."
            )
        shape = _rough_shape(path)
        outputs = paths.filled(paths.CSV, name=config["name"], experiment=experiment)
        options = {"contents": file_digest(path), **{key: settings[key] for key in CSV_KEYS}}
        job = Job("prepare_csv", outputs, options, locations={"csv": str(path)}, cost=costs.of_data(shape))
        return Source([job], shape, rescale=True, test_rows=None)

    name, dataset = settings["dataset"], DATASETS[settings["dataset"]]
    if name == "sinc":
        return Source([], (2 * settings["samples"], 1), dataset.rescale, None)
    if name == "mnist":
        folder = config["mnist_dir"] and str(origin / Path(config["mnist_dir"]).expanduser())
        locations = {"folder": folder, "mirrors": config["mnist_urls"], "downloads": paths.RAW_MNIST}
        job = Job("prepare_mnist", list(paths.MNIST), {}, locations=locations)
    else:
        outputs = paths.filled(paths.BUNDLED, dataset=name)
        job = Job("prepare_bundled", outputs, {"dataset": name}, cost=costs.of_data(dataset.shape))
    return Source([job], dataset.shape, dataset.rescale, dataset.test_rows)
