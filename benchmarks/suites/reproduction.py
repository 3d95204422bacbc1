"""The full reproduction from an empty folder. It is slow, so it runs only when named."""

from benchmarks.cases import Case, Contender
from benchmarks.suites.workflow import from_nothing

TITLE = "The full reproduction, on two cores"


def cases(smoke):
    if not smoke:
        sides = [Contender("`snakemake`", from_nothing, {"targets": [], "config": [], "most": 1.25})]
        goal = "at most 1.25× the training seconds per core"
        yield Case("Every target", sides, goal=goal, repeats=1, warm_up=False, needs_mnist=True)
