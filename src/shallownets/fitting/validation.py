"""Try settings on held-out rows, and compare the trials."""

from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np

from shallownets.fitting import search_constants as constants
from shallownets.fitting.model import Settings, constant_outputs, row_losses
from shallownets.fitting.solvers import TrainingResult, run
from shallownets.fitting.views import Views
from shallownets.problem import Problem

_FAILED = 1e100  # the loss of an output that is not finite; its square still is


class Trial(NamedTuple):
    """How some settings did on the rows of `Validator.held_out`. `result` is the first fold's.

    `losses` (n,) are those of `outputs` (n, k) divided by `temperature`, which is 1 unless they are logits.
    `loss` is their total as a share of the constant model's: of its log loss, or of its RMSE.
    """

    settings: Settings
    loss: float
    losses: np.ndarray
    temperature: float
    outputs: np.ndarray
    result: TrainingResult


def advantage(losses: np.ndarray, rival: np.ndarray, rows: Problem) -> float:
    """By how many standard errors some losses (n,) are below a rival's, on the first n of these rows.

    The squares are not centred, so no single row or group is worth more than one standard error.
    """
    gains = (rival[: len(losses)] - losses) * rows.weights[: len(losses)]
    if rows.groups is None:
        squares = gains**2 / rows.observations[: len(losses)]
    else:
        squares = np.bincount(rows.groups[: len(losses)], gains) ** 2
    return float(gains.sum() / (np.sqrt(squares.sum()) + 1e-300))


def informative_rows(problem: Problem) -> float:
    """The effective sample size, less the commonest class: a rare class's rows are what a score rests on."""
    total = problem.weights.sum()
    if not problem.widths:
        return total
    sizes = problem.weights @ problem.T
    return min(total, np.minimum(sizes, total - sizes).sum())


class Validator:
    """Splits the rows into folds, and holds out each of the first few in turn."""

    def __init__(
        self, problem: Problem, views: Views, seed: int, verbose: bool = False, every_fold: bool = False
    ) -> None:
        self.problem, self.views, self.seed, self.verbose = problem, views, seed, verbose
        size = informative_rows(problem)
        self.n_folds = int(
            np.clip(size // constants.ROWS_PER_FOLD, constants.FEWEST_FOLDS, constants.MOST_FOLDS)
        )
        needed = min(ceil(constants.SCORED_ROWS * self.n_folds / max(size, 1)), self.n_folds)
        n_used = max(needed, constants.FEWEST_FOLDS) if every_fold else needed
        self.folds = problem.folds(self.n_folds, n_used, np.random.default_rng(seed))
        # In `held_out`, X holds the rows' numbers.
        parts = [replace(problem, X=np.arange(len(problem.T))).subset(fold) for fold in self.folds]
        columns = zip(*((part.X, part.T, part.weights, part.counts) for part in parts), strict=True)
        numbers, T, weights, counts = map(np.concatenate, columns)
        groups = None if problem.groups is None else problem.groups[numbers]
        self.held_out = replace(problem, X=numbers, T=T, weights=weights, counts=counts, groups=groups)
        null_losses = row_losses(constant_outputs(problem)[None], self.held_out.T, problem.widths)
        self._null_loss = null_losses @ self.held_out.weights + 1e-300

    def view(self, name: str) -> Problem:
        return replace(self.problem, X=self.views.inputs(name))

    def split(self, view: str, fold: np.ndarray) -> tuple[Problem, Problem]:
        """The rows to train on, and those held out. A lone row has to be both."""
        rows, rest = self.view(view), self.problem.observations - fold
        return rows.subset(rest) if rest.any() else rows, rows.subset(fold)

    def label(self, settings: Settings, stage: str) -> str:
        described = f"{settings.solver}, {settings.activation}, {settings.view}, alpha={settings.alpha:.2g}"
        return f"{stage} {described}" if self.verbose else ""

    @np.errstate(over="ignore", invalid="ignore")
    def trial(self, settings: Settings, rival: Trial | None = None) -> Trial:
        """Train and score on each fold in turn. If the settings fall clearly behind a rival, return that."""
        results, parts = [], []
        for fold in self.folds:
            training, rows = self.split(settings.view, fold)
            results.append(run(training, settings, self.seed, label=self.label(settings, "trying")))
            parts.append(results[-1].network.outputs(rows.X).astype(np.float64))
            outputs = np.concatenate(parts)
            losses, temperature = self._calibrated_losses(outputs, settings)
            if rival and advantage(losses, rival.losses, self.held_out) < -constants.DROP_OUT:
                return rival
        share = float(losses @ self.held_out.weights / self._null_loss)
        loss = share if self.problem.widths else share**0.5
        return Trial(settings, loss, losses, temperature, outputs, results[0])

    def _calibrated_losses(self, outputs: np.ndarray, settings: Settings) -> tuple[np.ndarray, float]:
        rows, count = self.held_out, len(outputs)
        # Logistic regression's penalty already sets the size of its logits.
        temperatures = np.array(
            constants.TEMPERATURES if rows.widths and settings.solver != "linear" else [1.0]
        )
        losses = row_losses(outputs / temperatures[:, None, None], rows.T[:count], rows.widths)
        losses = np.nan_to_num(losses, nan=_FAILED).clip(max=_FAILED)
        priors = constants.TEMPERATURE_PRIOR * np.log(temperatures) ** 2
        best = np.argmin(losses @ rows.weights[:count] + priors)
        return losses[best] + priors[best] / rows.weights[:count].sum(), float(temperatures[best])
