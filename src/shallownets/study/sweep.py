"""Outputs that exist and must not count.

Snakemake takes any existing file for done. So before a real run, a job with a damaged file loses its
receipt. A table or figure that was edited, or made under another fingerprint, is moved to `.outdated/`.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path

from shallownets.jobs.receipt import Receipt
from shallownets.study.outputs import RECEIPTS
from shallownets.study.study import Study

OUTDATED = ".outdated"


@dataclass
class Sweep:
    folder: Path
    receipts: list[Path] = field(default_factory=list)  # that no longer stand for their files
    damaged: list[Path] = field(default_factory=list)
    outdated: list[Path] = field(default_factory=list)

    @classmethod
    def find(cls, study: Study, root: Path) -> "Sweep":
        sweep, current = cls(root / study.folder), set()
        for job in study.jobs.values():
            path = root / job.receipt
            current.add(path)
            if receipt := Receipt.read(path):
                broken = [
                    p
                    for p, file in zip(receipt.paths(path), receipt.files, strict=True)
                    if not file.is_whole(path.parent)
                ]
                sweep.damaged += broken
                sweep.receipts += [path] if broken else []
            else:
                sweep.receipts += [path] if path.exists() else []
                sweep.outdated += [root / output for output in job.outputs if job.rule in study.outputs]
        wanted = {root / output for job in study.outputs.values() for output in job.outputs}
        for path in set((sweep.folder / RECEIPTS).glob("[!.]*")) - current:
            sweep.receipts.append(path)
            sweep.outdated += set(receipt.paths(path)) - wanted if (receipt := Receipt.read(path)) else ()
        sweep.outdated = sorted(filter(os.path.exists, sweep.outdated))
        return sweep

    def carry_out(self) -> None:
        for path in self.damaged + self.outdated:
            if path.is_relative_to(self.folder) and path.exists():
                kept = self.folder / OUTDATED / path.relative_to(self.folder)
                kept.parent.mkdir(parents=True, exist_ok=True)
                path.replace(kept)
        for path in self.receipts:
            path.unlink(missing_ok=True)
