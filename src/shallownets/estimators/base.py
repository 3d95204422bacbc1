"""What every estimator shares: validation, labels, and the shapes of what it returns.

A family of estimators supplies `_fit` and `_outputs`, and inherits the rest.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from shallownets.encoding.frames import as_pandas, as_targets, check_names, column_names, holds_only_numbers
from shallownets.estimators.rows import Batch, checked_groups, checked_weights, make_problem
from shallownets.fitting.calibration import probabilities
from shallownets.fitting.memory import require_memory
from shallownets.fitting.problem import Matrix, Problem, output_slices
from shallownets.slfn.threads import one_blas_thread

if TYPE_CHECKING:
    from shallownets.encoding.values import Quantity

# For each row and class: the one-hot target, its copies, the logits and their gradient. Fits take about 33.
TARGET_BYTES = 5 * 8
INPUT_FORMAT: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32], "order": "C"}


class ShallowEstimator(BaseEstimator):
    random_state: Any
    _outputs_refuse_nan = False  # If they do, predicting saves a pass over X.
    _fit_refuses_nan = False  # The same for fitting.
    _column_names: list[str] | None = None  # of the DataFrame that was fitted
    _quantities: "tuple[Quantity, ...]" = ()  # what its columns held, unless all held numbers

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The training rows. A DataFrame may come from pandas, polars, Arrow or any other library that
            narwhals supports.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            Their targets.
        sample_weight : array-like of shape (n_samples,), default=None
            How much each row counts in the loss. A weighted row is still one observation.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        with self._training():
            self._fit(self._problem(X, y, sample_weight))
        return self

    @contextmanager
    def _training(self) -> Iterator[None]:
        """Hold BLAS to one thread, and put the old model back if the block fails or is interrupted."""
        before = dict(vars(self))
        try:
            with one_blas_thread():
                yield
        except BaseException:
            self.__dict__ = before
            raise

    def _fit(self, problem: Problem) -> None:
        """Check the parameters and fit. The problem's inputs and targets are in the caller's units."""
        raise NotImplementedError

    def _outputs(self, X: Matrix) -> np.ndarray:
        """(N, k), a column for each of `problem.T`'s: predictions in the caller's units, or logits."""
        raise NotImplementedError

    def _encode(self, y: np.ndarray, reset: bool, classes: Any) -> tuple[np.ndarray, tuple[int, ...]]:
        """`Problem.T` and `Problem.widths`."""
        raise NotImplementedError

    def _problem(self, X: Any, y: Any, sample_weight: Any, groups: ArrayLike | None = None) -> Problem:
        batch = self._batch(X, y, sample_weight)
        return make_problem(*batch, checked_groups(groups, batch.weights))

    def _batch(self, X: Any, y: Any, sample_weight: Any, reset: bool = True, classes: Any = None) -> Batch:
        X, y = validate_data(
            self,
            self._numbers(X, reset),
            as_targets(y),
            reset=reset,
            multi_output=True,
            ensure_all_finite=not self._fit_refuses_nan,
            **INPUT_FORMAT,
        )
        weights = checked_weights(sample_weight, X.shape[0])
        T, widths = self._encode(y.toarray() if sparse.issparse(y) else y, reset, classes)
        return Batch(X, T, weights, widths)

    def _checked_outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = self._numbers(X, reset=False)
        X = validate_data(
            self, X, reset=False, ensure_all_finite=not self._outputs_refuse_nan, **INPUT_FORMAT
        )
        return self._outputs(X)

    def _checked_frame(self, X: ArrayLike, reset: bool) -> ArrayLike | pd.DataFrame:
        """Any DataFrame as one of pandas, with the columns that were fitted. Other input is left as it is."""
        frame = as_pandas(X)
        names = None if frame is None else column_names(frame)
        if reset:
            self._column_names = names
        elif names is not None and self._column_names not in (None, names):
            validate_data(self, frame, reset=False, skip_check_array=True)  # for scikit-learn's own message
            check_names(names, self._column_names)
        return X if frame is None else frame

    def _numbers(self, X: ArrayLike, reset: bool) -> ArrayLike | pd.DataFrame:
        """X with its dates, durations and numbers in text as numbers, read as they were in training."""
        frame = self._checked_frame(X, reset)
        if reset:
            self._quantities = ()
        if not self._quantities and (not isinstance(frame, pd.DataFrame) or holds_only_numbers(frame)):
            return frame
        # Imported here, since it would lengthen the start of every program that has only numbers.
        from shallownets.encoding.values import numeric_frame, numeric_quantities

        if not isinstance(frame, pd.DataFrame):
            frame = pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False, input_name="X"))
        if reset:
            self._quantities = numeric_quantities(frame)
        elif frame.shape[1] != self.n_features_in_:
            return frame  # which scikit-learn then refuses
        return numeric_frame(frame, self._quantities)

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

    def _check_choice(self, name: str, choices: Collection[str]) -> None:
        value = getattr(self, name)
        if not isinstance(value, str) or value not in choices:
            raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")

    def _check_number(self, name: str, minimum: float, whole: bool = False, auto: bool = False) -> None:
        value = getattr(self, name)
        if auto and isinstance(value, str):
            if value != "auto":
                raise ValueError(f"{name} must be a number or 'auto'; got {value!r}.")
        elif not np.isfinite(check_scalar(value, name, Integral if whole else Real, min_val=minimum)):
            raise ValueError(f"{name} must be finite; got {value!r}.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.multi_output = True
        return tags


class GroupAwareEstimator(ShallowEstimator):
    # Requested by default, as by scikit-learn's group splitters, so that one `groups` reaches both.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The training rows. A DataFrame may come from pandas, polars, Arrow or any other library that
            narwhals supports.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            Their targets.
        sample_weight : array-like of shape (n_samples,), default=None
            How much each row counts in the loss. A weighted row is still one observation.
        groups : array-like of shape (n_samples,), default=None
            A label for each row, such as the person that it describes. Rows with the same label are held
            out together, so that the model is tuned for new groups. By default, rows are independent.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        with self._training():
            self._fit(self._problem(X, y, sample_weight, groups))
        return self


class ShallowRegressor(RegressorMixin, ShallowEstimator):
    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the targets.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The rows. A DataFrame must have the columns that `fit` had, in the same order.

        Returns
        -------
        y : ndarray of shape (n_samples,) or (n_samples, n_outputs)
            The predictions, with as many dimensions as `y` had in `fit`.
        """
        outputs = self._checked_outputs(X)
        return outputs[:, 0] if self._flat_target else outputs

    def _encode(self, y: np.ndarray, reset: bool, classes: Any) -> tuple[np.ndarray, tuple[int, ...]]:
        T = check_array(y.reshape(len(y), -1), dtype=np.float64, order="C", input_name="y")
        if reset:
            self._flat_target, self.n_outputs_ = y.ndim == 1, T.shape[1]
        _check_output_count(T.shape[1], self.n_outputs_)
        return T, ()


class ShallowClassifier(ClassifierMixin, ShallowEstimator):
    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        # scikit-learn would make floats of nullable integers, and so confuse long ones.
        return super().score(X, as_targets(y), sample_weight)

    score.__doc__ = ClassifierMixin.score.__doc__

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Compute the logits, from which the probabilities follow.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The rows. A DataFrame must have the columns that `fit` had, in the same order.

        Returns
        -------
        logits : ndarray of shape (n_samples,) or (n_samples, n_logits)
            For two classes, the log odds of the second. For more, a column for each class. Several outputs
            stand side by side, and one of two classes takes one column.
        """
        logits = self._checked_outputs(X)
        return logits[:, 0] if logits.shape[1] == 1 else logits

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the likeliest class of each row.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The rows. A DataFrame must have the columns that `fit` had, in the same order.

        Returns
        -------
        y : ndarray of shape (n_samples,) or (n_samples, n_outputs)
            Labels of the type that `fit` was given.
        """
        logits = self._checked_outputs(X)
        labels = [
            classes[
                (logits[:, part.start] > 0).astype(int) if len(classes) == 2 else logits[:, part].argmax(1)
            ]
            for classes, part in zip(self._classes, self._columns, strict=True)
        ]
        return labels[0] if self.n_outputs_ == 1 else np.column_stack(labels)

    def predict_proba(self, X: ArrayLike) -> np.ndarray | list[np.ndarray]:
        """Estimate the probability of each class.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The rows. A DataFrame must have the columns that `fit` had, in the same order.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes), or a list of them
            The columns follow `classes_`, and each row sums to 1. If `y` was a 0/1 indicator matrix, each
            column is the probability of one label. For other targets with several outputs, the result is a
            list with an array for each.
        """
        logits = self._checked_outputs(X)
        each = [probabilities(logits[:, part]) for part in self._columns]
        if self._multilabel:
            return np.column_stack([both[:, 1] for both in each])
        return each[0] if self.n_outputs_ == 1 else each

    def _encode(self, y: np.ndarray, reset: bool, classes: Any) -> tuple[np.ndarray, tuple[int, ...]]:
        outputs = y.reshape(len(y), -1).T
        if reset:
            self._learn_classes(outputs, as_targets(classes))
        _check_output_count(len(outputs), self.n_outputs_)
        width = self._columns[-1].stop
        what = f"A target of {width:,} classes in {len(y):,} rows"
        require_memory(
            TARGET_BYTES * len(y) * width, what, "Merge rare classes, or use a regressor for a quantity."
        )
        T = np.zeros((len(y), width))
        for labels, known, part in zip(outputs, self._classes, self._columns, strict=True):
            index = np.searchsorted(known, labels).clip(max=len(known) - 1)
            if (unknown := known[index] != labels).any():
                raise ValueError(f"y holds {labels[unknown][0]!r}, which is not among the classes {known}.")
            if len(known) == 2:
                T[:, part.start] = index
            else:
                T[np.arange(len(y)), part.start + index] = 1
        return T, tuple(part.stop - part.start for part in self._columns)

    def _learn_classes(self, outputs: np.ndarray, declared: Any) -> None:
        found = [np.unique(labels) for labels in outputs]
        for labels, distinct in zip(outputs, found, strict=True):
            # Every label, and enough of the repeats to show that they are not measurements.
            check_classification_targets(np.append(distinct, labels[: 2 * len(distinct)]))
        self.n_outputs_ = len(outputs)
        per_output = declared is not None and np.ndim(declared[0]) > 0
        self._multilabel = len(outputs) > 1 and not per_output and bool(np.isin(outputs, (0, 1)).all())
        if self._multilabel:
            self._classes = [np.array([0, 1], outputs.dtype)] * len(outputs)
            self.classes_: Any = np.arange(len(outputs))
        else:
            given = declared if per_output else found if declared is None else [declared] * len(outputs)
            self._classes = [np.unique(labels) for labels in given]
            self.classes_ = self._classes[0] if len(outputs) == 1 else self._classes
        if min(map(len, self._classes)) < 2:
            raise ValueError("y holds only one class; a classifier needs at least two.")
        self._columns = output_slices(tuple(1 if len(known) == 2 else len(known) for known in self._classes))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


def _check_output_count(found: int, expected: int) -> None:
    if found != expected:
        raise ValueError(f"y has {found} outputs, but earlier batches had {expected}.")
