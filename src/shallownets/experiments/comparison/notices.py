"""What the console and the report must say of the runs, since their scores do not show it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from shallownets.common.words import counted
from shallownets.datasets import prepared
from shallownets.experiments.suite import of_kind
from shallownets.jobs.job import Inputs, Job
from shallownets.runs.run import Run, by_method


def _in_training(run: Run) -> int:
    """Only the runs on a data set have this count."""
    return getattr(run, "test_rows_in_training", 0)


def of_rows(runs: Sequence[Run], folder: Path) -> Iterator[str]:
    """`runs` are one experiment's, and `folder` holds its prepared data."""
    if (copies := prepared.load(folder).copies) is not None:
        rows = counted(len(copies) - int(copies.max()) - 1, "row")
        yield (
            f"Copies of an earlier row, with the same identifier and values: {rows}. Where a file is split, "
            "a row and its copies stay on one side."
        )
    most = max(runs, key=_in_training)
    if count := _in_training(most):
        bound = "Up to " * any(_in_training(run) < count for run in runs)
        yield (
            f"{bound}{count:,} of the {most.test_rows:,} test rows also {'occur' if count > 1 else 'occurs'} "
            "among the training rows. If such equal rows are duplicates, and not separate observations, the "
            "scores are too good: remove them from the file."
        )


def of_runs(jobs: Iterable[Job]) -> Iterator[str]:
    """For the console, of those jobs that have finished."""
    by_experiment: dict[str, list[Job]] = {}
    for job in of_kind(jobs, "protocol", "improved"):
        if Path(job.receipt).exists():
            by_experiment.setdefault(job.experiment, []).append(job)
    for name, finished in sorted(by_experiment.items()):
        runs = Inputs([Path(job.receipt) for job in finished]).runs(Run)
        # A user may have deleted the prepared data, to save space.
        prepared_data = [Path(job.receipt) for job in finished[0].needs if Path(job.receipt).exists()]
        for folder in Inputs(prepared_data).data():
            yield from (f"{name}: {notice}" for notice in of_rows(runs, folder))
        for method, each in sorted(by_method(runs).items()):
            if count := sum(run.status == "diverged" for run in each):
                yield f"{name}: {method} diverged or gave NaN in {count} of {counted(len(each), 'run')}."
