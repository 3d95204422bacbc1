"""A user's hypotheses, over simulated data sets on which the truth is known."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from invented import RULES, Given, run
from shallownets.experiments.comparison.claims import examine
from shallownets.experiments.comparison.questions import Questions
from shallownets.experiments.comparison.ranking import Ranking
from shallownets.experiments.kind import About, Hypothesis, View
from shallownets.reporting.ledger import ledger_frame
from shallownets.reporting.looks import Looks
from shallownets.runs.packed import Packed
from shallownets.runs.run import Predictions
from shallownets.stats.verdicts import judge_family


def judged(runs, split, **hypothesis):
    about = {each.experiment: About(label="Data", task="classification", split=split) for each in runs}
    asked = Hypothesis(id="H", better="new", than="old", data=tuple(about), **hypothesis)
    family = examine(Questions(hypotheses=[asked], about=about, looks=Looks(), rules=RULES), Given(runs))
    return ledger_frame(judge_family(family, RULES.alpha), RULES.alpha).iloc[0]


def study(rng, seeds, gain=0.0, rows=160, shared=False, subjects=None, experiment="data"):
    """Two classifiers, each on a feature of its own. With no `gain`, the features are equally good."""
    y, groups = np.arange(rows) % 2, np.arange(rows) % (subjects or rows)
    X = rng.normal(size=(subjects or rows, 2))[groups] + np.outer(y, [1 + gain, 1])
    runs = []
    for seed in range(seeds):
        test, train = np.split(np.arange(rows) if shared else rng.permutation(rows), [rows // 4])
        for name, x in zip(("new", "old"), X.T, strict=True):
            predicted = (x[test] > x[train].mean()).astype(int)
            kept = Predictions(
                truth=Packed.of(y[test]), predicted=Packed.of(predicted), groups=Packed.of(groups[test])
            )
            scores = {"metric": "accuracy", "test_score": np.mean(predicted == y[test]), "predictions": kept}
            sizes = {"train_rows": len(train), "test_rows": len(test)}
            runs.append(run(experiment=experiment, algorithm=name, seed=seed, **scores, **sizes))
    return runs


@pytest.mark.parametrize("seeds", [10, 50])
def test_overlapping_splits_of_alike_methods_are_rarely_supported_where_a_plain_t_test_often_is(seeds):
    rng = np.random.default_rng(seeds)
    studies = [study(rng, seeds) for _ in range(150)]
    corrected, plain = (
        Counter(judged(runs, split)["verdict"] for runs in studies)
        for split in ("overlapping", "independent")
    )
    assert corrected["supported"] <= 0.05 * len(studies) < plain["supported"]


@pytest.mark.parametrize("subjects", [None, 20], ids=["rows", "groups"])
def test_shared_test_rows_of_alike_methods_are_rarely_supported(subjects):
    rng = np.random.default_rng(0)
    found = Counter(
        judged(study(rng, 3, rows=400, shared=True, subjects=subjects), "shared")["verdict"]
        for _ in range(80)
    )
    assert found["supported"] <= 0.05 * 80


@pytest.mark.parametrize("split", ["overlapping", "shared"])
def test_a_planted_gain_is_found_and_a_planted_loss_refuted(split):
    rng = np.random.default_rng(0)
    better, worse = (judged(study(rng, 10, gain, 1000, split == "shared"), split) for gain in (1.5, -0.9))
    assert (better["verdict"], worse["verdict"]) == ("supported", "refuted")
    assert "points higher" in better["finding"]
    assert "points lower" in worse["finding"]


def accuracies(gains, size=0, experiment="data", rows=1000):
    return [
        run(
            experiment=experiment,
            algorithm=name,
            n_hidden=size,
            seed=seed,
            metric="accuracy",
            test_score=score,
            train_rows=3 * rows,
            test_rows=rows,
        )
        for seed, gain in enumerate(gains)
        for name, score in (("new", 0.7 + gain), ("old", 0.7))
    ]


@pytest.mark.parametrize(
    ("gains", "outlook"), [([0.03, 0.05, 0.07], "could settle"), ([-0.03, 0.01, 0.05], "would not settle")]
)
def test_an_inconclusive_verdict_says_whether_more_seeds_could_settle_it(gains, outlook):
    found = judged(accuracies(gains), "overlapping")
    assert found["verdict"] == "inconclusive"
    assert f"More seeds {outlook} it" in found["finding"]
    assert (judged(accuracies(gains * 100), "overlapping")["verdict"] == "supported") == (
        outlook == "could settle"
    )


def test_it_must_hold_at_every_size_unless_it_names_one():
    runs = accuracies([0.1, 0.11, 0.1], size=8) + accuracies([-0.1, -0.11, -0.1], size=16)
    assert [judged(runs, "overlapping", n_hidden=size)["verdict"] for size in (None, 8, 32)] == [
        "refuted",
        "supported",
        "not tested",
    ]


@pytest.mark.parametrize(("tables", "verdict"), [(5, "refuted"), (12, "supported")])
def test_one_lost_table_refutes_among_few_and_is_outweighed_among_many(tables, verdict):
    gains = [-0.02, *np.linspace(0.05, 0.1, tables - 1)]
    runs = [
        each
        for place, gain in enumerate(gains)
        for each in accuracies([gain] * 5, experiment=f"table{place}")
    ]
    found = judged(runs, "overlapping")
    assert found["verdict"] == verdict
    assert ("Wilcoxon" in found["evidence"]) == (tables == 12)


def test_ranks_follow_each_table_s_metric_and_the_critical_difference_is_demsar_s():
    scores = np.random.default_rng(0).random((14, 4))
    about = {f"t{i}": About(label="", task="regression" if i % 2 else "classification") for i in range(14)}
    runs = [
        run(
            experiment=f"t{i}",
            algorithm=f"m{j}",
            metric="rmse" if i % 2 else "accuracy",
            test_score=score if i % 2 else 1 - score,
        )
        for (i, j), score in np.ndenumerate(scores)
    ]
    ranking = Ranking(View(about=about), runs)
    assert list(ranking.mean_ranks.sort_index()) == pytest.approx(stats.rankdata(scores, axis=1).mean(axis=0))
    assert ranking.friedman_p == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)
    assert ranking.critical_difference(0.05) == pytest.approx(1.25, abs=0.005)  # his section 3.2.2
