"""A job that trains. Each run has a record under a fingerprint of its own, and is skipped if that exists."""

import logging
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from shallownets.errors import InputError
from shallownets.jobs.calls import bound, origin
from shallownets.jobs.code import Code, versions_of
from shallownets.jobs.costs import Cost
from shallownets.jobs.inputs import Inputs, receipt_at
from shallownets.jobs.job import FORCED_VARIABLE, Job, Made, Paths
from shallownets.jobs.observing import changed, content_of, observed_so_far
from shallownets.jobs.receipt import short_hash
from shallownets.runs import record
from shallownets.runs.provenance import Observed, provenance
from shallownets.runs.run import Run
from shallownets.sources import PACKAGE
from shallownets.typed import Model

log = logging.getLogger(__name__)


class Trained(NamedTuple):
    runs: Sequence[Run]
    model: Any = None  # as plain data


class Wanted(NamedTuple):
    """A run that is wanted for each seed."""

    settings: BaseModel
    folder: str = ""  # for its records, under the job's own
    needs: tuple[Job, ...] = ()


class Item(Model, frozen=True):
    settings: dict[str, Any]
    folder: str
    reads: list[int]  # among the job's inputs


class Batch(Model, frozen=True):
    items: list[Item]
    seeds: list[int]


def training_job(
    rule: str,
    stem: str,
    code: Code,
    wanted: Sequence[Wanted],
    seeds: range,
    cost: Cost,
    about: tuple[str, str],
) -> Job:
    """The first root of `code` trains: (settings, seed, inputs) -> Trained. `cost` is one seed's.

    `about` is the experiment and the kind of the runs.
    """
    needs = tuple(dict.fromkeys(job for each in wanted for job in each.needs))
    items = [
        Item(
            settings=each.settings.model_dump(mode="json"),
            folder=re.sub(r"[^A-Za-z0-9=,.+-]+", "_", each.folder)[:100],
            reads=[needs.index(job) for job in each.needs],
        )
        for each in wanted
    ]
    experiment, kind = about
    batch = Batch(items=items, seeds=list(seeds))
    step, cost = f"{__name__}:train_batch", cost.repeated(len(seeds))
    return Job(rule, step, batch, code, stem + ".{}.runs", needs, cost=cost, experiment=experiment, kind=kind)


def planned(
    batch: Batch, code: Code, inputs: Sequence[Path], folder: Path
) -> Iterator[tuple[Item, int, Path]]:
    """Each run's record. It depends on what its inputs hold, and not on the code that made them.

    The record of a user's method has a second fingerprint in its name, of what the run was seen to use.
    """
    contents = [receipt_at(path).content for path in inputs]
    for seed in batch.seeds:
        for item in batch.items:
            read = [contents[index] for index in item.reads]
            fingerprint = short_hash([item.settings, seed, code.sources, code.libraries, read])
            yield item, seed, folder / item.folder / f"seed{seed}.{fingerprint}.json"


def existing(
    path: Path, code: Code, entry_points: Collection[str], folder: Path
) -> tuple[Path, Observed | None] | None:
    """The newest record of a planned run that is whole and up to date. `folder` is the user's."""
    candidates = [path]
    if code.entry_points:
        found = path.parent.glob(f"{path.stem}.*.json")
        candidates = sorted(found, key=lambda each: each.stat().st_mtime_ns, reverse=True)
    for candidate in candidates:
        with suppress(FileNotFoundError, InputError):
            if not (seen := record.read_json(candidate).get("observed")):
                return candidate, None
            if not changed(observed := Observed.model_validate(seen), entry_points, folder):
                return candidate, observed
    return None


def _train(code: Code, item: Item, seed: int, inputs: Inputs, path: Path) -> Path:
    runs, model = bound(code.roots[0], item.settings)(seed, inputs)
    libraries = code.libraries
    if observed := observed_so_far():
        path = path.with_suffix(f".{content_of(observed)}.json")
        libraries = libraries | versions_of(
            name for name in observed.libraries if PACKAGE not in name.split(".")
        )
    made = record.Record(
        fingerprint=path.stem.partition(".")[2],
        settings=item.settings,
        provenance=provenance(libraries),
        runs=list(runs),
        model=model,
        observed=observed,
    )
    record.write(path, made)
    return path


def train_batch(batch: Batch, paths: Paths) -> Made:
    task, files, observations = paths.task, [], []
    for item, seed, path in planned(batch, task.code, paths.inputs, paths.receipt.parent):
        if not os.environ.get(FORCED_VARIABLE) and (
            found := existing(path, task.code, task.entry_points, origin())
        ):
            path, observed = found
            observations += [observed] if observed and observed not in observations else []
            log.info("%s exists", path)
        else:
            log.info("making %s", path)
            path = _train(task.code, item, seed, Inputs([paths.inputs[i] for i in item.reads]), path)
        files.append(path)
    return Made(files, short_hash([path.name for path in files]), observations)
