"""A user's hypotheses, as claims for the ledger."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from shallownets.experiments.comparison.effects import TESTS, Contest, Outcome, across_tables, on_one_table
from shallownets.experiments.comparison.questions import Questions, matches
from shallownets.experiments.kind import Hypothesis
from shallownets.experiments.supervised.tables import metric_words
from shallownets.jobs.inputs import Inputs
from shallownets.runs.run import Run, grouped
from shallownets.stats.comparisons import Comparison
from shallownets.stats.judge import Judge
from shallownets.stats.verdicts import Claim, Evidence, Examined, NotTested
from shallownets.words import counted, listed, number, span

FEWEST_FOR_WILCOXON = 6  # With fewer data sets, its interval has no ends.

Pairing = tuple[str, str, int]  # two methods, and the size at which they meet


def _contests(
    questions: Questions, hypothesis: Hypothesis, runs: Sequence[Run]
) -> Iterator[tuple[Pairing, Contest]]:
    """A method without a size meets the other at each of its sizes."""
    by_experiment = grouped(runs, lambda run: run.experiment)
    for name in hypothesis.data:
        about, rows = (
            questions.about[name],
            grouped(by_experiment[name], lambda run: (run.method, run.n_hidden)),
        )
        sides = (
            [row for row in rows if matches(side, row[0])] for side in (hypothesis.better, hypothesis.than)
        )
        for ours, theirs in product(*sides):
            sizes = {ours[1], theirs[1]} - {0}
            if (
                ours != theirs
                and len(sizes) <= 1
                and (hypothesis.n_hidden is None or sizes == {hypothesis.n_hidden})
            ):
                contest = Contest(about, hypothesis.metric or about.first_metric, rows[ours], rows[theirs])
                yield (ours[0], theirs[0], max(sizes, default=0)), contest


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


def _gather(questions: Questions, hypothesis: Hypothesis, runs: Sequence[Run]) -> Evidence:
    judge, label = Judge(questions.rules), questions.looks.label
    pairings: dict[Pairing, list[Contest]] = {}
    for pairing, contest in _contests(questions, hypothesis, runs):
        pairings.setdefault(pairing, []).append(contest)
    if not pairings:
        raise NotTested(
            f"The two methods did not both run with {hypothesis.n_hidden or 'the same number of'} units."
        )
    measured: dict[str, list[Outcome]] = {}
    for (ours, theirs, size), contests in pairings.items():
        who = f"{label(ours)} against {label(theirs)}" + f" with {size} units" * bool(size)
        if len(contests) >= FEWEST_FOR_WILCOXON:
            what = f"{who}, reduction of the error over {len(contests)} data sets, by Wilcoxon's test"
            measured.setdefault("typical error", []).append(across_tables(what, contests, judge))
            continue
        for contest in contests:
            metric = _metric(contest.metric)
            what = f"{who} on {contest.about.label}, improvement in {metric}, by {TESTS[contest.about.split]}"
            measured.setdefault(metric, []).append(on_one_table(what, contest, judge))
    outcomes = [outcome for each in measured.values() for outcome in each]
    known = {
        name: [o.comparison for o in each if not math.isnan(o.comparison.effect)]
        for name, each in measured.items()
    }
    effects = [f"its {name} is {_effects(each)}" for name, each in known.items() if each]
    tables = [questions.about[name].label for name in hypothesis.data]
    place = listed(tables) if len(tables) <= 3 else counted(len(tables), "data set")
    told = listed(effects) if effects else "no difference can be measured"
    finding = f"When {label(hypothesis.better)} is set against {label(hypothesis.than)} on {place}, {told}."
    outlook = _outlook(outcomes, "typical error" in measured, questions.rules.alpha)
    return Evidence([each.comparison for each in outcomes], finding, outlook)


def examine(questions: Questions, inputs: Inputs) -> list[Examined]:
    runs, label = inputs.runs(Run), questions.looks.label
    return [
        Claim(
            each.id,
            f"{label(each.better)} is better than {label(each.than)}"
            + (f" in {_metric(each.metric)}" if each.metric else "")
            + (f" with {each.n_hidden} units" if each.n_hidden else ""),
            "Your config",
            "It must hold at every size: on each data set, or over six or more by Wilcoxon's test.",
            partial(_gather, questions, each),
        ).examine(runs)
        for each in questions.hypotheses
    ]
