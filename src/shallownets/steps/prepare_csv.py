"""Read a user's CSV once, for all of its jobs."""

from pathlib import Path

from shallownets.datasets import prepared
from shallownets.datasets.csv_table import read_table
from shallownets.errors import InputError
from shallownets.files import file_digest
from shallownets.study.plan import Plan


def run(plan: Plan) -> None:
    path = Path(plan.locations["csv"])
    table = read_table(path, plan.settings)
    if file_digest(path) != plan.settings["contents"]:
        raise InputError(f"{path} changed while the workflow was running. Run it again.")
    prepared.save(Path(plan.outputs[0]).parent, *table)
