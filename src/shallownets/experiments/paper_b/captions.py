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
        "overview_b": f"The test score against hidden units: the mean and standard deviation of {over}.",
        "units": f"Test accuracy on {images}: the mean and standard deviation of {over}, and the size that "
        "reaches 90%.",
        "objective": f"The objective F at each largest size: the median and quartiles of {over}.",
        "readings_b": "The test score's mean and range under each reading, at the smallest size.",
        "sensitivity_b": f"Other settings: the test score's mean and range over {over}, and the verdict that "
        "each would give.",
    }
