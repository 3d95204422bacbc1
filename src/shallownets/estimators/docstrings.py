"""The parts of the estimators' docstrings that several families share."""

from inspect import cleandoc

RANDOM_STATE = """\
random_state : int, RandomState instance or None, default=None
    The seed. An integer gives the same model on any number of threads."""

_INPUTS = """\
n_features_in_ : int
    The number of features seen in `fit`.
feature_names_in_ : ndarray of shape (n_features,)
    Their names, if `X` was a DataFrame whose column names are all strings.
n_outputs_ : int
    The number of columns of `y`."""

_CLASSES = """\
classes_ : ndarray of shape (n_classes,), or list of ndarray
    The labels. With several outputs that are not all 0 or 1, there is an array for each."""


def numpydoc(summary: str, reference: str, example: str, classes: bool = False) -> str:
    """A class's docstring. `reference` is its family's Parameters, and then its Attributes."""
    attributes = [reference, *([_CLASSES] if classes else []), _INPUTS]
    return "\n\n".join([cleandoc(summary), "\n".join(attributes), "Examples\n--------\n" + cleandoc(example)])
