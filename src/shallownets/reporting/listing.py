"""CSV files with a row for each run."""

from typing import TYPE_CHECKING

from shallownets.jobs.inputs import Inputs
from shallownets.runs.run import Run
from shallownets.typed import Model

if TYPE_CHECKING:
    import pandas as pd

_SCORES = "n_hidden seed metric train_score test_score seconds status dataset"
_MORE = "cpu_seconds fold tuned record"
_WORK = "solves gradients"
# For each kind of run, its file and its columns.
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
    "falling_rate": ("falling_rate_runs", "experiment variation penalty seed loss grad_norm status"),
    "sensitivity": (
        "sensitivity_runs",
        f"experiment variation algorithm penalty {_SCORES} loss data_loss step",
    ),
    "step_search": (
        "step_search_runs",
        "experiment dataset variation n_hidden step loss seconds status chosen " + _WORK,
    ),
    "improved": ("improved_runs", f"experiment algorithm solver {_SCORES} {_MORE} {_WORK} units"),
    "closest_reading": ("closest_reading_runs", f"experiment algorithm {_SCORES} step"),
}


class Listing(Model, frozen=True):
    columns: list[str]
    labels: dict[str, str]  # of each experiment's data
    metrics: dict[str, tuple[str, ...]]


def list_runs(view: Listing, inputs: Inputs) -> "pd.DataFrame":
    from shallownets.reporting.summaries import as_frame

    frame = as_frame(inputs.runs(Run), view.metrics)
    frame["dataset"] = frame["experiment"].map(view.labels)
    more = dict.fromkeys(f"test_{name}" for names in view.metrics.values() for name in names)
    return frame.reindex(columns=[*view.columns, *more])
