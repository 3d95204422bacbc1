"""Extreme learning machines: random hidden units, and output weights by ridge regression."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from shallownets.estimators.base import ShallowClassifier, ShallowEstimator, ShallowRegressor
from shallownets.estimators.readout import Readout, Summary, summarise
from shallownets.fitting.model import Network, random_layer, typical_norm
from shallownets.fitting.whitening import Bases
from shallownets.problem import Matrix, Problem
from shallownets.scaling import Scaling
from shallownets.slfn.activations import ACTIVATIONS
from shallownets.slfn.threads import one_blas_thread

WHITENED_COLUMNS = 100  # With more, random directions miss a faint one whether it is whitened or not.


class _ELM(ShallowEstimator):
    _outputs_refuse_nan = True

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
        self._start(problem, streamed=False)
        self._readout = self._read(problem, streamed=False)
        _ = self._readout.solution  # A finished fit leaves no work for `predict`.

    def _partial_fit(self, X: Any, y: Any, sample_weight: Any, classes: Any = None) -> Self:
        first = not hasattr(self, "_readout")
        problem = self._problem(X, y, sample_weight, reset=first, classes=classes)
        if first:
            self._start(problem, streamed=True)
        self._readout = self._read(problem, streamed=True, earlier=None if first else self._readout.summary)
        return self

    @one_blas_thread()
    def _start(self, problem: Problem, streamed: bool) -> None:
        self._check_number("n_hidden", 1, whole=True)
        self._check_choice("activation", ACTIVATIONS)
        X, rng = problem.X, self._rng()
        self._activation = self.activation
        identity = Scaling.identity(problem.T.shape[1])
        self._targets = identity if problem.groups else Scaling.of_targets(problem.T, problem.weights)
        # Gentle units serve nearly linear targets and steep ones wiggly targets; the ridge weighs them.
        steepest = (1 + 4 / X.shape[1]) * (2 if self.activation == "logistic" else 1)
        gains = np.geomspace(0.25, steepest, self.n_hidden)
        if not self.scale:
            self.hidden_weights_ = random_layer(X.shape[1], gains, np.sqrt(X.shape[1]), rng).astype(X.dtype)
            return
        scaling = Scaling.of_inputs(X)
        if streamed:  # A column that is constant in the first batch may vary later.
            guess = np.maximum(np.abs(scaling.center), 1)
            scaling = replace(scaling, scale=np.where(np.isfinite(scaling.scale), scaling.scale, guess))
        norm = typical_norm(scaling.transform(X[:: X.shape[0] // 512 + 1]))
        layer = random_layer(X.shape[1], gains, norm, rng)
        if X.shape[1] <= WHITENED_COLUMNS and (whitening := Bases(X, scaling).matrix("whitened")) is not None:
            count = whitening.shape[1]
            layer[:-1, 1::4] = whitening @ random_layer(count, gains[1::4], np.sqrt(count), rng)[:-1]
        self.hidden_weights_ = scaling.fold(layer).astype(X.dtype)

    @one_blas_thread()
    def _read(self, problem: Problem, streamed: bool, earlier: Summary | None = None) -> Readout:
        self._check_number("alpha", 0, auto=True)
        alpha = None if self.alpha == "auto" else float(self.alpha)
        if not problem.groups:
            problem = replace(problem, T=self._targets.transform(problem.T))
        return Readout(summarise(problem, self.hidden_weights_, self._activation, earlier), alpha, streamed)

    def _outputs(self, X: Matrix) -> np.ndarray:
        output = self._targets.unfold(self._readout.solution.predicting)
        return Network(self.hidden_weights_, output, self._activation).outputs(X)


class ELMRegressor(_ELM, ShallowRegressor):
    """An extreme learning machine (Huang, Zhu and Siew, 2006) for regression.

    Parameters
    ----------
    n_hidden : int, default=256
        The number of hidden units.
    activation : {"tanh", "logistic", "relu"}, default="tanh"
    alpha : float or "auto", default="auto"
        The ridge. "auto" chooses it by leave-one-out error in `fit`, and by generalised cross-validation in
        `partial_fit`.
    scale : bool, default=True
        Whether to scale the inputs. If not, the hidden layer does not depend on the data.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    hidden_weights_ : array (n_features + 1, n_hidden), for unscaled inputs, biases last
    output_weights_ : array (n_hidden + 1, n_outputs), intercepts last
    alpha_ : float
    """

    def partial_fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Add a batch of rows. The first batch fixes the scaling and the hidden layer."""
        return self._partial_fit(X, y, sample_weight)


class ELMClassifier(_ELM, ShallowClassifier):
    """An extreme learning machine for classification, with the parameters and attributes of `ELMRegressor`.

    It fits 0/1 targets by least squares, and calibrates probabilities on its leave-one-out scores.
    """

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, classes: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Add a batch of rows. The first fixes the scaling, the hidden layer and the classes.

        Give `classes` with the first batch, unless that batch holds them all.
        """
        return self._partial_fit(X, y, sample_weight, classes)
