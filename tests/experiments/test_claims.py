"""The papers' claims, on invented runs whose truth is known."""

import numpy as np
import pytest

from invented import RULES, Given, run
from shallownets.experiments.paper_a import claims as paper_a
from shallownets.experiments.paper_a.config import CurveSummaries, CurveSummary, PiSigmaRun
from shallownets.experiments.paper_b import claims as paper_b
from shallownets.experiments.suite import ExperimentInfo, ReportContext
from shallownets.stats.verdicts import judge_readings
from shallownets.study.verdicts import claim_frame, reading_frame

SIZES = [16, 32, 64, 128, 256, 512, 1024]
PAPER = {"elm": 512, "usa": 128, "cg": 90}


def curve(**changes):
    after = CurveSummary(**{"start": 1, "end": 0.005, "largest_rise": 0.005} | changes)
    return CurveSummaries(before=after.model_copy(update={"start": 10}), after=after)


def pisigma_runs(ratio=1.0, noise=0.002, seeds=10, **fixed):
    """Group Lasso's errors are `ratio` times the others', and seeds differ far more than penalties do."""
    rng, runs = np.random.default_rng(0), []
    for seed, level in enumerate(rng.lognormal(size=seeds)):
        for penalty in ("l2", "l12", "group_lasso"):
            error = level * rng.lognormal(sigma=noise) * (ratio if penalty == "group_lasso" else 1)
            fields = dict.fromkeys(["train_score", "test_score", "loss", "data_loss"], error)
            fields |= {
                "epochs_to_settle": round(1e9 * error),
                "error": curve(),
                "gradient": curve(),
                "unit_norms": [1, 0, 1],
            }
            usual = run(experiment="pisigma", penalty=penalty, seed=seed).model_dump()
            runs.append(
                PiSigmaRun(**usual | fields | fixed, lam=1e-4, grad_norm=0, least_data_loss=0, weights=())
            )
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


def varied(runs, variation, *methods):
    return [
        each.model_copy(update={"variation": variation})
        for each in runs
        if not methods or each.method in methods
    ]


def conclusions(runs, data="paper", settings=None):
    of_a, of_b = ([each for each in runs if (each.experiment == "pisigma") == side] for side in (True, False))
    info = {
        e.experiment: ExperimentInfo(label="Data", data=data, methods=tuple(PAPER), extra_sizes=(16, 32))
        for e in of_b
    }
    context = ReportContext(info=info, rules=RULES, settings=settings or {})
    return judge_readings(
        paper_a.examine(context, Given(of_a)) + paper_b.examine(context, Given(of_b)), RULES.alpha
    )


def judged(runs, **options):
    return claim_frame(conclusions(runs, **options), RULES.alpha).set_index("id")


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
    assert set(judged(pisigma_runs(**planted)).loc["A1":"A4", "verdict"]) == {verdict}


def test_a4_is_about_e_and_its_finding_says_where_the_gap_comes_from():
    claim = judged(pisigma_runs(0.8, noise=0, data_loss=1.0)).loc["A4"]
    assert claim["verdict"] == "supported"
    assert "E is 20% below L2's" in claim["finding"]
    assert "the larger gap is 0%" in claim["finding"]


def test_holm_s_correction_goes_across_the_tested_claims_in_both_directions():
    for ratio, column in ((0.8, "p"), (1.25, "p_short")):
        tested = judged(pisigma_runs(ratio)).dropna(subset=column)
        assert tested[f"{column}_holm"].min() == pytest.approx(7 * tested[column].min(), abs=0)


@pytest.mark.parametrize(
    ("changes", "verdicts"),
    [
        ({}, ["supported"] * 3),
        ({"gradient": curve(largest_rise=0.2), "unit_norms": [1, 1, 1]}, ["supported", "refuted", "refuted"]),
        ({"error": curve(end=0.5), "unit_norms": [0, 0, 0]}, ["refuted", "refuted", "supported"]),
        ({"error": curve(end=np.nan)}, ["refuted", "supported", "supported"]),
    ],
)
def test_the_counts(changes, verdicts):
    assert judged(pisigma_runs(seeds=20, **changes)).loc["A5":"A7", "verdict"].tolist() == verdicts


def test_a_floor_that_only_the_untrained_network_s_spike_hides_leads_the_finding():
    claim = judged(pisigma_runs(seeds=20, gradient=curve(end=0.05))).loc["A7"]
    assert (claim["verdict"], claim["readings"], claim["readings_supporting"]) == ("depends", 2, 1)
    assert claim["finding"].startswith("The gradient norm levels off near 0.050.")
    assert claim["finding"].endswith("holds with a plot that starts before the first epoch.")


def test_a_start_that_ruins_every_penalty_is_counted_and_one_that_ruins_a_single_penalty_decides_nothing():
    runs, ruined = pisigma_runs(0.8, seeds=20), {"status": "diverged", "train_score": np.nan}
    claims = judged([each.model_copy(update=ruined) for each in runs[:3]] + runs[3:])
    assert (claims.loc["A1", "verdict"], claims.loc["A1", "seeds"]) == ("supported", 19)
    assert "1 seed in which all three diverged" in claims.loc["A1", "evidence"]
    assert claims.loc["A5", "effect"] == 19 / 20
    assert judged([runs[0].model_copy(update=ruined), *runs[1:]]).loc["A1", "verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("ours", "other", "verdict", "supporting"),
    [
        ({"ratio": 1.25}, {"ratio": 0.8}, "depends", 1),
        ({"ratio": 0.99, "noise": 0.1}, {"ratio": 0.8}, "depends", 1),
        ({"ratio": 0.8}, {"ratio": 1.25}, "supported", 1),
        ({"ratio": 0.8}, {"ratio": 0.8}, "supported", 2),
        ({"ratio": 1.25}, {"ratio": 0.9998, "noise": 1e-7}, "refuted", 0),
        ({"ratio": 0.9998, "noise": 1e-7}, {"ratio": 1.25}, "negligible", 0),
        ({"ratio": 1.25}, {"ratio": 0.99, "noise": 0.1}, "inconclusive", 0),
    ],
)
def test_a_verdict_over_readings(ours, other, verdict, supporting):
    others = varied(pisigma_runs(**other), "shuffle=True") + varied(pisigma_runs(1.25), "init_range=0.25")
    claim = judged(pisigma_runs(**ours) + others).loc["A1"]
    assert (claim["verdict"], claim["readings"], claim["readings_supporting"]) == (verdict, 3, supporting)
    assert ("shuffled samples" in claim["finding"]) == (verdict in ("depends", "inconclusive"))
    assert "starting weights" not in claim["finding"]


@pytest.mark.parametrize(("error", "verdict"), [(1, "depends"), (10, "refuted")])
def test_a_faster_line_search_supports_b4_only_if_its_error_is_still_the_lowest(error, verdict):
    quicker = varied(small_tables(), "line_search=armijo", "cg")
    quicker = [each.model_copy(update={"test_score": error * each.test_score}) for each in quicker]
    claims = judged(small_tables(seconds=(1, 10, 20)) + quicker)
    assert (claims.loc["B4", "verdict"], claims.loc["B2", "verdict"]) == (verdict, "supported")


@pytest.mark.parametrize(
    ("sizes", "crossings", "verdict", "readings"),
    [
        ([64], PAPER, "inconclusive", 1),
        ([64], PAPER | {"cg": 200}, "inconclusive", 1),
        (SIZES, PAPER, "depends", 2),
        (SIZES, PAPER | {"cg": 200}, "refuted", 2),
    ],
)
def test_a_reading_counts_only_where_it_ran_at_every_size(sizes, crossings, verdict, readings):
    other = varied(mnist_runs(crossings, sizes), "line_search=armijo", "cg")
    runs = mnist_runs(PAPER | {"cg": 200}) + small_tables() + other
    claims = judged(runs)
    assert claims.loc[["B5", "B6"], ["verdict", "readings"]].values.tolist() == [[verdict, readings]] * 2
    shown = reading_frame(conclusions(runs), RULES.alpha).groupby("id").size()
    assert (shown["B5"], shown["B2"]) == (2, 1)


@pytest.mark.parametrize(("loss", "verdict"), [(2e-11, "supported"), (0.9e-11, "refuted")])
def test_b10_sets_cg_against_steepest_descent_at_objectives_near_rounding(loss, verdict):
    runs = [each.model_copy(update={"loss": 1e-11}) for each in small_tables()]
    runs += [e.model_copy(update={"algorithm": "sd", "loss": loss}) for e in runs if e.method == "cg"]
    assert judged(runs).loc["B10", ["verdict", "role"]].tolist() == [verdict, "premise"]


def test_a_world_in_which_paper_b_is_right():
    claims = judged(mnist_runs() + small_tables())
    assert claims["verdict"].tolist() == ["not tested"] * 7 + ["supported"] * 9 + ["not tested"]
    assert claims.loc["B6", "finding"] == "It takes 512 units with ELM, 128 with USA and 90 with CG."
    assert list(claims.index[claims["role"] == "premise"]) == ["A6", "B7", "B9", "B10"]


def test_b6_is_about_the_order_and_its_finding_says_which_sizes_differ():
    claim = judged(mnist_runs(PAPER | {"usa": 300, "cg": 40})).loc["B6"]
    assert claim["verdict"] == "supported"
    assert claim["finding"].endswith("We did not reproduce the paper's size for USA or CG.")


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
        (mnist_runs(PAPER | {"usa": 40}), "B6", "refuted"),
        (mnist_runs(sizes=SIZES[:3]), "B6", "inconclusive"),
        (mnist_runs(test_seconds=lambda size, time: 1 / size), "B7", "refuted"),
        (mnist_runs(test_seconds=lambda size, time: size * time), "B7", "refuted"),
        (mnist_runs(seconds=(1, 10, 9)), "B9", "refuted"),
    ],
)
def test_other_worlds(runs, claim, verdict):
    assert judged(runs).loc[claim, "verdict"] == verdict


def test_sinc_with_a_ridge_does_not_judge_b2():
    assert judged(small_tables(), settings={"sinc": {"ridge": 1e-10}}).loc["B2", "verdict"] == "not tested"


def test_a_stand_in_judges_time_and_hints_at_nothing_else_and_a_user_s_data_judges_nothing():
    claims = judged(mnist_runs() + small_tables(), data="substitute").loc["B1":]
    assert list(claims.index[claims["verdict"] != "not tested"]) == ["B1", "B7", "B9"]
    assert claims.loc[["B3", "B4", "B5", "B6", "B8"], ["evidence", "effect", "p"]].isna().all(axis=None)
    assert set(judged(mnist_runs() + small_tables(), data="own")["verdict"]) == {"not tested"}
