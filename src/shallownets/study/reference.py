"""Make a run the reference: `python -m shallownets.study.reference RUN REFERENCE`."""

import json
import shutil
import sys
from pathlib import Path


def _files(folder: Path) -> list[str]:
    return [*json.loads((folder / "provenance.json").read_bytes())["files"], "provenance.json", "report.html"]


def publish(folder: Path, reference: Path) -> None:
    """Only the last reference's own files are removed, in case the folder holds anything else."""
    for name in _files(reference) if (reference / "provenance.json").exists() else []:
        (reference / name).unlink(missing_ok=True)
    for name in _files(folder):
        (reference / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / name, reference / name)


if __name__ == "__main__":
    run, target = (Path(argument).resolve() for argument in sys.argv[1:])
    if run == target:
        sys.exit("`verify.reference` is this run's own folder. Name another.")
    publish(run, target)
