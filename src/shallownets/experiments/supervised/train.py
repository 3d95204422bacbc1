"""One run: choose a method's step and settings without the test rows, fit it, and score it."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from shallownets.experiments.methods import combinations
from shallownets.experiments.supervised.config import StepSearch, Training
from shallownets.experiments.supervised.fits import FITS, Fitted, fit_solver, is_foreign
from shallownets.experiments.supervised.predictors import predictions, probabilities, store
from shallownets.experiments.supervised.sample import SeedData, data_for_seed
from shallownets.jobs.job import Inputs
from shallownets.jobs.training import Trained
from shallownets.runs.metrics import DEFAULT, Answers, metric_named
from shallownets.runs.run import Run
from shallownets.runs.scoring import handed, scores

FIRST_STEP = 0.01
_WIDEST = 30  # half powers of ten
_FLAT = 1.05  # Losses within this factor do not show which way to go.

# A fit this short is timed three times and keeps its best: one timing is mostly a new process's cold caches.
_NOISY_SECONDS = 0.05


class StepTrial(Run, frozen=True):
    chosen: bool


def best_step(loss_at: Callable[[float], float], first: float = FIRST_STEP) -> float:
    """The grid grows until both neighbours of its best are known. A tie goes to the smaller step.

    It also strides upwards across a flat stretch, which is where steps are too small to do anything.
    """
    losses: dict[int, float] = {}
    centre = round(2 * math.log10(first))
    wanted = [centre - 1, centre, centre + 1]
    while wanted:
        losses |= {place: loss_at(_step(place)) for place in wanted}
        high, best = max(losses), min(sorted(losses), key=losses.__getitem__)
        if losses[high] < _FLAT * losses[best] and high < _WIDEST:
            is_flat = max(losses.values()) < _FLAT * losses[best]
            wanted = [high + (3 if is_flat else 1)]
        else:
            wanted = [
                place for place in (best - 1, best + 1) if place not in losses and abs(place) <= _WIDEST
            ]
    return _step(best)


def _step(place: int) -> float:
    return float(f"{10 ** (place / 2):.3g}")


def loss_of(fits: list[Fitted]) -> float:
    """The geometric mean of the final objective. A step must diverge on none."""
    if any(fit.status == "diverged" for fit in fits):
        return math.inf
    with np.errstate(divide="ignore"):
        return float(np.exp(np.mean(np.log([fit.loss for fit in fits]))))


def search_step(search: StepSearch, seed: int, inputs: Inputs) -> Trained:
    """One step for all of a paper's runs at one size, from seeds that no scored run has."""
    training, learner = search.training, search.training.learner
    folder = next(iter(inputs.data()), None)
    samples = [data_for_seed(training.data, seed + index, folder) for index in range(search.tuning_seeds)]
    trials: dict[float, list[Fitted]] = {}

    def loss_at(step: float) -> float:
        trials[step] = [fit_solver(learner, learner.params | {"step": step}, sample) for sample in samples]
        return loss_of(trials[step])

    best = best_step(loss_at)
    return Trained(
        [
            StepTrial(
                experiment=training.experiment,
                kind=training.kind,
                variation=training.variation,
                algorithm=learner.algorithm,
                n_hidden=learner.params["n_hidden"],
                seed=seed,
                step=step,
                loss=loss_of(fits),
                solves=sum(fit.solves or 0 for fit in fits),
                gradients=sum(fit.gradients or 0 for fit in fits),
                seconds=sum(fit.seconds for fit in fits),
                cpu_seconds=sum(fit.cpu_seconds for fit in fits),
                status="diverged" if math.isinf(loss_of(fits)) else fits[0].status,
                chosen=step == best,
            )
            for step, fits in sorted(trials.items())
        ]
    )


class SupervisedRun(Run, frozen=True):
    solver: str | None = None
    test_rows_in_training: int = 0  # those that equal a training row in every feature and the target


class _MethodFitter:
    """Fits one method, and adds up the time of all its fits."""

    def __init__(self, training: Training, step: float | None) -> None:
        self.training, self.learner, self.seconds = training, training.learner, 0.0
        self._params = self.learner.params | ({"step": step} if step else {})
        self._last_step = FIRST_STEP
        self.foreign = is_foreign(self.learner)

    def _fit_once(self, params: dict[str, Any], sample: SeedData, factor: float = 1.0) -> Fitted:
        params = params | {"step": params["step"] * factor} if factor != 1 else params
        fitted = FITS[self.learner.family](self.learner, params, sample)
        self.seconds += fitted.seconds
        return fitted

    def fit(self, chosen: dict[str, Any], sample: SeedData) -> Fitted:
        """A solver that has no step gets the one with the lowest objective on these training rows."""
        params = self._params | chosen
        if self.learner.needs_step and "step" not in params:
            trials: dict[float, Fitted] = {}

            def loss_at(step: float) -> float:
                trials[step] = self._fit_once(params | {"step": step}, sample)
                return loss_of([trials[step]])

            params["step"] = self._last_step = best_step(loss_at, self._last_step)
            if self.training.step_factor == 1:
                return trials[self._last_step]
        return self._fit_once(params, sample, self.training.step_factor)

    @np.errstate(over="ignore", invalid="ignore")
    def validation_losses(self, chosen: dict[str, Any], sample: SeedData) -> tuple[bool, float, float]:
        """The default metric decides where the tuning metric ties, or lacks the probabilities it needs."""
        fitted, n_classes = self.fit(chosen, sample), len(sample.rows.layout.classes)
        X, y = (sample.raw if self.learner.raw else sample.encoded)[2:]
        name = self.learner.algorithm
        answers = Answers(
            y,
            predictions(fitted.predictor, handed(X, self.foreign), n_classes, name),
            probabilities(fitted.predictor, handed(X, self.foreign), n_classes, name),
        )
        default = DEFAULT[sample.data.task]
        first, second = (
            metric_named(each).loss(answers) for each in (self.training.tuning_metric or default, default)
        )
        return fitted.status == "diverged", _finite(first), _finite(second)


def _finite(loss: float) -> float:
    return loss if math.isfinite(loss) else math.inf


def train(training: Training, seed: int, inputs: Inputs) -> Trained:
    learner, folder = training.learner, next(iter(inputs.data()), None)
    sample = data_for_seed(training.data, seed, folder)
    trainer = _MethodFitter(
        training, next((trial.step for trial in inputs.runs(StepTrial) if trial.chosen), None)
    )
    if len(candidates := combinations(learner.tune)) > 1:
        candidates.sort(key=partial(trainer.validation_losses, sample=sample.for_tuning))
    # A step that held on part of the rows can diverge on all of them. The next best then has its turn.
    for chosen in candidates:
        if (fitted := trainer.fit(chosen, sample)).status != "diverged":
            break
    tuning_seconds = trainer.seconds - fitted.seconds
    if training.retime and fitted.seconds < _NOISY_SECONDS:
        fitted = min(
            fitted, *(trainer.fit(chosen, sample) for _ in range(2)), key=lambda each: each.cpu_seconds
        )

    split, n_classes = sample.raw if learner.raw else sample.encoded, len(sample.rows.layout.classes)
    foreign = trainer.foreign
    predict = partial(predictions, fitted.predictor, n_classes=n_classes, name=learner.algorithm)
    chances = probabilities(fitted.predictor, handed(split.X_test, foreign), n_classes, learner.algorithm)
    scored = scores(predict, split, training.data.task, chances, sample.test_groups, foreign)
    is_finite = math.isfinite(
        scored["train_score"] + scored["test_score"] + (0 if chances is None else chances.sum())
    )
    run = SupervisedRun(
        experiment=training.experiment,
        kind=training.kind,
        variation=training.variation,
        algorithm=learner.algorithm,
        n_hidden=learner.params.get("n_hidden", 0),
        seed=seed,
        fold=training.data.fold,
        status=fitted.status if is_finite else "diverged",
        iterations_run=len(fitted.history.loss) - 1 if fitted.history else None,
        units=fitted.units,
        solves=fitted.solves,
        gradients=fitted.gradients,
        seconds=fitted.seconds,
        cpu_seconds=fitted.cpu_seconds,
        tuning_seconds=tuning_seconds,
        loss=fitted.loss,
        step=fitted.step,
        solver=fitted.solver,
        tuned=chosen,
        history=fitted.history,
        test_rows_in_training=sample.test_rows_in_training,
        **scored,
    )
    return Trained([run], store(fitted.predictor, sample, learner, folder) if training.keep_model else None)
