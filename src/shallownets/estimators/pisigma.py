"""Pi-Sigma networks as scikit-learn estimators."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from shallownets.estimators.base import ShallowClassifier, ShallowEstimator, ShallowRegressor
from shallownets.estimators.calibration import calibrate, calibration_sample
from shallownets.estimators.formula import can_be_evaluated, format_product
from shallownets.fitting.online import fit_online
from shallownets.pisigma.penalties import PENALTIES
from shallownets.pisigma.product import Product
from shallownets.pisigma.pruning import ProductFit, PruningSolver
from shallownets.pisigma.pruning.shrinkage import removes_weights
from shallownets.problem import Matrix, Problem
from shallownets.scaling import Scaling

# A product raises a fill value such as 9.9e36 to a power, and that one row would decide the whole fit.
_WILD_VALUE = 1000  # in units of the column's typical spread
_MOST_WILD_ROWS = 0.05


class _PiSigma(ShallowEstimator):
    """intercept + gain · ∏ₗ (vₗ·x + aₗ), with one product for each output or class.

    Parameters
    ----------
    n_units : the most factors in a product.
    penalty : a name in `shallownets.pisigma.penalties.PENALTIES`. "l2" and "none" remove nothing.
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
        penalty: str = "group_lasso",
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
        return np.column_stack([product.predict(X) for product in self.products_])

    def _fit(self, problem: Problem) -> None:
        self._check_parameters()
        rng, scaling = self._rng(), Scaling.of_inputs(problem.X)
        X = scaling.transform(problem.X.astype(np.float64, copy=False))
        wild = (abs(X) > _WILD_VALUE).sum(axis=1) > 0
        if 0 < wild.mean() <= _MOST_WILD_ROWS:
            X, problem = X[~wild], problem.reweighted(problem.weights * ~wild)
        fits, self.products_ = [], []
        for y in _targets(problem).T:
            fits.append(fit := self._fit_product(X, y, problem.weights, rng))
            factors = scaling.fold(fit.product.factors.T).T
            self.products_.append(Product(factors, fit.product.gain, fit.product.intercept))
            if self.verbose:
                print(
                    f"product {len(fits)} of {problem.T.shape[1]}: {fit.product.n_units} units, "
                    f"{fit.product.support.sum()} features, alpha {fit.alpha:.3g}"
                )
        if problem.groups:
            self._calibrate(calibration_sample(problem), np.array([fit.leverage for fit in fits]))
        self.n_units_ = _one_or_array([fit.product.n_units for fit in fits])
        self.alpha_ = _one_or_array([float(fit.alpha) for fit in fits])
        self.status_ = _one_or_array([fit.status for fit in fits])
        if any(fit.status == "diverged" for fit in fits):
            message = f"Training diverged: learning_rate={self.learning_rate!r} is too large a step."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _fit_product(
        self, X: Matrix, y: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> ProductFit:
        alpha, rate, epochs = map(_unless_auto, (self.alpha, self.learning_rate, self.epochs))
        shared: dict[str, Any] = {"n_units": self.n_units, "penalty": self.penalty}
        if self.solver == "online":
            X = X.toarray() if sparse.issparse(X) else X
            return fit_online(X, y, weights, rng, alpha=alpha, rate=rate, epochs=epochs, **shared)
        solver = PruningSolver(X, y, rng, select_inputs=self.select_features, weights=weights, **shared)
        return solver.best() if alpha is None else solver.path([alpha])[0]

    def _calibrate(self, problem: Problem, leverages: np.ndarray) -> None:
        """Turn the products, which are least-squares fits of ±1, into logits."""
        # What each row would have scored had it been left out, if all rows had the same leverage.
        held_out = (self._outputs(problem.X) - leverages * _targets(problem)) / (1 - leverages)
        slopes, offsets = calibrate(held_out, problem.T, problem.weights, problem.groups)
        self.products_ = [
            Product(product.factors, float(product.gain * slope), float(product.intercept * slope + offset))
            for product, slope, offset in zip(self.products_, slopes, offsets, strict=True)
        ]

    def _check_parameters(self) -> None:
        self._check_number("n_units", 1, whole=True)
        self._check_choice("penalty", PENALTIES)
        self._check_number("alpha", 0, auto=True)
        self._check_choice("solver", ("prune", "online"))
        self._check_number("learning_rate", np.finfo(float).tiny, auto=True)
        self._check_number("epochs", 1, whole=True, auto=True)
        if self.select_features and not (self.solver == "prune" and removes_weights(PENALTIES[self.penalty])):
            raise ValueError(
                "select_features needs solver='prune' and a penalty that prunes, such as 'group_lasso'."
            )


class PiSigmaRegressor(_PiSigma, ShallowRegressor):
    __doc__ = f"Regression by a Pi-Sigma network that finds its own size.\n\n{_PiSigma.__doc__}"


class PiSigmaClassifier(_PiSigma, ShallowClassifier):
    __doc__ = f"Classification by Pi-Sigma networks that find their own sizes.\n\n{_PiSigma.__doc__}"


def _targets(problem: Problem) -> np.ndarray:
    return 2 * problem.T - 1 if problem.groups else problem.T


def _one_or_array(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else np.array(values)


def _unless_auto(value: Any) -> Any:
    return None if isinstance(value, str) else value
