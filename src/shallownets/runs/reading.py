"""Run records as a DataFrame, for analyses of your own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from shallownets.errors import InputError
from shallownets.runs.packed import Packed
from shallownets.runs.record import read_json

_FIRST = (
    "experiment kind variation algorithm penalty n_hidden seed metric train_score test_score seconds status"
)


def _unpacked(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if value.keys() == Packed.model_fields.keys():
        return Packed.model_validate(value).array()
    return {key: _unpacked(item) for key, item in value.items()}


def _flat(settings: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        yield from _flat(value) if key in ("data", "learner", "params") else [(key, value)]


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    record = read_json(path)
    if record["format"] == 1:  # Its runs hold their settings, and leave these three to the record.
        shared = {key: record[key] for key in ("kind", "experiment", "seed")}
    else:
        shared = dict(_flat(record["settings"]))
    about = {"record": str(path), **{key: record[key] for key in ("format", "fingerprint", "provenance")}}
    for run in record["runs"]:
        yield {**shared, **run.get("tuned", {}), **_unpacked(run), **about}


def read_runs(folder: str | Path) -> pd.DataFrame:
    """A row for each run under a folder such as `results/paper`, or in one record, of any format.

    Runs made under earlier settings or code are included until the target `tidy` removes them.
    """
    folder = Path(folder).expanduser()
    paths = [folder] if folder.is_file() else sorted(folder.rglob("[!.]*.json"))
    if not paths:
        raise InputError(f"There are no run records under {folder}.")
    frame = pd.DataFrame([row for path in paths for row in _rows(path)])
    frame = frame.reindex(columns=list(dict.fromkeys([*_FIRST.split(), *frame])))
    return frame.astype({"n_hidden": "Int64", "train_score": float, "test_score": float})
