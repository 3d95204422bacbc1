"""Train a network for each fold, and merge them into one hidden layer."""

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
from shallownets.fitting.tabular.member import train_member
from shallownets.fitting.tabular.merge import merged, probe_rows
from shallownets.fitting.tabular.network import LookupNetwork
from shallownets.fitting.tabular.recipe import Recipe
from shallownets.fitting.tabular.rows import UNITS
from shallownets.problem import Problem
from shallownets.slfn.threads import ordered_map

LOGISTIC_VARIANCE = np.pi**2 / 3  # of the noise that, added to a logit, decides the class
WORKING_COPIES = 20  # of a table, for two networks in training: Adam's state, the average and the best


class Ensemble(NamedTuple):
    network: LookupNetwork
    curves: list[list[float]]  # each network's held-out loss at each checkpoint


def fit_ensemble(
    problem: Problem, bins: Bins, recipe: Recipe, rng: np.random.Generator, verbose: bool = False
) -> Ensemble:
    """`problem.X` holds positions in `bins`. A regression's targets must be standardised."""
    require_memory(
        4.0 * UNITS * bins.first[-1] * (2 * recipe.n_networks + WORKING_COPIES)
        + 20.0 * (UNITS * recipe.n_networks) ** 2,  # for the units' covariance
        f"{recipe.n_networks:,} networks on {bins.first[-1]:,} bins and levels",
        "Lower n_networks or n_bins, or leave out some columns.",
    )
    problem = replace(problem, T=problem.T.astype(np.float32))
    bases = list(ordered_map(partial(Basis.fit, bins, problem.X, problem.weights, recipe), recipe.clips))
    folds = problem.folds(max(recipe.n_networks, 5), recipe.n_networks, rng)
    folds = [fold.astype(np.min_scalar_type(fold.max())) for fold in folds]  # They are held throughout.
    streams = rng.spawn(len(folds))
    trained = ordered_map(
        lambda i: train_member(problem, bases[i % len(bases)], folds[i], recipe, streams[i]),
        range(len(folds)),
    )
    members = list(tqdm(trained, "networks", len(folds)) if verbose else trained)

    held_out = _joined([member.held_out for member in members])
    temperature = _temperature(held_out, recipe.temperature_prior) if problem.widths else 1.0
    allowed = recipe.merge_tolerance * _noise_variances(held_out) * temperature**2
    network = merged([member.network for member in members], probe_rows(problem, rng), allowed)
    network.output_weights[:] /= temperature
    network.output_biases[:] /= temperature
    _fill_unseen_levels(network.tables, bases[0])
    return Ensemble(network, [member.losses for member in members])


def _joined(parts: list[Problem]) -> Problem:
    # In Fortran order, sums over the classes are faster.
    X, T = (np.asfortranarray(np.vstack(each)) for each in zip(*[(p.X, p.T) for p in parts], strict=True))
    return Problem(X, T, np.concatenate([part.weights for part in parts]), parts[0].widths)


def _temperature(held_out: Problem, prior: float) -> float:
    """The divisor of the logits that gives the lowest held-out log loss."""

    def loss(log: float) -> float:
        losses = row_losses(held_out.X / np.exp(log), held_out.T, held_out.widths)
        return losses @ held_out.weights + prior * log**2

    return float(np.exp(minimize_scalar(loss, bounds=(-1.5, 1.5), options={"xatol": 0.01}).x))


def _noise_variances(held_out: Problem) -> np.ndarray:
    """(k,), on the scale of the outputs."""
    if held_out.widths:
        return np.full(held_out.T.shape[1], LOGISTIC_VARIANCE)
    return np.average(np.square(held_out.X - held_out.T), axis=0, weights=held_out.weights) + 1e-12


def _fill_unseen_levels(tables: np.ndarray, basis: Basis) -> None:
    """Give a level or gap that training never saw the mean of its column's rows."""
    rows = tables.reshape(len(tables), -1, UNITS)
    for start, stop in zip(basis.first[basis.n_numbers :], basis.first[basis.n_numbers + 1 :], strict=False):
        own, shares = rows[:, start:stop], basis.share[start:stop]
        own[:, shares == 0] = (shares @ own)[:, None]
