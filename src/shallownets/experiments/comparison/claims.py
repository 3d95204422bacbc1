"""A user's hypotheses as claims, each judged by the test that suits how the rows were split."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from shallownets.common.words import listed, number, span
from shallownets.experiments.comparison.hypotheses import (
    HypothesisContext,
    data_sets,
    experiments_words,
    matches,
    usable,
)
from shallownets.experiments.suite import ExperimentInfo, Hypothesis
from shallownets.experiments.supervised.report import metric_words
from shallownets.jobs.job import Inputs
from shallownets.runs.metrics import answers_of, metric_named, score_of
from shallownets.runs.run import Run, grouped
from shallownets.stats.comparisons import ROUNDING, Comparison, Judge, Unit, compare, differences, paired
from shallownets.stats.estimates import (
    Estimate,
    Statistic,
    bootstrap,
    consecutive_blocks,
    paired_t,
    wilcoxon,
    with_seeds,
)
from shallownets.stats.verdicts import Claim, Evidence, Examined, NotTested

_ENDLESS = 1e9  # seeds
TESTS = {
    "independent": "Student's paired t-test over seeds",
    "overlapping": "the corrected t-test of Nadeau and Bengio",
    "shared": "a paired bootstrap over the test rows",
    "ordered": "Student's t-test over consecutive blocks of the test rows",
}

FEWEST_FOR_WILCOXON = 6  # With fewer data sets, its interval has no ends.

Pairing = tuple[str, str, int]  # two methods, and the size at which they meet


class Contest(NamedTuple):
    """Two methods' runs on one data set."""

    info: ExperimentInfo
    metric: str
    ours: Sequence[Run]
    theirs: Sequence[Run]

    def scores(self) -> np.ndarray:
        """(pairs, 2), ours first."""
        return np.array(
            [[score_of(run, self.metric) for run in pair] for pair in paired(self.ours, self.theirs)]
        )

    def resolution(self, scores: np.ndarray) -> float:
        """A score that counts or ranks rows moves by a whole row at a time."""
        if self.info.task == "classification" and metric_named(self.metric).higher_is_better:
            return 1 / min(run.test_rows for run in self.ours)
        return ROUNDING * (np.abs(scores).max() or 1)


class Outcome(NamedTuple):
    comparison: Comparison
    with_endless_seeds: Comparison


def _undecidable(what: str, unit: Unit, count: int, obstacle: str) -> Outcome:
    blocked = Comparison(
        what, unit, count, obstacle=obstacle or "a score is not finite, or needs probabilities"
    )
    return Outcome(blocked, blocked)


def _on_rows(
    contest: Contest, difference: Callable[[np.ndarray], np.ndarray]
) -> tuple[Statistic, np.ndarray]:
    """The mean over seeds of the `difference` of their scores on some test rows; and each row's group."""
    compute, first = metric_named(contest.metric).compute, contest.ours[0]
    pairs = [list(map(answers_of, pair)) for pair in paired(contest.ours, contest.theirs)]

    def statistic(rows: np.ndarray) -> float:
        return float(
            difference(np.array([[compute(each.take(rows)) for each in pair] for pair in pairs])).mean()
        )

    groups = first.predictions and first.predictions.groups
    return statistic, groups.array() if groups else np.arange(first.test_rows)


def _as_log_ratio(share: Estimate, power: int) -> Estimate:
    """From the share by which the error's `power` is lower, to the scale on which reductions are judged."""

    def to_log(value: float) -> float:
        return -math.log1p(-value) / power if value < 1 else math.inf

    return Estimate(
        to_log(share.effect),
        to_log(share.low),
        to_log(share.high),
        lambda log: share.p_above(-math.expm1(-power * log)),
        lambda log: share.p_below(-math.expm1(-power * log)),
    )


def _errors_in_time(contest: Contest, scores: np.ndarray, alpha: float) -> tuple[Estimate, Estimate]:
    """Differences of mean errors, squared for RMSE. Ratios would find support too often in short blocks."""
    power = 2 if contest.metric == "rmse" or contest.metric.startswith("root_") else 1
    scale = max(np.mean(scores[:, 1] ** power), contest.resolution(scores) ** power)

    def share(values: np.ndarray) -> np.ndarray:
        return (values[:, 1] ** power - values[:, 0] ** power) / scale

    now, endless = with_seeds(share(scores), consecutive_blocks(*_on_rows(contest, share)), ROUNDING, alpha)
    return _as_log_ratio(now, power), _as_log_ratio(endless, power)


def _estimates(
    contest: Contest, scores: np.ndarray, is_gain: bool, alpha: float
) -> tuple[Estimate, Estimate]:
    """As it is, and as it would be with endless seeds."""
    if contest.info.split == "ordered" and not is_gain:
        return _errors_in_time(contest, scores, alpha)
    floor, side = contest.resolution(scores), slice(None, None, 1 if is_gain else -1)
    found, resolution = differences(scores[:, side], floor, not is_gain)
    if contest.info.split in ("shared", "ordered"):
        resample = consecutive_blocks if contest.info.split == "ordered" else bootstrap
        rows = resample(
            *_on_rows(contest, lambda values: differences(values[:, side], floor, not is_gain)[0])
        )
        return with_seeds(found, rows, resolution, alpha)
    ratio = float(np.mean([run.test_rows / run.train_rows for run in contest.ours]))
    overlap = ratio if contest.info.split == "overlapping" else 0.0
    return paired_t(found, resolution, alpha, overlap), paired_t(found, resolution, alpha, overlap, _ENDLESS)


def on_one_table(what: str, contest: Contest, judge: Judge) -> Outcome:
    is_gain, scores = metric_named(contest.metric).higher_is_better, contest.scores()
    unit: Unit = "gain" if is_gain else "reduction"
    obstacle = judge.obstacle(contest.ours, len(scores))
    if len(scores) < 2 or not np.isfinite(scores).all():
        return _undecidable(what, unit, len(scores), obstacle)
    now, endless = _estimates(contest, scores, is_gain, judge.rules.alpha)
    marks = judge.marks(unit)
    return Outcome(
        compare(what, unit, now, marks, len(scores), obstacle), compare(what, unit, endless, marks, 0)
    )


def across_tables(what: str, contests: Sequence[Contest], data_sets: Sequence[int], judge: Judge) -> Outcome:
    """Wilcoxon's test. Data sets differ in scale, so each gives the ratio of the two mean errors.

    `data_sets` numbers each contest's. Contests on one data set give the geometric mean of their ratios.
    """
    ours, count = [run for contest in contests for run in contest.ours], len(set(data_sets))
    obstacle, resolutions = judge.obstacle(ours, judge.rules.min_seeds), []
    ratios: dict[int, list[float]] = {}
    for contest, data_set in zip(contests, data_sets, strict=True):
        scores = contest.scores()
        if not np.isfinite(scores).all():
            return _undecidable(what, "reduction", count, obstacle)
        errors = 1 - scores if metric_named(contest.metric).higher_is_better else scores
        floor = contest.resolution(scores) / len(scores)
        ratio, resolution = differences(errors.mean(axis=0, keepdims=True)[:, ::-1], floor, True)
        ratios.setdefault(data_set, []).append(ratio[0])
        resolutions.append(resolution)
    means = np.array([np.mean(each) for each in ratios.values()])
    estimate = wilcoxon(means, float(np.median(resolutions)), judge.rules.alpha)
    found = compare(what, "reduction", estimate, judge.marks("reduction"), count, obstacle)
    return Outcome(found, found)


def _contests(info: ExperimentInfo, hypothesis: Hypothesis, runs: Sequence[Run]) -> dict[Pairing, Contest]:
    """Those of one experiment. A method without a size meets the other at each of its sizes."""
    rows, contests = grouped(runs, lambda run: (run.method, run.n_hidden)), {}
    sides = ([row for row in rows if matches(side, row[0])] for side in (hypothesis.better, hypothesis.than))
    for ours, theirs in product(*sides):
        sizes = {ours[1], theirs[1]} - {0}
        if (
            ours != theirs
            and len(sizes) <= 1
            and (hypothesis.n_hidden is None or sizes == {hypothesis.n_hidden})
        ):
            contest = Contest(info, hypothesis.metric or info.first_metric, rows[ours], rows[theirs])
            contests[ours[0], theirs[0], max(sizes, default=0)] = contest
    return contests


def _metric(name: str) -> str:
    return metric_words(name).removesuffix(" (%)")


def _effects(comparisons: Sequence[Comparison]) -> str:
    """The effects in words, such as "1.2 to 3.4 points higher"."""
    effects, is_gain = [100 * float(each.effect) for each in comparisons], comparisons[0].unit == "gain"
    unit, words = (" points", ("higher", "lower")) if is_gain else ("%", ("lower", "higher"))
    if min(effects) < 0 < max(effects):
        return (
            f"from {number(-min(effects), 2)}{unit} {words[1]} to {number(max(effects), 2)}{unit} {words[0]}"
        )
    return f"{span(map(abs, effects))}{unit} {words[min(effects) < 0]}"


def _outlook(outcomes: Sequence[Outcome], across: bool, alpha: float) -> str:
    if obstacle := next(filter(None, (each.comparison.obstacle for each in outcomes)), ""):
        if "seeds" in obstacle:
            return f"More seeds could settle it: {obstacle}."
        return f"More seeds would not settle it: {obstacle}."
    if across:
        return "More seeds are unlikely to settle it, since the test is over data sets; more data sets could."
    endless = [each.with_endless_seeds for each in outcomes]
    if all(each.p < alpha for each in endless) or any(each.p_short < alpha for each in endless):
        return "More seeds could settle it."
    return "More seeds would not settle it; that takes more rows or more data sets."


def _gather(context: HypothesisContext, hypothesis: Hypothesis, runs: Sequence[Run]) -> Evidence:
    judge, label = Judge(context.rules), context.styles.label
    by_experiment = grouped(runs, lambda run: run.experiment)
    found = {
        name: _contests(context.info[name], hypothesis, by_experiment[name])
        for name in hypothesis.data or usable(hypothesis, context.info)
    }
    met, unmet = [name for name in found if found[name]], [name for name in found if not found[name]]
    left_out = (
        f"The two methods did not both run with {hypothesis.n_hidden or 'the same number of'} units "
        f"on {listed(context.info[name].label for name in unmet)}"
    )
    if unmet and (hypothesis.data or not met):
        raise NotTested(f"{left_out}.")
    data_set = dict(zip(context.info, data_sets(context.info.values()), strict=True))
    pairings: dict[Pairing, dict[str, Contest]] = {}
    for name in met:
        for pairing, contest in found[name].items():
            pairings.setdefault(pairing, {})[name] = contest
    measured: dict[str, list[Outcome]] = {}
    for (ours, theirs, size), contests in pairings.items():
        who = f"{label(ours)} against {label(theirs)}" + f" with {size} units" * bool(size)
        numbers = [data_set[name] for name in contests]
        if (count := len(set(numbers))) >= FEWEST_FOR_WILCOXON:
            what = f"{who}, reduction of the error over {count} data sets, by Wilcoxon's test"
            outcome = across_tables(what, list(contests.values()), numbers, judge)
            measured.setdefault("typical error", []).append(outcome)
            continue
        for contest in contests.values():
            metric = _metric(contest.metric)
            what = f"{who} on {contest.info.label}, improvement in {metric}, by {TESTS[contest.info.split]}"
            measured.setdefault(metric, []).append(on_one_table(what, contest, judge))
    outcomes = [outcome for each in measured.values() for outcome in each]
    known = {
        name: [o.comparison for o in each if not math.isnan(o.comparison.effect)]
        for name, each in measured.items()
    }
    effects = [f"its {name} is {_effects(each)}" for name, each in known.items() if each]
    place = listed(context.info[name].label for name in met)
    if len(met) > 3:
        place = experiments_words(len(met), len({data_set[name] for name in met}))
    told = listed(effects) if effects else "no difference can be measured"
    finding = f"When {label(hypothesis.better)} is set against {label(hypothesis.than)} on {place}, {told}."
    if unmet:
        finding += f" {left_out}, so the verdict does not cover that."
    outlook = _outlook(outcomes, "typical error" in measured, context.rules.alpha)
    return Evidence([each.comparison for each in outcomes], finding, outlook)


def examine(context: HypothesisContext, inputs: Inputs) -> list[Examined]:
    runs, label = inputs.runs(Run), context.styles.label
    return [
        Claim(
            each.id,
            f"{label(each.better)} is better than {label(each.than)}"
            + (f" in {_metric(each.metric)}" if each.metric else "")
            + (f" with {each.n_hidden} units" if each.n_hidden else ""),
            "Your config",
            "It must hold at every size: in each experiment, or by Wilcoxon's test over six or more "
            "data sets.",
            partial(_gather, context, each),
        ).examine(runs)
        for each in context.hypotheses
    ]
