"""Captions, as plain text that follows the config."""

from collections.abc import Sequence

from shallownets.experiments.kind import About
from shallownets.experiments.supervised.settings import Supervised
from shallownets.words import counted, listed


def of_table(seeds: int, experiments: Sequence[tuple[About, Supervised]]) -> str:
    described = [
        f"{about.label} after {settings.iterations} iterations "
        + (f"at ridge {settings.ridge:g}" if settings.ridge else "with the pseudo-inverse")
        for about, settings in experiments
    ]
    over = counted(seeds, "seed")
    return f"{listed(described)}. Mean ± standard deviation over {over}, with the best in bold."


def of_figures(seeds: int, images: str) -> dict[str, str]:
    over = counted(seeds, "seed")
    return {
        "units": f"Test accuracy on {images} against hidden units: the mean of {over}, with bars of one "
        "standard deviation. The right panel sets the size that reaches 90% beside the size that the "
        "paper's text gives for MNIST.",
        "objective": "The objective F against iterations and against seconds, at each experiment's largest "
        f"size: the median of {over}, with a band from the lower to the upper quartile. ELM is the starting "
        "point.",
        "sensitivity_b": "Paper B under other readings, at each experiment's smallest size: the test "
        f"score's mean over {over}, with its range. Steepest descent uses CG's line search. Where the "
        "paper's data ran, the verdict that the reading would give is at the right.",
    }
