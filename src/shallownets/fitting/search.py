"""Choose whatever the user left open, by trials on held-out rows, and train the network."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from shallownets.fitting import search_constants as constants
from shallownets.fitting.model import Settings
from shallownets.fitting.search_constants import CLEARLY, DECISIVELY, SLIGHTLY
from shallownets.fitting.solvers import TrainingResult, run
from shallownets.fitting.validation import Trial, Validator, advantage
from shallownets.problem import Problem

_USUAL_ACTIVATIONS = {"adam": "relu", "linear": "relu", "usa": "logistic", "cg": "logistic"}


@dataclass(frozen=True)
class Request:
    """What the user asked for. `None` leaves the choice open."""

    n_hidden: int
    solver: str | None = None
    activation: str | None = None
    alpha: float | None = None
    max_iter: int | None = None
    learning_rate: float | None = None
    early_stopping: bool = False


class SearchResult(NamedTuple):
    """The final run, whose network is on the raw inputs, and the trial that chose its settings."""

    final: TrainingResult
    trial: Trial


class Search:
    """A coordinate search: change one setting at a time, and keep each change that helps enough.

    The problem holds standardised targets, or classes for cross-entropy.
    """

    def __init__(
        self, validator: Validator, request: Request, least_alpha: float = constants.LEAST_ALPHA
    ) -> None:
        self.least_alpha = least_alpha
        self.validator, self.request, self.views = validator, request, validator.views
        problem = validator.problem
        by_size = np.prod(problem.X.shape, dtype=float) / constants.CELLS_PER_LOSS
        self.tolerance = min(by_size, constants.MOST_TOLERATED_LOSS)
        self.best = validator.trial(self._start())

    def tune(self) -> Trial:
        """The trial of the best settings."""
        noisy = self._with_noise() if self.best.settings.noise else None
        for step in (self._view, self._alpha, self._activation, self._budget):
            step()
        if noisy and advantage(self.best.losses, noisy.losses, self.validator.held_out) <= CLEARLY:
            self.best = noisy
        self._baseline()
        self._refine()
        return self.best

    def _start(self) -> Settings:
        request, solver = self.request, self.request.solver or "adam"
        activation = request.activation or _USUAL_ACTIVATIONS.get(solver, "tanh")
        alpha = constants.FIRST_ALPHA if request.alpha is None else request.alpha
        start = Settings(solver, request.n_hidden, activation, alpha)
        start = replace(start, max_iter=request.max_iter, learning_rate=request.learning_rate)
        if solver != "adam":
            return start
        budget = constants.FIRST_BUDGET * max(request.n_hidden / constants.BUDGET_UNITS, 1) ** 0.5
        if self.views.offers("reduced"):  # The cheapest view goes first, in case it is good enough.
            return replace(start, budget=budget, view="reduced", noise=constants.INPUT_NOISE)
        return replace(start, budget=budget)

    def _try(self, margin: float, **changes: Any) -> bool:
        """Adopt these changes if they gain more than `margin` standard errors."""
        if self.best.loss < self.tolerance:
            return False
        trial = self.validator.trial(replace(self.best.settings, **changes), self.best)
        if margin >= 0 and trial.loss > (1 - constants.LEAST_GAIN) * self.best.loss:
            return False
        if trial is self.best or advantage(trial.losses, self.best.losses, self.validator.held_out) <= margin:
            return False
        self.best = trial
        return True

    def _with_noise(self) -> Trial | None:
        """The best trial with noise on the inputs. The search then starts afresh, with only a penalty."""
        if self.best.loss < self.tolerance:
            return None
        plain = replace(self.best.settings, view="scaled", noise=0.0)
        if isinstance(self.views.X, np.ndarray):  # Noise would fill a sparse matrix.
            self._try(-SLIGHTLY, view="scaled")
        if self.request.max_iter is None:
            self._try(0, budget=constants.BUDGET_STEP * plain.budget)
        noisy, self.best = self.best, self.validator.trial(plain)
        return noisy

    def _view(self) -> None:
        # These views magnify outliers, which ReLU passes on at full size and tanh does not.
        settings = self.best.settings
        activation = self.request.activation or ("tanh" if settings.solver == "adam" else settings.activation)
        linear = settings.solver == "linear"
        for view in ("whitened",) if linear else ("robust", "whitened"):
            if self.best.loss >= self.tolerance and self.views.offers(view):
                self._try(DECISIVELY if linear else CLEARLY, view=view, activation=activation)

    def _alpha(self) -> None:
        # A stronger penalty is the safer one for a network, but a linear model seldom needs it.
        stronger = CLEARLY if self.best.settings.solver == "linear" else 0
        if self.request.alpha is None and not self._walk(constants.ALPHA_STEP, stronger):
            self._walk(1 / constants.ALPHA_STEP, SLIGHTLY)

    def _walk(self, factor: float, margin: float) -> bool:
        """Multiply the penalty by `factor` for as long as that helps. Returns whether it ever did."""
        start, stride = self.best, factor
        while self.least_alpha <= (alpha := self.best.settings.alpha * stride) <= constants.MOST_ALPHA:
            before = self.best.loss
            if not self._try(margin, alpha=alpha):
                break
            stride = factor**constants.LONG_STEP if self.best.loss < constants.FAST_GAIN * before else factor
        return self.best is not start

    def _activation(self) -> None:
        if self.request.activation is None and self.best.settings.solver == "adam":
            self._try(SLIGHTLY, activation="tanh" if self.best.settings.activation == "relu" else "relu")

    def _budget(self) -> None:
        if self.request.max_iter is not None or self.best.settings.solver != "adam":
            return
        while (budget := constants.BUDGET_STEP * self.best.settings.budget) <= constants.MOST_BUDGET:
            before = self.best.loss
            self._try(0, budget=budget)
            unexplained = self.best.loss > max(constants.UNEXPLAINED_LOSS, constants.STEEP_GAIN * before)
            if unexplained and self.request.alpha is None:
                # To a short run an intricate target looks like noise, and so draws a heavy penalty.
                activation = self.request.activation or "relu"
                self._try(CLEARLY, budget=budget, alpha=constants.WEAK_ALPHA, activation=activation)
            if not self.best.loss < constants.STEEP_GAIN * before:
                break

    def _baseline(self) -> None:
        """Keep the network only if it clearly beats a linear model: the one-standard-error rule."""
        request, network = self.request, self.best
        only_size_given = request == Request(request.n_hidden) and request.n_hidden > 1
        if not only_size_given or network.loss < self.tolerance:
            return
        search, rows = Search(self.validator, Request(request.n_hidden, "linear")), self.validator.held_out
        if search.best.loss > constants.HOPELESS_RATIO * network.loss:
            return
        linear = search.tune()
        gain = advantage(network.losses, linear.losses, rows)
        # A few wild targets can hide a gain in squared errors that is plain in absolute ones.
        if gain > 0 and not rows.widths:
            gain = max(gain, advantage(network.losses**0.5, linear.losses**0.5, rows) - CLEARLY)
        self.best = network if gain > CLEARLY else linear

    def _refine(self) -> None:
        request, best = self.request, self.best
        if request.solver or request.activation == "relu" or best.settings.solver != "adam":
            return
        if best.loss > constants.LM_LOSS or not _suits_lm(self.validator.view(best.settings.view), request):
            return
        self.tolerance = constants.EXACT_LOSS  # These last digits are what it is for.
        alpha = constants.LM_ALPHA * best.loss**2 if request.alpha is None else request.alpha
        activation = request.activation or "tanh"
        adopted = self._try(CLEARLY, solver="lm", activation=activation, alpha=alpha, budget=1, noise=0.0)
        if adopted and request.alpha is None:
            self._walk(constants.ALPHA_STEP**-constants.LONG_STEP, SLIGHTLY)

    def fit(self) -> SearchResult:
        """Tune, and train with the best settings."""
        validator, settings = self.validator, self.tune().settings
        label = validator.label(settings, "training")
        if settings.solver == "adam":
            settings = replace(settings, budget=max(settings.budget, constants.REFIT_BUDGET))
        if self.request.early_stopping:
            training, watched = validator.split(settings.view, validator.folds[0])
            final = run(training, settings, validator.seed, watched, label)
        elif validator.n_folds >= constants.NO_REFIT_FOLDS:
            final = self.best.result
        else:
            final = run(validator.view(settings.view), settings, validator.seed, label=label)
        network = final.network._replace(hidden=self.views.fold(settings.view, final.network.hidden))
        return SearchResult(final._replace(network=network), self.best)


def _suits_lm(problem: Problem, request: Request) -> bool:
    n_rows, n_inputs = problem.X.shape
    weights = (n_inputs + 1) * request.n_hidden
    affordable = weights <= 2 * n_rows and n_rows * weights**2 <= constants.LM_MULTIPLICATIONS
    return affordable and not problem.widths
