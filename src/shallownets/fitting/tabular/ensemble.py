"""Train a network for each fold, and average them into one hidden layer."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from tqdm import tqdm

from shallownets.fitting.memory import require_memory
from shallownets.fitting.model import row_losses
from shallownets.fitting.tabular.basis import Basis
from shallownets.fitting.tabular.bins import Bins
from shallownets.fitting.tabular.lookup import UNITS
from shallownets.fitting.tabular.member import Member, train_member
from shallownets.fitting.tabular.network import LookupNetwork
from shallownets.fitting.tabular.recipe import Recipe
from shallownets.problem import Problem
from shallownets.slfn.threads import ordered_map

IMPORTANCE_ROWS = 512
WORKING_COPIES = 20  # of a table, for two networks in training: Adam's state, the average and the best


class Ensemble(NamedTuple):
    network: LookupNetwork
    importances: np.ndarray  # (columns,), which sum to 1 unless no column varies
    curves: list[list[float]]  # each network's held-out loss at each checkpoint


def fit_ensemble(
    problem: Problem, bins: Bins, recipe: Recipe, rng: np.random.Generator, verbose: bool = False
) -> Ensemble:
    """`problem.X` holds positions in `bins`. A regression's targets must be standardised."""
    require_memory(
        4.0 * UNITS * bins.first[-1] * (2 * recipe.n_networks + WORKING_COPIES),
        f"{recipe.n_networks:,} networks on {bins.first[-1]:,} bins and levels",
        "Lower n_networks or n_bins, or leave out some columns.",
    )
    problem = replace(problem, T=problem.T.astype(np.float32))
    bases = list(ordered_map(partial(Basis.fit, bins, problem.X, problem.weights, recipe), recipe.clips))
    folds = problem.folds(max(recipe.n_networks, 5), recipe.n_networks, rng)
    streams = rng.spawn(len(folds))
    trained = ordered_map(
        lambda i: train_member(problem, bases[i % len(bases)], folds[i], recipe, streams[i]),
        range(len(folds)),
    )
    members = list(tqdm(trained, "networks", len(folds)) if verbose else trained)

    factor = 1 / len(members) / (_temperature(members, recipe.temperature_prior) if problem.groups else 1)
    networks = [member.network for member in members]
    network = networks[0]._replace(
        tables=_with_unseen_levels(np.vstack([each.tables for each in networks]), bases[0]),
        output_weights=np.vstack([each.output_weights for each in networks]) * np.float32(factor),
        output_biases=np.sum([each.output_biases for each in networks], axis=0, dtype=float) * factor,
    )
    sample = rng.choice(len(problem.T), IMPORTANCE_ROWS, p=problem.weights / problem.weights.sum())
    importances = network.importances(problem.X[sample])
    return Ensemble(network, importances / (importances.sum() or 1), [member.losses for member in members])


def _temperature(members: list[Member], prior: float) -> float:
    """The divisor of the logits that gives the lowest held-out log loss."""
    parts = [member.held_out for member in members]
    logits, T = np.vstack([part.X for part in parts]), np.vstack([part.T for part in parts])
    logits, T = np.asfortranarray(logits), np.asfortranarray(T)  # Sums over the classes are then faster.
    weights = np.concatenate([part.weights for part in parts])

    def loss(log: float) -> float:
        return row_losses(logits / np.exp(log), T, parts[0].groups) @ weights + prior * log**2

    return float(np.exp(minimize_scalar(loss, bounds=(-1.5, 1.5), options={"xatol": 0.01}).x))


def _with_unseen_levels(tables: np.ndarray, basis: Basis) -> np.ndarray:
    """Give a level or gap that training never saw the mean of its column's rows."""
    rows = tables.reshape(len(tables), -1, UNITS)
    for start, stop in zip(basis.first[basis.n_numbers :], basis.first[basis.n_numbers + 1 :], strict=False):
        own, shares = rows[:, start:stop], basis.share[start:stop]
        own[:, shares == 0] = (shares @ own)[:, None]
    return tables
