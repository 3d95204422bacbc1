"""Remove the records and prepared tables that the config no longer asks for."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from shallownets.errors import InputError
from shallownets.jobs.batch import Batch, planned
from shallownets.study.study import Study
from shallownets.study.sweep import OUTDATED
from shallownets.words import counted

_FINGERPRINT = "[0-9a-f]" * 16  # Only format 2 has one in its file names.


def unwanted(study: Study, root: Path) -> Iterator[Path]:
    wanted, unsure = {root / job.receipt for job in study.jobs.values()}, set()
    for job in study.jobs.values():
        if isinstance(job.settings, Batch):
            folder, inputs = (root / job.receipt).parent, [root / need.receipt for need in job.needs]
            try:
                wanted.update(path for *_, path in planned(job.settings, job.code, inputs, folder))
            except InputError:  # Until its inputs are made, any of its records may turn out to be wanted.
                unsure.add(folder)
    results, tables = root / "results" / study.config.name, root / "data/prepared/csv" / study.config.name
    for path in sorted([*results.rglob(f"*.{_FINGERPRINT}.json"), *results.rglob(f"*.{_FINGERPRINT}.runs")]):
        if path not in wanted and unsure.isdisjoint(path.parents):
            yield path
    yield from (
        path for path in sorted(tables.glob(f"*/{_FINGERPRINT}")) if path / "receipt.data" not in wanted
    )
    yield from (root / study.folder).glob(OUTDATED)


def tidy(study: Study, root: Path) -> None:
    paths = list(unwanted(study, root))
    print(
        *paths,
        f"Removing {counted(len(paths), 'path')} that the config no longer asks for.",
        sep="\n",
        flush=True,
    )
    for path in paths:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
