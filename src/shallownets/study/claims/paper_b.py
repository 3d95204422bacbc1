"""Paper B's claims."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from shallownets.study.claims.comparisons import Comparison
from shallownets.study.claims.evidence import Claim, Evidence, NotRun
from shallownets.study.names import title

ALGORITHMS = ("elm", "usa", "cg")
IMAGES = ("mnist", "digits")
TARGET_ACCURACY = 0.9
PAPER_CROSSINGS = {"elm": 512, "usa": 128, "cg": 90}
_SCORES = {"train_score": "training", "test_score": "test"}


def _cells(evidence: Evidence, experiments: list[str]) -> Iterator[tuple[str, dict[str, pd.DataFrame]]]:
    """For each experiment and size in a table: a name for it, and each algorithm's runs."""
    runs = evidence.of(experiment=experiments)
    for (experiment, label, size), _ in runs.groupby(["experiment", "label", "n_hidden"], sort=False):
        if size in evidence.table_sizes[experiment]:
            cell = {
                name: evidence.of(experiment=experiment, n_hidden=size, algorithm=name) for name in ALGORITHMS
            }
            yield f"{label}, {size} units", cell


def _whatever_ran(evidence: Evidence) -> list[str]:
    experiments = evidence.runs.groupby("experiment", sort=False)["algorithm"]
    names = [name for name, algorithms in experiments if set(ALGORITHMS) <= set(algorithms)]
    if not names:
        raise NotRun("no experiment with all of ELM, USA and CG")
    return names


def _images(evidence: Evidence) -> str:
    return evidence.first_of(IMAGES) or IMAGES[0]


def _elm_is_fastest(evidence: Evidence) -> Iterator[Comparison]:
    for place, cell in _cells(evidence, _whatever_ran(evidence)):
        for rival in ("usa", "cg"):
            what = f"ELM's reduction of {title(rival)}'s training time on {place}"
            yield evidence.judge.lower(what, cell["elm"], cell[rival], "seconds")


def _cg_has_lowest_error(evidence: Evidence) -> Iterator[Comparison]:
    for runs in [evidence.runs, *([] if evidence.pseudo_inverse is None else [evidence.pseudo_inverse])]:
        for _, cell in _cells(replace(evidence, runs=runs), ["sinc"]):
            ridge = cell["cg"]["ridge"].iloc[0]
            for column, rows in _SCORES.items():
                for rival in ("elm", "usa"):
                    what = f"CG's reduction of {title(rival)}'s {rows} RMSE at ridge {ridge:g}"
                    yield evidence.judge.lower(what, cell["cg"], cell[rival], column)


def _cg_is_most_accurate(evidence: Evidence) -> Iterator[Comparison]:
    for place, cell in _cells(evidence, ["diabetes"]):
        for column, rows in _SCORES.items():
            for rival in ("elm", "usa"):
                what = f"CG's gain in {rows} accuracy over {title(rival)} on {place}"
                yield evidence.judge.higher(what, cell["cg"], cell[rival], column)


def _cg_takes_as_long_as_usa(evidence: Evidence) -> Iterator[Comparison]:
    small = [name for name in _whatever_ran(evidence) if name in ("sinc", "diabetes")]
    for place, cell in _cells(evidence, small or _whatever_ran(evidence)):
        yield evidence.judge.alike(
            f"CG's training time over USA's on {place}", cell["cg"], cell["usa"], "seconds"
        )


def _accuracy_rises(evidence: Evidence) -> Iterator[Comparison]:
    for place, cell in _cells(evidence, [_images(evidence)]):
        for worse, better in pairwise(ALGORITHMS):
            what = f"{title(better)}'s gain in test accuracy over {title(worse)} on {place}"
            yield evidence.judge.higher(what, cell[better], cell[worse], "test_score")


def crossing(runs: pd.DataFrame) -> tuple[float, float]:
    """Bounds on the size at which mean test accuracy first reaches the target.

    They are equal when two sizes enclose it, by interpolation in the logarithm of the size.
    """
    curve = runs.groupby("n_hidden")["test_score"].mean()
    sizes, accuracy = curve.index.to_numpy(float), curve.to_numpy()
    reached = np.flatnonzero(accuracy >= TARGET_ACCURACY)
    if not len(reached):
        return sizes[-1], math.inf
    if reached[0] == 0:
        return 0.0, sizes[0]
    around = slice(reached[0] - 1, reached[0] + 1)
    size = math.exp(np.interp(TARGET_ACCURACY, accuracy[around], np.log(sizes[around])))
    return size, size


def describe_crossing(runs: pd.DataFrame) -> str:
    low, high = crossing(runs)
    return f"{low:.0f}" if low == high else f"at most {high:.0f}" if low == 0 else f"more than {low:.0f}"


def _crossings_match(evidence: Evidence) -> Iterator[Comparison]:
    factor = evidence.judge.rules["size_factor"]
    for algorithm, claimed in PAPER_CROSSINGS.items():
        runs = evidence.of(experiment=_images(evidence), algorithm=algorithm)
        least, most = claimed / factor, claimed * factor
        holds = [
            True if least <= low and high <= most else False if high < least or low > most else None
            for low, high in (crossing(seed) for _, seed in runs.groupby("seed"))
        ]
        what = (
            f"On {runs['label'].iloc[0]}, {title(algorithm)} reaches 90% at {describe_crossing(runs)} units. "
            f"Seeds in which it takes {least:.0f} to {most:.0f}"
        )
        yield evidence.judge.mostly(what, runs, pd.Series(holds, dtype="boolean"))


def _test_time_follows_size(evidence: Evidence) -> Iterator[Comparison]:
    several_sizes = []
    for experiment in _whatever_ran(evidence):
        cells = list(_cells(evidence, [experiment]))
        for place, cell in cells:
            for first, second in combinations(ALGORITHMS, 2):
                what = f"{title(second)}'s test time over {title(first)}'s on {place}"
                yield evidence.judge.alike(what, cell[second], cell[first], "test_seconds")
        several_sizes += [cells] if len(cells) > 1 else []
    if not several_sizes:
        raise NotRun("no experiment with two sizes")
    for cells in several_sizes:
        (place, small), *_, (_, large) = sorted(cells, key=lambda each: each[1]["cg"]["n_hidden"].iloc[0])
        what = f"Reduction of CG's test time from the largest size to {place}"
        yield evidence.judge.lower(what, small["cg"], large["cg"], "test_seconds")


CLAIMS = [
    Claim(
        "B1",
        "ELM trains fastest",
        "Paper B, section 3.2, tables 1 and 2",
        "Its training time is lower than USA's and CG's in every experiment and at every size.",
        _elm_is_fastest,
        timed=True,
    ),
    Claim(
        "B2",
        "On SinC, CG has the lowest training and test error",
        "Paper B, section 3.2, table 1",
        "Its training and test RMSE are lower than ELM's and USA's, with our ridge and with the "
        "pseudo-inverse.",
        _cg_has_lowest_error,
    ),
    Claim(
        "B3",
        "On Diabetes, CG has the highest accuracy",
        "Paper B, section 3.2, table 2",
        "Its training and test accuracy are higher than ELM's and USA's.",
        _cg_is_most_accurate,
        accuracy_on=("diabetes",),
    ),
    Claim(
        "B4",
        "On SinC and Diabetes, CG takes about as long as USA",
        "Paper B, section 3.2, tables 1 and 2",
        "The two training times are alike in both experiments.",
        _cg_takes_as_long_as_usa,
        timed=True,
    ),
    Claim(
        "B5",
        "On MNIST, test accuracy rises from ELM to USA to CG at every size",
        "Paper B, section 3.2, table 3",
        "At each size USA's test accuracy is higher than ELM's, and CG's than USA's.",
        _accuracy_rises,
        accuracy_on=IMAGES,
    ),
    Claim(
        "B6",
        "90% on MNIST takes about 512 units with ELM, 128 with USA and 90 with CG",
        "Paper B, section 3.2, after table 3",
        "For each algorithm, in most seeds, the size at which test accuracy crosses 90% is like the paper's.",
        _crossings_match,
        accuracy_on=IMAGES,
    ),
    Claim(
        "B7",
        "Test time depends on the number of hidden units and not on the algorithm",
        "Paper B, section 3",
        "The algorithms' test times are alike at every size, and lower at the smallest size than at the "
        "largest.",
        _test_time_follows_size,
        timed=True,
    ),
]
