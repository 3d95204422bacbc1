"""The ledger, on invented runs whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from harness import resolved
from shallownets.study.claims.comparisons import Judge
from shallownets.study.claims.evidence import Evidence
from shallownets.study.claims.ledger import CLAIMS, examine, holm, judge_claims
from shallownets.study.runs import as_frame, where

RULES = resolved({})["claims"]
SIZES = [16, 32, 64, 128, 256, 512, 1024]
PAPER = {"elm": 512, "usa": 128, "cg": 90}


def pisigma_runs(ratio=1.0, noise=0.002, seeds=10, rng=None, **fixed):
    """Group Lasso's errors are `ratio` times the others', and seeds differ far more than penalties do."""
    rng, rows = rng or np.random.default_rng(0), []
    for seed, level in enumerate(rng.lognormal(size=seeds)):
        for penalty in ("l2", "l12", "group_lasso"):
            error = level * rng.lognormal(sigma=noise) * (ratio if penalty == "group_lasso" else 1)
            row = dict.fromkeys(["train_score", "test_score", "loss", "data_loss", "epochs_to_settle"], error)
            row |= {
                "grad_norm": 0,
                "start_grad_norm": 1,
                "loss_rises": 0,
                "grad_norm_rises": 0,
                "unit_norms": [1, 0, 1],
            }
            rows.append({"experiment": "pisigma", "penalty": penalty, "seed": seed, **row, **fixed})
    return rows


def slfn_runs(experiment, sizes, score, seconds=(1, 10, 11), **fixed):
    rng = np.random.default_rng(0)
    return [
        {
            "experiment": experiment,
            "label": experiment,
            "algorithm": name,
            "n_hidden": size,
            "seed": seed,
            "ridge": 1e-10,
        }
        | dict.fromkeys(["train_score", "test_score"], score(name, size) * rng.lognormal(sigma=1e-4))
        | {
            "seconds": time * rng.lognormal(sigma=0.02),
            "test_seconds": size * rng.lognormal(sigma=0.02),
            "substitute": False,
        }
        | fixed
        for seed in range(10)
        for size in sizes
        for name, time in zip(PAPER, seconds, strict=True)
    ]


def mnist_runs(crossings=PAPER, sizes=SIZES, **changes):
    return slfn_runs(
        "mnist", sizes, lambda name, size: 0.9 + 0.02 * np.log2(size / crossings[name]), **changes
    )


def frame(rows):
    return as_frame([{"kind": "protocol", "status": "max_iterations", **row} for row in rows])


def ledger(rows):
    return judge_claims(frame(rows), RULES, {"mnist": SIZES[2:], "sinc": [30], "diabetes": [150]})[
        0
    ].set_index("id")


@pytest.mark.parametrize(
    ("planted", "verdict"),
    [
        ({"ratio": 0.8}, "supported"),
        ({"ratio": 1.25}, "refuted"),
        ({"ratio": 1}, "refuted"),
        ({"ratio": 1, "noise": 0}, "refuted"),
        ({"ratio": 0.9998, "noise": 1e-7}, "refuted"),
        ({"ratio": 0.99, "noise": 0.1}, "inconclusive"),
        ({"ratio": 0.8, "seeds": 2}, "inconclusive"),
        ({"ratio": 0.8, "seeds": 1}, "inconclusive"),
    ],
)
def test_a_planted_effect_gets_its_verdict(planted, verdict):
    assert set(ledger(pisigma_runs(**planted)).loc["A1":"A4", "verdict"]) == {verdict}


@pytest.mark.parametrize("ratio", [0.8, 1.25])
def test_one_diverged_run_makes_a_claim_inconclusive(ratio):
    rows = pisigma_runs(ratio)
    rows[3] |= {"status": "diverged", "train_score": None}
    claim = ledger(rows).loc["A1"]
    assert claim["verdict"] == "inconclusive"
    assert "1 run diverged" in claim["evidence"]


def test_a_claim_needs_all_of_its_comparisons():
    rows = [row | {"data_loss": 1.0} for row in pisigma_runs(0.8)]
    assert ledger(rows).loc[["A1", "A4"], "verdict"].tolist() == ["supported", "refuted"]


def test_the_interval_and_p_value_are_scipy_s():
    runs = frame(pisigma_runs(0.95, noise=0.03))
    ours, other = (where(runs, penalty=name) for name in ("group_lasso", "l2"))
    found = Judge(RULES).lower("", ours, other, "loss")
    logs = np.log(ours["loss"].to_numpy() / other["loss"].to_numpy())
    expected = stats.ttest_1samp(logs, np.log(0.99))
    assert found.p == pytest.approx(expected.pvalue)
    assert [found.high, found.low] == pytest.approx(1 - np.exp(expected.confidence_interval()))


@pytest.mark.parametrize("ratio", [1, 0.99], ids=["no effect", "the smallest effect that matters"])
def test_false_support_is_rare_even_before_holm_s_correction(ratio):
    rng, studies = np.random.default_rng(1), 200
    runs = [frame(pisigma_runs(ratio, noise=0.2, rng=rng)) for _ in range(studies)]
    findings = [examine(CLAIMS[0], Evidence(each, Judge(RULES), {})) for each in runs]
    assert sum(each.verdict(each.p, RULES["alpha"]) == "supported" for each in findings) <= 0.05 * studies


def test_holm_s_correction_by_hand_and_across_claims():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])
    tested = ledger(pisigma_runs(0.8)).dropna(subset="p")
    assert tested["p_holm"].min() == pytest.approx(6 * tested["p"].min(), abs=0)


@pytest.mark.parametrize(
    ("changes", "verdicts"),
    [
        ({}, ["supported", "supported"]),
        ({"grad_norm_rises": 1, "unit_norms": [1, 1, 1]}, ["refuted", "refuted"]),
        ({"grad_norm": 0.5, "unit_norms": [0, 0, 0]}, ["refuted", "refuted"]),
    ],
)
def test_the_counts(changes, verdicts):
    assert ledger(pisigma_runs(**changes)).loc[["A5", "A6"], "verdict"].tolist() == verdicts


def test_a_world_in_which_paper_b_is_right():
    rows = mnist_runs() + slfn_runs("sinc", [30], lambda name, _: PAPER[name])
    rows += slfn_runs("diabetes", [150], lambda name, _: 1 - PAPER[name] / 2000)
    assert ledger(rows)["verdict"].tolist() == ["not tested"] * 6 + ["supported"] * 7


@pytest.mark.parametrize(
    ("rows", "claim", "verdict"),
    [
        (mnist_runs(seconds=(10.02, 10, 11)), "B1", "refuted"),
        (mnist_runs(seconds=(1, 10, 20)), "B4", "refuted"),
        (mnist_runs(seconds=(1, 10, 5)), "B4", "refuted"),
        (mnist_runs(PAPER | {"cg": 200}), "B5", "refuted"),
        (mnist_runs(PAPER | {"cg": 40}), "B6", "refuted"),
        (mnist_runs(PAPER | {"cg": 4}), "B6", "refuted"),
        (mnist_runs(sizes=SIZES[:5]), "B6", "inconclusive"),
        (mnist_runs(test_seconds=1.0), "B7", "refuted"),
        ([row | {"test_seconds": row["seconds"] * row["n_hidden"]} for row in mnist_runs()], "B7", "refuted"),
    ],
)
def test_worlds_in_which_it_is_not(rows, claim, verdict):
    assert ledger(rows).loc[claim, "verdict"] == verdict


def test_sinc_must_hold_with_the_pseudo_inverse_too():
    rows = slfn_runs("sinc", [30], lambda name, _: PAPER[name])
    rows += slfn_runs("sinc", [30], lambda *_: 1e-6, kind="sensitivity", variation="ridge=0", ridge=0)
    assert ledger(rows).loc["B2", "verdict"] == "refuted"


def test_a_stand_in_judges_time_but_not_accuracy():
    claims = ledger(mnist_runs(substitute=True))
    assert claims.loc[["B1", "B5", "B6"], "verdict"].tolist() == ["supported", "not tested", "not tested"]
    assert claims.loc["B5", "other_data"] == "supported"
    assert pd.notna(claims.loc["B5", "effect"])
