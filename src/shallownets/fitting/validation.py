"""Try settings on held-out rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shallownets.fitting.model import Settings, constant_outputs, mean_loss, row_losses
from shallownets.fitting.solvers import Run, run
from shallownets.fitting.whitening import Bases
from shallownets.problem import Problem

MANY_ROWS = 10_000
TEMPERINGS = 1.25 ** np.arange(-6, 7)


class Trial(NamedTuple):
    """How some settings did. `outputs` (n, k) are for `Validator.held_out`; `run` is the first fold's.

    `loss` is a fraction of the loss of ignoring the inputs. For logits it is measured after multiplying
    them by `tempering`, the factor that calibrates them best.
    """

    settings: Settings
    loss: float
    tempering: float
    standings: list[float]  # the summed loss after each fold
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
        self._null_loss = mean_loss(constant_outputs(problem)[None], self.held_out) * weights.sum() + 1e-300

    def view(self, settings: Settings) -> Problem:
        return replace(self.problem, X=self.bases.inputs(settings.basis))

    def split(self, settings: Settings, fold: np.ndarray) -> tuple[Problem, Problem]:
        view = self.view(settings)
        rest = view.weights - fold
        return view.reweighted(rest) if rest.any() else view, view.reweighted(fold)

    def label(self, settings: Settings, stage: str) -> str:
        described = f"{settings.solver}, {settings.activation}, {settings.basis}, alpha={settings.alpha:.2g}"
        return f"{stage} {described}" if self.verbose else ""

    @np.errstate(over="ignore", invalid="ignore")
    def trial(self, settings: Settings, rival: Trial | None = None, margin: float = 0) -> Trial:
        """Train and score on each fold in turn.

        Once the settings look unlikely to beat a rival by the margin, the rival is returned.
        """
        factors = TEMPERINGS if self.problem.groups else np.ones(1)
        # A few rows that all came out right are no reason to be surer, so a factor has to pay its way.
        prior = 2 * np.log(factors) ** 2
        totals, standings, runs, parts = np.zeros(len(factors)), [], [], []
        # A small table's final run follows anyway, and Adam ranks settings the same way in half the time.
        brief = settings.solver == "adam" and len(self.problem.T) < MANY_ROWS
        tried = replace(settings, effort=settings.effort / 2) if brief else settings
        for index, fold in enumerate(self.folds):
            training, rows = self.split(settings, fold)
            runs.append(run(training, tried, self.seed, label=self.label(settings, "trying")))
            parts.append(runs[-1].network.outputs(rows.X).astype(np.float64))
            totals += row_losses(factors[:, None, None] * parts[-1], rows.T, rows.groups) @ rows.weights
            totals[np.isnan(totals)] = np.inf
            best = int(np.argmin(totals + prior))
            standings.append(totals[best] + prior[best])
            if rival and standings[-1] > (1.06 - margin) * rival.standings[index]:
                return rival
        loss = float(standings[-1] / self._null_loss)
        return Trial(settings, loss, float(factors[best]), standings, np.concatenate(parts), runs[0])
