"""Networks of one hidden layer in which both layers are trained."""

import warnings
from dataclasses import fields, replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from shallownets.estimators.base import GroupAwareEstimator, ShallowClassifier, ShallowRegressor
from shallownets.estimators.docstrings import RANDOM_STATE, numpydoc
from shallownets.fitting.calibration import calibrated
from shallownets.fitting.memory import require_memory
from shallownets.fitting.model import Network
from shallownets.fitting.problem import Matrix, Problem
from shallownets.fitting.search import Request, Search
from shallownets.fitting.solvers import SOLVERS
from shallownets.fitting.transforms import InputTransforms
from shallownets.fitting.validation import Validator
from shallownets.scaling import Scaling, input_scalings
from shallownets.slfn.activations import ACTIVATIONS
from shallownets.slfn.inputs import BLOCK_ROWS

_REFERENCE = f"""\
Parameters
----------
n_hidden : int, default=100
    The number of hidden units.
activation : {{"auto", "relu", "tanh", "logistic"}}, default="auto"
    The hidden units' activation function.
alpha : float or "auto", default="auto"
    The penalty. `alpha / 2` times the squared weights of both layers is added to the loss, which is
    summed over the scaled rows.
solver : {{"auto", "adam", "lm", "lbfgs", "cg", "usa", "linear"}}, default="auto"
    "adam" trains both layers on mini-batches. "lm" (Levenberg-Marquardt), "lbfgs", "cg" and "usa" move
    the hidden layer, and solve for the output layer by least squares. "linear" is ridge or logistic
    regression, written as a network. "auto" chooses among "adam", "lm" and "linear".
max_iter : int or None, default=None
    The most iterations. None leaves it to the solver. An iteration of Adam is a pass over the rows,
    or 32 steps if that is more.
learning_rate : float or "auto", default="auto"
    Adam's highest rate, or the step of "usa". The other solvers ignore it.
early_stopping : bool, default=False
    Whether to hold out rows in the final run, stop after ten iterations without a gain on them, and
    keep the best iteration.
verbose : bool, default=False
    Whether to show a progress bar for each run.
{RANDOM_STATE}

Attributes
----------
hidden_weights_ : ndarray of shape (n_features + 1, n_hidden)
    The hidden layer, for unscaled inputs. The last row holds the biases.
output_weights_ : ndarray of shape (n_hidden + 1, n_columns)
    The output layer, which gives predictions or logits. The last row holds the biases.
solver_ : str
    The solver that was used. It is "linear" if no network clearly beat a linear model.
activation_ : str
    The activation function that was used.
alpha_ : float
    The penalty that was used.
loss_curve_ : list of float
    The mean training loss after each iteration of the final run.
validation_curve_ : list of float
    The same on the held-out rows. It is empty without `early_stopping`.
n_iter_ : int
    The number of iterations in the final run.
status_ : {{"converged", "max_iterations", "stalled", "diverged"}}
    How the final run ended. Divergence also gives a `ConvergenceWarning`."""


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
        validator = Validator(problem, InputTransforms(problem.X, scalings), seed, self.verbose)
        search = Search(validator, request)
        run, trial, held_out = search.fit(), search.best, validator.held_out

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
    __doc__ = numpydoc(
        """Regression by a network of one hidden layer, in which both layers are trained.

        It scales its own inputs and targets. Whatever is left at "auto" is chosen on held-out rows.
        """,
        _REFERENCE,
        """
        >>> import numpy as np
        >>> from shallownets import SLFNRegressor
        >>> X = np.linspace(-3, 3, 200).reshape(-1, 1)
        >>> model = SLFNRegressor(n_hidden=10, random_state=0).fit(X, np.sin(X[:, 0]))
        >>> model.predict([[0.5], [1.0]]).round(2)
        array([0.48, 0.84])
        """,
    )


class SLFNClassifier(_SLFN, ShallowClassifier):
    __doc__ = numpydoc(
        """Classification by a network of one hidden layer, in which both layers are trained.

        It scales its own inputs. Whatever is left at "auto" is chosen on held-out rows. "adam" and
        "linear" minimise cross-entropy, and the other solvers squared error. Either way the outputs are
        logits, calibrated on held-out rows.
        """,
        _REFERENCE,
        """
        >>> from sklearn.datasets import load_wine
        >>> from sklearn.model_selection import train_test_split
        >>> from shallownets import SLFNClassifier
        >>> X, X_test, y, y_test = train_test_split(*load_wine(return_X_y=True), random_state=0)
        >>> model = SLFNClassifier(n_hidden=32, random_state=0).fit(X, y)
        >>> model.score(X_test, y_test) > 0.9
        True
        >>> model.predict_proba(X_test).shape
        (45, 3)
        """,
        classes=True,
    )
