"""Products of one unit or none: ridge regression, its strength chosen by generalised cross-validation."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lsqr
from scipy.special import chdtri

from shallownets.pisigma.product import Product, Rows
from shallownets.pisigma.pruning.criterion import Candidate, expected_error, information

_CONFIDENCE = 0.95
_LARGEST_GRAM = 1000
_STRENGTHS = np.logspace(-12, 3, 46)  # as shares of the largest eigenvalue


def constant(rows: Rows) -> Candidate:
    level = float(rows.share @ rows.y)
    error = expected_error(rows.share @ (rows.y - level) ** 2, 1, max(rows.count, 2))
    product = Product(np.empty((0, rows.n_inputs + 1)), 0.0, level)
    return Candidate(product, 1, error, information(error, 1, rows.count))


def linear(rows: Rows, rng: np.random.Generator) -> Candidate:
    """The best ridge fit, or the constant if that is no clear gain. Its score is the best of any strength."""
    nothing, primal = constant(rows), rows.n_inputs < min(len(rows.y), _LARGEST_GRAM)
    sample = rows if primal else rows.sample(_LARGEST_GRAM, rng)
    y = sample.y - sample.share @ sample.y
    values, vectors = np.linalg.eigh(_gram(sample, primal))
    if values[-1] < 1e-12 or rows.count < 3:
        return nothing
    kept = values > 1e-13 * values[-1]
    values, vectors = values[kept], vectors[:, kept]
    if primal:
        along = sample.inputs @ (sample.share * y) @ vectors / np.sqrt(values)
    else:
        along = np.sqrt(sample.share) * y @ vectors
    strengths = _STRENGTHS * values[-1]
    passed = values / (values + strengths[:, None])
    outside = max(sample.share @ y**2 - along @ along, 0)
    mse, parameters = outside + (1 - passed) ** 2 @ along**2, 1 + passed.sum(axis=1)
    errors = expected_error(mse, parameters, sample.count)
    # Close to interpolation the estimate rests on a direction or two, and is often small by luck.
    # So the strength is chosen by an upper confidence bound, with Satterthwaite's degrees of freedom.
    spare, left = max(sample.count - 1 - len(values), 0), 1 - passed
    freedom = np.maximum((spare + (left**2).sum(axis=1)) ** 2 / (spare + (left**4).sum(axis=1)), 1)
    best = (errors * freedom / chdtri(freedom, _CONFIDENCE)).argmin()
    if sample.count * np.log(nothing.error / errors[best]) < np.log(sample.count):
        return nothing

    if primal:
        weights = vectors @ (along * passed[best] / np.sqrt(values))
    else:
        weights = _solve_iteratively(rows, strengths[best] * sample.count / rows.count)
    weights[-1] = 0
    intercept, gain = rows.share @ (rows.y - weights @ rows.inputs), np.linalg.norm(weights)
    score = min(
        information(errors, parameters, sample.count).min() * rows.count / sample.count, nothing.score
    )
    product = Product(weights[None] / gain, float(gain), float(intercept))
    return Candidate(product, parameters[best], errors[best], score)


def _gram(rows: Rows, primal: bool) -> np.ndarray:
    """The centred, weighted Gram matrix: of the inputs if `primal`, or else of the samples."""
    root = np.sqrt(rows.share)
    weighted = rows.inputs * root
    gram = weighted @ weighted.T if primal else weighted.T @ weighted
    gram = gram.toarray() if sparse.issparse(gram) else gram
    if primal:
        return gram - np.outer(gram[-1], gram[-1])
    for _ in range(2):
        gram = (gram - np.outer(root, root @ gram)).T
    return gram


def _solve_iteratively(rows: Rows, strength: float) -> np.ndarray:
    root, mean = np.sqrt(rows.share), rows.inputs @ rows.share
    centred = LinearOperator(
        rows.inputs.T.shape,
        matvec=lambda weights: root * (weights @ rows.inputs - weights @ mean),
        rmatvec=lambda errors: rows.inputs @ (root * errors) - mean * (root @ errors),
        dtype=float,
    )
    return lsqr(centred, root * rows.y, damp=np.sqrt(strength), iter_lim=300)[0]
