"""Train one network of the ensemble, and keep a checkpoint that does well on the rows that it holds out."""

from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np

from shallownets.fitting.adam import rate_schedule, shuffled_rows
from shallownets.fitting.model import constant_outputs, mean_loss
from shallownets.fitting.tabular.basis import Basis
from shallownets.fitting.tabular.lookup import aligned_rows
from shallownets.fitting.tabular.network import LookupNetwork
from shallownets.fitting.tabular.recipe import Recipe
from shallownets.fitting.tabular.rows import UNITS
from shallownets.fitting.tabular.steps import fill_table, take_steps
from shallownets.problem import Problem


class Member(NamedTuple):
    network: LookupNetwork
    held_out: Problem  # whose X is the network's outputs
    losses: list[float]  # on the held-out rows, at each checkpoint


def train_member(
    problem: Problem, basis: Basis, fold: np.ndarray, recipe: Recipe, rng: np.random.Generator
) -> Member:
    """`problem` holds positions and float32 targets. `fold` (N,) counts each row's held-out observations."""
    weights, held_out = _split(problem, fold, recipe.most_held_out, rng)
    rows = np.flatnonzero(weights)
    # Counted in typical observations. One much repeated row can make the effective sample size so small
    # that the penalty would outweigh all the other rows.
    total = problem.weights.sum() / np.median(problem.weights / problem.observations)
    size = min(recipe.batch_size, len(rows))
    steps = ceil(
        recipe.budget * recipe.rows_seen * np.sqrt(len(weights)) / recipe.batch_size / recipe.checkpoints
    )
    schedule = rate_schedule(recipe.checkpoints * steps, recipe.learning_rate).reshape(-1, steps)

    constant = constant_outputs(problem)
    constant_loss = mean_loss(constant[None], held_out) + 1e-12
    state, scales = _start(basis, constant, recipe, rng)
    data = problem.X, problem.T, weights, np.array(problem.widths, np.int64)
    full_penalty = (recipe.class_penalty if problem.widths else recipe.penalty) / total
    unexplained, average = 1.0, None
    losses: list[float] = []
    for rates, batches in zip(schedule, shuffled_rows(len(rows), (steps, size), rng), strict=False):
        settings = rates, np.float32(recipe.scale_rate), np.float32(full_penalty * unexplained)
        take_steps(state, scales, basis, *data, rows[batches], *settings)

        kept = min(recipe.averaging, len(losses) / (len(losses) + 2))
        average = _blend(_network(state, scales, basis, len(constant)), average, kept)
        outputs = average.outputs(held_out.X)
        losses.append(mean_loss(outputs, held_out))
        margin = recipe.slack * max(1 - min(losses) / constant_loss, 0)
        if losses[-1] <= min(losses) * (1 + margin):
            best = Member(average, replace(held_out, X=outputs), losses)
        if len(losses) - 1 - np.argmin(losses) >= recipe.patience:
            break
        # Under a Gaussian prior, the penalty is in proportion to the noise's variance. Classes gain likewise.
        unexplained = min(losses[-1] / constant_loss, 1)
    return best


def _split(
    problem: Problem, fold: np.ndarray, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, Problem]:
    """The training weights (N,), with a mean of 1 where they are not 0, and up to `most` held-out rows."""
    weights = problem.weights * (1 - fold / problem.observations)
    if not weights.any():  # A lone row has to be both trained on and held out.
        weights = problem.weights
    scored = fold.copy()
    scored[rng.permutation(np.flatnonzero(fold))[most:]] = 0
    return (weights / weights[weights > 0].mean()).astype(np.float32), problem.subset(scored)


def _start(
    basis: Basis, constant: np.ndarray, recipe: Recipe, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The `state` and `scales` of `take_steps`."""
    features, columns = basis.first[-1], len(basis.first) - 1
    spreads = np.repeat(
        [recipe.initial_spread / np.sqrt(columns), recipe.initial_bias, 0.5 / np.sqrt(UNITS)],
        [features, 1, len(constant)],
    )
    end = len(spreads) * UNITS
    state = aligned_rows(4 * (len(spreads) + ceil(len(constant) / UNITS))).reshape(4, -1)
    weights = rng.standard_normal(dtype=np.float32, out=state[0, :end].reshape(-1, UNITS))
    weights *= spreads[:, None]
    state[0, end : end + len(constant)] = constant
    scales = np.zeros((4, features + columns), np.float32)
    scales[0] = 1
    return state, scales


def _network(state: np.ndarray, scales: np.ndarray, basis: Basis, outputs: int) -> LookupNetwork:
    table = aligned_rows(basis.first[-1] + 1)[None]
    fill_table(table[0], state[0], scales, basis, np.ones(basis.first[-1], bool))
    weights, biases = np.split(state[0, table.size :][: outputs * (UNITS + 1)], [outputs * UNITS])
    return LookupNetwork(basis.first, table, weights[None].copy(), biases.copy())


def _blend(latest: LookupNetwork, average: LookupNetwork | None, kept: float) -> LookupNetwork:
    """The next moving average of the weights, which overwrites `latest`."""
    if average is not None:
        for new, old in zip(latest[1:], average[1:], strict=True):
            new -= old
            new *= 1 - kept
            new += old
    return latest
