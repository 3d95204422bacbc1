"""Train paper B's network: one run of the protocol, or one seed's sensitivity study."""

from collections.abc import Callable

import numpy as np

from shallownets import slfn
from shallownets.datasets.split import Split
from shallownets.steps.recording import progress, save, scores
from shallownets.steps.sampling import split_for
from shallownets.study import records
from shallownets.study.plan import Plan
from shallownets.study.records import BASELINE
from shallownets.study.seeds import stream

# A run this short is timed three times and keeps its best: one timing is mostly a new process's cold caches.
_NOISY_SECONDS = 0.05


def fit_network(
    run: records.Run, split: Split, seed: int, say: Callable[[str], None]
) -> tuple[slfn.Fit, Callable[[np.ndarray], np.ndarray]]:
    """The fit, and a function that gives its labels or values."""
    X, y = split.X_train, split.y_train
    classes = run["task"] == "classification"
    # The network's output has no bias, so a table's target is standardised along with its features.
    centre, spread = (y.mean(), y.std() or 1.0) if run["rescale"] and not classes else (0.0, 1.0)
    T = y[:, None] == np.arange(y.max() + 1) if classes else (y[:, None] - centre) / spread
    start = run["init_range"] * stream(seed, "weights").uniform(-1, 1, (X.shape[1] + 1, run["n_hidden"]))
    name = f"{run['algorithm']}, {run['variation']}"

    slfn.warm_up(X)
    fit = slfn.train(
        X,
        T.astype(X.dtype),
        start.astype(X.dtype),
        method=run["algorithm"],
        iterations=run["iterations"],
        ridge=run["ridge"],
        step=run.get("step"),
        callback=lambda i, loss: say(f"{name}: iteration {i} of {run['iterations']}, F = {loss:.6g}"),
    )

    def predict(X: np.ndarray) -> np.ndarray:
        outputs = slfn.predict(X, fit.weights, fit.output_weights)
        return outputs.argmax(axis=1) if classes else outputs[:, 0] * spread + centre

    return fit, predict


def run(plan: Plan) -> None:
    searched = [trial for path in plan.records for trial in records.read(path)["runs"]]
    steps = {trial["variation"]: trial["step"] for trial in searched if trial["chosen"]}
    say, results = progress(plan), []
    for settings in plan.settings["runs"]:
        if settings["algorithm"] == "usa":
            step = settings["step"] or steps.get(settings["variation"], steps[BASELINE])
            settings = {**settings, "step": step * settings.get("step_factor", 1)}
        split = split_for(plan, settings)
        fit, predict = fit_network(settings, split, plan.settings["seed"], say)
        if plan.settings["kind"] == "protocol" and fit.seconds[-1] < _NOISY_SECONDS:
            repeats = [
                fit_network(settings, split, plan.settings["seed"], lambda _: None)[0] for _ in range(2)
            ]
            fit = min(fit, *repeats, key=lambda each: each.seconds[-1])
        if fit.status == "diverged":
            say(f"Training diverged: the step, {settings.get('step')}, is too large for this run.")
        outcome = {"status": fit.status, "seconds": fit.seconds[-1], "loss": fit.loss[-1]}
        history = {"loss": fit.loss, "seconds": fit.seconds}
        results.append(
            {**settings, **outcome, **scores(predict, split, settings["task"]), "history": history}
        )
    save(plan, results)
