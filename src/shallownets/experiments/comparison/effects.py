"""One method against another, by the test that suits how the rows were split."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shallownets.experiments.kind import About
from shallownets.runs.metrics import Answers, answers_of, metric_named, score_of
from shallownets.runs.run import Run
from shallownets.stats.comparisons import Comparison, Unit, compare
from shallownets.stats.estimates import Estimate, paired_t, wilcoxon
from shallownets.stats.judge import ROUNDING, Judge, differences, paired
from shallownets.stats.resampling import bootstrap

_ENDLESS = 1e9  # seeds
TESTS = {
    "independent": "Student's paired t-test over seeds",
    "overlapping": "the corrected t-test of Nadeau and Bengio",
    "shared": "a paired bootstrap over the test rows",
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


def _estimates(
    contest: Contest, scores: np.ndarray, is_gain: bool, alpha: float
) -> tuple[Estimate, Estimate]:
    """As it is, and as it would be with endless seeds."""
    floor, side = contest.resolution(scores), slice(None, None, 1 if is_gain else -1)
    found, resolution = differences(scores[:, side], floor, not is_gain)
    if contest.about.split == "shared":
        compute = metric_named(contest.metric).compute

        def difference(*answers: Answers) -> float:
            return differences(np.array([list(map(compute, answers[side]))]), floor, not is_gain)[0][0]

        pairs = [
            (answers_of(ours), answers_of(theirs)) for ours, theirs in paired(contest.ours, contest.theirs)
        ]
        groups = contest.ours[0].predictions and contest.ours[0].predictions.groups
        return bootstrap(pairs, difference, groups.array() if groups else None, resolution, alpha)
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


def across_tables(what: str, contests: Sequence[Contest], judge: Judge) -> Outcome:
    """Wilcoxon's test. Data sets differ in scale, so each gives the ratio of the two mean errors."""
    ours = [run for contest in contests for run in contest.ours]
    obstacle, ratios, resolutions = judge.obstacle(ours, judge.rules.min_seeds), [], []
    for contest in contests:
        scores = contest.scores()
        if not np.isfinite(scores).all():
            return _undecidable(what, "reduction", len(contests), obstacle)
        errors = 1 - scores if metric_named(contest.metric).higher_is_better else scores
        floor = contest.resolution(scores) / len(scores)
        ratio, resolution = differences(errors.mean(axis=0, keepdims=True)[:, ::-1], floor, True)
        ratios.append(ratio[0])
        resolutions.append(resolution)
    estimate = wilcoxon(np.array(ratios), float(np.median(resolutions)), judge.rules.alpha)
    found = compare(what, "reduction", estimate, judge.marks("reduction"), len(contests), obstacle)
    return Outcome(found, found)
