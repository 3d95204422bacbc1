"""A user's hypotheses, over simulated data sets on which the truth is known."""

import re
from collections import Counter

import numpy as np
import pytest
from scipy import signal, stats

from invented import RULES, STYLES, Given, run
from shallownets.experiments.comparison.claims import examine
from shallownets.experiments.comparison.hypotheses import HypothesisContext, data_sets
from shallownets.experiments.comparison.ranking import Ranking
from shallownets.experiments.comparison.report import summary
from shallownets.experiments.suite import ExperimentInfo, Hypothesis, ReportContext
from shallownets.experiments.supervised.report import overall
from shallownets.runs.packed import Packed
from shallownets.runs.run import Predictions
from shallownets.stats.estimates import consecutive_blocks
from shallownets.stats.verdicts import judge_family
from shallownets.study.verdicts import verdict_frame


def judged(runs, split, task="classification", source=lambda name: name, **hypothesis):
    info = {
        name: ExperimentInfo(
            label=name, task=task, split=split, methods=("new", "old"), sources=(source(name),)
        )
        for name in (each.experiment for each in runs)
    }
    asked = Hypothesis(id="H", better="new", than="old", **hypothesis)
    family = examine(
        HypothesisContext(hypotheses=[asked], info=info, styles=STYLES, rules=RULES), Given(runs)
    )
    return verdict_frame(judge_family(family, RULES.alpha), RULES.alpha).iloc[0]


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


def series(rng, autocorrelation, rows=250):
    """Two forecasts' errors, which follow the same law."""
    return signal.lfilter([1], [1, -autocorrelation], rng.normal(size=(2, rows + 500)))[:, -rows:]


def forecasts(errors, times=None):
    """The file's rows are not in the order of time."""
    rows = np.random.default_rng(0).permutation(errors.shape[1])
    known = {"truth": Packed.of(0.0 * rows), "groups": Packed.of(rows if times is None else times[rows])}
    return [
        run(
            algorithm=name,
            seed=seed,
            metric="rmse",
            test_score=np.sqrt(np.mean(each**2)),
            test_rows=len(rows),
            predictions=Predictions(predicted=Packed.of(each[rows]), **known),
        )
        for seed in range(3)
        for name, each in zip(("new", "old"), errors, strict=True)
    ]


def verdict_in_time(errors, times=None):
    return judged(forecasts(errors, times), "ordered", "regression")["verdict"]


@pytest.mark.parametrize("autocorrelation", [0, 0.9, 0.98])
def test_alike_forecasts_are_rarely_supported_and_a_real_gain_is_found(autocorrelation):
    rng = np.random.default_rng(0)
    assert sum(verdict_in_time(series(rng, autocorrelation)) == "supported" for _ in range(200)) <= 0.05 * 200
    better = [verdict_in_time(series(rng, autocorrelation, 1000) * [[0.25], [1]]) for _ in range(20)]
    assert better.count("supported") >= 15


def test_the_blocks_give_the_standard_error_of_their_means():
    values = np.random.default_rng(0).normal(size=100)
    variance, degrees = consecutive_blocks(lambda rows: values[rows].mean(), np.arange(100))
    assert (variance, degrees) == pytest.approx((stats.sem(values.reshape(5, 20).mean(axis=1)) ** 2, 4))


def test_rmse_is_tested_by_student_s_t_on_the_blocks_mean_squared_errors():
    errors = series(np.random.default_rng(0), 0.5) * [[0.8], [1]]
    found = judged(forecasts(errors), "ordered", "regression")
    new, old = (errors**2).reshape(2, 5, -1).mean(axis=2)
    needed = old.mean() * (1 - (1 - RULES.smallest_reduction) ** 2)
    assert found["p"] == pytest.approx(stats.ttest_1samp(old - new, needed).pvalue)
    assert found["effect"] == pytest.approx(1 - np.sqrt(new.mean() / old.mean()))


def test_neither_many_rows_of_one_time_nor_four_quiet_blocks_support_a_forecast():
    errors = series(np.random.default_rng(0), 0) * [[0.5], [1]]
    assert verdict_in_time(errors) == "supported"
    assert verdict_in_time(errors, times=np.zeros(250)) == "inconclusive"
    errors[:, 200:] *= [[220], [100]]  # The last block decides the RMSE, and there the old one is better.
    assert verdict_in_time(errors) == "inconclusive"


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


@pytest.mark.parametrize(("files", "verdict"), [(1, "inconclusive"), (5, "inconclusive"), (6, "supported")])
def test_experiments_on_one_file_count_as_one_data_set(files, verdict):
    runs = [
        each
        for place in range(12)
        for each in accuracies(np.array([-0.05, 0.05, 0.15]) + place / 1000, experiment=str(place))
    ]
    found = judged(runs, "overlapping", source=lambda name: str(int(name) % files))
    assert found["verdict"] == verdict
    assert f" on {files} data set{'s' * (files > 1)} (12 experiments)" in found["finding"]


def test_experiments_that_share_any_file_are_on_one_data_set():
    numbers = data_sets(
        ExperimentInfo(label="", sources=tuple(files)) for files in ("a", "b", "ct", "", "at", "c", "")
    )
    assert [numbers.index(each) for each in numbers] == [0, 1, 0, 3, 0, 0, 6]


def test_a_table_on_which_the_methods_do_not_meet_is_never_skipped_in_silence():
    runs = accuracies([0.1, 0.11, 0.1], 16, "wavy") + accuracies([-0.1, -0.11, -0.1], 8, "flat")
    named, unnamed = (judged(runs, "overlapping", n_hidden=16, data=data) for data in (("wavy", "flat"), ()))
    assert (named["verdict"], unnamed["verdict"]) == ("not tested", "supported")
    assert "on wavy, its" in unnamed["finding"]
    for found in (named, unnamed):
        assert "did not both run with 16 units on flat" in found["finding"]


def ranked(scores, source=lambda name: name):
    """`scores` has each method's accuracies on each table. None is a run that diverged at 0.99."""
    runs = [
        run(experiment=name, algorithm=method, metric="accuracy", seed=seed).model_copy(
            update={"test_score": score} if score else {"test_score": 0.99, "status": "diverged"}
        )
        for name, methods in scores.items()
        for method, each in methods.items()
        for seed, score in enumerate(each)
    ]
    info = {
        name: ExperimentInfo(label=name, task="classification", sources=(source(name),)) for name in scores
    }
    return Ranking(ReportContext(styles=STYLES, info=info), runs)


def test_equal_means_share_a_rank_however_they_were_summed():
    ranking = ranked({"t": {"a": [0.1, 0.2, 0.3], "b": [0.3, 0.2, 0.1], "c": [0.2, 0.2, 0.200001]}})
    assert ranking.means["t"].nunique() == 3
    assert list(ranking.ranks.iloc[:, 0]) == [2.5, 2.5, 1]


def test_ranks_count_one_file_once():
    scores = {f"t{place}": {"a": [0.9], "b": [0.8]} for place in range(8)} | {"u": {"a": [0.1], "b": [0.2]}}
    assert ranked(scores).friedman_p < 0.05
    once = ranked(scores, source=lambda name: name[0])
    assert (list(once.mean_ranks), once.friedman_p) == ([1.5, 1.5], 1)


def test_a_method_that_diverged_ranks_last_and_is_never_bold():
    ranking = ranked({"t": {"nan": [None, 0.99], "elm": [0.9, 0.9], "cg": [0.8, 0.8]}})
    assert list(ranking.mean_ranks.index.get_level_values(0)) == ["elm", "cg", "nan"]
    text = summary(ranking.context, Given(ranking.runs)).markdown()
    assert re.findall(r"\*\*(.+?)\*\*", text) == ["1.00", "90.00"]
    assert "diverged" in text
    assert re.findall(r"\*\*(9.+?) ", overall(ranking.context, Given(ranking.runs)).markdown()) == ["90.00"]


def test_ranks_follow_each_table_s_metric_and_the_critical_difference_is_demsar_s():
    scores = np.random.default_rng(0).random((14, 4))
    info = {
        f"t{i}": ExperimentInfo(label="", task="regression" if i % 2 else "classification") for i in range(14)
    }
    runs = [
        run(
            experiment=f"t{i}",
            algorithm=f"m{j}",
            metric="rmse" if i % 2 else "accuracy",
            test_score=score if i % 2 else 1 - score,
        )
        for (i, j), score in np.ndenumerate(scores)
    ]
    ranking = Ranking(ReportContext(styles=STYLES, info=info), runs)
    assert list(ranking.mean_ranks.sort_index()) == pytest.approx(stats.rankdata(scores, axis=1).mean(axis=0))
    assert ranking.friedman_p == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)
    assert ranking.critical_difference(0.05) == pytest.approx(1.25, abs=0.005)  # his section 3.2.2
