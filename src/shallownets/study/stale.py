"""Outputs that exist and must not count.

Snakemake takes any existing file for done, and for a target given by path it looks at that file alone. So
before a real run, a job loses its receipt if one of its files is damaged, if a file that the user's code read
has changed, or if that is so for a job that it needs. Its tables and figures are moved to `.outdated/`.
"""

import os
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from shallownets.common.files import RECEIPTS, file_digest
from shallownets.jobs.job import Job, Receipt
from shallownets.jobs.observing import changed
from shallownets.study.study import Study

OUTDATED = ".outdated"
UNEDITED = ".unedited"  # in that folder: the checksums that its files had when the workflow made them


@dataclass
class StaleOutputs:
    study: Study
    root: Path
    receipts: dict[Path, Receipt | None] = field(default_factory=dict)  # that no longer stand for their files
    damaged: list[Path] = field(default_factory=list)
    outdated: list[Path] = field(default_factory=list)
    edited: dict[Job, list[str]] = field(default_factory=dict)  # what the user's code used, and has changed
    _contents: dict[str, str | None] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.root / self.study.folder

    @classmethod
    def find(cls, study: Study, root: Path) -> "StaleOutputs":
        stale = cls(study, root)
        for job in study.jobs.values():
            if stale._content(job) is None and job.rule in study.outputs:
                stale.outdated += [root / output for output in job.outputs]
        wanted = {root / output for job in study.outputs.values() for output in job.outputs}
        current = {root / job.receipt for job in study.outputs.values()}
        for path in set((stale.folder / RECEIPTS).glob("[!.]*")) - current:
            stale.receipts[path] = receipt = Receipt.read(path)
            stale.outdated += set(receipt.paths(path)) - wanted if receipt else ()
        stale.outdated = sorted(filter(os.path.exists, stale.outdated))
        return stale

    def _content(self, job: Job) -> str | None:
        """What the job's receipt says of its results, or None if the job must run."""
        if job.receipt not in self._contents:
            path = self.root / job.receipt
            receipt = Receipt.read(path)
            is_valid = receipt and self._stands(job, receipt, path)
            if not is_valid and path.exists():
                self.receipts[path] = receipt
            self._contents[job.receipt] = receipt.content if receipt and is_valid else None
        return self._contents[job.receipt]

    def _stands(self, job: Job, receipt: Receipt, path: Path) -> bool:
        files = zip(receipt.paths(path), receipt.files, strict=True)
        self.damaged += (broken := [each for each, file in files if not file.is_whole(path.parent)])
        study = self.study
        if names := {
            name for each in receipt.observed for name in changed(each, study.entry_points, study.origin)
        }:
            self.edited[job] = sorted(names)
        if broken or names or len(receipt.input_contents) != len(job.needs):
            return False
        return all(
            self._content(need) == content or self._is_cleared_away(need)
            for need, content in zip(job.needs, receipt.input_contents, strict=True)
        )

    def _is_cleared_away(self, job: Job) -> bool:
        """Prepared data may be deleted to save space. Its fingerprint still says what it held."""
        is_data = not (job.kind or job.code.entry_points or job.rule in self.study.outputs)
        return is_data and not (self.root / job.receipt).exists()

    def _keep(self, path: Path) -> None:
        """Under its own name, or under the first free one of `name.2.csv`, `name.3.csv` and so on."""
        first = self.folder / OUTDATED / path.relative_to(self.folder)
        first.parent.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            kept = first.with_suffix(f".{number}{first.suffix}") if number > 1 else first
            if not kept.exists() or (kept.is_file() and file_digest(kept) == file_digest(path)):
                path.replace(kept)
                return

    def clear(self) -> None:
        for path in self.outdated:
            self._keep(path)
        if self.outdated:
            own = [each for path, each in self.receipts.items() if each and path.is_relative_to(self.folder)]
            with (self.folder / OUTDATED / UNEDITED).open("a", encoding="utf-8") as checksums:
                checksums.writelines(f"{file.sha256}\n" for receipt in own for file in receipt.files)
        for path in self.receipts:
            path.unlink(missing_ok=True)
