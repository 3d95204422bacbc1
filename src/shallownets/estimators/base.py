"""What every estimator shares: validation, labels, and the shapes of what it returns.

A family of estimators supplies `_fit` and `_outputs`, and inherits the rest.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from shallownets.estimators.rows import Batch, checked_groups, checked_weights, make_problem
from shallownets.fitting.calibration import probabilities
from shallownets.problem import Matrix, Problem, output_slices
from shallownets.slfn.threads import one_blas_thread

INPUT_FORMAT: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32], "order": "C"}


class ShallowEstimator(BaseEstimator):
    random_state: Any
    _outputs_refuse_nan = False  # If they do, predicting saves a pass over X.
    _fit_refuses_nan = False  # The same for fitting.

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X (N, d) and y (N,) or (N, outputs)."""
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
            X,
            y,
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
        X = validate_data(
            self, X, reset=False, ensure_all_finite=not self._outputs_refuse_nan, **INPUT_FORMAT
        )
        return self._outputs(X)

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
        X : array-like of shape (n_samples, n_features)
            The training rows.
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
        """Predictions (N,) or (N, outputs), shaped as y was."""
        outputs = self._checked_outputs(X)
        return outputs[:, 0] if self._flat_target else outputs

    def _encode(self, y: np.ndarray, reset: bool, classes: Any) -> tuple[np.ndarray, tuple[int, ...]]:
        T = check_array(y.reshape(len(y), -1), dtype=np.float64, order="C", input_name="y")
        if reset:
            self._flat_target, self.n_outputs_ = y.ndim == 1, T.shape[1]
        _check_output_count(T.shape[1], self.n_outputs_)
        return T, ()


class ShallowClassifier(ClassifierMixin, ShallowEstimator):
    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Logits: (N,) for two classes, otherwise a column a class, or a column a two-class output."""
        logits = self._checked_outputs(X)
        return logits[:, 0] if logits.shape[1] == 1 else logits

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest labels, (N,) or (N, outputs)."""
        logits = self._checked_outputs(X)
        labels = [
            classes[
                (logits[:, part.start] > 0).astype(int) if len(classes) == 2 else logits[:, part].argmax(1)
            ]
            for classes, part in zip(self._classes, self._columns, strict=True)
        ]
        return labels[0] if self.n_outputs_ == 1 else np.column_stack(labels)

    def predict_proba(self, X: ArrayLike) -> np.ndarray | list[np.ndarray]:
        """Probabilities (N, classes); (N, labels) for a 0/1 indicator y; a list for other several outputs."""
        logits = self._checked_outputs(X)
        each = [probabilities(logits[:, part]) for part in self._columns]
        if self._multilabel:
            return np.column_stack([both[:, 1] for both in each])
        return each[0] if self.n_outputs_ == 1 else each

    def _encode(self, y: np.ndarray, reset: bool, classes: Any) -> tuple[np.ndarray, tuple[int, ...]]:
        outputs = y.reshape(len(y), -1).T
        if reset:
            self._learn_classes(outputs, classes)
        _check_output_count(len(outputs), self.n_outputs_)
        T = np.zeros((len(y), self._columns[-1].stop))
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
