"""One contender's process. It answers each repeat number on its input with a line of JSON."""

import json
import os
import resource
import sys
from importlib import import_module
from time import perf_counter


def timed(run, repeat, loops):
    began = perf_counter()
    for _ in range(loops):
        facts = run(repeat)
    return (perf_counter() - began) / loops, facts


def peak_bytes():
    """The largest resident size of this process, or of any that it has run."""
    largest = max(
        resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    return largest * (1 if sys.platform == "darwin" else 1024)


def serve(module, function, arguments, warm_up):
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # Whatever a library prints must not be taken for an answer.
    run = getattr(import_module(module), function)(**arguments)
    loops = 1
    if warm_up:
        seconds, _ = timed(run, 0, 1)
        if seconds < 1 and (seconds := timed(run, 0, 1)[0]) < 0.01:
            loops = int(0.05 / seconds)
    print("{}", file=answers)
    for line in sys.stdin:
        seconds, facts = timed(run, int(line), loops)
        peak = peak_bytes()
        facts = facts() if callable(facts) else facts or {}
        answer = {"seconds": seconds, "peak_bytes": peak, **facts}
        print(json.dumps(answer, default=lambda number: number.item()), file=answers)


if __name__ == "__main__":
    serve(*json.loads(sys.argv[1]))
