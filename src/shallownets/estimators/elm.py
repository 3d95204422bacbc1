"""Extreme learning machines: random hidden units, and output weights by ridge regression."""

from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from shallownets.estimators.base import ShallowClassifier, ShallowEstimator, ShallowRegressor
from shallownets.estimators.docstrings import RANDOM_STATE, numpydoc
from shallownets.estimators.readout import Readout, Summary, summarise
from shallownets.estimators.rows import Batch, make_problem
from shallownets.fitting.calibration import SAMPLE_ROWS
from shallownets.fitting.elm_layer import scaled_layer, unscaled_layer
from shallownets.fitting.memory import require_memory
from shallownets.fitting.model import Network
from shallownets.fitting.problem import Matrix, Problem
from shallownets.scaling import Scaling
from shallownets.slfn.activations import ACTIVATIONS
from shallownets.slfn.inputs import BLOCK_ROWS

FIRST_BATCH_ROWS = 64  # Smaller first batches are joined, since they are too few to measure a scale on.

_REFERENCE = f"""\
Parameters
----------
n_hidden : int, default=256
    The number of hidden units. Their weights are Gaussian, and range from gentle to steep.
activation : {{"tanh", "logistic", "relu"}}, default="tanh"
    The hidden units' activation function.
alpha : float or "auto", default="auto"
    The ridge on the output weights. "auto" chooses it by leave-one-out error in `fit`, and by
    generalised cross-validation in `partial_fit`. It also makes some units direct links to the inputs,
    which it hardly penalises.
scale : bool, default=True
    Whether to scale the inputs. If not, the hidden layer does not depend on the data.
{RANDOM_STATE}

Attributes
----------
hidden_weights_ : ndarray of shape (n_features + 1, n_hidden)
    The hidden layer, for unscaled inputs. The last row holds the biases.
output_weights_ : ndarray of shape (n_hidden + 1, n_columns)
    The least-squares output layer, before any calibration. The last row holds the intercepts.
alpha_ : float
    The ridge that was used. One that would be lost in rounding is raised to that level."""


class _ELM(ShallowEstimator):
    _outputs_refuse_nan = _fit_refuses_nan = True
    _first_batch: Batch | None = None  # while it is too small
    _links = 0

    def __init__(
        self,
        n_hidden: int = 256,
        *,
        activation: str = "tanh",
        alpha: float | str = "auto",
        scale: bool = True,
        random_state: Any = None,
    ) -> None:
        self.n_hidden = n_hidden
        self.activation = activation
        self.alpha = alpha
        self.scale = scale
        self.random_state = random_state

    @property
    def alpha_(self) -> float:
        """The ridge in use."""
        return self._readout.solution.alpha

    @property
    def output_weights_(self) -> np.ndarray:
        """The least-squares output layer (n_hidden + 1, k), intercepts last."""
        return self._targets.unfold(self._readout.solution.least_squares)

    def _fit(self, problem: Problem) -> None:
        self._first_batch = None
        self._start(problem, streamed=False)
        self._readout = self._read(problem, streamed=False)
        _ = self._readout.solution  # A finished fit leaves no work for `predict`.

    def _partial_fit(self, X: Any, y: Any, sample_weight: Any, classes: Any = None) -> Self:
        with self._training():
            started = hasattr(self, "_readout")
            batch = self._batch(X, y, sample_weight, reset=not started, classes=classes)
            if self._first_batch:
                batch, started = self._first_batch.joined(batch), False
            problem = make_problem(*batch)
            if not started:
                self._start(problem, streamed=True)
                # A copy, since the caller may reuse its arrays for the next batch.
                self._first_batch = deepcopy(batch) if len(batch.T) < FIRST_BATCH_ROWS else None
            self._readout = self._read(problem, True, self._readout.summary if started else None)
        return self

    def _start(self, problem: Problem, streamed: bool) -> None:
        self._check_number("n_hidden", 1, whole=True)
        self._check_choice("activation", ACTIVATIONS)
        X, units = problem.X, int(self.n_hidden)
        drawn = X.shape[1] if streamed or not self.scale else min(X.shape[1], X.size)
        # For each unit: the layer, the copies made in drawing it, HᵀH and its factors, and blocks of H.
        numbers = X.shape[1] + 3 * drawn + 8 * units + 6 * BLOCK_ROWS
        what = f"An ELM of {units:,} units on {X.shape[1]:,} features"
        require_memory(8.0 * units * numbers, what, "Lower n_hidden, or use fewer features.")
        # For each class or target: its sums of products with the others, and the scores of a sample of rows.
        n_rows, outputs = problem.T.shape
        needed = 8.0 * outputs * (3 * outputs + 10 * min(n_rows, SAMPLE_ROWS))
        require_memory(needed, f"An ELM for {outputs:,} classes or targets", "Use fewer of them.")

        self._activation = self.activation
        identity = Scaling.identity(problem.T.shape[1])
        self._targets = identity if problem.widths else Scaling.of_targets(problem.T, problem.weights)
        draw = (
            partial(scaled_layer, links=self.alpha == "auto", more_rows=streamed)
            if self.scale
            else unscaled_layer
        )
        self.hidden_weights_, self._links = draw(X, units, self.activation, self._rng())

    def _read(self, problem: Problem, streamed: bool, earlier: Summary | None = None) -> Readout:
        self._check_number("alpha", 0, auto=True)
        alpha = None if self.alpha == "auto" else float(self.alpha)
        if not problem.widths:
            problem = replace(problem, T=self._targets.transform(problem.T))
        summary = summarise(problem, self.hidden_weights_, self._activation, earlier)
        return Readout(summary, alpha, streamed, self._links)

    def _outputs(self, X: Matrix) -> np.ndarray:
        output = self._targets.unfold(self._readout.solution.predicting)
        return Network(self.hidden_weights_, output, self._activation).outputs(X)


class ELMRegressor(_ELM, ShallowRegressor):
    __doc__ = numpydoc(
        """Regression by an extreme learning machine (Huang, Zhu and Siew, 2006).

        The hidden layer is random, and the output layer is found in one step by ridge regression.
        """,
        _REFERENCE,
        """
        >>> import numpy as np
        >>> from shallownets import ELMRegressor
        >>> X = np.linspace(-3, 3, 200).reshape(-1, 1)
        >>> model = ELMRegressor(random_state=0).fit(X, np.sin(X[:, 0]))
        >>> model.predict([[0.5], [1.0]]).round(2)
        array([0.48, 0.84])
        """,
    )

    def partial_fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Add a batch of rows. The first, with any up to 64 rows in all, fixes the hidden layer.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The batch's rows.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            Their targets.
        sample_weight : array-like of shape (n_samples,), default=None
            How much each row counts in the loss.

        Returns
        -------
        self : object
            The estimator, fitted to all batches so far.
        """
        return self._partial_fit(X, y, sample_weight)


class ELMClassifier(_ELM, ShallowClassifier):
    __doc__ = numpydoc(
        """Classification by an extreme learning machine (Huang, Zhu and Siew, 2006).

        The hidden layer is random, and the output layer is fitted to targets of 0 and 1 by ridge
        regression. Probabilities are calibrated on the leave-one-out scores.
        """,
        _REFERENCE,
        """
        >>> from sklearn.datasets import load_wine
        >>> from sklearn.model_selection import train_test_split
        >>> from shallownets import ELMClassifier
        >>> X, X_test, y, y_test = train_test_split(*load_wine(return_X_y=True), random_state=0)
        >>> model = ELMClassifier(random_state=0).fit(X, y)
        >>> model.score(X_test, y_test) > 0.9
        True
        >>> model.predict_proba(X_test).shape
        (45, 3)
        """,
        classes=True,
    )

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, classes: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Add a batch of rows. The first fixes the classes, and with any up to 64 rows the hidden layer.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The batch's rows.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            Their targets.
        classes : array-like of shape (n_classes,), default=None
            All the labels. Give them with the first batch, unless that batch holds them all.
        sample_weight : array-like of shape (n_samples,), default=None
            How much each row counts in the loss.

        Returns
        -------
        self : object
            The estimator, fitted to all batches so far.
        """
        return self._partial_fit(X, y, sample_weight, classes)
