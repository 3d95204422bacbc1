"""Intervals against SciPy, and error rates over simulated studies."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from invented import RULES, run
from shallownets.stats.comparisons import TEST_ACCURACY, TEST_RMSE, Comparison, Judge
from shallownets.stats.estimates import paired_t, wilcoxon
from shallownets.stats.verdicts import Claim, Evidence, Examined, holm, judge_family, judge_readings

JUDGE = Judge(RULES)


def scored(scores, **fields):
    return [run(seed=seed, test_score=score, **fields) for seed, score in enumerate(scores)]


def verdict(*comparisons):
    return judge_family([Examined(None, Evidence(list(comparisons), ""))], RULES.alpha)[0].verdict


def test_the_interval_and_p_value_are_scipy_s():
    ours, other = np.random.default_rng(0).lognormal([[-0.1], [0]], 0.05, (2, 10))
    found = JUDGE.lower("", scored(ours), scored(other), TEST_RMSE)
    expected = stats.ttest_1samp(np.log(ours / other), np.log(0.99))
    assert found.p == pytest.approx(expected.pvalue)
    assert [found.high, found.low] == pytest.approx(1 - np.exp(expected.confidence_interval()))


def test_the_corrected_t_test_by_hand():
    found = paired_t(np.array([1.0, 2, 3, 6]), 0, 0.05, overlap=1 / 3)
    assert found.high == pytest.approx(3 + 3.182446 * np.sqrt(14 / 3 * (1 / 4 + 1 / 3)))


@pytest.mark.parametrize("count", [6, 9, 20])
def test_wilcoxon_s_interval_holds_the_shifts_that_scipy_does_not_reject(count):
    differences = np.random.default_rng(count).normal(size=count)
    found = wilcoxon(differences, 0, 0.05)
    for end, outwards in ((found.low, -1e-9), (found.high, 1e-9)):
        inside, outside = (
            stats.wilcoxon(differences - end - shift).pvalue for shift in (-outwards, outwards)
        )
        assert outside < 0.05 <= inside


def test_holm_s_correction_by_hand():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])


@pytest.mark.parametrize("seeds", [3, 10, 1000])
def test_no_interval_is_narrower_than_a_test_row(seeds):
    right = np.resize([44, 45, 43], seeds)
    found = JUDGE.higher("", *(scored(each / 45, test_rows=45) for each in (right, right - 1)), TEST_ACCURACY)
    assert found.high - found.effect >= 1 / 45 - 1e-12
    assert verdict(found) == "inconclusive"


def test_equal_errors_have_an_interval_of_their_rounding():
    found = JUDGE.lower("", scored([1.0] * 5), scored([1.0] * 5), TEST_RMSE)
    assert 1e-13 < found.high < 1e-9
    assert verdict(found) == "refuted"


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ({}, {"status": "diverged"}, "supported"),
        ({"status": "diverged"}, {}, "inconclusive"),
        ({"status": "stalled", "iterations_run": 0}, {}, "inconclusive"),
        ({"status": "stalled", "iterations_run": 4}, {}, "supported"),
        ({}, {"test_score": None}, "inconclusive"),
    ],
)
def test_a_run_that_went_wrong(ours, theirs, expected):
    first, second = scored([1.0, 1.1, 1.2, 1.3]), scored([2.0, 2.1, 2.5, 2.6])
    first[0], second[0] = run(**{"test_score": 1} | ours), run(**{"test_score": 2} | theirs)
    assert verdict(JUDGE.lower("", first, second, TEST_RMSE)) == expected


def errors(rng, ratio):
    return JUDGE.lower("", scored(ratio * rng.lognormal(0, 0.2, 10)), scored(np.ones(10)), TEST_RMSE)


def accuracies(rng, gain):
    """On 45 test rows, on few of which the two methods disagree."""
    won, lost, _ = rng.multinomial(45, [0.005 + gain, 0.005, 0.99 - gain], 10).T
    return JUDGE.higher(
        "", *(scored(each / 45, test_rows=45) for each in (40 + won, 40 + lost)), TEST_ACCURACY
    )


@pytest.mark.parametrize(("compare", "at_the_mark"), [(errors, 0.99), (accuracies, 0.001)])
@pytest.mark.parametrize("comparisons", [1, 22])
def test_false_verdicts_are_rare_where_the_effect_is_at_its_mark(compare, at_the_mark, comparisons):
    """Here support is false, and so are its opposites. It is the hardest case for each."""
    rng, studies = np.random.default_rng(1), 300
    pool = [compare(rng, at_the_mark) for _ in range(800)]
    found = Counter(
        verdict(*(pool[i] for i in rng.choice(800, comparisons, replace=False))) for _ in range(studies)
    )
    assert found["supported"] <= 0.05 * studies
    assert found["refuted"] + found["negligible"] <= 0.05 * studies


@pytest.mark.parametrize(("claims", "readings"), [(1, 2), (1, 9), (7, 8)])
def test_false_support_is_rare_over_all_claims_and_readings_together(claims, readings):
    """Every effect is at its mark, and the readings are independent, which is the hardest case."""
    rng, studies, false = np.random.default_rng(2), 2000, 0
    logs = rng.normal(0, 0.2, (studies, claims, readings, 10))
    for study in np.minimum(1, 2 * stats.ttest_1samp(logs, 0, axis=-1, alternative="greater").pvalue):
        examined = [
            Examined(
                Claim(str(claim), "", "", "", None),
                Evidence([Comparison("", "gain", 10, p=p)], ""),
                "other" * reading,
            )
            for (claim, reading), p in np.ndenumerate(study)
        ]
        false += any(
            each.verdict in ("supported", "depends") for each in judge_readings(examined, RULES.alpha)
        )
    assert 0 < false <= 0.05 * studies
