"""The processes that a user's method starts, as joblib does under `n_jobs`."""

import os
from contextlib import suppress

import psutil


def worker_seconds() -> float:
    """The CPU time so far of all the processes below this one, whether they have ended or not."""
    own = os.times()
    seconds = own.children_user + own.children_system
    for worker in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            used = worker.cpu_times()
            seconds += used.user + used.system + used.children_user + used.children_system
    return seconds


def end_workers() -> bool:
    """Whether there were any. Python must then exit in the usual way, for their pools to clean up."""
    workers = psutil.Process().children(recursive=True)
    for worker in workers:
        with suppress(psutil.Error):
            worker.terminate()
    return bool(workers)
