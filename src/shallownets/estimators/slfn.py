"""Networks of one hidden layer in which both layers are trained."""

import warnings
from dataclasses import fields, replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from shallownets.estimators.base import GroupAwareEstimator, ShallowClassifier, ShallowRegressor
from shallownets.fitting.calibration import calibrated
from shallownets.fitting.memory import require_memory
from shallownets.fitting.model import Network
from shallownets.fitting.search import Request, Search
from shallownets.fitting.solvers import SOLVERS
from shallownets.fitting.validation import Validator
from shallownets.fitting.views import Views
from shallownets.problem import Matrix, Problem
from shallownets.scaling import Scaling, input_scalings
from shallownets.slfn.activations import ACTIVATIONS
from shallownets.slfn.inputs import BLOCK_ROWS


class _SLFN(GroupAwareEstimator):
    _outputs_refuse_nan = True

    def __init__(
        self,
        n_hidden: int = 100,
        *,
        activation: str = "auto",
        alpha: float | str = "auto",
        solver: str = "auto",
        max_iter: int | None = None,
        learning_rate: float | str = "auto",
        early_stopping: bool = False,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_hidden = n_hidden
        self.activation = activation
        self.alpha = alpha
        self.solver = solver
        self.max_iter = max_iter
        self.learning_rate = learning_rate
        self.early_stopping = early_stopping
        self.verbose = verbose
        self.random_state = random_state

    def _request(self, weight_unit: float) -> Request:
        self._check_number("n_hidden", 1, whole=True)
        self._check_choice("activation", ["auto", *ACTIVATIONS])
        self._check_number("alpha", 0, auto=True)
        self._check_choice("solver", ["auto", *SOLVERS])
        self._check_number("learning_rate", 1e-30, auto=True)
        if self.max_iter is not None:
            self._check_number("max_iter", 1, whole=True)
        if self.solver == "linear" and (self.activation not in ("auto", "relu") or self.n_hidden < 2):
            raise ValueError("solver='linear' needs activation='relu' and an n_hidden of at least 2.")
        given = {field.name: getattr(self, field.name) for field in fields(Request)}
        request = Request(**{name: value for name, value in given.items() if value != "auto"})
        return request if request.alpha is None else replace(request, alpha=request.alpha / weight_unit)

    def _require_memory(self, problem: Problem, n_varying: int) -> None:
        (n_rows, n_inputs), units = problem.X.shape, int(self.n_hidden)
        # For each unit: the raw layer and its copies, a solver's state, and a block of hidden outputs.
        numbers = 4 * n_inputs + 8 * (n_varying + problem.T.shape[1]) + 2 * BLOCK_ROWS
        if self.solver not in ("auto", "adam", "linear"):
            numbers += n_rows + 4 * units
        what = f"A network of {units:,} units on {n_inputs:,} features"
        require_memory(8.0 * units * numbers, what, "Lower n_hidden, or use fewer features.")

    def _fit(self, problem: Problem) -> None:
        request, widths = self._request(problem.weight_unit), problem.widths
        scalings = input_scalings(problem.X)
        self._require_memory(problem, int(np.isfinite(scalings.standard.scale).sum()))
        problem = replace(problem, X=problem.X.astype(scalings.precision(problem.X.dtype), copy=False))
        cross_entropy = bool(widths) and self.solver in ("auto", "adam", "linear")
        if not cross_entropy:
            targets = Scaling.of_targets(problem.T, problem.weights)
            if widths:  # Classes share one scale, or a rare one would count for as much as a common one.
                targets = replace(targets, scale=np.full_like(targets.scale, 0.5))
            problem = replace(problem, T=targets.transform(problem.T), widths=())
        seed = int(self._rng().integers(2**32))
        validator = Validator(problem, Views(problem.X, scalings), seed, self.verbose)
        (run, trial), held_out = Search(validator, request).fit(), validator.held_out

        output = run.network.output.astype(np.float64)
        if cross_entropy:
            output /= trial.temperature
        elif widths:
            labels = np.round(held_out.T * targets.scale + targets.center)
            output = calibrated(output, np.nan_to_num(trial.outputs), labels, held_out.weights, widths)
        else:
            output = targets.unfold(output)
        hidden = run.network.hidden.astype(problem.X.dtype, copy=False)
        if spare := self.n_hidden - hidden.shape[1]:  # A linear model leaves units unused.
            hidden, output = np.pad(hidden, [(0, 0), (0, spare)]), np.insert(output, [-1] * spare, 0, axis=0)
        self.hidden_weights_, self.output_weights_ = hidden, output
        self.solver_, self.activation_ = trial.settings.solver, trial.settings.activation
        self.alpha_ = trial.settings.alpha * problem.weight_unit
        self.loss_curve_, self.validation_curve_ = run.losses, run.watched_losses
        self.n_iter_, self.status_ = len(run.losses), run.status
        if run.status == "diverged":
            message = (
                f"Training diverged: the step is too large. Lower learning_rate ({self.learning_rate!r})."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _outputs(self, X: Matrix) -> np.ndarray:
        return Network(self.hidden_weights_, self.output_weights_, self.activation_).outputs(X)


class SLFNRegressor(_SLFN, ShallowRegressor):
    """A network of one hidden layer for regression. What is left at "auto" is chosen on held-out rows.

    Parameters
    ----------
    n_hidden : int, default=100
        The number of hidden units.
    activation : {"auto", "relu", "tanh", "logistic"}, default="auto"
    alpha : float or "auto", default="auto"
        The penalty on the squared weights of both layers, against the loss summed over the rows.
    solver : {"auto", "adam", "lm", "lbfgs", "cg", "usa", "linear"}, default="auto"
    max_iter : int or None, default=None
        The most iterations. None leaves it to the solver.
    learning_rate : float or "auto", default="auto"
        Adam's highest rate, or USA's step.
    early_stopping : bool, default=False
        Whether to hold out some rows, and keep the iteration that does best on them.
    verbose : bool, default=False
        Whether to show progress bars.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    hidden_weights_ : array (n_features + 1, n_hidden), for unscaled inputs, biases last
    output_weights_ : array (n_hidden + 1, n_outputs), biases last
    solver_, activation_, alpha_ : what was used
    loss_curve_ : the mean training loss after each iteration
    validation_curve_ : the same on the held-out rows, with `early_stopping`
    n_iter_ : int
    status_ : {"converged", "max_iterations", "stalled", "diverged"}
    """


class SLFNClassifier(_SLFN, ShallowClassifier):
    """The same network for classification, with the parameters and attributes of `SLFNRegressor`.

    "adam" and "linear" minimise cross-entropy, and the other solvers squared error. Either way the outputs
    are logits, calibrated on held-out rows.
    """
