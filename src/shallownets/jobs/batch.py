"""A job that trains. Each run has a record under a fingerprint of its own, and is skipped if that exists."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from shallownets.errors import InputError
from shallownets.jobs.calls import bound
from shallownets.jobs.code import Code
from shallownets.jobs.costs import Cost
from shallownets.jobs.inputs import Inputs, receipt_at
from shallownets.jobs.job import FORCED_VARIABLE, Job, Made, Paths
from shallownets.jobs.receipt import short_hash
from shallownets.runs import record
from shallownets.runs.provenance import provenance
from shallownets.runs.run import Run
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
    """Each run's record. It depends on what its inputs hold, and not on the code that made them."""
    contents = [receipt_at(path).content for path in inputs]
    for seed in batch.seeds:
        for item in batch.items:
            read = [contents[index] for index in item.reads]
            fingerprint = short_hash([item.settings, seed, code.sources, code.libraries, read])
            yield item, seed, folder / item.folder / f"seed{seed}.{fingerprint}.json"


def _is_whole(path: Path) -> bool:
    try:
        return bool(record.read_json(path))
    except (FileNotFoundError, InputError):
        return False


def train_batch(batch: Batch, paths: Paths) -> Made:
    code, files = paths.task.code, []
    for item, seed, path in planned(batch, code, paths.inputs, paths.receipt.parent):
        files.append(path)
        if not os.environ.get(FORCED_VARIABLE) and _is_whole(path):
            log.info("%s exists", path)
            continue
        log.info("making %s", path)
        runs, model = bound(code.roots[0], item.settings)(seed, Inputs([paths.inputs[i] for i in item.reads]))
        made = record.Record(
            fingerprint=path.suffixes[0][1:],
            settings=item.settings,
            provenance=provenance(code.libraries),
            runs=list(runs),
            model=model,
        )
        record.write(path, made)
    return Made(files, short_hash([path.name for path in files]))
