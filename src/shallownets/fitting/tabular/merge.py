"""Make one hidden layer of several networks, without the units that the others can stand in for.

Networks trained on the same rows learn many of the same units, and prediction pays for each. The units are
chosen by orthogonal least squares (Chen, Cowan and Grant, 1991), to reproduce the networks' mean output.
"""

import numpy as np
from scipy.linalg import solve_triangular

from shallownets.fitting.tabular.lookup import aligned_rows, cells_of, pre_activations
from shallownets.fitting.tabular.network import LookupNetwork
from shallownets.fitting.tabular.rows import UNITS
from shallownets.problem import Problem

PROBES = 4096  # rows on which the outputs are compared
MIXED = 0.1  # of their cells come from other rows, so that a small table cannot be matched by rote
RIDGE = 1e-4  # holds each unit's output weights near its own network's, in proportion to its variance


def probe_rows(problem: Problem, rng: np.random.Generator) -> np.ndarray:
    """Positions (PROBES, columns). Half are drawn for their rare classes or far targets."""
    shares = problem.weights / problem.weights.sum()
    squares = np.square(problem.T - (shares @ problem.T).astype(np.float32))
    chances = shares * (1 + (squares / (shares @ squares + 1e-30).astype(np.float32)).mean(axis=1))
    rows, others = problem.X[rng.choice(len(shares), (2, PROBES), p=chances / chances.sum())]
    return np.where(rng.random(rows.shape, np.float32) < MIXED, others, rows)


def merged(networks: list[LookupNetwork], probes: np.ndarray, allowed: np.ndarray) -> LookupNetwork:
    """The mean of networks of one block each, to a mean squared change on the probes of `allowed` (k,)."""
    H = _hidden_units(networks, probes)
    means = np.full(len(H), 1 / len(H), np.float32) @ H
    H -= means
    covariance = (H.T @ H).astype(float) / len(H)
    np.fill_diagonal(covariance, covariance.diagonal() * (1 + RIDGE) + 1e-12)
    outputs = np.vstack([each.output_weights.reshape(-1, UNITS).T for each in networks], dtype=float)
    outputs /= len(networks)
    units, weights = _chosen_units(covariance, outputs / np.sqrt(allowed))
    weights *= np.sqrt(allowed)

    biases = np.mean([network.output_biases for network in networks], axis=0, dtype=float)
    biases += means @ outputs - means[units] @ weights
    blocks = len(units) // UNITS
    tables = aligned_rows(blocks * (networks[0].first[-1] + 1)).reshape(blocks, -1, UNITS)
    for place, unit in enumerate(units):
        tables[place // UNITS, :, place % UNITS] = networks[unit // UNITS].tables[0, unit % UNITS :: UNITS]
    weights = weights.reshape(blocks, UNITS, -1).transpose(0, 2, 1).astype(np.float32, order="C")
    return LookupNetwork(networks[0].first, tables.reshape(blocks, -1), weights.reshape(blocks, -1), biases)


def _hidden_units(networks: list[LookupNetwork], positions: np.ndarray) -> np.ndarray:
    cells = cells_of(positions, np.arange(len(positions)), networks[0].first)
    Z, H = aligned_rows(len(positions)), np.empty((len(positions), len(networks), UNITS), np.float32)
    for index, network in enumerate(networks):
        pre_activations(Z, network.tables[0], cells)
        np.maximum(Z.reshape(-1, UNITS), 0, out=H[:, index])
    return H.reshape(len(H), -1)


def _chosen_units(covariance: np.ndarray, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Units and their weights. Whole blocks are added until no output is left a variance above 1."""
    count = len(covariance)
    factor, projections = np.zeros((count, count)), np.zeros(outputs.shape)
    # What the chosen units leave: of each unit's variance, and of its covariance with the outputs.
    variances, shared = covariance.diagonal().copy(), covariance @ outputs
    errors, units = (shared * outputs).sum(axis=0), np.empty(count, np.intp)
    for step in range(count):
        gains = np.square(shared).sum(axis=1) / variances
        gains[units[:step]] = -1
        units[step] = unit = gains.argmax()
        length = np.sqrt(variances[unit])
        factor[step] = (covariance[unit] - factor[:step, unit] @ factor[:step]) / length
        projections[step] = shared[unit] / length
        shared -= np.outer(factor[step], projections[step])
        variances -= np.square(factor[step])
        factor[step, unit], variances[unit] = length, np.inf
        errors -= np.square(projections[step])
        if (kept := step + 1) % UNITS == 0 and errors.max() <= 1:
            break
    return units[:kept], solve_triangular(factor[:kept, units[:kept]], projections[:kept])
