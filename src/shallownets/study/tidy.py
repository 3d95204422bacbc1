"""Remove what the config no longer asks for. A file that is not as the workflow made it is spared."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from shallownets.common.errors import InputError
from shallownets.common.files import file_digest
from shallownets.common.words import counted
from shallownets.jobs.job import Receipt
from shallownets.jobs.training import SeedBatch, existing, planned
from shallownets.runs.record import read_json
from shallownets.study.stale import OUTDATED, UNEDITED
from shallownets.study.study import Study

_FINGERPRINT = "[0-9a-f]" * 16  # Only format 2 has one in its file names.

Unwanted = Iterator[tuple[Path, bool]]  # each file, and whether it is as the workflow made it


def _is_whole(record: Path) -> bool:
    try:
        return bool(read_json(record))
    except InputError:
        return False


def _records(study: Study, root: Path) -> Unwanted:
    wanted, unsure = {root / job.receipt for job in study.jobs.values()}, set()
    for job in study.jobs.values():
        if isinstance(job.settings, SeedBatch):
            folder, inputs = (root / job.receipt).parent, [root / need.receipt for need in job.needs]
            try:
                for *_, path in planned(job.settings, job.code, inputs, folder):
                    found = job.code.entry_points and existing(
                        path, job.code, study.entry_points, study.origin
                    )
                    wanted.add(found[0] if found else path)
            except InputError:  # Until its inputs are made, any of its records may turn out to be wanted.
                unsure.add(folder)
    results = root / "results" / study.config.name
    for path in sorted([*results.rglob(f"*.{_FINGERPRINT}.json"), *results.rglob(f"*.{_FINGERPRINT}.runs")]):
        if path not in wanted and unsure.isdisjoint(path.parents):
            yield path, path.suffix == ".runs" or _is_whole(path)


def _prepared(study: Study, root: Path) -> Unwanted:
    wanted = {root / job.receipt for job in study.jobs.values()}
    for folder in sorted((root / "data/prepared/csv" / study.config.name).glob(f"*/{_FINGERPRINT}")):
        if (path := folder / "receipt.data") not in wanted:
            whole = (
                {file.path for file in receipt.files if file.is_whole(folder)}
                if (receipt := Receipt.read(path))
                else set()
            )
            yield from ((each, each == path or each.name in whole) for each in sorted(folder.iterdir()))


def _outdated(folder: Path) -> Unwanted:
    checksums = folder / UNEDITED
    unedited = set(checksums.read_text(encoding="utf-8").split()) if checksums.exists() else set()
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            yield path, path == checksums or file_digest(path) in unedited


def tidy(study: Study, root: Path) -> None:
    found = dict(
        [*_records(study, root), *_prepared(study, root), *_outdated(root / study.folder / OUTDATED)]
    )
    removed = [path for path, is_ours in found.items() if is_ours]
    summary = f"Removing {counted(len(removed), 'file')} that the config no longer asks for."
    spared = [f"Keeping {path}, which was edited or added." for path in found if not found[path]]
    print(*removed, summary, *spared, sep="\n", flush=True)
    for path in removed:
        path.unlink()
        with suppress(OSError):  # It stops at the first folder that still holds something.
            for folder in path.relative_to(root).parents[:-2]:
                (root / folder).rmdir()
