"""Networks of one hidden layer that take a table as it comes."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import Tags, check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from shallownets.encoding.cycles import periods, with_cycles
from shallownets.encoding.encoder import Encoder
from shallownets.encoding.frames import as_targets
from shallownets.estimators.base import GroupAwareEstimator, ShallowClassifier, ShallowRegressor
from shallownets.estimators.rows import checked_groups, checked_weights, holds_measurements, make_problem
from shallownets.fitting.memory import require_memory
from shallownets.fitting.tabular.bins import Bins
from shallownets.fitting.tabular.ensemble import fit_ensemble
from shallownets.fitting.tabular.recipe import Recipe
from shallownets.fitting.tabular.rows import UNITS
from shallownets.problem import Problem
from shallownets.scaling import Scaling
from shallownets.slfn.threads import ordered_map

MOST_LEVELS = 20_000  # of a column; the rarer ones share a row of weights
DENSE_BYTES = 24  # for each cell: the array, the encoder's copy, and the positions
IMPORTANCE_ROWS = 512
CHUNK_ROWS = 4096  # that one thread predicts at a time


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        if 0 in X.shape:
            raise ValueError(f"X has shape {X.shape}; at least one row and one column are required.")
        return X
    if sparse.issparse(X):
        advice = "The SLFN and ELM estimators keep it sparse."
        require_memory(DENSE_BYTES * math.prod(X.shape), f"A sparse X of shape {X.shape}", advice)
        X = X.toarray()
    elif isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # Otherwise numbers in a row that has text would become text.
    return pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False, input_name="X"), copy=False)


class _Tabular(GroupAwareEstimator):
    _recipe = Recipe()

    def __init__(
        self,
        n_networks: int = Recipe.n_networks,
        *,
        n_bins: int = Recipe.n_bins,
        budget: float = Recipe.budget,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_networks = n_networks
        self.n_bins = n_bins
        self.budget = budget
        self.verbose = verbose
        self.random_state = random_state

    def _problem(self, X: Any, y: Any, sample_weight: Any, groups: ArrayLike | None = None) -> Problem:
        """Also fits the encoder and the bins, since the problem's inputs are positions among those."""
        self._check_number("n_networks", 1, whole=True)
        self._check_number("n_bins", 1, whole=True)
        self._check_number("budget", 1e-30)
        y = validate_data(self, y=as_targets(y), multi_output=True)
        frame = self._frame(X, reset=True)
        check_consistent_length(frame, y)
        weights = checked_weights(sample_weight, len(frame))
        labels = checked_groups(groups, weights)
        T, widths = self._encode(y.toarray() if sparse.issparse(y) else y, True, None)
        if not (kept := weights > 0).all():
            frame, T, weights = frame[kept], T[kept], weights[kept]
            labels = None if labels is None else labels[kept]
        self.encoder_ = Encoder.fit(frame, max_levels=MOST_LEVELS, min_count=1)
        numbers, codes = self.encoder_.compact(frame)
        copies = holds_measurements(numbers)
        numbers = with_cycles(numbers, self.encoder_.numbers)
        self._bins = Bins.fit(numbers, [len(spec.levels) for spec in self.encoder_.categories], self.n_bins)
        positions = self._bins.positions(numbers, codes)
        del numbers, codes
        return make_problem(positions, T, weights, widths, labels, copies)

    def _fit(self, problem: Problem) -> None:
        recipe = replace(self._recipe, n_networks=self.n_networks, n_bins=self.n_bins, budget=self.budget)
        self._targets: Scaling | None = None
        if not problem.widths:
            targets = Scaling.of_targets(problem.T, problem.weights)
            varies = (problem.T[0] != problem.T).any(axis=0)  # A constant is predicted exactly.
            self._targets = replace(targets, scale=targets.scale * varies)
            problem = replace(problem, T=targets.transform(problem.T))
        rng = self._rng()
        self._network, self.validation_curves_ = fit_ensemble(problem, self._bins, recipe, rng, self.verbose)
        self.n_hidden_ = len(self._network.tables) * UNITS
        rows = rng.choice(len(problem.T), IMPORTANCE_ROWS, p=problem.weights / problem.weights.sum())
        self.feature_importances_ = self._importances(problem.X[rows])

    def _importances(self, positions: np.ndarray) -> np.ndarray:
        """In the user's order of columns, where the positions have the numbers first."""
        widths = [1 + len(periods(spec)) for spec in self.encoder_.numbers]
        found = self._network.importances(positions, widths + [1] * len(self.encoder_.categories))
        order = np.argsort([spec.kind == "category" for spec in self.encoder_.columns], kind="stable")
        return found[np.argsort(order)] / (found.sum() or 1)

    def _checked_outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        numbers, codes = self.encoder_.compact(self._frame(X, reset=False))

        def chunk(start: int) -> np.ndarray:
            rows = slice(start, start + CHUNK_ROWS)
            own = with_cycles(numbers[rows], self.encoder_.numbers)
            return self._network.outputs(self._bins.positions(own, codes[rows]))

        outputs = np.concatenate(list(ordered_map(chunk, range(0, len(numbers), CHUNK_ROWS))))
        return outputs if self._targets is None else outputs * self._targets.scale + self._targets.center

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        """X as a DataFrame whose columns match those of training by position."""
        X = self._checked_frame(X, reset)
        frame = _as_frame(X)
        names = [str(label) for label in frame.columns.tolist()]
        known = names if reset else [spec.name for spec in self.encoder_.columns]
        if reset or names != known:  # scikit-learn's check takes as long as predicting a row.
            validate_data(self, X if hasattr(X, "columns") else frame, reset=reset, skip_check_array=True)
        return frame if names == known else frame.set_axis(known, axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class TabularRegressor(_Tabular, ShallowRegressor):
    """Regression on a DataFrame of numbers, booleans, text, categories and dates, with or without gaps.

    Parameters
    ----------
    n_networks : int, default=6
        The networks of 64 units that are merged into one hidden layer. Each holds out other rows.
    n_bins : int, default=48
        The most bins for a column of numbers.
    budget : float, default=1.0
        A factor on the number of training steps.
    verbose : bool, default=False
        Whether to show a progress bar.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    feature_importances_ : array (n_features,), which sums to 1
        How far the outputs move when a column takes another row's value.
    n_hidden_ : the units that were kept when the networks were merged
    validation_curves_ : for each network, its held-out loss at each checkpoint
    encoder_ : the kind of each column, and the levels of each category
    """


class TabularClassifier(_Tabular, ShallowClassifier):
    """The same network for classification, with the parameters and attributes of `TabularRegressor`.

    Its probabilities are calibrated on held-out rows.
    """
