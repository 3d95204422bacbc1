"""Jobs that train. Each run has a record under its own fingerprint, and is skipped if that exists."""

import logging
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from shallownets.common.errors import InputError
from shallownets.common.files import PACKAGE
from shallownets.common.typed import Model
from shallownets.jobs.code import Code, origin, reference_to, versions_of
from shallownets.jobs.job import (
    FORCED_VARIABLE,
    SHORT_SECONDS,
    Call,
    Cost,
    Job,
    JobResult,
    JobSpec,
    SerializedCall,
    receipt_at,
    serialized,
    short_hash,
)
from shallownets.jobs.observing import changed, content_of, observed_so_far
from shallownets.runs import record
from shallownets.runs.provenance import Observed, provenance
from shallownets.runs.run import Run

log = logging.getLogger(__name__)


class Trained(NamedTuple):
    runs: Sequence[Run]
    model: dict[str, Any] | None = None  # as plain data


class SeedBatch(Model, frozen=True):
    calls: list[SerializedCall]
    seeds: list[int]


def training_jobs(
    rule: str,
    calls: Sequence[Call],
    code: Code,
    seeds: range,
    cost: Cost,
    *,
    study: str,
    experiment: str,
    method: str,
    kind: str,
    each_seed: bool = False,
    label: str = "",
) -> list[Job]:
    """Jobs that make every call for every seed: one for each seed, or as few as are short.

    Each call gives `Trained`, and `cost` is that of all the calls for one seed. A receipt's name starts with
    the rule's, as `receipt_of` in workflow/rules/common.smk expects, so no two rules can claim one file.
    Then comes a `label`, by default the kind and the first seed, which finds the job's earlier versions.
    """
    settings, needs = serialized(calls)
    size = 1 if each_seed else max(int(SHORT_SECONDS / max(cost.seconds, 1e-3)), 1)
    jobs = []
    for batch in (seeds[start : start + size] for start in range(0, len(seeds), size)):
        name = f"{rule}.{label or kind + str(batch[0])}"
        job = Job(
            rule,
            reference_to(train_batch),
            SeedBatch(calls=settings, seeds=list(batch)),
            code,
            f"results/{study}/{experiment}/{method}/{name}.{{}}.runs",
            needs,
            cost=cost.repeated(len(batch)),
            experiment=experiment,
            kind=kind,
        )
        jobs.append(job)
    return jobs


def planned(
    batch: SeedBatch, code: Code, inputs: Sequence[Path], folder: Path
) -> Iterator[tuple[SerializedCall, int, Path]]:
    """Each run's record. It depends on what its inputs hold, and not on the code that made them.

    The record of a user's method has a second fingerprint in its name, of what the run was seen to use.
    """
    contents = [receipt_at(path).content for path in inputs]
    for seed in batch.seeds:
        for call in batch.calls:
            read = [contents[index] for index in call.reads]
            fingerprint = short_hash([call.settings, seed, code.sources, code.libraries, read])
            yield call, seed, folder / call.folder / f"seed{seed}.{fingerprint}.json"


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


def _train(job: JobSpec, call: SerializedCall, seed: int, path: Path) -> Path:
    runs, model = call.run(job.inputs, seed)
    libraries = job.code.libraries
    if observed := observed_so_far():
        path = path.with_suffix(f".{content_of(observed)}.json")
        libraries = libraries | versions_of(
            name for name in observed.libraries if PACKAGE not in name.split(".")
        )
    made = record.Record(
        fingerprint=path.stem.partition(".")[2],
        settings=call.settings,
        provenance=provenance(libraries),
        runs=list(runs),
        model=model,
        observed=observed,
    )
    record.write(path, made)
    return path


def train_batch(batch: SeedBatch, job: JobSpec) -> JobResult:
    files, observations = [], []
    for call, seed, path in planned(batch, job.code, job.inputs, job.receipt.parent):
        if not os.environ.get(FORCED_VARIABLE) and (
            found := existing(path, job.code, job.entry_points, origin())
        ):
            path, observed = found
            observations += [observed] if observed and observed not in observations else []
            log.info("%s exists", path)
        else:
            log.info("making %s", path)
            path = _train(job, call, seed, path)
        files.append(path)
    return JobResult(files, short_hash([path.name for path in files]), observations)
