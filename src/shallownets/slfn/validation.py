"""Try settings on held-out rows, and remember the best."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shallownets.problem import Problem
from shallownets.slfn.model import Settings, constant_outputs, mean_loss, row_losses
from shallownets.slfn.solvers import Run, run
from shallownets.slfn.whitening import Bases

TEMPERINGS = 1.25 ** np.arange(-6, 7)


class Trial(NamedTuple):
    """How some settings did. `outputs` (n, k) are for `Validator.held_out`; `run` is the first fold's.

    `loss` is a fraction of the loss of ignoring the inputs. For logits it is measured after multiplying
    them by `tempering`, the factor that calibrates them best.
    """

    settings: Settings
    loss: float
    tempering: float
    outputs: np.ndarray
    run: Run


class Validator:
    """Splits the rows into `n_folds`, and holds out each of the first `n_used` in turn."""

    def __init__(
        self, problem: Problem, bases: Bases, n_folds: int, n_used: int, seed: int, verbose: bool
    ) -> None:
        self.problem, self.bases, self.seed, self.verbose = problem, bases, seed, verbose
        folds = problem.fold_weights(n_folds, np.random.default_rng(seed), n_used)
        # A lone row has to be both trained on and held out.
        self.folds = [fold for fold in folds if fold.any()] or [problem.weights]
        rows = np.concatenate([np.flatnonzero(fold) for fold in self.folds])
        weights = np.concatenate([fold[fold > 0] for fold in self.folds])
        self.held_out = replace(problem, X=None, T=problem.T[rows], weights=weights)
        self._null_loss = mean_loss(constant_outputs(problem)[None], self.held_out) + 1e-300
        self.trials: dict[Settings, Trial] = {}

    def view(self, settings: Settings) -> Problem:
        return replace(self.problem, X=self.bases.inputs(settings.basis))

    def split(self, settings: Settings, fold: np.ndarray) -> tuple[Problem, Problem]:
        view = self.view(settings)
        rest = view.weights - fold
        return view.reweighted(rest) if rest.any() else view, view.reweighted(fold)

    def label(self, settings: Settings, stage: str) -> str:
        described = f"{settings.solver}, {settings.activation}, {settings.basis}, alpha={settings.alpha:.2g}"
        return f"{stage} {described}" if self.verbose else ""

    def trial(self, settings: Settings) -> Trial:
        if settings not in self.trials:
            self.trials[settings] = self._try(settings)
        return self.trials[settings]

    @np.errstate(over="ignore", invalid="ignore")
    def _try(self, settings: Settings) -> Trial:
        runs, parts = [], []
        for fold in self.folds:
            training, held_out = self.split(settings, fold)
            runs.append(run(training, settings, self.seed, label=self.label(settings, "trying")))
            parts.append(runs[-1].network.outputs(held_out.X))
        outputs, rows = np.concatenate(parts).astype(np.float64), self.held_out
        factors = TEMPERINGS if rows.groups else np.ones(1)
        each = np.array(
            [row_losses(factor * outputs, rows.T, rows.groups) @ rows.weights for factor in factors]
        )
        losses = np.nan_to_num(each / rows.weights.sum() / self._null_loss, nan=np.inf)
        # A few rows that all came out right are no reason to be surer, so a factor has to pay its way.
        best = int(np.argmin(each + 2 * np.log(factors) ** 2))
        return Trial(settings, float(losses[best]), float(factors[best]), outputs, runs[0])
