"""One seed's training and test rows, the same for every method."""

from shallownets.datasets import prepared
from shallownets.datasets.split import Split, impute_and_scale, random_split
from shallownets.datasets.synthetic import sinc_samples
from shallownets.study.plan import Plan
from shallownets.study.records import Run
from shallownets.study.seeds import stream


def split_for(plan: Plan, run: Run) -> Split:
    rng = stream(plan.settings["seed"], "data")
    if run["dataset"] == "sinc":
        split = sinc_samples(rng, run["samples"], run["noise"])
    else:
        X, y = prepared.load(plan.prepared[0])
        if cut := run["test_rows"]:
            split = Split(X[:-cut], y[:-cut], X[-cut:], y[-cut:])
        else:
            split = random_split(X, y, rng, run["test_share"], stratify=run["task"] == "classification")
    if run["rescale"]:
        split = impute_and_scale(split)
    if (scale := run["input_scale"]) != 1:
        split = split._replace(X_train=split.X_train * scale, X_test=split.X_test * scale)
    return split
