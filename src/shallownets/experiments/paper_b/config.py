"""What paper B states, and the config's keys for its experiments."""

from typing import Literal

from shallownets.common.typed import ConfigModel, Count, Positive
from shallownets.experiments.suite import Seeds
from shallownets.experiments.supervised.config import LineSearchName, SupervisedConfig
from shallownets.reporting.labels import DASHES, MethodStyle

ALGORITHMS = ("elm", "usa", "cg")
CONTROL = "sd"  # steepest descent, which conjugate directions are said to improve on
IMAGES = ("mnist", "digits")  # the paper's, and its stand-in
TABLES = {"table1": ("sinc",), "table2": ("diabetes",), "table3": IMAGES}
TARGET_ACCURACY = 0.9
CROSSINGS = {"elm": 512, "usa": 128, "cg": 90}  # the units that reach the target on MNIST

# A config that differs from these departs from the paper.
SETTINGS: dict[str, dict[str, object]] = {
    "sinc": {"samples": 5000, "noise": 0, "n_hidden": [30], "iterations": 10, "ridge": 0},
    "diabetes": {"n_hidden": [150], "iterations": 10, "ridge": 0},
    **{name: {"n_hidden": [64, 128, 256, 512, 1024], "iterations": 15, "ridge": 0} for name in IMAGES},
}


STYLES = {
    "elm": MethodStyle(label="ELM", color="#E69F00", linestyle=DASHES[1], marker="s"),
    "usa": MethodStyle(label="USA", color="#009E73", linestyle=DASHES[2], marker="^"),
    "ausa": MethodStyle(label="Accelerated USA", color="#D55E00", linestyle=DASHES[4], marker="*"),
    "cg": MethodStyle(label="CG", color="#0072B2", linestyle=DASHES[0], marker="o"),
    "sd": MethodStyle(label="Steepest descent", color="#CC79A7", linestyle=DASHES[3], marker="d"),
}
LISTINGS = {
    "step_search": (
        "step_search_runs",
        "experiment dataset variation n_hidden step loss seconds status chosen solves gradients",
    ),
    "closest_reading": (
        "closest_reading_runs",
        "experiment algorithm n_hidden seed metric train_score test_score seconds status dataset step",
    ),
}


def label(method: str) -> str:
    return STYLES[method].label


class ClosestReading(ConfigModel, frozen=True):
    """Other settings for one algorithm, and the sizes to run them at."""

    n_hidden: tuple[Count, ...]
    step: Positive | None = None
    line_search: LineSearchName | None = None


class PaperBReadings(ConfigModel, frozen=True):
    """What the paper leaves open."""

    line_search: tuple[Literal["wolfe", "armijo"], ...] = ()
    init_range: tuple[Positive, ...] = ()
    input_scale: tuple[Positive, ...] = ()


class PaperBConfig(SupervisedConfig, frozen=True):
    tuning_seeds: Count
    claim_seeds: Seeds = 0
    readings: PaperBReadings = PaperBReadings()
    reading_seeds: Seeds | None = None
    readings_at_every_size: bool = False
    rivals: tuple[str, ...] = ()  # methods that the paper leaves out
    closest_reading: dict[str, ClosestReading] = {}  # noqa: RUF012
