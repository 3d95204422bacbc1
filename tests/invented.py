"""Runs whose truth is known, for the code that judges and shows them."""

from shallownets.reporting.labels import MethodStyles
from shallownets.runs.run import Run
from shallownets.study.config import resolve, suites

RULES = resolve({}).claims
STYLES = MethodStyles(own={name: each for suite in suites().values() for name, each in suite.styles.items()})


def run(**fields):
    usual = {
        "experiment": "data",
        "kind": "protocol",
        "algorithm": "cg",
        "seed": 0,
        "seconds": 1.0,
        "cpu_seconds": 1.0,
    }
    return Run(**usual | {"status": "max_iterations", "train_rows": 60_000, "test_rows": 10_000} | fields)


class Given:
    """Stands where a step's inputs would."""

    def __init__(self, runs):
        self._runs = runs

    def runs(self, kind):
        return self._runs
