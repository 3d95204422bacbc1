"""Run records as a DataFrame, for analyses of your own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from shallownets.common.errors import InputError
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
    """Read run records, of any format, into a DataFrame.

    Runs made under earlier settings or code are included until the target `tidy` removes them.

    Parameters
    ----------
    folder : str or Path
        A folder such as `results/paper`, which is searched with its subfolders, or a single record.

    Returns
    -------
    runs : pandas.DataFrame
        A row for each run, with its settings, scores, times and status. Arrays are unpacked, and the column
        `record` has the path of the run's file.

    Raises
    ------
    ValueError
        If there are no records, or one is damaged or has a later release's format.

    See Also
    --------
    open_study : Gives only the runs of the study's present settings, with its tables and figures.

    Examples
    --------
    >>> import shallownets
    >>> runs = shallownets.read_runs("results/paper")
    >>> rmse = runs.query("experiment == 'sinc' and kind == 'protocol'").groupby("algorithm")["test_score"]
    >>> rmse.mean().index.tolist()
    ['cg', 'elm', 'usa']
    """
    folder = Path(folder).expanduser()
    paths = [folder] if folder.is_file() else sorted(folder.rglob("[!.]*.json"))
    if not paths:
        raise InputError(f"There are no run records under {folder}.")
    frame = pd.DataFrame([row for path in paths for row in _rows(path)])
    frame = frame.reindex(columns=list(dict.fromkeys([*_FIRST.split(), *frame])))
    return frame.astype({"n_hidden": "Int64", "train_score": float, "test_score": float})
