"""One method against another, by the test that suits how the rows were split."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from shallownets.experiments.kind import About
from shallownets.runs.metrics import answers_of, metric_named, score_of
from shallownets.runs.run import Run
from shallownets.stats.comparisons import Comparison, Unit, compare
from shallownets.stats.estimates import Estimate, paired_t, wilcoxon
from shallownets.stats.judge import ROUNDING, Judge, differences, paired
from shallownets.stats.resampling import Statistic, bootstrap, consecutive_blocks, with_seeds

_ENDLESS = 1e9  # seeds
TESTS = {
    "independent": "Student's paired t-test over seeds",
    "overlapping": "the corrected t-test of Nadeau and Bengio",
    "shared": "a paired bootstrap over the test rows",
    "ordered": "Student's t-test over consecutive blocks of the test rows",
}


class Contest(NamedTuple):
    """Two methods' runs on one data set."""

    about: About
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
        if self.about.task == "classification" and metric_named(self.metric).higher_is_better:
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
    if contest.about.split == "ordered" and not is_gain:
        return _errors_in_time(contest, scores, alpha)
    floor, side = contest.resolution(scores), slice(None, None, 1 if is_gain else -1)
    found, resolution = differences(scores[:, side], floor, not is_gain)
    if contest.about.split in ("shared", "ordered"):
        resample = consecutive_blocks if contest.about.split == "ordered" else bootstrap
        rows = resample(
            *_on_rows(contest, lambda values: differences(values[:, side], floor, not is_gain)[0])
        )
        return with_seeds(found, rows, resolution, alpha)
    ratio = float(np.mean([run.test_rows / run.train_rows for run in contest.ours]))
    overlap = ratio if contest.about.split == "overlapping" else 0.0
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
