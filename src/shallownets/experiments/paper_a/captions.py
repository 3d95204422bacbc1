"""Captions, as plain text that follows the config."""

from shallownets.experiments.paper_a.specs import PAPERS_PENALTIES, Protocol
from shallownets.reporting.looks import default_label
from shallownets.words import counted


def captions(seeds: int, protocol: Protocol) -> dict[str, str]:
    over = counted(seeds, "seed")
    fits = {
        f"fig{number}": f"G(x) = x cos(πx/2) and its fit under {default_label(penalty)}, over {over}. The "
        "first seed is bold and the others are faint. The lower panel shows each fit less G."
        for number, penalty in enumerate(PAPERS_PENALTIES, 2)
    }
    histories = {
        name: f"{quantity} after each epoch. Top: the first seed alone, on linear axes. Bottom left: the "
        f"median of {over} on logarithmic axes, with a band from the lower to the upper quartile. Bottom "
        "right: the runs paired by seed, to show differences that the other panels cannot."
        for name, quantity in [
            ("fig5", "The error E, penalty included,"),
            ("fig6", "The norm of E's full gradient"),
        ]
    }
    return {
        "fig1": "The Pi-Sigma network. Only the weights from the inputs to the summing units are trained.",
        **fits,
        **histories,
        "sensitivity_a": f"Paper A under other readings, over {over}. Top left: the verdicts, with one "
        "choice changed at a time. Top right: each penalty's median change in test RMSE from no penalty, "
        "along λ. Bottom: the median norm of the largest, middle and smallest unit along λ.",
        "pisigma": f"Pi-Sigma networks on G(x) after up to {protocol.epochs} epochs at λ = "
        f"{protocol.lam:g}, over {over}. E includes each penalty's own term, so judge the fit by the data "
        "term. The lowest is bold, ties included.",
    }
