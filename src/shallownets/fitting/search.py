"""Choose whatever the user left open, by trials on held-out rows, and train the network."""

from dataclasses import dataclass, replace
from typing import Any

from shallownets.fitting.model import Settings
from shallownets.fitting.solvers import TrainingResult, run, work
from shallownets.fitting.validation import CLEARLY, Trial, Validator, advantage

SEARCH_RUNS = 2  # full runs on all columns that trials may cost, if the first explains nothing
FREE_WORK = 3e10  # that trials may cost on any table: about a second
TRIAL_LENGTH = 0.5  # of a full run of Adam; shorter is quicker, and ranks settings less reliably
STEP = 4.0  # the factor between the penalties, or the lengths, that are tried
LEAST_ALPHA, MOST_ALPHA = 1e-14, 1e5  # Beyond these, the penalty is rounding, or the model is constant.
LEAST_GAIN = 0.002  # as a share of the loss; lower spends trials on gains too small to matter
EXACT_LOSS = 2e-6  # at which the search ends; lower costs a run for each further digit
INPUT_NOISE = 0.32  # for redundant columns, in standard deviations; more generalises better, and fits slower
LM_LOSS = 0.1  # below which Levenberg–Marquardt is tried; on noisier targets it only costs time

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


class Search:
    """A coordinate search: change one setting at a time, and keep each change that helps enough.

    The problem holds standardised targets, or classes for cross-entropy. A trial is skipped if it would
    overrun the budget, which is in units of `work` so that the result does not depend on the machine.
    """

    def __init__(self, validator: Validator, request: Request, least_alpha: float = LEAST_ALPHA) -> None:
        self.validator, self.request, self.least_alpha = validator, request, least_alpha
        solver = request.solver or "adam"
        activation = request.activation or _USUAL_ACTIVATIONS.get(solver, "tanh")
        alpha = 1.0 if request.alpha is None else request.alpha
        full = Settings(solver, request.n_hidden, activation, alpha, request.max_iter, request.learning_rate)
        self.plain = first = replace(full, length=TRIAL_LENGTH) if solver == "adam" else full
        if solver == "adam" and validator.transforms.offers("reduced"):
            # On a large table this may be the only run, so its penalty keeps pace with the rows.
            alpha = max(len(validator.problem.T) / 8000, 1) if request.alpha is None else alpha
            first = replace(first, transform="reduced", noise=INPUT_NOISE, alpha=alpha, length=0.55)
        self.best = validator.trial(first)
        # The less the first trial leaves unexplained, the less a search can gain.
        self.budget = FREE_WORK + SEARCH_RUNS * self._work(full) * min(self.best.loss, 1) ** 2
        self.spent = min(self._work(first), FREE_WORK)

    def fit(self) -> TrainingResult:
        """Tune, and train with the settings of `best`. The network that results takes the raw inputs."""
        validator, settings = self.validator, self.tune().settings
        settings = replace(settings, length=max(settings.length, 1))
        label = validator.label(settings, "training")
        if self.request.early_stopping:
            training, watched = validator.split(settings.transform, validator.folds[0])
            final = run(training, settings, validator.seed, watched, label)
        elif validator.n_folds >= 10:  # Too few rows were held out to repay a run on all of them.
            final = self.best.result
        else:
            final = run(validator.transformed(settings.transform), settings, validator.seed, label=label)
        hidden = validator.transforms.fold(settings.transform, final.network.hidden)
        return final._replace(network=final.network._replace(hidden=hidden))

    def tune(self) -> Trial:
        """The trial of the best settings."""
        first = self.best
        if first.settings.noise and self._affords(self.plain):
            self.best = self.validator.trial(self.plain)
        if not self.best.settings.noise:
            self._transform()
            self._alpha()
            self._activation()
        if first.settings.noise and self._advantage(self.best, first) <= CLEARLY:
            self.best = first
        self._length()
        self._baseline()
        self._refine()
        return self.best

    def _work(self, settings: Settings) -> float:
        width, dense = self.validator.transforms.width(settings.transform)
        return len(self.validator.folds) * work(self.validator.problem, width, dense, settings)

    def _affords(self, settings: Settings) -> bool:
        """Whether a trial is worth making. If so, it is charged to the budget."""
        if self.best.loss < EXACT_LOSS or (total := self.spent + self._work(settings)) > self.budget:
            return False
        self.spent = total
        return True

    def _advantage(self, trial: Trial, rival: Trial) -> float:
        return advantage(trial.losses, rival.losses, self.validator.held_out)

    def _try(self, margin: float, **changes: Any) -> bool:
        """Adopt these changes if they gain more than `margin` standard errors."""
        if not self._affords(settings := replace(self.best.settings, **changes)):
            return False
        trial = self.validator.trial(settings, self.best)
        if trial.loss > (1 - LEAST_GAIN) * self.best.loss or self._advantage(trial, self.best) <= margin:
            return False
        self.best = trial
        return True

    def _transform(self) -> None:
        # These transforms magnify outliers, which ReLU passes on at full size and tanh does not.
        settings = self.best.settings
        activation = self.request.activation or ("tanh" if settings.solver == "adam" else settings.activation)
        linear = settings.solver == "linear"
        for name in ("whitened",) if linear else ("robust", "whitened"):
            if self.validator.transforms.offers(name):
                self._try(3 * CLEARLY if linear else CLEARLY, transform=name, activation=activation)

    def _alpha(self) -> None:
        # A stronger penalty is the safer one for a network, but a linear model seldom needs it.
        if not self._walk(STEP, CLEARLY if self.best.settings.solver == "linear" else 0):
            self._walk(1 / STEP, CLEARLY / 2)

    def _walk(self, factor: float, margin: float) -> bool:
        """Multiply an open penalty by `factor` for as long as that helps. Returns whether it ever did."""
        start, stride = self.best, factor
        while self.request.alpha is None:
            before, alpha = self.best.loss, self.best.settings.alpha * stride
            if not (self.least_alpha <= alpha <= MOST_ALPHA and self._try(margin, alpha=alpha)):
                break
            stride = factor**3 if self.best.loss < 0.6 * before else factor  # Far from the minimum, hurry.
        return self.best is not start

    def _activation(self) -> None:
        settings = self.best.settings  # Only tanh treats a far value like the clipped one that it trained on.
        if self.request.activation is None and settings.solver == "adam" and settings.transform != "robust":
            self._try(CLEARLY / 2, activation="tanh" if settings.activation == "relu" else "relu")

    def _length(self) -> None:
        while self.request.max_iter is None and self.best.settings.solver == "adam":
            before, length = self.best.loss, STEP * self.best.settings.length
            self._try(0, length=length)
            if self.best.loss > max(0.3, 0.93 * before) and self.request.alpha is None:
                # To a short run an intricate target looks like noise, and so draws a heavy penalty.
                activation = self.request.activation or "relu"
                self._try(CLEARLY, length=length, alpha=0.02, activation=activation)
            if length > 2 or not self.best.loss < 0.93 * before:
                break

    def _baseline(self) -> None:
        """Keep the network only if it clearly beats a linear model: the one-standard-error rule."""
        units, network, self.spent = self.request.n_hidden, self.best, 0.0
        if (
            self.request != Request(units)
            or units < 2
            or not self._affords(Settings("linear", units, "relu", 1))
        ):
            return
        search = Search(self.validator, Request(units, "linear"))
        if search.best.loss > 1.5 * network.loss:  # Tuning would not make that up.
            return
        search.budget = self.budget
        linear = search.tune()
        gain, rows = self._advantage(network, linear), self.validator.held_out
        # A few wild targets can hide a gain in squared errors that is plain in absolute ones.
        if gain > 0 and not rows.widths:
            gain = max(gain, advantage(network.losses**0.5, linear.losses**0.5, rows) - CLEARLY)
        self.best = network if gain > CLEARLY else linear

    def _refine(self) -> None:
        """Levenberg–Marquardt gains digits on targets with next to no noise."""
        request, best, problem, self.spent = self.request, self.best, self.validator.problem, 0.0
        weights = (self.validator.transforms.width(best.settings.transform)[0] + 1) * request.n_hidden
        if request.solver or request.activation == "relu" or best.settings.solver != "adam":
            return
        if best.loss > LM_LOSS or problem.widths or weights > 2 * len(problem.T):
            return
        alpha = 0.01 * best.loss**2 if request.alpha is None else request.alpha
        activation = request.activation or "tanh"
        if self._try(CLEARLY, solver="lm", activation=activation, alpha=alpha, length=1, noise=0.0):
            self._walk(STEP**-3, CLEARLY / 2)
