"""Pi-Sigma networks as scikit-learn estimators."""

import warnings
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from shallownets.estimators.base import ShallowClassifier, ShallowEstimator, ShallowRegressor
from shallownets.estimators.formula import can_be_evaluated, format_product
from shallownets.fitting.memory import require_memory
from shallownets.fitting.products import ProductRequest, fit_products, product_outputs
from shallownets.pisigma.penalties import PENALTIES, Penalty
from shallownets.problem import Matrix, Problem


class _PiSigma(ShallowEstimator):
    """intercept + gain · ∏ₗ (vₗ·x + aₗ), with one product for each output or class.

    Parameters
    ----------
    n_units : the most factors in a product.
    penalty : a name in `shallownets.pisigma.penalties.PENALTIES`. "l2" and "none" remove nothing. The online
        solver also takes a `Penalty`.
    alpha : the penalty's strength, beside half the mean squared error of the scaled target; or "auto".
    select_features : whether the penalty also takes each input as a group, and so removes inputs.
    solver : "prune", or "online" for the algorithm of Liu and Fan, which keeps every unit.
    learning_rate, epochs : numbers or "auto". Only the online solver reads them.
    verbose : whether to print a line for each product.
    random_state : seeds the starts.

    Attributes
    ----------
    products_ : a `Product` for each output or class, on the caller's features and in the caller's units.
    n_units_ : how many units are left; an array if there are several products.
    alpha_ : the strength that was used; likewise.
    status_ : how the online solver ended, or None; likewise. A product that "diverged" is a constant.
    """

    def __init__(
        self,
        n_units: int = 6,
        *,
        penalty: str | Penalty = "group_lasso",
        alpha: float | str = "auto",
        select_features: bool = False,
        solver: str = "prune",
        learning_rate: float | str = "auto",
        epochs: int | str = "auto",
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_units = n_units
        self.penalty = penalty
        self.alpha = alpha
        self.select_features = select_features
        self.solver = solver
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.verbose = verbose
        self.random_state = random_state

    def get_support(self, indices: bool = False) -> np.ndarray:
        """Which features some product reads: a mask (d,), or their indices."""
        check_is_fitted(self)
        mask = np.any([product.support for product in self.products_], axis=0)
        return np.flatnonzero(mask) if indices else mask

    def formula(self, digits: int | None = None, names: Sequence[str] | None = None) -> str:
        """The model as arithmetic on the features' names, or on `names`: a line for each product.

        `DataFrame.eval` turns it into a regressor's `predict` or a classifier's `decision_function`, so a
        name that pandas would misread is refused. `digits` rounds it for reading, and allows any name.
        """
        read = self.get_support(indices=True)
        own = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        names = list(own if names is None else names)
        if len(names) != len(own):
            raise ValueError(f"names has {len(names)} entries, but there are {len(own)} features.")
        if digits is None and (misread := [names[i] for i in read if not can_be_evaluated(names[i])]):
            raise ValueError(
                f"DataFrame.eval cannot refer to columns named {misread}. Rename them and pass the new "
                "column names as formula(names=...), or pass digits= for a formula that is only to be read."
            )
        return "\n".join(format_product(product, names, digits) for product in self.products_)

    def _outputs(self, X: Matrix) -> np.ndarray:
        return product_outputs(self.products_, X)

    def _fit(self, problem: Problem) -> None:
        request = self._request()
        (n_rows, n_inputs), units = problem.X.shape, 1 if request.chooses_size else int(self.n_units)
        numbers = 8 * units * (n_rows + n_inputs) + (4 * n_rows * n_inputs if self.solver == "online" else 0)
        what = f"A product of {units:,} units on {n_rows:,} rows of {n_inputs:,} features"
        require_memory(8.0 * numbers, what, "Lower n_units, or use solver='prune' with alpha='auto'.")
        fits = fit_products(problem, request, self._rng())
        self.products_ = [fit.product for fit in fits]
        for number, fit in enumerate(fits if self.verbose else [], 1):
            print(
                f"product {number} of {len(fits)}: {fit.product.n_units} units, "
                f"{fit.product.support.sum()} features, alpha {fit.alpha:.3g}"
            )
        self.n_units_ = _one_or_array([fit.product.n_units for fit in fits])
        self.alpha_ = _one_or_array([float(fit.alpha) for fit in fits])
        self.status_ = _one_or_array([fit.status for fit in fits])
        if any(fit.status == "diverged" for fit in fits):
            message = f"Training diverged: learning_rate={self.learning_rate!r} is too large a step."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _request(self) -> ProductRequest:
        self._check_number("n_units", 1, whole=True)
        if not (isinstance(self.penalty, Penalty) and self.solver == "online"):
            self._check_choice("penalty", PENALTIES)
        self._check_number("alpha", 0, auto=True)
        self._check_choice("solver", ("prune", "online"))
        self._check_number("learning_rate", np.finfo(float).tiny, auto=True)
        self._check_number("epochs", 1, whole=True, auto=True)
        given = {field.name: getattr(self, field.name) for field in fields(ProductRequest)}
        request = ProductRequest(**{name: value for name, value in given.items() if value != "auto"})
        if self.select_features and not request.prunes:
            raise ValueError(
                "select_features needs solver='prune' and a penalty that prunes, such as 'group_lasso'."
            )
        return request


class PiSigmaRegressor(_PiSigma, ShallowRegressor):
    __doc__ = f"Regression by a Pi-Sigma network that finds its own size.\n\n{_PiSigma.__doc__}"


class PiSigmaClassifier(_PiSigma, ShallowClassifier):
    __doc__ = f"Classification by Pi-Sigma networks that find their own sizes.\n\n{_PiSigma.__doc__}"


def _one_or_array(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else np.array(values)
