"""`python -m shallownets.steps PLAN` carries out one job. Standard error is the job's log."""

import gc
import json
import os
import sys
import traceback
from importlib import import_module
from pathlib import Path

from shallownets.errors import InputError
from shallownets.files import write_text
from shallownets.sources import source_digest
from shallownets.study.plan import Plan, is_record, made_under, stamp_path


def carry_out(plan: Plan) -> None:
    module = f"shallownets.steps.{plan.step}"
    step = import_module(module)
    if source_digest(module) != plan.code["source"]:
        raise InputError("The source code changed while the workflow was running. Run it again.")
    for path, fingerprint in plan.inputs.items():
        if made_under(path) != fingerprint:
            raise InputError(
                f"{path} is damaged, or was made by other code or settings. Run the workflow again."
            )
    print(f"{plan.step}: making {', '.join(plan.outputs)}", file=sys.stderr)
    stamp = stamp_path(plan.outputs[0])
    stamp.unlink(missing_ok=True)
    step.run(plan)
    if not is_record(plan.outputs[0]):
        write_text(stamp, plan.fingerprint)


def main(plan_file: Path) -> int:
    plan = Plan(**json.loads(plan_file.read_bytes()))
    try:
        carry_out(plan)
    except KeyboardInterrupt:
        return 130
    except InputError as error:
        problem = str(error)
    except (OSError, MemoryError) as error:
        problem = (
            f"{plan.step} could not finish: {error}. Put that right and run again; finished work is kept."
        )
    except Exception as error:
        traceback.print_exc()
        problem = f"{plan.step} failed with {error!r}. The job's log, under logs/, has the details."
    else:
        return 0
    print(problem, file=sys.stderr)
    # The workflow gathers these, to end on each distinct problem once.
    write_text(plan_file.with_suffix(".problem"), problem)
    return 1


if __name__ == "__main__":
    # Most jobs last under a second, of which collecting and tearing down Numba's objects would take a sixth.
    gc.set_threshold(200_000)
    status = main(Path(sys.argv[1]))
    sys.stdout.flush()
    os._exit(status)
