"""One run: choose a method's settings without the test rows, fit it, and score it."""

import math
from functools import partial
from typing import Any

import numpy as np

from shallownets.experiments.methods import combinations
from shallownets.experiments.supervised.fits import FITS, Fitted, is_foreign
from shallownets.experiments.supervised.predictors import predictions, probabilities
from shallownets.experiments.supervised.sample import Sample, sample_for
from shallownets.experiments.supervised.specs import Training
from shallownets.experiments.supervised.step_search import FIRST_STEP, StepTrial, best_step, loss_of
from shallownets.experiments.supervised.stored import store
from shallownets.jobs.batch import Trained
from shallownets.jobs.inputs import Inputs
from shallownets.runs.metrics import DEFAULT, Answers, metric_named
from shallownets.runs.run import Run
from shallownets.runs.scoring import handed, scores

# A fit this short is timed three times and keeps its best: one timing is mostly a new process's cold caches.
_NOISY_SECONDS = 0.05


class SupervisedRun(Run, frozen=True):
    solver: str | None = None
    test_rows_in_training: int = 0  # those that equal a training row in every feature and the target


class _Trainer:
    """Fits one method, and adds up the time of all its fits."""

    def __init__(self, training: Training, step: float | None) -> None:
        self.training, self.learner, self.seconds = training, training.learner, 0.0
        self._params = self.learner.params | ({"step": step} if step else {})
        self._last_step = FIRST_STEP
        self.foreign = is_foreign(self.learner)

    def _fit_once(self, params: dict[str, Any], sample: Sample, factor: float = 1.0) -> Fitted:
        params = params | {"step": params["step"] * factor} if factor != 1 else params
        fitted = FITS[self.learner.family](self.learner, params, sample)
        self.seconds += fitted.seconds
        return fitted

    def fit(self, chosen: dict[str, Any], sample: Sample) -> Fitted:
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
    def validation_losses(self, chosen: dict[str, Any], sample: Sample) -> tuple[bool, float, float]:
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
    sample = sample_for(training.data, seed, folder)
    trainer = _Trainer(training, next((trial.step for trial in inputs.runs(StepTrial) if trial.chosen), None))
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
