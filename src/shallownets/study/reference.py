"""Where a study's reference results lie, and how a run becomes the reference."""

import json
import shutil
from pathlib import Path

import yaml

from shallownets.errors import InputError
from shallownets.study.files import REFERENCE
from shallownets.study.study import Study


def own_reference(study: Study, root: Path) -> Path:
    """The folder that the target `reference` writes. It is the installation's only for a run made there."""
    named = study.config.verify.reference
    return study.origin / Path(named).expanduser() if named else root / "reports/reference"


def reference_to_verify(study: Study, root: Path) -> Path:
    """The study's own, if it has one, and otherwise the papers' results that come with the package."""
    own = own_reference(study, root)
    config = own / "config.yaml"
    is_of_this_study = config.exists() and yaml.safe_load(config.read_bytes())["name"] == study.config.name
    return own if study.config.verify.reference or is_of_this_study else REFERENCE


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
