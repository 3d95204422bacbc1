"""Make a run the reference."""

import json
import shutil
from pathlib import Path

from shallownets.errors import InputError


def _files(folder: Path) -> list[str]:
    return [*json.loads((folder / "provenance.json").read_bytes())["files"], "provenance.json", "report.html"]


def publish(folder: Path, reference: Path) -> None:
    """Only the last reference's own files are removed, in case the folder holds anything else."""
    if folder.resolve() == reference.resolve():
        raise InputError("`verify.reference` is this run's own folder. Name another.")
    for name in _files(reference) if (reference / "provenance.json").exists() else []:
        (reference / name).unlink(missing_ok=True)
    for name in _files(folder):
        (reference / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / name, reference / name)
