"""The data sets that an experiment's `dataset` key can name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import numpy as np

Arrays = tuple["np.ndarray", "np.ndarray"]


@dataclass(frozen=True)
class Dataset:
    label: str  # shown wherever its results are
    task: Literal["classification", "regression"]
    shape: tuple[int, int]  # rows and features, for estimates of time and memory
    load: Callable[[], Arrays] | None = None  # None where it is generated or downloaded
    rescale: bool = True  # map each feature to [−1, 1]
    substitute: bool = False  # stands in for a paper's data, so it cannot judge a claim of accuracy
    test_rows: int | None = None  # a fixed test set at the end; otherwise each seed splits anew


def _diabetes() -> Arrays:
    import numpy as np
    from sklearn.datasets import load_diabetes

    X, progression = load_diabetes(return_X_y=True, scaled=False)
    return X, (progression > np.median(progression)).astype(np.int64)


def _digits() -> Arrays:
    from sklearn.datasets import load_digits

    X, y = load_digits(return_X_y=True)
    return (X / 16).astype("float32"), y


DATASETS = {
    "sinc": Dataset("SinC", "regression", (10_000, 1), rescale=False),
    "mnist": Dataset("MNIST", "classification", (70_000, 784), rescale=False, test_rows=10_000),
    "diabetes": Dataset(
        "Diabetes (substitute: scikit-learn's)", "classification", (442, 10), _diabetes, substitute=True
    ),
    "digits": Dataset(
        "Digits (stand-in for MNIST)", "classification", (1797, 64), _digits, rescale=False, substitute=True
    ),
}
