"""The report's statements about how the study was run."""

from collections.abc import Iterator

import pandas as pd

from shallownets.study.config import PAPER_EXPERIMENTS
from shallownets.study.names import listed
from shallownets.study.records import BASELINE
from shallownets.study.report.folder import Folder
from shallownets.study.runs import where

# What the papers state. A config that differs from it is a departure.
_PUBLISHED: dict[str, dict[str, object]] = {
    "pisigma": {"n_units": 3, "samples": 101, "lam": 1e-4, "eta": 4e-4, "epochs": 5000, "tol": 1e-4},
    "sinc": {"samples": 5000, "noise": 0, "n_hidden": [30], "iterations": 10, "ridge": 0},
    "diabetes": {"n_hidden": [150], "iterations": 10, "ridge": 0},
    "mnist": {"n_hidden": [64, 128, 256, 512, 1024], "iterations": 15, "ridge": 0},
}
_PUBLISHED["digits"] = _PUBLISHED["mnist"]
_PUBLISHED_SEEDS = 10
_SUBSTITUTES = {
    "diabetes": "Paper B most likely used the Pima table, whose collectors have asked that it no longer be "
    "shared. In its place is scikit-learn's diabetes data (Efron, Hastie, Johnstone and Tibshirani, 2004), "
    "with progression above the median as the class.",
    "digits": "scikit-learn's 8×8 digits (Alpaydin and Kaynak) stand in for MNIST.",
}


def rules(folder: Folder) -> str:
    claims = folder.config["claims"]
    return (
        f"Runs are paired by seed, and each effect has a {100 * (1 - claims['alpha']):g}% confidence "
        f"interval. The smallest effect that matters is {100 * claims['smallest_reduction']:g}% of an error, "
        f"a time or a number of epochs, or {100 * claims['smallest_accuracy_gain']:g} points of accuracy. "
        f"Times are alike within a factor of {claims['time_factor']:g}, and sizes within "
        f"{claims['size_factor']:g}. A count must hold in more than {100 * claims['smallest_share']:g}% of "
        "seeds. A claim is *supported* when every one of its intervals lies beyond that mark, after Holm's "
        "correction across claims, and *refuted* when one lies wholly short of it. So “refuted” covers an "
        "effect that is real but too small to matter. Otherwise, or with a diverged run or fewer than "
        f"{claims['min_seeds']} seeds, it is *inconclusive*."
    )


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _departures(folder: Folder) -> Iterator[str]:
    if folder.config["seeds"] != _PUBLISHED_SEEDS:
        yield f"Seeds: {folder.config['seeds']}, where paper B has {_PUBLISHED_SEEDS}."
    for name, settings in folder.experiments.items():
        changes = [
            f"`{key}` is {_shown(settings[key])} where the paper has {_shown(published)}"
            for key, published in _PUBLISHED.get(name, {}).items()
            if key in settings and settings[key] != published
        ]
        note = _SUBSTITUTES.get(settings["dataset"], "") if settings.get("substitute") else ""
        if changes or note:
            changed = f"{listed(changes)}." if changes else ""
            yield f"**{settings.get('label', 'Pi-Sigma')}.** {note} {changed}"


def departures(folder: Folder) -> str:
    return "\n".join(f"- {line}" for line in _departures(folder)) or "There are none."


def _choices(folder: Folder) -> Iterator[str]:
    searches = folder.csv("step_search_runs") if folder.has("step_search_runs.csv") else None
    for name, settings in folder.experiments.items():
        start = f"weights start uniform on ±{settings['init_range']:g}"
        if name == "pisigma":
            yield (
                f"**Pi-Sigma.** Samples are evenly spaced on {_shown(settings['interval'])} and the test "
                f"points lie midway between them; the input encoding is `{settings['encoding']}` (`square` "
                f"is (x, x², −1) and `repeat` is (x, x, −1)); g is `{settings['activation']}`; {start}."
            )
        elif name in PAPER_EXPERIMENTS:
            parts = [start[0].upper() + start[1:]]
            if settings["step"] is not None:
                parts.append(f"USA's step is set to {settings['step']:g}")
            elif searches is not None:
                steps = where(searches, experiment=name, variation=BASELINE, chosen=True)["step"]
                parts += [
                    f"USA's step, chosen on one tuning seed's training error, is {step:g}" for step in steps
                ]
            if settings["dataset"] not in ("sinc", "mnist"):
                parts.append(f"each seed holds out {100 * settings['test_share']:g}% of the rows")
            yield f"**{settings['label']}.** {'; '.join(parts)}."


def choices(folder: Folder) -> str:
    return "\n".join(f"- {line}" for line in _choices(folder))


def ran_on(folder: Folder) -> pd.DataFrame:
    def values(counts: dict[str, int]) -> str:
        return "; ".join(
            value + (f" ({count} records)" if len(counts) > 1 else "") for value, count in counts.items()
        )

    facts = folder.provenance["ran_on"]
    return pd.DataFrame({"Item": list(facts), "Value": [values(counts) for counts in facts.values()]})
