"""The full reproduction from an empty folder. It is slow, so it runs only when named."""

from benchmarks.cases import Case, Contender
from benchmarks.suites.workflow import from_nothing

TITLE = "The full reproduction, on two cores"


def cases(smoke):
    if not smoke:
        sides = [Contender("`snakemake`", from_nothing, {"targets": [], "config": []})]
        yield Case("Every target", sides, repeats=1, warm_up=False, needs_mnist=True)
