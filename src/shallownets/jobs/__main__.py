"""`python -m shallownets.jobs RECEIPT` carries out the task on standard input. Standard error is its log."""

import gc
import logging
import os
import re
import sys
import traceback
from pathlib import Path

import numpy as np

from shallownets.errors import InputError
from shallownets.jobs.calls import bound, origin
from shallownets.jobs.code import Code, code_of
from shallownets.jobs.inputs import receipt_at
from shallownets.jobs.job import STARTED_VARIABLE, Made, Paths, Task
from shallownets.jobs.observing import changed_files, is_users, observed_so_far, observing
from shallownets.jobs.receipt import File, Receipt
from shallownets.runs.workers import end_workers
from shallownets.sources import PACKAGE, source_path
from shallownets.words import some


def _check_sources(code: Code) -> None:
    """A result must not be filed under the fingerprint of code that has since been edited."""
    started = int(os.environ.get(STARTED_VARIABLE, 0))
    touched = any(not path or path.stat().st_ctime_ns >= started for path in map(source_path, code.sources))
    if touched and code_of(code.roots, code.registries, code.picked) != code:
        raise InputError("The source code changed while the workflow was running. Run it again.")


def _check_inputs(inputs: list[Receipt], task: Task) -> None:
    """Runs from before and after an edit to a user's file must not meet in one table."""
    for observed in (each for receipt in inputs for each in receipt.observed):
        # Other jobs may add files to a folder that was listed. The next run notices that.
        names = [
            name
            for name in changed_files(observed, task.entry_points, origin())
            if not (origin() / name).is_dir()
        ]
        if names:
            raise InputError(f"{some(names)} changed while the workflow was running. Run it again.")


def carry_out(task: Task, receipt: Path) -> None:
    root = Path(str(receipt).removesuffix(task.receipt))  # a module's `prefix`
    paths = Paths(
        [root / path for path in task.inputs], receipt, [root / path for path in task.outputs], task
    )
    inputs = [receipt_at(path) for path in paths.inputs]
    _check_sources(task.code)
    _check_inputs(inputs, task)
    with observing(task.code.entry_points, origin(), [path.parent for path in (receipt, *paths.inputs)]):
        made = bound(task.step, task.settings)(paths) or Made([], "")
        observed = observed_so_far()
    Receipt(
        recipe=task.recipe,
        content=made.content,
        files=[File.of(path, receipt.parent) for path in [*paths.outputs, *made.files]],
        inputs=tuple(task.inputs),
        input_contents=tuple(each.content for each in inputs),
        observed=(*made.observed, observed) if observed else (),
    ).write(receipt)


def _explain(error: BaseException, task: Task) -> str:
    """Names the file and line where the error is in a user's code."""
    # The text has the place of a syntax error and of Numba's errors, as well as the frames.
    places = re.findall(r'File "(.+?)", line (\d+)', "".join(traceback.format_exception(error)))
    places = [
        (path, line) for path, line in places if Path(path).is_file() and is_users(Path(path).absolute())
    ]
    summary = f"{type(error).__name__}: " + " ".join(str(error).strip().splitlines()[:2])
    if places:
        return f"{os.path.relpath(places[-1][0], origin())}, line {places[-1][1]}: {summary}"
    if isinstance(error, OSError | MemoryError):
        return f"A job could not finish: {error}. Put that right and run again; finished work is kept."
    return f"{', '.join(task.code.picked) or task.code.roots[-1]} failed with {summary}"


def main() -> int:
    task = Task.model_validate_json(sys.stdin.buffer.read())
    logger = logging.getLogger(PACKAGE)
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    try:
        carry_out(task, Path(sys.argv[1]))
    except KeyboardInterrupt:
        return 130
    except InputError as error:
        problem = str(error)
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        problem = _explain(error, task)
    else:
        return 0
    print(f"\nError: {problem}", file=sys.stderr)  # The console shows a log from this line on.
    return 1


if __name__ == "__main__":
    # Many jobs last about a second, of which collecting and tearing down Numba's objects would take a sixth.
    gc.set_threshold(200_000)
    # glibc returns freed memory to the system once it exceeds twice the largest block freed so far, and each
    # iteration's arrays would then be faulted in afresh. This raises that mark.
    np.empty(30 * 2**20, np.uint8)
    status = main()
    sys.stdout.flush()
    if end_workers():  # Their libraries clean up in the usual exit.
        sys.exit(status)
    os._exit(status)
