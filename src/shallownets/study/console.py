"""What a run says before its first job, such as why jobs run again, and after its last."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import get_args

from shallownets.common.files import SOURCE_ROOT
from shallownets.common.words import counted, setting, some
from shallownets.datasets import prepared
from shallownets.experiments.comparison import notices
from shallownets.jobs.job import Job, JobRecipe, Receipt
from shallownets.jobs.tracing import source_path
from shallownets.stats.rules import Verdict
from shallownets.study.stale import OUTDATED, StaleOutputs
from shallownets.study.study import Study


def _leaves(value: object, key: str, found: dict[str, dict[str, None]]) -> dict[str, dict[str, None]]:
    """Each setting's values, wherever in a job's runs it stands."""
    if isinstance(value, dict):
        for name, item in value.items():
            _leaves(item, name, found)
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for item in value:
            _leaves(item, key, found)
    elif key not in ("reads", "folder"):
        found.setdefault(key, {})[setting(value)] = None
    return found


def _differences(old: JobRecipe, new: JobRecipe) -> Iterator[str]:
    for library in sorted(old.libraries.keys() & new.libraries.keys()):
        if old.libraries[library] != new.libraries[library]:
            yield f"{library} changed from {old.libraries[library]} to {new.libraries[library]}"
    before, after = _leaves(old.settings, "", {}), _leaves(new.settings, "", {})
    for key in sorted(before.keys() | after.keys()):
        if before.get(key, {}).keys() != after.get(key, {}).keys():
            was, now = (", ".join(values.get(key, ["nothing"])) for values in (before, after))
            if key in ("csv", "test_csv"):
                yield f"The file under `{key}` changed"
            else:
                yield f"`{key}` changed" + (f" from {was} to {now}" if len(was + now) < 80 else "")


def _latest(job: Job, root: Path) -> Receipt | None:
    earlier = sorted(root.glob(job.pattern.format("*")), key=lambda path: path.stat().st_mtime_ns)
    return Receipt.read(earlier[-1]) if earlier else None


def _edited(old: JobRecipe, new: JobRecipe) -> list[Path]:
    paths = (source_path(name) for name, digest in new.sources.items() if old.sources.get(name) != digest)
    return [path.relative_to(SOURCE_ROOT) for path in paths if path]


def _causes(stale: StaleOutputs) -> Iterator[str]:
    """Why jobs are to run again, with a line for each cause.

    A table or figure has a line only when no training has one.
    """
    study, root = stale.study, stale.root
    causes: dict[bool, dict[str, set[str]]] = {True: defaultdict(set), False: defaultdict(set)}
    for job in study.jobs.values():
        found = [f"{some(stale.edited[job])} changed"] if job in stale.edited else []
        if not (root / job.receipt).exists() and (earlier := _latest(job, root)):
            found += _differences(earlier.recipe, job.recipe)
            if edited := _edited(earlier.recipe, job.recipe):
                found.append(f"The code in {some(edited)} changed")
        for cause in found:
            name = f"{job.experiment}/{job.method}" if job.kind else job.experiment or job.rule
            causes[job.rule in study.outputs][cause].add(name)
    for cause, names in (causes[False] or causes[True]).items():
        yield f"{cause}, which affects {some(sorted(names))}."


def before(stale: StaleOutputs, is_dry_run: bool) -> Iterator[str]:
    yield from _causes(stale)
    if stale.damaged:
        yield f"Edited, damaged or missing, and to be made again: {some(stale.damaged)}."
    if stale.outdated:
        verb = "A real run would move" if is_dry_run else "Moving"
        yield f"{verb} {counted(len(stale.outdated), 'outdated file')} to {stale.folder / OUTDATED}."


def seconds_by_rule(study: Study) -> dict[str, float]:
    """Rough, for the progress bar. A job also takes a second to start."""
    seconds = defaultdict(list)
    for job in study.jobs.values():
        seconds[job.rule].append(1 + job.cost.seconds / 3)
    return {rule: fmean(each) for rule, each in seconds.items()}


def _tally(verdicts: list[str]) -> str:
    counts = Counter(verdicts)
    return ", ".join(
        f"{counts[verdict]} {verdict}" for verdict in sorted(counts, key=get_args(Verdict).index)
    )


def _tallies(path: Path, what: str) -> Iterator[str]:
    """A premise is no finding of its paper's, so it is counted apart."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for label, is_premise in ((what, False), ("Their premises", True)):
        verdicts = [row["verdict"] for row in rows if (row.get("role") == "premise") == is_premise]
        if set(verdicts) - {"not tested"}:
            yield f"{label}: {_tally(verdicts)}."


def after(study: Study) -> Iterator[str]:
    """Only of what is up to date."""
    done = {job.rule: job for job in study.outputs.values() if Path(job.receipt).exists()}
    tables = [job for job in study.jobs.values() if job.rule == "prepare_csv" and Path(job.receipt).exists()]
    for job in sorted(tables, key=lambda job: job.experiment):
        for place, summary in enumerate(prepared.summaries(Path(job.receipt).parent)):
            yield from (f"{job.experiment}{' (test file)' * place}: {notice}" for notice in summary.notices())
    yield from notices.of_runs(study.jobs.values())
    for rule, what in (("judge_claims", "The papers' claims"), ("judge_hypotheses", "Your hypotheses")):
        if rule in done:
            yield from _tallies(Path(done[rule].outputs[0]), what)
    if "render_report" in done:
        yield f"The report is {Path(done['render_report'].outputs[0]).absolute()}"
