"""Run a case: start each contender's process, then let them take turns."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

ROOT = Path(__file__).parent.parent
THREAD_VARIABLES = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]
# Idle OpenBLAS threads spin. That takes a core from the next contender, and from a peer's own second BLAS.
NO_SPINNING = {"OPENBLAS_THREAD_TIMEOUT": "4"}


def _start(contender, threads, warm_up, peers_python):
    task = [contender.prepare.__module__, contender.prepare.__name__, contender.arguments, warm_up]
    python = peers_python if contender.peer else sys.executable
    return subprocess.Popen(
        # A process inherits its parent's peak memory, so a small shell stands between.
        ["sh", "-c", '"$@"; exit', "sh", python, "-m", "benchmarks.worker", json.dumps(task)],
        cwd=ROOT,
        env=os.environ | NO_SPINNING | dict.fromkeys(THREAD_VARIABLES, str(contender.threads or threads)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def measure(case, threads, peers_python):
    """The case's record. A contender whose process dies has no runs; its traceback goes to the terminal."""
    contenders = [each for each in case.contenders if peers_python or not each.peer]
    runs, alive = {each.label: [] for each in contenders}, {}
    with ExitStack() as processes:
        for contender in contenders:
            process = processes.enter_context(_start(contender, threads, case.warm_up, peers_python))
            if process.stdout.readline():
                alive[contender.label] = process
        for repeat in range(case.repeats):
            for label, process in list(alive.items()):
                print(repeat, file=process.stdin, flush=True)
                if answer := process.stdout.readline():
                    runs[label].append(json.loads(answer))
                else:
                    runs[label].clear()
                    del alive[label]
    return {
        "name": case.name,
        "threads": threads,
        "plotted": case.plotted and threads == 1,
        "runs": runs,
    }
