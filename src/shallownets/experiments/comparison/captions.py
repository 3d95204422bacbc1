"""Captions, as plain text that follows the config."""

from typing import NamedTuple

from shallownets.experiments.comparison.keys import Comparison
from shallownets.experiments.kind import About
from shallownets.words import counted

SUMMARY = (
    "Each method's mean test score on each data set, by that data set's first metric, with the best in bold. "
    "The mean rank is over the data sets, among the methods that have a score on all of them; 1 is best. "
    "A method ranks last where a run of it diverged, and experiments on the same data count once."
)
RANKS = (
    "Mean ranks over the data sets; 1 is best. A bar joins methods that the tests of Friedman and Nemenyi "
    "do not tell apart (Demšar, 2006)."
)


class Captions(NamedTuple):
    table: str
    scores: str
    objective: str
    sensitivity: str


def of_experiment(seeds: int, about: About, settings: Comparison) -> Captions:
    over = counted(seeds, "seed") + (f" of {settings.folds} folds each" if settings.folds else "")
    task = f"{about.label}, predicting {settings.target}" if settings.csv else about.label
    return Captions(
        f"{task}. Mean ± standard deviation over {over}, with the best in bold. Seconds are for the final "
        "fit, without tuning.",
        f"Test scores on {about.label}: each run over {over}, and their mean.",
        f"The solvers' objective F on {about.label} against iterations, solves and CPU seconds: the median "
        f"over {over}, with a band between the quartiles. F includes the ridge term, so it compares best at "
        "one fixed ridge.",
        f"{about.label} with one setting changed at a time: the test score's mean over {over}, with its "
        "range.",
    )
