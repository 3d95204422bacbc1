"""The hidden layer of an extreme learning machine: drawn at random, on the scale of the inputs."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from shallownets.fitting.model import random_layer, typical_norm
from shallownets.fitting.problem import Matrix
from shallownets.fitting.transforms import InputTransforms
from shallownets.scaling import InputScalings, Scaling, input_scalings
from shallownets.slfn.inputs import require_finite

MEASURED_CELLS = 2**13  # of a dense X, for each unit; measuring more would take a large share of the fit
WHITENED_COLUMNS = 100  # With more, random directions miss a faint one whether it is whitened or not.
LINK_GAIN = 1e-3  # so small that a direct link stays linear far beyond the training range
LINK_SCALE = 16 / LINK_GAIN  # what its output counts for in the ridge; more favours a linear fit


class HiddenLayer(NamedTuple):
    """Weights (d + 1, L) for the raw inputs. The last `links` units each pass on one input, nearly as is."""

    weights: np.ndarray
    links: int = 0


def _gains(n_inputs: int, units: int, activation: str) -> np.ndarray:
    """Gentle units serve nearly linear targets and steep ones wiggly targets; the ridge weighs them."""
    return np.geomspace(0.25, (1 + 4 / n_inputs) * (2 if activation == "logistic" else 1), units)


def unscaled_layer(X: Matrix, units: int, activation: str, rng: np.random.Generator) -> HiddenLayer:
    """A layer that depends only on the shape and dtype of X."""
    layer = random_layer(X.shape[1], _gains(X.shape[1], units, activation), np.sqrt(X.shape[1]), rng)
    return HiddenLayer(layer.astype(X.dtype, copy=False))


def scaled_layer(
    X: Matrix, units: int, activation: str, rng: np.random.Generator, *, links: bool, more_rows: bool
) -> HiddenLayer:
    """With `links`, each input gets a direct link (Pao and Takefuji, 1992) if that leaves half the units.

    If `more_rows` may follow, a column that is constant so far is not ignored.
    """
    step = 1 if sparse.issparse(X) else X.size // (MEASURED_CELLS * max(units, 64)) + 1
    seen = X[::step]
    require_finite("X", seen.data if sparse.issparse(X) else seen)
    scalings = input_scalings(seen)
    if more_rows or step > 1:
        scalings = InputScalings(*map(_with_guessed_scales, scalings))
    weights = np.zeros((X.shape[1] + 1, units), scalings.precision(X.dtype))
    varying = np.flatnonzero(np.isfinite(scalings.standard.scale))
    if not len(varying):
        return HiddenLayer(weights)
    if len(varying) < X.shape[1]:
        seen = seen[:, varying]
        scalings = InputScalings(*(Scaling(each.center[varying], each.scale[varying]) for each in scalings))

    n_links = len(varying) if links and 2 * len(varying) <= units else 0
    layer = _random_units(InputTransforms(seen, scalings), units - n_links, activation, rng)
    if n_links:
        direct = LINK_GAIN * np.eye(n_links + 1, n_links)
        direct[-1] = activation == "relu"  # A bias of 1 keeps it on the sloping side.
        layer = np.hstack([layer, scalings.standard.fold(direct)])
    weights[np.append(varying, -1)] = layer
    return HiddenLayer(weights, n_links)


def _random_units(
    transforms: InputTransforms, units: int, activation: str, rng: np.random.Generator
) -> np.ndarray:
    """(d + 1, units) for the raw inputs. Each transform that may hold the signal gets some of the units."""
    (n_rows, n_inputs), (standard, robust) = transforms.X.shape, transforms.scalings
    gains, sample = _gains(n_inputs, units, activation), transforms.X[:: n_rows // 128 + 1]

    def drawn(scaling: Scaling, gains: np.ndarray) -> np.ndarray:
        return scaling.fold(random_layer(n_inputs, gains, typical_norm(scaling.transform(sample)), rng))

    layer = np.empty((n_inputs + 1, units))
    layer[:, 0::2] = drawn(standard if activation == "relu" else robust, gains[0::2])  # ReLU never saturates.
    layer[:, 1::2] = drawn(standard, gains[1::2])
    if n_inputs <= WHITENED_COLUMNS and (axes := transforms.matrix("whitened")) is not None:
        count = axes.shape[1]
        layer[:, 1::4] = transforms.fold("whitened", random_layer(count, gains[1::4], np.sqrt(count), rng))
    return layer


def _with_guessed_scales(scaling: Scaling) -> Scaling:
    known = np.isfinite(scaling.scale)
    usual = np.median(scaling.scale[known]) if known.any() else 1.0
    return Scaling(scaling.center, np.where(known, scaling.scale, np.maximum(np.abs(scaling.center), usual)))
