"""Make one hidden layer of several networks, without the units that the others can stand in for.

Networks trained on the same rows learn many of the same units, and prediction pays for each. Pairs of units
are chosen by orthogonal least squares (Chen, Cowan and Grant, 1991), to reproduce the sum of the networks.
"""

import numpy as np
from scipy.linalg import lapack, solve_triangular

from shallownets.fitting.problem import Problem
from shallownets.fitting.tabular.lookup import aligned_rows, cells_of, fill_activations, pre_activations
from shallownets.fitting.tabular.network import LookupNetwork
from shallownets.fitting.tabular.rows import PAIRS, UNITS

MIXED = 0.1  # of the probes' cells come from other rows, so that no small table is matched by rote
RIDGE = 1e-4  # holds each output weight near its own network's, in proportion to its term's variance
# The same, in proportion to the mean variance. Otherwise a unit that is barely active on the probes can get
# a huge weight, which ruins the rows on which it is fully active.
SHARED_RIDGE = 1e-3
TERMS = 4  # that a pair of units adds to an output: each unit alone, and each times its gate


def probe_rows(problem: Problem, count: int, rng: np.random.Generator) -> np.ndarray:
    """Positions (count, columns). Half are drawn for their rare classes or far targets."""
    shares = problem.weights / problem.weights.sum()
    squares = np.square(problem.T - (shares @ problem.T).astype(np.float32))
    chances = shares * (1 + (squares / (shares @ squares + 1e-30).astype(np.float32)).mean(axis=1))
    rows, others = problem.X[rng.choice(len(shares), (2, count), p=chances / chances.sum())]
    return np.where(rng.random(rows.shape, np.float32) < MIXED, others, rows)


def merged(networks: list[LookupNetwork], probes: np.ndarray, allowed: np.ndarray) -> LookupNetwork:
    """The sum of networks of one block each, to a mean squared change on the probes of `allowed` (k,)."""
    means, covariance = _moments(_activations(networks, probes))
    variances = covariance.diagonal()
    np.fill_diagonal(covariance, variances * (1 + RIDGE) + SHARED_RIDGE * variances.mean() + 1e-12)
    layers = np.array([each.output_weights.reshape(2, -1, UNITS) for each in networks], float)
    outputs = layers.transpose(0, 1, 3, 2).reshape(len(means), -1)
    terms = np.arange(len(means)).reshape(-1, TERMS, PAIRS).transpose(0, 2, 1).reshape(-1, TERMS)
    pairs, weights = _chosen_pairs(covariance, outputs / np.sqrt(allowed), terms)
    weights *= np.sqrt(allowed)

    biases = np.sum([network.output_biases for network in networks], axis=0, dtype=float)
    biases += means @ outputs - means[terms[pairs].ravel()] @ weights
    blocks = len(pairs) // PAIRS
    tables = aligned_rows(blocks * (networks[0].first[-1] + 1)).reshape(blocks, -1)
    for place, pair in enumerate(pairs):
        tables[place // PAIRS, place % PAIRS :: PAIRS] = networks[pair // PAIRS].tables[
            0, pair % PAIRS :: PAIRS
        ]
    # From (block, pair, u or v, unit of the pair, output) to the order of `lookup`.
    weights = weights.reshape(blocks, PAIRS, 2, 2, -1).transpose(0, 2, 4, 3, 1).astype(np.float32, order="C")
    return LookupNetwork(networks[0].first, tables, weights.reshape(blocks, -1), biases)


def _moments(H: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns' means and covariance. H is overwritten."""
    means = np.full(len(H), 1 / len(H), np.float32) @ H
    H -= means
    return means, np.divide(H.T @ H, len(H), dtype=float)


def _activations(networks: list[LookupNetwork], positions: np.ndarray) -> np.ndarray:
    cells = cells_of(positions, np.arange(len(positions)), networks[0].first)
    Z, H = aligned_rows(len(positions)), aligned_rows(len(positions) * 2 * len(networks))
    for index, network in enumerate(networks):
        pre_activations(Z, network.tables[0], cells)
        fill_activations(H, Z, 2 * index, 2 * len(networks))
    return H.reshape(len(positions), -1)


def _chosen_pairs(
    covariance: np.ndarray, outputs: np.ndarray, terms: np.ndarray
) -> tuple[list[int], np.ndarray]:
    """Pairs, and their terms' weights. Blocks are added until no output has a variance above 1 left."""
    factor, projections = np.empty(covariance.shape), np.empty(outputs.shape)
    # What the chosen terms leave: of each term's variance, and of its covariance with the outputs.
    variances, shared = covariance.diagonal().copy(), covariance @ outputs
    errors = (shared * outputs).sum(axis=0)
    pairs: list[int] = []
    for start in range(0, terms.size, TERMS):
        gains = (np.einsum("ij,ij->i", shared, shared) / variances)[terms].sum(axis=1)
        gains[pairs] = -1
        pairs.append(gains.argmax())
        own, new = terms[pairs[-1]], slice(start, start + TERMS)
        left = covariance[own] - factor[:start, own].T @ factor[:start]
        whitening, _ = lapack.dtrtri(np.linalg.cholesky(left[:, own]), lower=True)
        factor[new], projections[new] = whitening @ left, whitening @ shared[own]
        shared -= factor[new].T @ projections[new]
        variances -= np.square(factor[new]).sum(axis=0)
        variances[own] = np.inf
        errors -= np.square(projections[new]).sum(axis=0)
        if len(pairs) % PAIRS == 0 and errors.max() <= 1:
            break
    kept = terms[pairs].ravel()
    return pairs, solve_triangular(factor[: len(kept), kept], projections[: len(kept)])
