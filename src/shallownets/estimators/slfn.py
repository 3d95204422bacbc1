"""Networks of one hidden layer in which both layers are trained."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from shallownets.estimators.base import ShallowClassifier, ShallowEstimator, ShallowRegressor
from shallownets.estimators.calibration import calibrated
from shallownets.fitting import auto
from shallownets.fitting.model import Network
from shallownets.fitting.solvers import SOLVERS
from shallownets.fitting.whitening import Bases
from shallownets.problem import Matrix, Problem
from shallownets.scaling import Scaling
from shallownets.slfn.activations import ACTIVATIONS
from shallownets.slfn.threads import one_blas_thread


class _SLFN(ShallowEstimator):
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

    def _request(self, weight_unit: float) -> auto.Request:
        self._check_number("n_hidden", 1, whole=True)
        self._check_choice("activation", ["auto", *ACTIVATIONS])
        self._check_number("alpha", 0, auto=True)
        self._check_choice("solver", ["auto", *SOLVERS])
        self._check_number("learning_rate", 1e-30, auto=True)
        if self.max_iter is not None:
            self._check_number("max_iter", 1, whole=True)
        given = {name: value for name, value in self.get_params().items() if name != "random_state"}
        request = auto.Request(**{name: value for name, value in given.items() if value != "auto"})
        return request if request.alpha is None else replace(request, alpha=request.alpha / weight_unit)

    @one_blas_thread()
    def _fit(self, problem: Problem) -> None:
        request, groups = self._request(problem.weight_unit), problem.groups
        cross_entropy = bool(groups) and self.solver in ("auto", "adam")
        if not cross_entropy:
            targets = Scaling.of_targets(problem.T, problem.weights)
            if groups:  # Classes share one scale, or a rare one would count for as much as a common one.
                targets = replace(targets, scale=np.full_like(targets.scale, 0.5))
            problem = replace(problem, T=targets.transform(problem.T), groups=())
        bases = Bases(problem.X, Scaling.of_inputs(problem.X))
        run, trial, held_out = auto.fit(problem, bases, request, int(self._rng().integers(2**32)))

        output = run.network.output.astype(np.float64)
        if cross_entropy:
            output *= trial.tempering
        elif groups:
            labels = np.round(held_out.T * targets.scale + targets.center)
            output = calibrated(output, np.nan_to_num(trial.outputs), labels, held_out.weights, groups)
        else:
            output = targets.unfold(output)
        self.hidden_weights_ = run.network.hidden.astype(problem.X.dtype, copy=False)
        self.output_weights_ = output
        self.solver_, self.activation_ = trial.settings.solver, trial.settings.activation
        self.alpha_ = trial.settings.alpha * problem.weight_unit
        self.loss_curve_, self.validation_curve_ = run.losses, run.watched_losses
        self.n_iter_, self.status_ = len(run.losses), run.status
        if run.status == "diverged":
            message = (
                f"Training diverged: the step is too large. Lower learning_rate ({self.learning_rate!r})."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=4)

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
    solver : {"auto", "adam", "lm", "lbfgs", "cg", "usa"}, default="auto"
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

    Adam minimises cross-entropy, and the other solvers squared error. Either way the outputs are logits,
    calibrated on held-out rows.
    """
