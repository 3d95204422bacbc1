"""Train one network of the ensemble, and keep a checkpoint that does well on the rows that it holds out."""

from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from shallownets.fitting.adam import rate_schedule, shuffled_rows
from shallownets.fitting.model import constant_outputs
from shallownets.fitting.problem import Problem
from shallownets.fitting.tabular.basis import Basis
from shallownets.fitting.tabular.lookup import aligned_rows
from shallownets.fitting.tabular.losses import Loss
from shallownets.fitting.tabular.network import LookupNetwork
from shallownets.fitting.tabular.recipe import Recipe, Style
from shallownets.fitting.tabular.rows import UNITS
from shallownets.fitting.tabular.steps import fill_table, take_steps
from shallownets.scaling import Scaling


class Design(NamedTuple):
    """What the networks of one style share."""

    style: Style
    basis: Basis
    units: Scaling  # of the outputs in training, relative to the problem's
    T: np.ndarray  # the targets in those units, in float32


class HoldOut(NamedTuple):
    weights: np.ndarray  # (N,) float32, for training: with a mean of 1 where they are not 0
    held_out: Problem


class Member(NamedTuple):
    network: LookupNetwork
    outputs: np.ndarray  # on the held-out rows
    curve: list[float]  # their main outputs' loss, at each checkpoint


def split_rows(problem: Problem, fold: np.ndarray, most: int, rng: np.random.Generator) -> HoldOut:
    """`fold` (N,) counts each row's held-out observations. Up to `most` such rows are scored."""
    weights = problem.weights * (1 - fold / problem.observations)
    if not weights.any():  # A lone row has to be both trained on and held out.
        weights = problem.weights
    scored = fold.copy()
    scored[rng.permutation(np.flatnonzero(fold))[most:]] = 0
    return HoldOut((weights / weights[weights > 0].mean()).astype(np.float32), problem.subset(scored))


def train_member(
    problem: Problem, loss: Loss, design: Design, split: HoldOut, recipe: Recipe, rng: np.random.Generator
) -> Member:
    """`problem.X` holds positions."""
    (style, basis, units, T), (weights, held_out) = design, split
    rows = np.flatnonzero(weights)
    size, schedule = _schedule(len(weights), recipe)
    penalty = style.penalty * loss.dispersion * _penalty(problem, recipe)

    constant = constant_outputs(problem) if problem.widths else np.append(0 * loss.scale, ndtri(loss.levels))
    state, scales = _start(basis, constant, recipe, rng)
    own = replace(loss, scale=units.scale[: len(loss.scale)], robust=style.robust)
    *_, constant_noise = own.assess((units.center + units.scale * constant)[None], held_out)
    unexplained, average, lowest, lowest_loss, waited = 1.0, None, None, np.inf, 0
    curve: list[float] = []
    batches = shuffled_rows(len(rows), (schedule.shape[1], min(size, len(rows))), rng)
    for rates in schedule:
        data = problem.X, T, weights, own.objective(problem.widths, units.scale), rows[next(batches)]
        # Under a Gaussian prior, the penalty is in proportion to the noise's variance. Classes gain likewise.
        strength = np.float32(penalty * unexplained)
        take_steps(state, scales, basis, *data, rates, np.float32(recipe.scale_rate), strength)

        latest = current_network(state, scales, basis, len(constant)).mapped(units.scale, units.center)
        average = _blend(latest, average, min(recipe.averaging, len(curve) / (len(curve) + 2)))
        outputs = average.outputs(held_out.X)
        if own.has_scale:  # The loss changes with it, so the best checkpoint is scored again.
            own = own.rescaled(outputs, held_out)
            lowest_loss = np.inf if lowest is None else sum(own.assess(lowest, held_out)[:2])
        main, further, noise = own.assess(outputs, held_out)
        curve.append(loss.assess(outputs, held_out)[0] if own.has_scale else main)
        unexplained, waited = min(noise / (constant_noise + 1e-300), 1), waited + 1
        if main + further < lowest_loss:
            lowest, lowest_loss, waited = outputs, main + further, 0
        if not waited or main + further <= lowest_loss * (1 + style.slack * (1 - unexplained)):
            best = Member(average, outputs, curve)
        if waited >= recipe.patience:
            break
    return best


def _schedule(n_rows: int, recipe: Recipe) -> tuple[int, np.ndarray]:
    """The batch size, and the learning rates (checkpoints, steps between them)."""
    steps = ceil(recipe.budget * recipe.rows_seen * np.sqrt(n_rows) / recipe.batch_size / recipe.checkpoints)
    size = round(recipe.batch_size * max(n_rows / recipe.long_table, 1) ** recipe.growth)
    return size, rate_schedule(recipe.checkpoints * steps, recipe.learning_rate).reshape(-1, steps)


def _penalty(problem: Problem, recipe: Recipe) -> float:
    """Against the mean loss."""
    # Counted in typical observations. One much repeated row can make the effective sample size so small
    # that the penalty would outweigh all the other rows.
    total = problem.weights.sum() / np.median(problem.weights / problem.observations)
    return (recipe.class_penalty if problem.widths else recipe.penalty) / total


def _start(
    basis: Basis, constant: np.ndarray, recipe: Recipe, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The `state` and `scales` of `take_steps`. The gates start with no effect."""
    features, columns, outputs = basis.first[-1], len(basis.first) - 1, len(constant)
    spreads = np.repeat(
        [recipe.initial_spread / np.sqrt(columns), recipe.initial_bias, 0.5 / np.sqrt(UNITS), 0],
        [features, 1, outputs, outputs],
    )
    end = len(spreads) * UNITS
    state = aligned_rows(4 * (len(spreads) + ceil(outputs / UNITS))).reshape(4, -1)
    weights = rng.standard_normal(dtype=np.float32, out=state[0, :end].reshape(-1, UNITS))
    weights *= spreads[:, None].astype(np.float32)
    state[0, end : end + outputs] = constant
    scales = np.zeros((4, features + columns), np.float32)
    scales[0] = 1
    return state, scales


def current_network(state: np.ndarray, scales: np.ndarray, basis: Basis, outputs: int) -> LookupNetwork:
    """Its output layer is a view of `state`."""
    table = aligned_rows(basis.first[-1] + 1)[None]
    fill_table(table[0], state[0], scales, basis, np.ones(basis.first[-1], bool))
    layer, end = state[0, table.size :], 2 * outputs * UNITS
    return LookupNetwork(basis.first, table, layer[None, :end], layer[end : end + outputs])


def _blend(latest: LookupNetwork, average: LookupNetwork | None, kept: float) -> LookupNetwork:
    """The next moving average of the weights, which overwrites `latest`."""
    if average is not None:
        for new, old in zip(latest[1:], average[1:], strict=True):
            new -= old
            new *= 1 - kept
            new += old
    return latest
