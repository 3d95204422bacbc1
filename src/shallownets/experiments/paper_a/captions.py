"""Captions, as plain text that follows the config."""

from shallownets.experiments.paper_a.specs import PAPERS_PENALTIES, Protocol
from shallownets.reporting.looks import default_label
from shallownets.words import counted


def captions(seeds: int, protocol: Protocol) -> dict[str, str]:
    over = counted(seeds, "seed")
    fits = {
        f"fig{number}": f"G and its fits under {default_label(penalty)}, from {over}."
        for number, penalty in enumerate(PAPERS_PENALTIES, 2)
    }
    return {
        "overview_a": "Test RMSE under Group Lasso against that under L2. A point is one trial.",
        "fig1": "The Pi-Sigma network.",
        **fits,
        "fig5": "The error E. Top: the first seed, from the end of the first epoch. Bottom: the median and "
        f"quartiles of {over}, and of their paired differences.",
        "fig6": "The norm of E's gradient, in the same panels as figure 5.",
        "gradient_floor": f"Long runs under Group Lasso: the median and quartiles of {over}.",
        "sensitivity_a": f"Other settings, over {over}. Top: the verdicts that they would give, and the "
        "median change in test RMSE from no penalty. Bottom: the units' median norms.",
        "pisigma": f"Pi-Sigma networks after up to {protocol.epochs} epochs at λ = {protocol.lam:g}, over "
        f"{over}. The data term is E without the penalty.",
    }
