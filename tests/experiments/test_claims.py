"""The papers' claims, on invented runs whose truth is known."""

import numpy as np
import pytest

from invented import RULES, Given, run
from shallownets.experiments.kind import About, View
from shallownets.experiments.paper_a import claims as paper_a
from shallownets.experiments.paper_a.specs import Descent, PiSigmaRun
from shallownets.experiments.paper_b import claims as paper_b
from shallownets.reporting.ledger import ledger_frame
from shallownets.stats.verdicts import judge_family

SIZES = [16, 32, 64, 128, 256, 512, 1024]
PAPER = {"elm": 512, "usa": 128, "cg": 90}
FALLS = Descent(start=1, end=0.005, rises=40, largest_rise=0.005)


def pisigma_runs(ratio=1.0, noise=0.002, seeds=10, **fixed):
    """Group Lasso's errors are `ratio` times the others', and seeds differ far more than penalties do."""
    rng, runs = np.random.default_rng(0), []
    for seed, level in enumerate(rng.lognormal(size=seeds)):
        for penalty in ("l2", "l12", "group_lasso"):
            error = level * rng.lognormal(sigma=noise) * (ratio if penalty == "group_lasso" else 1)
            fields = dict.fromkeys(["train_score", "test_score", "loss", "data_loss"], error)
            fields |= {
                "epochs_to_settle": round(1e9 * error),
                "error": FALLS,
                "gradient": FALLS,
                "unit_norms": [1, 0, 1],
            }
            usual = run(experiment="pisigma", penalty=penalty, seed=seed).model_dump()
            runs.append(PiSigmaRun(**usual | fields | fixed, lam=1e-4, least_data_loss=0, weights=()))
    return runs


def slfn_runs(experiment, sizes, score, seconds=(1, 10, 11), test_seconds=lambda size, time: size):
    rng = np.random.default_rng(0)
    return [
        run(
            experiment=experiment,
            algorithm=name,
            n_hidden=size,
            seed=seed,
            cpu_seconds=time * rng.lognormal(sigma=0.02),
            seconds=rng.lognormal(sigma=3),  # The clock on the wall must not count.
            test_seconds=test_seconds(size, time) * rng.lognormal(sigma=0.02),
            **dict.fromkeys(["train_score", "test_score"], score(name, size) * rng.lognormal(sigma=1e-4)),
        )
        for seed in range(10)
        for size in sizes
        for name, time in zip(PAPER, seconds, strict=True)
    ]


def mnist_runs(crossings=PAPER, sizes=SIZES, **changes):
    return slfn_runs(
        "mnist", sizes, lambda name, size: 0.9 + 0.02 * np.log2(size / crossings[name]), **changes
    )


def small_tables(**changes):
    sinc = slfn_runs("sinc", [30], lambda name, _: PAPER[name], **changes)
    return sinc + slfn_runs("diabetes", [150], lambda name, _: 1 - PAPER[name] / 2000, **changes)


def ledger(runs, data="paper", settings=None):
    of_a, of_b = ([each for each in runs if (each.experiment == "pisigma") == side] for side in (True, False))
    about = {
        e.experiment: About(label="Data", data=data, methods=tuple(PAPER), extra_sizes=(16, 32)) for e in of_b
    }
    view = View(about=about, rules=RULES, settings=settings or {})
    family = paper_a.examine(view, Given(of_a)) + paper_b.examine(view, Given(of_b))
    return ledger_frame(judge_family(family, RULES.alpha), RULES.alpha).set_index("id")


@pytest.mark.parametrize(
    ("planted", "verdict"),
    [
        ({"ratio": 0.8}, "supported"),
        ({"ratio": 1.25}, "refuted"),
        ({"ratio": 1}, "refuted"),
        ({"ratio": 1, "noise": 0}, "refuted"),
        ({"ratio": 0.9998, "noise": 1e-7}, "negligible"),
        ({"ratio": 0.99, "noise": 0.1}, "inconclusive"),
        ({"ratio": 0.8, "seeds": 2}, "inconclusive"),
        ({"ratio": 0.8, "seeds": 1}, "inconclusive"),
    ],
)
def test_a_planted_effect_gets_its_verdict(planted, verdict):
    assert set(ledger(pisigma_runs(**planted)).loc["A1":"A4", "verdict"]) == {verdict}


def test_a4_is_about_e_and_its_finding_says_where_the_gap_comes_from():
    claim = ledger(pisigma_runs(0.8, noise=0, data_loss=1.0)).loc["A4"]
    assert claim["verdict"] == "supported"
    assert "E is 20% below L2's" in claim["finding"]
    assert "left out it is 0%" in claim["finding"]


def test_holm_s_correction_goes_across_the_tested_claims_in_both_directions():
    for ratio, column in ((0.8, "p"), (1.25, "p_short")):
        tested = ledger(pisigma_runs(ratio)).dropna(subset=column)
        assert tested[f"{column}_holm"].min() == pytest.approx(6 * tested[column].min(), abs=0)


@pytest.mark.parametrize(
    ("changes", "verdicts"),
    [
        ({}, ["supported", "supported"]),
        (
            {"gradient": FALLS.model_copy(update={"largest_rise": 0.02}), "unit_norms": [1, 1, 1]},
            ["refuted"] * 2,
        ),
        ({"error": FALLS.model_copy(update={"end": 0.5}), "unit_norms": [0, 0, 0]}, ["refuted"] * 2),
    ],
)
def test_the_counts(changes, verdicts):
    assert ledger(pisigma_runs(seeds=20, **changes)).loc[["A5", "A6"], "verdict"].tolist() == verdicts


def test_a_world_in_which_paper_b_is_right():
    claims = ledger(mnist_runs() + small_tables())
    assert claims["verdict"].tolist() == ["not tested"] * 6 + ["supported"] * 9
    assert (
        claims.loc["B6", "finding"] == "90% on MNIST takes 512 units with ELM, 128 with USA and 90 with CG."
    )


@pytest.mark.parametrize(
    ("runs", "claim", "verdict"),
    [
        (mnist_runs(seconds=(10.5, 10, 11)), "B1", "refuted"),
        (small_tables(seconds=(1, 10, 20)), "B4", "refuted"),
        (small_tables(seconds=(1, 10, 5)), "B4", "refuted"),
        (mnist_runs(), "B4", "not tested"),
        (mnist_runs(PAPER | {"cg": 200}), "B5", "refuted"),
        (mnist_runs(PAPER | {"cg": 200}), "B8", "refuted"),
        (mnist_runs(PAPER | {"cg": 4}), "B6", "supported"),
        (mnist_runs(PAPER | {"usa": 300}), "B6", "refuted"),
        (mnist_runs(PAPER | {"usa": 40}), "B6", "refuted"),
        (mnist_runs(sizes=SIZES[:5]), "B6", "inconclusive"),
        (mnist_runs(test_seconds=lambda size, time: 1 / size), "B7", "refuted"),
        (mnist_runs(test_seconds=lambda size, time: size * time), "B7", "refuted"),
        (mnist_runs(seconds=(1, 10, 9)), "B9", "refuted"),
    ],
)
def test_other_worlds(runs, claim, verdict):
    assert ledger(runs).loc[claim, "verdict"] == verdict


def test_sinc_with_a_ridge_does_not_judge_b2():
    assert ledger(small_tables(), settings={"sinc": {"ridge": 1e-10}}).loc["B2", "verdict"] == "not tested"


def test_a_stand_in_judges_time_and_hints_at_nothing_else_and_a_user_s_data_judges_nothing():
    claims = ledger(mnist_runs() + small_tables(), data="substitute").loc["B1":]
    assert list(claims.index[claims["verdict"] != "not tested"]) == ["B1", "B4", "B7", "B9"]
    assert claims.loc[["B3", "B5", "B6", "B8"], ["evidence", "effect", "p"]].isna().all(axis=None)
    assert set(ledger(mnist_runs() + small_tables(), data="own")["verdict"]) == {"not tested"}
