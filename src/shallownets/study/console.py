"""What a run says before its first job and after its last."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from shallownets.datasets import prepared
from shallownets.experiments.comparison import notices
from shallownets.study.changes import changes
from shallownets.study.study import Study
from shallownets.study.sweep import OUTDATED, Sweep
from shallownets.words import counted, some

_VERDICTS = ("supported", "depends", "negligible", "refuted", "inconclusive", "not tested")


def before(sweep: Sweep, is_dry_run: bool) -> Iterator[str]:
    yield from changes(sweep)
    if sweep.damaged:
        yield f"Edited, damaged or missing, and to be made again: {some(sweep.damaged)}."
    if sweep.outdated:
        verb = "A real run would move" if is_dry_run else "Moving"
        yield f"{verb} {counted(len(sweep.outdated), 'outdated file')} to {sweep.folder / OUTDATED}."


def seconds_by_rule(study: Study) -> dict[str, float]:
    """Rough, for the progress bar. A job also takes a second to start."""
    seconds = defaultdict(list)
    for job in study.jobs.values():
        seconds[job.rule].append(1 + job.cost.seconds / 3)
    return {rule: fmean(each) for rule, each in seconds.items()}


def _tally(verdicts: list[str]) -> str:
    counts = Counter(verdicts)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in sorted(counts, key=_VERDICTS.index))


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
