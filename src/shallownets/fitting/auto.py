"""Choose whatever the user left open, by trials on held-out rows, and train the network."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from shallownets.fitting.model import Settings
from shallownets.fitting.solvers import Run, run
from shallownets.fitting.validation import MANY_ROWS, Trial, Validator
from shallownets.fitting.whitening import Bases
from shallownets.problem import Problem
from shallownets.slfn.threads import one_blas_thread

NOISE = 0.32  # on the reduced view, whose components have a variance of about 1
HELD_OUT_ROWS = 5000
GOOD_ENOUGH, UNEXPLAINED, NOISY = 0.15, 0.3, 0.7  # of the loss of guessing the priors
NEARLY_EXACT, EXACT = 5e-3, 1e-11  # of the targets' variance
LM_BUDGET = 2.5e8  # multiplications an iteration
LEAST_ALPHA, MOST_ALPHA = 1e-14, 1e4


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
    verbose: bool = False


class Outcome(NamedTuple):
    """The final run, whose network is on the raw inputs, and the trial that chose its settings."""

    run: Run
    trial: Trial
    held_out: Problem


@one_blas_thread()
def fit(problem: Problem, bases: Bases, request: Request, seed: int) -> Outcome:
    """`problem` holds standardised targets, or classes with their groups for Adam's cross-entropy."""
    n_rows = len(problem.T)
    solver = request.solver or "adam"
    usual = {"adam": "relu", "usa": "logistic", "cg": "logistic"}.get(solver, "tanh")
    alpha = 1.0 if request.alpha is None else request.alpha
    start = Settings(solver, request.n_hidden, request.activation or usual, alpha)
    start = replace(start, max_iter=request.max_iter, learning_rate=request.learning_rate)

    if solver == "adam" and problem.groups and n_rows >= MANY_ROWS and bases.offers("reduced"):
        # Many rows of redundant columns, such as images: the cheapest view usually serves, unsearched.
        validator = Validator(problem, bases, n_rows // 1000, 1, seed, request.verbose)
        effort = (max(request.n_hidden, 256) / 1600) ** 0.5  # Only a wide network gains from a long run.
        trial = validator.trial(replace(start, **_noisy(request), effort=effort))
        if trial.loss < GOOD_ENOUGH:
            return _finish(validator, trial, request)

    n_used = 3 if n_rows < 400 else 2 if n_rows < 1000 else 1
    n_folds = max(5, n_rows // HELD_OUT_ROWS)
    validator = Validator(problem, bases, n_folds, n_used, seed, request.verbose)
    # On many rows, short runs are enough to compare settings by.
    trial = _search(validator, replace(start, effort=1 / 4 if n_rows > 2 * MANY_ROWS else 1), request)
    if (
        request.solver is None
        and trial.loss < NEARLY_EXACT
        and _suits_lm(validator.view(trial.settings), request)
    ):
        validator = Validator(
            problem, bases, n_folds, 1, seed, request.verbose
        )  # Without noise, one fold tells.
        trial = _refine(validator, validator.trial(trial.settings), request)
    return _finish(validator, trial, request)


def _noisy(request: Request) -> dict[str, Any]:
    return {"basis": "reduced", "noise": NOISE, "alpha": 1.0 if request.alpha is None else request.alpha}


def _better(validator: Validator, best: Trial, margin: float = 0.01, **changes: Any) -> Trial:
    """The trial of these changes to the best settings, if it lowers the loss by the margin; else `best`."""
    trial = validator.trial(replace(best.settings, **changes), best, margin)
    return trial if trial.loss < (1 - margin) * best.loss else best


def _search(validator: Validator, start: Settings, request: Request) -> Trial:
    """Change one setting at a time, and keep each change that helps."""
    bases, adam = validator.bases, start.solver == "adam"
    # ReLU passes an outlier on at full size, where tanh saturates.
    first, second = ("tanh", "relu") if adam and bases.has_outliers() else ("relu", "tanh")
    open_activation = adam and request.activation is None
    best = validator.trial(replace(start, activation=first) if open_activation else start)
    if bases.offers("whitened"):
        best = _better(validator, best, 0.05, basis="whitened")
    if request.alpha is None:
        # Weak penalties all overfit noisy targets alike, so a short stride may find no slope.
        best = _best_alpha(validator, best, (4, 1 / 4, 64) if best.loss > NOISY else (4, 1 / 4))
    if open_activation:
        best = _better(validator, best, 0.01 if second == "tanh" else 0.1, activation=second)
    if adam and bases.offers("reduced"):
        best = _better(validator, best, 0, **_noisy(request), activation=start.activation)
    if request.max_iter is not None:
        return best
    if adam:
        return _best_effort(validator, best, request)
    return _better(validator, best, 0, effort=1) if start.effort < 1 else best


def _best_effort(validator: Validator, best: Trial, request: Request) -> Trial:
    """Train four times as long, for as long as that pays."""
    shorter, effort = best, 4 * best.settings.effort
    if effort <= 1:
        best = _better(validator, best, 0, effort=effort)
        if best is shorter and request.alpha is None:  # The longer run may have overfitted.
            best = _better(validator, best, 0, effort=effort, alpha=16 * best.settings.alpha)
    elif best.settings.alpha <= 1 and not best.settings.noise:
        best = _better(validator, best, 0.05, effort=effort)
    if best.loss > max(UNEXPLAINED, 0.95 * shorter.loss) and request.alpha is None:
        # To a short run, an intricate target looks like noise, and draws a heavy penalty.
        activation = request.activation or "relu"
        best = _better(validator, best, 0.05, effort=effort, alpha=0.02, activation=activation)
    while NEARLY_EXACT < best.loss < 0.9 * shorter.loss and best.settings.effort < 16:
        shorter, best = best, _better(validator, best, 0.05, effort=4 * best.settings.effort)
    return best


def _best_alpha(validator: Validator, best: Trial, factors: tuple[float, ...]) -> Trial:
    """Step to the better neighbour, and walk on while the loss falls: in longer strides if it falls fast."""
    while best.loss > EXACT:
        alphas = [best.settings.alpha * factor for factor in factors]
        # Where the data cannot tell two penalties apart, the stronger is the safer.
        trials = [
            _better(validator, best, 0.01 if alpha < best.settings.alpha else 0.002, alpha=alpha)
            for alpha in alphas
            if LEAST_ALPHA <= alpha <= MOST_ALPHA
        ]
        found = min(trials, key=lambda trial: trial.loss, default=best)
        if found is best:
            break
        if found.settings.alpha > best.settings.alpha:
            factors = (4, 1 / 4) if found.settings.alpha > 4 * best.settings.alpha else (4,)
        else:
            factors = (1 / 64 if found.loss < 0.4 * best.loss else 1 / 4,)
        best = found
    return best


def _suits_lm(problem: Problem, request: Request) -> bool:
    n_rows, n_inputs = problem.X.shape
    weights = (n_inputs + 1) * request.n_hidden
    smooth_regression = not problem.groups and request.activation != "relu"
    return smooth_regression and weights <= 2 * n_rows and n_rows * weights**2 <= LM_BUDGET


def _refine(validator: Validator, best: Trial, request: Request) -> Trial:
    """Targets with next to no noise are where a second-order method gains digits on Adam."""
    alpha = max(best.loss / 100, LEAST_ALPHA) if request.alpha is None else request.alpha
    activation = request.activation or "tanh"
    trial = _better(
        validator, best, 0.1, solver="lm", activation=activation, alpha=alpha, effort=1, noise=0.0
    )
    return trial if trial is best or request.alpha is not None else _best_alpha(validator, trial, (1 / 64,))


def _finish(validator: Validator, trial: Trial, request: Request) -> Outcome:
    settings, fold = trial.settings, validator.folds[0]
    label = validator.label(settings, "training")
    if request.early_stopping:
        training, watched = validator.split(settings, fold)
        final = run(training, settings, validator.seed, watched, label)
    elif fold.sum() <= 0.101 * validator.problem.weights.sum() and len(fold) >= MANY_ROWS:
        final = trial.run  # So few rows were held out that they would not repay a second run.
    else:
        final = run(validator.view(settings), settings, validator.seed, label=label)
    network = final.network._replace(hidden=validator.bases.fold(settings.basis, final.network.hidden))
    return Outcome(final._replace(network=network), trial, validator.held_out)
