"""What a run says before its first job and after its last."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from shallownets.datasets import prepared
from shallownets.study.changes import changes
from shallownets.study.study import Study
from shallownets.study.sweep import OUTDATED, Sweep
from shallownets.words import counted, some


def before(study: Study, sweep: Sweep, root: Path, is_dry_run: bool) -> Iterator[str]:
    yield from changes(study, root)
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


def _tally(path: Path) -> str:
    with path.open(encoding="utf-8", newline="") as file:
        counts = Counter(row["verdict"] for row in csv.DictReader(file))
    order = ("supported", "negligible", "refuted", "inconclusive", "not tested")
    return (
        ""
        if counts.keys() == {"not tested"}
        else ", ".join(f"{counts[key]} {key}" for key in order if counts[key])
    )


def after(study: Study) -> Iterator[str]:
    """Only of what is up to date."""
    done = {job.rule: job for job in study.outputs.values() if Path(job.receipt).exists()}
    tables = [job for job in study.jobs.values() if job.rule == "prepare_csv" and Path(job.receipt).exists()]
    for job in sorted(tables, key=lambda job: job.experiment):
        for place, summary in enumerate(prepared.summaries(Path(job.receipt).parent)):
            yield from (f"{job.experiment}{' (test file)' * place}: {notice}" for notice in summary.notices())
    for rule, what in (("judge_claims", "The papers' claims"), ("judge_hypotheses", "Your hypotheses")):
        if rule in done and (tally := _tally(Path(done[rule].outputs[0]))):
            yield f"{what}: {tally}."
    if "render_report" in done:
        yield f"The report is {Path(done['render_report'].outputs[0]).absolute()}"
