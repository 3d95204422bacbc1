"""What `TabularRegressor` and `TabularClassifier` share: from a table to a network's outputs, and back."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.utils import Tags, check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from shallownets.encoding.cycles import cycles_of, with_cycles
from shallownets.encoding.encoder import Encoder
from shallownets.encoding.frames import as_targets
from shallownets.estimators.base import GroupAwareEstimator
from shallownets.estimators.rows import checked_groups, checked_weights, holds_measurements, make_problem
from shallownets.fitting.memory import require_memory
from shallownets.fitting.problem import Problem
from shallownets.fitting.tabular.basis import row_shares
from shallownets.fitting.tabular.bins import Bins
from shallownets.fitting.tabular.contributions import contributions
from shallownets.fitting.tabular.ensemble import fit_ensemble
from shallownets.fitting.tabular.forecast import DateColumn, Forecast, fit_forecast, partial_cycles
from shallownets.fitting.tabular.losses import Loss
from shallownets.fitting.tabular.network import LookupNetwork
from shallownets.fitting.tabular.recipe import Recipe
from shallownets.fitting.tabular.rows import UNITS
from shallownets.scaling import Scaling
from shallownets.slfn.threads import ordered_map

if TYPE_CHECKING:
    import onnx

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


class TabularEstimator(GroupAwareEstimator):
    """A network sees the user's numbers, each date followed by its cycles, and then the categories."""

    n_networks: int
    n_bins: int | str
    budget: float
    verbose: bool
    _recipe = Recipe()
    _forecast: Forecast | None = None
    _targets: Scaling | None  # from the network's outputs to the user's units; None for logits

    def _standardised(self, problem: Problem) -> tuple[Problem, Loss, Scaling | None]:
        """The problem in the networks' units, its loss, and `_targets`."""
        raise NotImplementedError

    def _row_weights(self, y: np.ndarray, sample_weight: ArrayLike | None) -> np.ndarray:
        return checked_weights(sample_weight, len(y))

    def _chosen_output(self, output: object) -> np.ndarray:
        """(k,): the factor on each of the network's outputs in what `explain` is asked for."""
        raise NotImplementedError

    def _problem(self, X: Any, y: Any, sample_weight: Any, groups: ArrayLike | None = None) -> Problem:
        """Also fits the encoder and the bins, since the problem's inputs are positions among those."""
        self._check_number("n_networks", 1, whole=True)
        self._check_number("n_bins", 1, whole=True, auto=True)
        self._check_number("budget", 1e-30)
        y = validate_data(self, y=as_targets(y), multi_output=True)
        frame = self._frame(X, reset=True)
        check_consistent_length(frame, y)
        y = y.toarray() if sparse.issparse(y) else y
        T, widths = self._encode(y, True, None)
        weights = self._row_weights(y, sample_weight)
        labels = checked_groups(groups, weights)
        if not (kept := weights > 0).all():
            frame, T, weights = frame[kept], T[kept], weights[kept]
            labels = None if labels is None else labels[kept]
        self.encoder_ = Encoder.fit(frame, max_levels=MOST_LEVELS, min_count=1)
        numbers, codes = self.encoder_.compact(frame)
        copies = holds_measurements(numbers)
        n_bins = (
            self._recipe.bins_per_column(numbers.shape[1]) if isinstance(self.n_bins, str) else self.n_bins
        )
        self._cycles = cycles_of(self.encoder_.numbers)
        numbers = with_cycles(numbers, self._cycles)
        self._bins = Bins.fit(numbers, [len(spec.levels) for spec in self.encoder_.categories], n_bins)
        positions = self._bins.positions(numbers, codes)
        del numbers, codes
        return make_problem(positions, T, weights, widths, labels, copies)

    def _fit(self, problem: Problem) -> None:
        recipe, rng = replace(self._recipe, n_networks=self.n_networks, budget=self.budget), self._rng()
        problem, loss, self._targets = self._standardised(problem)
        dates, settings = self._dates(), (problem, loss, self._bins, recipe, rng)
        self._network, self.validation_curves_ = fit_ensemble(*settings, partial_cycles(dates), self.verbose)
        self._forecast = fit_forecast(self._network, dates, *settings)
        self._shares = row_shares(self._bins, problem.X, problem.weights).astype(np.float32)
        self.n_hidden_ = len(self._network.tables) * UNITS

        rows = rng.choice(len(problem.T), IMPORTANCE_ROWS, p=problem.weights / problem.weights.sum())
        main = self._network.mapped(np.eye(1 + len(loss.levels), 1)) if loss.levels else self._network
        found = main.importances(problem.X[rows], self._widths())
        self.feature_importances_ = found[self._places()] / (found.sum() or 1)

    def _widths(self) -> np.ndarray:
        """How many of the network's columns each of the user's takes, with the numbers first."""
        dates = np.array([cycle.place for cycle in self._cycles], int)
        return 1 + np.bincount(dates, minlength=len(self.encoder_.columns))

    def _places(self) -> np.ndarray:
        """Where each of the user's columns stands when the numbers come first."""
        return np.argsort(
            np.argsort([spec.kind == "category" for spec in self.encoder_.columns], kind="stable")
        )

    def _dates(self) -> list[DateColumn]:
        columns: dict[int, list[int]] = {}
        for index, cycle in enumerate(self._cycles):
            columns.setdefault(cycle.place, []).extend([] if cycle.repeated else [cycle.place + index + 1])
        starts = np.cumsum(self._widths()) - self._widths()
        return [DateColumn(int(starts[place]), tuple(own)) for place, own in columns.items()]

    def _checked_outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        outputs = self._in_chunks(self._network_outputs, self._frame(X, reset=False))
        return outputs if self._targets is None else outputs * self._targets.scale + self._targets.center

    def _in_chunks(self, function: Callable[[np.ndarray], np.ndarray], frame: pd.DataFrame) -> np.ndarray:
        """A function of the rows' positions, on the allowed threads."""
        numbers, codes = self.encoder_.compact(frame)

        def chunk(start: int) -> np.ndarray:
            rows = slice(start, start + CHUNK_ROWS)
            return function(self._bins.positions(with_cycles(numbers[rows], self._cycles), codes[rows]))

        return np.concatenate(list(ordered_map(chunk, range(0, len(numbers), CHUNK_ROWS))))

    def _network_outputs(self, positions: np.ndarray) -> np.ndarray:
        if self._forecast is None:
            return self._network.outputs(positions)
        return self._forecast.outputs(self._network, positions)

    def explain(self, X: ArrayLike, output: object = None) -> pd.DataFrame:
        """Give each column's contribution to each row's output.

        The contributions are integrated gradients, from a baseline at which every column adds its training
        mean to the hidden units. They are not Shapley values.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The rows to explain.
        output : class label or int, default=None
            The class to explain, where there are more than two. If y had several columns, it is the number
            of a column of `predict` or, for a classifier, of `decision_function`.

        Returns
        -------
        contributions : pandas.DataFrame of shape (n_samples, n_features + 1)
            It has the columns of X, and then `baseline`. A row sums to `decision_function` or `predict`,
            or to the logarithm of `predict` under the Poisson and Gamma losses.
        """
        check_is_fitted(self)
        frame, chosen = self._frame(X, reset=False), self._chosen_output(output)
        found = self._in_chunks(partial(self._contributions, chosen), frame)
        if self._targets is not None:
            found *= self._targets.scale @ chosen
            found[:, -1] += self._targets.center @ chosen
        labels = X.columns if isinstance(X, pd.DataFrame) else frame.columns
        return pd.DataFrame(found, frame.index, [*labels, "baseline"])

    def _contributions(self, chosen: np.ndarray, positions: np.ndarray) -> np.ndarray:
        found = np.zeros((len(positions), positions.shape[1] + 1))
        routes: list[tuple[LookupNetwork, np.ndarray | slice]] = [(self._network, slice(None))]
        if forecast := self._forecast:
            found[:, forecast.columns] = forecast.excess(positions) * (forecast.slopes @ chosen)
            routes = forecast.routes(self._network, positions)
        for network, rows in routes:
            found[rows] += contributions(network.mapped(chosen[:, None]), self._shares, positions[rows])
        # The sums are in float32. Their rounding error goes to the columns, in proportion to their sizes.
        errors, sizes = self._network_outputs(positions) @ chosen - found.sum(axis=1), np.abs(found[:, :-1])
        found[:, :-1] += sizes * (errors / (sizes.sum(axis=1) + 1e-300))[:, None]
        by_column = np.add.reduceat(found, np.cumsum([0, *self._widths()]), axis=1)
        return by_column[:, [*self._places(), -1]]

    def to_onnx(self) -> "onnx.ModelProto":
        """Export the model with its encoding, for ONNX Runtime. It needs the extra `shallownets[onnx]`.

        Returns
        -------
        model : onnx.ModelProto
            It has an input of shape (n_samples,) for each column, under the column's name. Numbers are
            float64 with NaN for a gap, and so are durations in seconds and dates in seconds since 1970 UTC.
            Levels are strings, with "" for a gap. The first output is what `predict_proba` or a regressor's
            `predict` gives, and a regressor with `quantiles` has those as its second.
        """
        check_is_fitted(self)
        try:
            from shallownets.estimators.tabular_onnx import exported
        except ModuleNotFoundError as error:
            raise ImportError("to_onnx needs the package onnx. Run `pip install onnx`.") from error
        return exported(self)

    def __call__(self, X: ArrayLike) -> np.ndarray:
        """What `predict_proba` or a regressor's `predict` gives. `shap.Explainer` calls its model."""
        return (self.predict_proba if is_classifier(self) else self.predict)(X)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Give a stored model the fitted parts that its release did not have."""
        super().__setstate__(state)
        if "_network" not in state or "_cycles" in state:
            return
        self._cycles = [cycle for cycle in cycles_of(self.encoder_.numbers) if cycle.repeated]
        ungated = self._network.output_weights
        self._network = self._network._replace(output_weights=np.hstack([ungated, np.zeros_like(ungated)]))
        # The training rows are gone, so the baseline of `explain` weights all knots, or all levels, alike.
        self._shares = np.zeros(self._bins.first[-1], np.float32)
        for column in range(len(self._bins.first) - 1):
            own = self._shares[self._bins.rows(column)][1 : -2 if column < self._bins.n_numbers else -1]
            own[:] = 1 / max(len(own), 1)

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
