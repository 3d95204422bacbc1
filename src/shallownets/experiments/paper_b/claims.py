"""Paper B's claims."""

from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from shallownets.common.words import listed, number, span, variation_words
from shallownets.experiments.paper_b.config import ALGORITHMS, CONTROL, CROSSINGS, IMAGES, label
from shallownets.experiments.paper_b.evidence import AlgorithmRuns, Cell, crossing, read_as
from shallownets.experiments.suite import ReportContext
from shallownets.jobs.job import Inputs
from shallownets.runs.run import BASELINE, Run, by_method, grouped
from shallownets.stats.comparisons import (
    OBJECTIVE,
    TEST_ACCURACY,
    TEST_RMSE,
    TEST_TIME,
    TRAIN_ACCURACY,
    TRAIN_RMSE,
    TRAIN_TIME,
    Comparison,
    Measure,
)
from shallownets.stats.verdicts import Claim, Evidence, Examined, NotTested, Variation, judge_family

_RIVALS = ("elm", "usa")


def _lower(
    runs: AlgorithmRuns, cells: Sequence[Cell], ours: str, other: str, measure: Measure
) -> list[Comparison]:
    what = f"{label(ours)}'s reduction of {label(other)}'s {measure.name} on "
    return [runs.judge.lower(f"{what}{cell}", cell.runs[ours], cell.runs[other], measure) for cell in cells]


def _higher(
    runs: AlgorithmRuns, cells: Sequence[Cell], ours: str, other: str, measure: Measure
) -> list[Comparison]:
    what = f"{label(ours)}'s gain in {measure.name} over {label(other)} on "
    return [runs.judge.higher(f"{what}{cell}", cell.runs[ours], cell.runs[other], measure) for cell in cells]


def _ratio(cell: Cell, ours: str, other: str, measure: Measure) -> tuple[str, list[Run], list[Run], Measure]:
    what = f"{label(ours)}'s {measure.name} over {label(other)}'s on {cell}"
    return what, cell.runs[ours], cell.runs[other], measure


def _least_gain(gains: Sequence[Comparison]) -> str:
    return number(100 * np.min([each.effect for each in gains]), 2)


def _shares(reductions: Sequence[Comparison]) -> np.ndarray:
    """Ours over the other's."""
    return 1 - np.array([each.effect for each in reductions])


def _elm_is_fastest(runs: AlgorithmRuns) -> Evidence:
    cells = runs.cells(*runs.timed_experiments())
    usa, cg = found = [_lower(runs, cells, "elm", rival, TRAIN_TIME) for rival in ("usa", "cg")]
    first, second = (number(1 / _shares(each).max(), 2) for each in found)
    finding = f"USA takes at least {first} times as long as ELM to train, and CG at least {second} times."
    return Evidence(usa + cg, finding)


def _cg_has_lowest_error(runs: AlgorithmRuns) -> Evidence:
    cells = runs.cells(runs.experiment("sinc"))
    if runs.context.settings.get("sinc", {}).get("ridge"):
        raise NotTested("SinC ran with a ridge, and the claim is about the pseudo-inverse.")
    *_, elm, usa = found = [
        _lower(runs, cells, "cg", rival, measure) for measure in (TRAIN_RMSE, TEST_RMSE) for rival in _RIVALS
    ]
    first, second = (number(_shares(each).max(), 2) for each in (elm, usa))
    finding = f"On SinC, CG's test error is {first} times ELM's and {second} times USA's."
    return Evidence([each for part in found for each in part], finding)


def _cg_is_most_accurate(runs: AlgorithmRuns) -> Evidence:
    cells = runs.cells(runs.experiment("diabetes"))
    *_, elm, usa = found = [
        _higher(runs, cells, "cg", rival, measure)
        for measure in (TRAIN_ACCURACY, TEST_ACCURACY)
        for rival in _RIVALS
    ]
    finding = (
        f"On Diabetes, CG gains {_least_gain(elm)} points of test accuracy over ELM, and {_least_gain(usa)} "
        "over USA."
    )
    return Evidence([each for part in found for each in part], finding)


def _cg_takes_as_long_as_usa(runs: AlgorithmRuns) -> Evidence:
    tables = [runs.cells(runs.experiment(name, substitutes=True)) for name in ("sinc", "diabetes")]
    times = [[runs.judge.alike(*_ratio(cell, "cg", "usa", TRAIN_TIME)) for cell in cells] for cells in tables]
    ratios = [
        f"{number(max(each.effect for each in found), 2)} times as long on {cells[0].label}"
        for found, cells in zip(times, tables, strict=True)
    ]
    # The paper claims the time and the lower error in one sentence, so no reading may buy one with the other.
    comparisons = [*times[0], *times[1], *_cg_has_lowest_error(runs).comparisons]
    return Evidence(comparisons, f"Against USA, CG takes {listed(ratios)}.")


def _accuracy_rises(runs: AlgorithmRuns) -> Evidence:
    cells = runs.cells(runs.experiment(*IMAGES))
    usa, cg = (_higher(runs, cells, better, worse, TEST_ACCURACY) for worse, better in pairwise(ALGORITHMS))
    return Evidence(
        usa + cg,
        f"USA gains at least {_least_gain(usa)} points of test accuracy over ELM, and CG at least "
        f"{_least_gain(cg)} over USA.",
    )


def _needs_fewer_units(runs: AlgorithmRuns) -> Evidence:
    ran, found = by_method(runs.of(runs.experiment(*IMAGES))), []
    if len({run.n_hidden for run in ran["cg"]}) < 2:
        raise NotTested("One size cannot show how many units are needed.")
    sizes = {
        name: np.array([crossing(each) for each in grouped(ran[name], lambda run: run.seed).values()])
        for name in ALGORITHMS
    }
    for more, fewer in pairwise(ALGORITHMS):
        what = f"{label(fewer)}'s reduction of the units that {label(more)} needs"
        found.append(runs.judge.fewer(what, ran[fewer], sizes[fewer], sizes[more]))
    elm, usa, cg = ours = [crossing(ran[name]) for name in ALGORITHMS]
    factor = runs.judge.rules.size_factor
    unlike = [
        label(name)
        for name, (low, high) in zip(ALGORITHMS, ours, strict=True)
        if high * factor < CROSSINGS[name] or low > factor * CROSSINGS[name]
    ]
    finding = f"It takes {elm} units with ELM, {usa} with USA and {cg} with CG."
    return Evidence(
        found, finding + f" We did not reproduce the paper's size for {listed(unlike, 'or')}." * bool(unlike)
    )


def _test_time_follows_size(runs: AlgorithmRuns) -> Evidence:
    tables = [runs.cells(name) for name in runs.timed_experiments()]
    alike = [
        runs.judge.alike(*_ratio(cell, second, first, TEST_TIME))
        for cells in tables
        for cell in cells
        for first, second in combinations(ALGORITHMS, 2)
    ]
    what = "Reduction of CG's test time from {} units to {}"
    smaller = [
        runs.judge.lower(
            what.format(cells[-1].size, cells[0]), cells[0].runs["cg"], cells[-1].runs["cg"], TEST_TIME
        )
        for cells in tables
        if len(cells) > 1
    ]
    if not smaller:
        raise NotTested("None of paper B's experiments in this study has two sizes.")
    widest = max(max(each.effect, 1 / each.effect) for each in alike)
    return Evidence(
        alike + smaller,
        f"At one size the algorithms' test times are within a factor of {number(widest)}, and the largest "
        f"network takes at least {number(1 / _shares(smaller).max(), 2)} times as long as the smallest.",
    )


def _cg_fits_images_best(runs: AlgorithmRuns) -> Evidence:
    cells = runs.cells(runs.experiment(*IMAGES))
    elm, usa = (_higher(runs, cells, "cg", rival, TRAIN_ACCURACY) for rival in _RIVALS)
    return Evidence(
        elm + usa,
        f"CG gains at least {_least_gain(elm)} points of training accuracy over ELM, and at least "
        f"{_least_gain(usa)} over USA.",
    )


def _cg_is_no_faster(runs: AlgorithmRuns) -> Evidence:
    cells = runs.cells(runs.experiment(*IMAGES, substitutes=True))
    elm, usa = (
        [runs.judge.no_lower(*_ratio(cell, "cg", rival, TRAIN_TIME)) for cell in cells] for rival in _RIVALS
    )
    return Evidence(
        elm + usa,
        f"On {cells[0].label}, CG takes at least {number(min(each.effect for each in elm), 2)} times as long "
        f"as ELM to train, and at least {number(min(each.effect for each in usa))} times as long as USA.",
    )


def _conjugacy_helps(runs: AlgorithmRuns) -> Evidence:
    cells = [runs.cell(name, runs.sizes(name)[0]) for name in runs.timed_experiments()]
    if not (cells := [cell for cell in cells if CONTROL in cell.runs]):
        raise NotTested("This study does not run steepest descent.")
    found = _lower(runs, cells, "cg", CONTROL, OBJECTIVE)
    worst = cells[int(_shares(found).argmax())]
    return Evidence(
        found,
        f"After as many iterations, CG's objective is {span(_shares(found))} times that of steepest descent"
        + f", and highest on {worst.label}" * (len(cells) > 1)
        + ".",
    )


_SMALL_TABLES, _LARGE_TABLE = "Paper B, section 3.2, on tables 1 and 2", "Paper B, section 3.2, on table 3"
CLAIMS: list[Claim[AlgorithmRuns]] = [
    Claim(
        "B1",
        "ELM trains fastest",
        _SMALL_TABLES,
        "Its CPU time is lower than USA's and CG's in each of the paper's experiments, at every size.",
        _elm_is_fastest,
        timed=True,
    ),
    Claim(
        "B2",
        "On SinC, CG has the lowest training and test error",
        _SMALL_TABLES,
        "With the pseudo-inverse, its training and test RMSE are lower than ELM's and USA's.",
        _cg_has_lowest_error,
    ),
    Claim(
        "B3",
        "On Diabetes, CG has the highest accuracy",
        _SMALL_TABLES,
        "Its training and test accuracy are higher than ELM's and USA's.",
        _cg_is_most_accurate,
    ),
    Claim(
        "B4",
        "On SinC and Diabetes, CG takes about as long as USA",
        _SMALL_TABLES,
        "The two CPU times are alike in both experiments, and B2 holds under the same reading.",
        _cg_takes_as_long_as_usa,
        timed=True,
    ),
    Claim(
        "B5",
        "On MNIST, test accuracy rises from ELM to USA to CG at every size",
        _LARGE_TABLE,
        "At each size USA's test accuracy is higher than ELM's, and CG's than USA's.",
        _accuracy_rises,
    ),
    Claim(
        "B6",
        "For 90% on MNIST, ELM needs more units than USA, and USA more than CG (the paper: 512, 128 and 90)",
        _LARGE_TABLE,
        "The sizes at which test accuracy reaches 90% come in that order.",
        _needs_fewer_units,
    ),
    Claim(
        "B7",
        "Test time depends on the number of hidden units and not on the algorithm",
        "Paper B, section 3",
        "The algorithms' CPU times are alike at every size, and lower at the smallest size than at the "
        "largest.",
        _test_time_follows_size,
        timed=True,
        role="premise",
    ),
    Claim(
        "B8",
        "On MNIST, CG has the highest training accuracy at every size",
        _LARGE_TABLE,
        "At each size its training accuracy is higher than ELM's and USA's.",
        _cg_fits_images_best,
    ),
    Claim(
        "B9",
        "On MNIST, CG is no faster than the other two",
        _LARGE_TABLE,
        "At each size its CPU time is not lower than ELM's or USA's by an amount that matters.",
        _cg_is_no_faster,
        timed=True,
        role="premise",
    ),
    Claim(
        "B10",
        "CG lowers the objective faster than steepest descent",
        "Paper B, section 2.1",
        "With the same line search and iterations, its objective is lower at each smallest size.",
        _conjugacy_helps,
        role="premise",
    ),
]
# Variations run at one size, so they say nothing of crossings. Nor are they timed with care.
_VARIED = {"sinc": ("B2",), "diabetes": ("B3",), **dict.fromkeys(IMAGES, ("B5", "B8"))}


def examine(context: ReportContext, inputs: Inputs) -> list[Examined]:
    runs, found = inputs.runs(Run), []
    readings = grouped((run for run in runs if run.variation != BASELINE), lambda run: run.variation)
    for claim in CLAIMS:
        found.append(own := claim.examine(ours := AlgorithmRuns(read_as(runs, BASELINE), context)))
        for name, changed in readings.items() if own.evidence.comparisons else ():
            ran = {(run.experiment, run.n_hidden) for run in changed}
            if covered := {(experiment, size) for experiment, size in ours.used if experiment in dict(ran)}:
                other = AlgorithmRuns(read_as(runs, name), context)
                found.append(claim.examine(other, variation_words(name), counts=covered <= ran))
    return found


def variations(context: ReportContext, inputs: Inputs) -> list[Variation]:
    found = []
    for experiment, runs in grouped(inputs.runs(Run), lambda run: run.experiment).items():
        info = context.info[experiment]
        alone = context.model_copy(update={"info": {experiment: info}})
        for name in grouped(runs, lambda run: run.variation):
            family = [
                each.examine(AlgorithmRuns(read_as(runs, name), alone))
                for each in CLAIMS
                if each.id in _VARIED[experiment]
            ]
            found.append(Variation(experiment, info.label, name, judge_family(family, context.claims.alpha)))
    return found
