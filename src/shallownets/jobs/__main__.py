"""`python -m shallownets.jobs FUNCTION RECEIPT` carries out the job whose spec is on standard input.

Standard error is its log.
"""

import gc
import logging
import os
import re
import sys
import traceback
from pathlib import Path

import numpy as np

from shallownets.common.errors import InputError
from shallownets.common.files import PACKAGE
from shallownets.common.words import some
from shallownets.jobs.code import Code, bound, code_of, origin
from shallownets.jobs.job import STARTED_VARIABLE, File, JobResult, JobSpec, Receipt, receipt_at
from shallownets.jobs.observing import changed_files, is_users, observed_so_far, observing
from shallownets.jobs.tracing import source_path
from shallownets.runs.workers import end_workers


def _check_sources(code: Code) -> None:
    """A result must not be filed under the fingerprint of code that has since been edited."""
    started = int(os.environ.get(STARTED_VARIABLE, 0))
    touched = any(not path or path.stat().st_ctime_ns >= started for path in map(source_path, code.sources))
    if touched and code_of(code.roots, code.registries, code.picked) != code:
        raise InputError("The source code changed while the workflow was running. Run it again.")


def _check_inputs(inputs: list[Receipt], job: JobSpec) -> None:
    """Runs from before and after an edit to a user's file must not meet in one table."""
    for observed in (each for receipt in inputs for each in receipt.observed):
        # Other jobs may add files to a folder that was listed. The next run notices that.
        names = [
            name
            for name in changed_files(observed, job.entry_points, origin())
            if not (origin() / name).is_dir()
        ]
        if names:
            raise InputError(f"{some(names)} changed while the workflow was running. Run it again.")


def carry_out(spec: JobSpec, receipt: Path) -> None:
    job = spec.under(Path(str(receipt).removesuffix(str(spec.receipt))))  # a module's `prefix`
    inputs = [receipt_at(path) for path in job.inputs]
    _check_sources(job.code)
    _check_inputs(inputs, job)
    with observing(job.code.entry_points, origin(), [path.parent for path in (receipt, *job.inputs)]):
        result = bound(job.function, job.recipe.settings)(job) or JobResult([], "")
        observed = observed_so_far()
    Receipt(
        recipe=job.recipe,
        content=result.content,
        files=[File.of(path, receipt.parent) for path in [*job.outputs, *result.files]],
        inputs=tuple(map(str, spec.inputs)),
        input_contents=tuple(each.content for each in inputs),
        observed=(*result.observed, observed) if observed else (),
    ).write(receipt)


def _explain(error: BaseException, job: JobSpec) -> str:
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
    return f"{', '.join(job.code.picked) or job.code.roots[-1]} failed with {summary}"


def main(function: str, receipt: str) -> int:
    job = JobSpec.model_validate_json(sys.stdin.buffer.read())
    logger = logging.getLogger(PACKAGE)
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    try:
        if function not in job.code.roots:
            raise InputError(f"The rule names {function}, but its job was planned with {job.code.roots[0]}.")
        carry_out(job, Path(receipt))
    except KeyboardInterrupt:
        return 130
    except InputError as error:
        problem = str(error)
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        problem = _explain(error, job)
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
    status = main(*sys.argv[1:])
    sys.stdout.flush()
    if end_workers():  # Their libraries clean up in the usual exit.
        sys.exit(status)
    os._exit(status)
