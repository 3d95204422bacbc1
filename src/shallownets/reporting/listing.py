"""CSV files with a row for each run."""

from typing import TYPE_CHECKING

from shallownets.common.typed import Model
from shallownets.jobs.job import Inputs
from shallownets.runs.run import Run

if TYPE_CHECKING:
    import pandas as pd

_SCORES = "n_hidden seed metric train_score test_score seconds status dataset"
_MORE = "cpu_seconds fold tuned record"
_WORK = "solves gradients"
# The file and the columns of each kind of run that suites share. A suite declares those of its other kinds.
LISTINGS = {
    "protocol": (
        "runs",
        f"experiment algorithm penalty {_SCORES} test_seconds loss data_loss step {_MORE} {_WORK} units",
    ),
    "claims": (
        "claim_runs",
        "experiment penalty seed train_score test_score loss data_loss status "
        f"algorithm n_hidden cpu_seconds {_WORK}",
    ),
    "other_reading": (
        "reading_runs",
        f"experiment variation algorithm penalty n_hidden seed train_score test_score loss status "
        f"cpu_seconds {_WORK}",
    ),
    "sensitivity": (
        "sensitivity_runs",
        f"experiment variation algorithm penalty {_SCORES} loss data_loss step",
    ),
    "improved": ("improved_runs", f"experiment algorithm solver {_SCORES} {_MORE} {_WORK} units"),
}


class Listing(Model, frozen=True):
    columns: list[str]
    labels: dict[str, str]  # of each experiment's data
    metrics: dict[str, tuple[str, ...]]


def list_runs(listing: Listing, inputs: Inputs) -> "pd.DataFrame":
    from shallownets.reporting.table import as_frame

    frame = as_frame(inputs.runs(Run), listing.metrics)
    frame["dataset"] = frame["experiment"].map(listing.labels)
    more = dict.fromkeys(f"test_{name}" for names in listing.metrics.values() for name in names)
    return frame.reindex(columns=[*listing.columns, *more])
