"""A user's hypotheses, as claims for the ledger."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import product

from shallownets.experiments.comparison.effects import TESTS, Contest, Outcome, across_tables, on_one_table
from shallownets.experiments.comparison.questions import (
    Questions,
    data_sets,
    experiments_words,
    matches,
    usable,
)
from shallownets.experiments.kind import About, Hypothesis
from shallownets.experiments.supervised.tables import metric_words
from shallownets.jobs.inputs import Inputs
from shallownets.runs.run import Run, grouped
from shallownets.stats.comparisons import Comparison
from shallownets.stats.judge import Judge
from shallownets.stats.verdicts import Claim, Evidence, Examined, NotTested
from shallownets.words import listed, number, span

FEWEST_FOR_WILCOXON = 6  # With fewer data sets, its interval has no ends.

Pairing = tuple[str, str, int]  # two methods, and the size at which they meet


def _contests(about: About, hypothesis: Hypothesis, runs: Sequence[Run]) -> dict[Pairing, Contest]:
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
            contest = Contest(about, hypothesis.metric or about.first_metric, rows[ours], rows[theirs])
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


def _gather(questions: Questions, hypothesis: Hypothesis, runs: Sequence[Run]) -> Evidence:
    judge, label = Judge(questions.rules), questions.looks.label
    by_experiment = grouped(runs, lambda run: run.experiment)
    found = {
        name: _contests(questions.about[name], hypothesis, by_experiment[name])
        for name in hypothesis.data or usable(hypothesis, questions.about)
    }
    met, unmet = [name for name in found if found[name]], [name for name in found if not found[name]]
    left_out = (
        f"The two methods did not both run with {hypothesis.n_hidden or 'the same number of'} units "
        f"on {listed(questions.about[name].label for name in unmet)}"
    )
    if unmet and (hypothesis.data or not met):
        raise NotTested(f"{left_out}.")
    data_set = dict(zip(questions.about, data_sets(questions.about.values()), strict=True))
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
            what = f"{who} on {contest.about.label}, improvement in {metric}, by {TESTS[contest.about.split]}"
            measured.setdefault(metric, []).append(on_one_table(what, contest, judge))
    outcomes = [outcome for each in measured.values() for outcome in each]
    known = {
        name: [o.comparison for o in each if not math.isnan(o.comparison.effect)]
        for name, each in measured.items()
    }
    effects = [f"its {name} is {_effects(each)}" for name, each in known.items() if each]
    place = listed(questions.about[name].label for name in met)
    if len(met) > 3:
        place = experiments_words(len(met), len({data_set[name] for name in met}))
    told = listed(effects) if effects else "no difference can be measured"
    finding = f"When {label(hypothesis.better)} is set against {label(hypothesis.than)} on {place}, {told}."
    if unmet:
        finding += f" {left_out}, so the verdict does not cover that."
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
            "It must hold at every size: in each experiment, or by Wilcoxon's test over six or more "
            "data sets.",
            partial(_gather, questions, each),
        ).examine(runs)
        for each in questions.hypotheses
    ]
