"""Try settings on held-out rows, and compare the trials."""

from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np

from shallownets.fitting.calibration import fit_temperature
from shallownets.fitting.model import Settings, constant_outputs, row_losses
from shallownets.fitting.problem import Problem
from shallownets.fitting.solvers import TrainingResult, run
from shallownets.fitting.transforms import InputTransforms

CLEARLY = 1.0  # standard errors by which a riskier model must be better; higher keeps more real gains out
SCORED_ROWS = 200  # informative rows to score on; further folds are used to reach it, each at a run's cost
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


def stray_losses(null_losses: np.ndarray) -> np.ndarray:
    """The most that a model which takes far values for stray entries is charged for each row.

    It is the constant model's loss and a fixed price, so one fill value cannot outweigh the other rows.
    """
    return null_losses + 10 * null_losses.mean()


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
        self,
        problem: Problem,
        transforms: InputTransforms,
        seed: int,
        verbose: bool = False,
        every_fold: bool = False,
    ) -> None:
        self.problem, self.transforms, self.seed, self.verbose = problem, transforms, seed, verbose
        size = informative_rows(problem)
        self.n_folds = int(np.clip(size // 2500, 5, 40))  # A large table holds out a smaller share.
        needed = min(ceil(SCORED_ROWS * self.n_folds / max(size, 1)), self.n_folds)
        n_used = max(needed, 5) if every_fold else needed
        self.folds = problem.folds(self.n_folds, n_used, np.random.default_rng(seed))
        # In `held_out`, X holds the rows' numbers.
        parts = [replace(problem, X=np.arange(len(problem.T))).subset(fold) for fold in self.folds]
        columns = zip(*((part.X, part.T, part.weights, part.counts) for part in parts), strict=True)
        numbers, T, weights, counts = map(np.concatenate, columns)
        groups = None if problem.groups is None else problem.groups[numbers]
        self.held_out = replace(problem, X=numbers, T=T, weights=weights, counts=counts, groups=groups)
        self.null_losses = row_losses(constant_outputs(problem)[None], T, problem.widths)

    def transformed(self, name: str) -> Problem:
        return replace(self.problem, X=self.transforms.inputs(name))

    def split(self, transform: str, fold: np.ndarray) -> tuple[Problem, Problem]:
        """The rows to train on, and those held out. A lone row has to be both."""
        rows, rest = self.transformed(transform), self.problem.observations - fold
        return rows.subset(rest) if rest.any() else rows, rows.subset(fold)

    def label(self, settings: Settings, stage: str) -> str:
        described = (
            f"{settings.solver}, {settings.activation}, {settings.transform}, alpha={settings.alpha:.2g}"
        )
        return f"{stage} {described}" if self.verbose else ""

    @np.errstate(over="ignore", invalid="ignore")
    def trial(self, settings: Settings, rival: Trial | None = None) -> Trial:
        """Train and score on each fold in turn. If the settings fall clearly behind a rival, return that."""
        results, parts = [], []
        for fold in self.folds:
            training, rows = self.split(settings.transform, fold)
            results.append(run(training, settings, self.seed, label=self.label(settings, "trying")))
            parts.append(results[-1].network.outputs(rows.X).astype(np.float64))
            outputs = np.concatenate(parts)
            losses, temperature = self._calibrated_losses(outputs, settings)
            if rival and advantage(losses, rival.losses, self.held_out) < -CLEARLY:
                return rival
        share = float(losses @ self.held_out.weights / (self.null_losses @ self.held_out.weights + 1e-300))
        loss = share if self.problem.widths else share**0.5
        return Trial(settings, loss, losses, temperature, outputs, results[0])

    def _calibrated_losses(self, outputs: np.ndarray, settings: Settings) -> tuple[np.ndarray, float]:
        T, weights = self.held_out.T[: len(outputs)], self.held_out.weights[: len(outputs)]
        widths, temperature, price = self.problem.widths, 1.0, 0.0
        if widths and settings.solver != "linear":  # Logistic regression's penalty already sizes its logits.
            temperature, price = fit_temperature(outputs, T, weights, widths)
        losses = np.nan_to_num(row_losses(outputs / temperature, T, widths), nan=_FAILED).clip(max=_FAILED)
        if settings.transform == "robust":
            losses = np.minimum(losses, stray_losses(self.null_losses)[: len(losses)])
        return losses + price / weights.sum(), temperature
