"""Networks of one hidden layer that take a table as it comes."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import check_is_fitted

from shallownets.common.words import some
from shallownets.estimators.base import ShallowClassifier, ShallowRegressor
from shallownets.estimators.rows import checked_weights
from shallownets.estimators.tabular_base import TabularEstimator
from shallownets.fitting.problem import Problem
from shallownets.fitting.tabular.losses import LOG_LINKED, REGRESSION_LOSSES, Loss, standardised
from shallownets.fitting.tabular.recipe import Recipe
from shallownets.scaling import Scaling

ClassWeight = dict[Any, float] | list[dict[Any, float]] | str | None

_NETWORKS = """n_networks : int, default=6
        How many networks of 64 units are trained, and then merged into one hidden layer. Threads share
        them out."""
_PARAMETERS = """n_bins : int or "auto", default="auto"
        The most bins for a column of numbers. "auto" shares 768 among those columns, and gives each
        between 48 and 256.
    budget : float, default=1.0
        A factor on the number of training steps.
    verbose : bool, default=False
        Whether to show a progress bar over the networks.
    random_state : int, RandomState instance or None, default=None
        The same seed gives the same model, on any number of threads."""
_ATTRIBUTES = """feature_importances_ : ndarray of shape (n_features,)
        For each column, the root mean square change in the outputs when it takes another row's value, on
        512 training rows. They sum to 1. Correlated columns share their credit.
    n_hidden_ : int
        The units that merging kept, which is a multiple of 64.
    validation_curves_ : list of list of float
        For each network, its loss on its held-out rows at each checkpoint. For a regressor that is the
        loss on the standardised target, and the squared error and the deviances are halved.
    encoder_ : Encoder
        The kind of each column, and the levels of each category.
    n_outputs_ : int
        The number of columns of y.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X was a DataFrame whose names are all strings."""


class TabularRegressor(TabularEstimator, ShallowRegressor):
    __doc__ = f"""Regression on a table of numbers, text, categories and dates, with or without gaps.

    Parameters
    ----------
    {_NETWORKS}
    loss : {{"squared_error", "absolute_error", "poisson", "gamma"}}, default="squared_error"
        With "absolute_error", `predict` estimates the median, and with the others the mean. "poisson" needs
        targets of 0 or more and "gamma" positive ones. Both give positive predictions.
    quantiles : list of float, default=None
        The levels that `predict_quantiles` gives, each between 0 and 1. They need a single target.
    {_PARAMETERS}

    Attributes
    ----------
    {_ATTRIBUTES}

    See Also
    --------
    TabularClassifier : The same network for classes.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from shallownets import TabularRegressor
    >>> rng = np.random.default_rng(0)
    >>> flats = pd.DataFrame({{"town": rng.choice(["Ayr", "Bath"], 900), "area": rng.uniform(30, 120, 900)}})
    >>> price = flats["area"] * np.where(flats["town"] == "Bath", 5, 3) + rng.normal(0, 10, 900)
    >>> model = TabularRegressor(quantiles=[0.05, 0.95], random_state=0).fit(flats, price)
    >>> new = pd.DataFrame({{"town": ["Bath"], "area": [80]}})
    >>> model.predict(new).round(-2)
    array([400.])
    >>> low, high = model.predict_quantiles(new)[0]
    >>> bool(370 < low < 400 < high < 430)
    True
    """
    # The defaults of a model that was stored without these parameters.
    loss = "squared_error"
    quantiles: ArrayLike | None = None
    _logarithmic = False  # whether the main outputs are the logarithms of the predictions
    _ranks: tuple[int, ...] = ()  # of each of the `quantiles` that were fitted, among them

    def __init__(
        self,
        n_networks: int = Recipe.n_networks,
        *,
        loss: str = "squared_error",
        quantiles: ArrayLike | None = None,
        n_bins: int | str = "auto",
        budget: float = Recipe.budget,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_networks = n_networks
        self.loss = loss
        self.quantiles = quantiles
        self.n_bins = n_bins
        self.budget = budget
        self.verbose = verbose
        self.random_state = random_state

    def predict_quantiles(self, X: ArrayLike) -> np.ndarray:
        """Predict the target's quantiles. They never cross, and are calibrated on held-out training rows.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The rows, with the columns that were fitted.

        Returns
        -------
        quantiles : ndarray of shape (n_samples, n_quantiles)
            A column for each of `quantiles`, in that order.
        """
        check_is_fitted(self)
        if not self._ranks:
            raise ValueError("This model has no quantiles. Fit it with quantiles=[0.05, 0.95], for example.")
        found = np.sort(super()._checked_outputs(X)[:, 1:])[:, self._ranks]
        return np.maximum(found, 0) if self._logarithmic else found

    def _checked_outputs(self, X: Any) -> np.ndarray:
        outputs = super()._checked_outputs(X)[:, : self.n_outputs_]
        return np.exp(outputs) if self._logarithmic else outputs

    def _standardised(self, problem: Problem) -> tuple[Problem, Loss, Scaling]:
        self._check_choice("loss", REGRESSION_LOSSES)
        if self.loss == "poisson" and (problem.T.min() < 0 or not problem.T.any(axis=0).all()):
            raise ValueError("loss='poisson' needs a y that is never negative, and not always 0.")
        if self.loss == "gamma" and problem.T.min() <= 0:
            raise ValueError("loss='gamma' needs a y that is always positive. 'poisson' allows zeros.")
        levels, ranks = np.unique(self._checked_quantiles(), return_inverse=True)
        self._logarithmic, self._ranks = self.loss in LOG_LINKED, tuple(ranks.tolist())
        return standardised(problem, self.loss, tuple(levels.tolist()))

    def _checked_quantiles(self) -> np.ndarray:
        if self.quantiles is None:
            return np.empty(0)
        levels = np.asarray(self.quantiles)
        is_list = levels.ndim == 1 and len(levels) and levels.dtype.kind == "f"
        if not (is_list and levels.min() > 0 and levels.max() < 1):
            raise ValueError(
                f"quantiles must be a list of numbers above 0 and below 1; got {self.quantiles!r}."
            )
        if self.n_outputs_ > 1:
            raise ValueError(
                f"quantiles need a single target, but y has {self.n_outputs_}. Fit a model to each."
            )
        return levels

    def _chosen_output(self, output: object) -> np.ndarray:
        return _numbered_output(output, self.n_outputs_, len(self._network.output_biases))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.loss in LOG_LINKED
        tags.target_tags.multi_output = self.quantiles is None
        return tags


class TabularClassifier(TabularEstimator, ShallowClassifier):
    __doc__ = f"""Classification of a table of numbers, text, categories and dates, with or without gaps.

    Its probabilities are calibrated on held-out training rows.

    Parameters
    ----------
    {_NETWORKS}
    class_weight : dict, list of dict or "balanced", default=None
        A factor on the weight of each class's rows, as `{{label: factor}}`, with one dict for each column of
        y. "balanced" gives every class the same total. The probabilities are then those of the weighted rows.
    {_PARAMETERS}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,), or a list of them for several outputs
        The labels, in the order of the columns of `predict_proba`.
    {_ATTRIBUTES}

    See Also
    --------
    TabularRegressor : The same network for quantities.

    Examples
    --------
    Each patient has several rows, so `groups` holds whole patients out.

    >>> import numpy as np
    >>> import pandas as pd
    >>> from shallownets import TabularClassifier
    >>> rng = np.random.default_rng(0)
    >>> patient = np.arange(300).repeat(3)
    >>> ages = rng.uniform(20, 90, 300)
    >>> visits = pd.DataFrame({{"age": ages[patient], "ward": rng.choice(["A", "B"], 900)}})
    >>> outcome = np.where(visits["age"] + rng.normal(0, 10, 900) > 60, "admitted", "sent home")
    >>> model = TabularClassifier(random_state=0).fit(visits, outcome, groups=patient)
    >>> new = pd.DataFrame({{"age": [25, 85], "ward": ["A", "B"]}})
    >>> model.predict(new).tolist()
    ['sent home', 'admitted']
    >>> model.explain(new).abs().idxmax(axis=1).tolist()
    ['age', 'age']
    """
    class_weight: ClassWeight = None  # the default of a model that was stored without this parameter

    def __init__(
        self,
        n_networks: int = Recipe.n_networks,
        *,
        class_weight: ClassWeight = None,
        n_bins: int | str = "auto",
        budget: float = Recipe.budget,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_networks = n_networks
        self.class_weight = class_weight
        self.n_bins = n_bins
        self.budget = budget
        self.verbose = verbose
        self.random_state = random_state

    def _row_weights(self, y: np.ndarray, sample_weight: ArrayLike | None) -> np.ndarray:
        weights = super()._row_weights(y, sample_weight)
        if self.class_weight is None:
            return weights
        if self.class_weight == "balanced":  # by the classes' total weights, as in LogisticRegression
            columns = (np.unique(labels, return_inverse=True)[1] for labels in y.reshape(len(y), -1).T)
            totals = np.prod([np.bincount(own, weights / weights.sum())[own] for own in columns], axis=0)
            return np.divide(weights, totals, out=np.zeros(len(y)), where=totals > 0)
        factors = compute_sample_weight(self.class_weight, y)
        if not (np.isfinite(factors).all() and factors.min() >= 0):
            raise ValueError(f"class_weight must be finite and not negative; got {self.class_weight!r}.")
        return checked_weights(weights * factors, len(y))

    def _standardised(self, problem: Problem) -> tuple[Problem, Loss, None]:
        return problem, Loss("log_loss", np.ones(problem.T.shape[1])), None

    def _chosen_output(self, output: object) -> np.ndarray:
        count = len(self._network.output_biases)
        if self.n_outputs_ > 1 or (output is None and count == 1):
            return _numbered_output(output, count, count)
        if output not in (labels := self.classes_.tolist()):
            raise ValueError(
                f"output must be one of the classes {some([*map(repr, labels)])}; got {output!r}."
            )
        chosen = np.eye(1, len(labels), labels.index(output))[0]
        return np.diff(chosen) if count == 1 else chosen  # Two classes share one logit.


def _numbered_output(output: object, choices: int, count: int) -> np.ndarray:
    """(count,), with a 1 for the output that is chosen among the first few."""
    index = 0 if output is None and choices == 1 else output
    if not isinstance(index, Integral) or index not in range(choices):
        raise ValueError(f"output must be a whole number from 0 to {choices - 1}; got {output!r}.")
    return np.eye(1, count, int(index))[0]
