"""Paper A's claims."""

from collections.abc import Iterator
from functools import partial

from shallownets.study.claims.comparisons import Comparison
from shallownets.study.claims.evidence import Claim, Evidence
from shallownets.study.names import title

_MEASURES = {
    "train_score": "training RMSE",
    "test_score": "test RMSE",
    "epochs_to_settle": "epochs to settle",
    "loss": "final E",
    "data_loss": "final data term",
}


def _group_lasso_is_lowest(columns: list[str], evidence: Evidence) -> Iterator[Comparison]:
    for column in columns:
        for rival in ("l2", "l12"):
            what = f"Group Lasso's reduction of {title(rival)}'s {_MEASURES[column]}"
            yield evidence.judge.lower(
                what, evidence.of(penalty="group_lasso"), evidence.of(penalty=rival), column
            )


def _falls_monotonically(evidence: Evidence) -> Iterator[Comparison]:
    for penalty in ("l2", "l12", "group_lasso"):
        runs = evidence.of(penalty=penalty)
        vanished = runs["grad_norm"] <= evidence.judge.rules["vanishing_gradient"] * runs["start_grad_norm"]
        for what, holds in [
            ("the gradient norm never rises", runs["grad_norm_rises"] == 0),
            ("E never rises", runs["loss_rises"] == 0),
            ("the gradient norm vanishes", vanished),
        ]:
            yield evidence.judge.mostly(f"Seeds in which {what} under {title(penalty)}", runs, holds)


def _removes_units(evidence: Evidence) -> Iterator[Comparison]:
    def pruned(norms: list[float | None]) -> bool:
        removed = [norm is not None and norm < evidence.judge.rules["removed_norm"] for norm in norms]
        return any(removed) and not all(removed)

    runs = evidence.of(penalty="group_lasso")
    yield evidence.judge.mostly(
        "Seeds in which Group Lasso removes a unit", runs, runs["unit_norms"].map(pruned)
    )


CLAIMS = [
    Claim(
        "A1",
        "Group Lasso fits G better than L2 and L1/2",
        "Paper A, section 4, figures 2 to 4",
        "Its training RMSE is lower than each of theirs.",
        partial(_group_lasso_is_lowest, ["train_score"]),
    ),
    Claim(
        "A2",
        "Group Lasso generalises best",
        "Paper A, abstract and section 4",
        "Its RMSE midway between the training points is lower than each of theirs.",
        partial(_group_lasso_is_lowest, ["test_score"]),
    ),
    Claim(
        "A3",
        "Group Lasso converges fastest",
        "Paper A, abstract and section 4, figures 5 and 6",
        "Its data term takes fewer epochs than each of theirs to stay within 10% of its final value.",
        partial(_group_lasso_is_lowest, ["epochs_to_settle"]),
    ),
    Claim(
        "A4",
        "Group Lasso ends with the smallest error",
        "Paper A, section 4, figure 5",
        "Its final E is lower than each of theirs, both with the penalty term and without.",
        partial(_group_lasso_is_lowest, ["loss", "data_loss"]),
    ),
    Claim(
        "A5",
        "Error and gradient norm fall monotonically towards 0 under all three penalties",
        "Paper A, section 4, figures 5 and 6",
        "Under each penalty, in most seeds, neither ever rises and the gradient norm vanishes.",
        _falls_monotonically,
    ),
    Claim(
        "A6",
        "Group Lasso removes whole hidden units",
        "Paper A, abstract and section 1",
        "In most seeds some units, but not all, end with a negligible norm.",
        _removes_units,
    ),
]
