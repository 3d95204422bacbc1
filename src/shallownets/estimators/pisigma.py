"""Pi-Sigma networks as scikit-learn estimators."""

import warnings
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from shallownets.estimators.base import ShallowClassifier, ShallowEstimator, ShallowRegressor
from shallownets.estimators.docstrings import RANDOM_STATE, numpydoc
from shallownets.estimators.formula import can_be_evaluated, format_product
from shallownets.fitting.memory import require_memory
from shallownets.fitting.problem import Matrix, Problem
from shallownets.fitting.products import ProductRequest, fit_products, product_outputs
from shallownets.pisigma.penalties import PENALTIES, Penalty

_REFERENCE = f"""\
Parameters
----------
n_units : int, default=6
    The most factors in a product.
penalty : str or Penalty, default="group_lasso"
    "group_lasso" and "smooth_group_lasso" remove units, "l12" and "smooth_l12" remove single weights,
    and "l2" and "none" remove nothing. Only the online solver takes a `Penalty` object.
alpha : float or "auto", default="auto"
    The penalty's strength, beside half the mean squared error of the scaled target. With "auto", the
    pruning solver chooses the product's size, and the online solver takes the paper's strength.
select_features : bool, default=False
    Whether the penalty also takes each feature as a group, and so removes features.
solver : {{"prune", "online"}}, default="prune"
    "prune" searches for a product and removes the units that it does not need. "online" is the
    algorithm of Liu and Fan, which keeps every unit.
learning_rate : float or "auto", default="auto"
    The online solver's step. "auto" lowers it until training does not diverge.
epochs : int or "auto", default="auto"
    The online solver's passes over the rows. "auto" takes up to 5,000, and fewer on large tables.
verbose : bool, default=False
    Whether to print a line for each product.
{RANDOM_STATE}

Attributes
----------
products_ : list of Product
    One for each output or class, except that two classes share one. Each has its `factors` (a row for
    each unit, with the bias last), `gain` and `intercept`, in the units of `X` and `y`.
n_units_ : int or ndarray
    How many units are left. It is an array if there are several products, as are the next two.
alpha_ : float or ndarray
    The strength that was used.
status_ : str, None or ndarray
    How the online solver ended, or None for the pruning solver. A product that "diverged" is a constant."""


class _PiSigma(ShallowEstimator):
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
        """Tell which features some product reads.

        Parameters
        ----------
        indices : bool, default=False
            Whether to give the features' indices in place of a mask.

        Returns
        -------
        support : ndarray
            A mask of shape (n_features,), or the indices.
        """
        check_is_fitted(self)
        mask = np.any([product.support for product in self.products_], axis=0)
        return np.flatnonzero(mask) if indices else mask

    def formula(self, digits: int | None = None, names: Sequence[str] | None = None) -> str:
        """Write the model as arithmetic on the features' names.

        `DataFrame.eval` turns it into a regressor's `predict` or a classifier's `decision_function`, so a
        name that pandas would misread is refused.

        Parameters
        ----------
        digits : int, default=None
            The significant digits to round to. A rounded formula is for reading, and allows any name.
        names : sequence of str, default=None
            Names to use in place of the features' own.

        Returns
        -------
        formula : str
            A line for each product.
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
    __doc__ = numpydoc(
        """Regression by a Pi-Sigma network that finds its own size.

        The model is `intercept + gain * (v1 @ x + a1) * (v2 @ x + a2) * ...`. Where the data support no
        such product, it is ridge regression or a constant.
        """,
        _REFERENCE,
        """
        >>> import numpy as np
        >>> from shallownets import PiSigmaRegressor
        >>> X = np.random.default_rng(0).standard_normal((200, 4))
        >>> y = (X[:, 0] + 2) * (X[:, 1] - 1)
        >>> model = PiSigmaRegressor(select_features=True, random_state=0).fit(X, y)
        >>> model.n_units_, model.get_support(indices=True).tolist()
        (2, [0, 1])
        """,
    )


class PiSigmaClassifier(_PiSigma, ShallowClassifier):
    __doc__ = numpydoc(
        """Classification by Pi-Sigma networks that find their own sizes.

        A class's logit is `intercept + gain * (v1 @ x + a1) * (v2 @ x + a2) * ...`. Where the data support
        no such product, the model is logistic regression.
        """,
        _REFERENCE,
        """
        >>> from shallownets import PiSigmaClassifier
        >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
        >>> model = PiSigmaClassifier(random_state=0).fit(X, y)
        >>> model.n_units_, model.predict(X).tolist()
        (2, [0, 1, 1, 0])
        """,
        classes=True,
    )


def _one_or_array(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else np.array(values)
