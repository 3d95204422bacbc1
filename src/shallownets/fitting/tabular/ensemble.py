"""Train networks of two styles on each fold, weight the styles, and merge all into one hidden layer."""

from collections.abc import Collection
from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from shallownets.fitting.calibration import fit_temperature
from shallownets.fitting.memory import require_memory
from shallownets.fitting.problem import Problem
from shallownets.fitting.tabular.basis import Basis, row_shares
from shallownets.fitting.tabular.bins import Bins
from shallownets.fitting.tabular.losses import Loss, robust_scaling, weighted_quantile
from shallownets.fitting.tabular.member import Design, split_rows, train_member
from shallownets.fitting.tabular.merge import merged, probe_rows
from shallownets.fitting.tabular.network import LookupNetwork
from shallownets.fitting.tabular.recipe import Recipe, Style
from shallownets.fitting.tabular.rows import UNITS
from shallownets.scaling import Scaling
from shallownets.slfn.threads import ordered_map

LOGISTIC_VARIANCE = np.pi**2 / 3  # of the noise that, added to a logit, decides the class
WORKING_COPIES = 20  # of a table, for two networks in training: Adam's state, the average and the best
WIDTH_LEVELS = (0.1, 0.9)  # Two further quantiles, whose distance is the unit in which all are calibrated.
ENOUGH_ROWS = 200  # held out, for a classifier to trust its choice between the styles
SHARES = np.linspace(0, 1, 11)  # that are tried for the second style


class Ensemble(NamedTuple):
    network: LookupNetwork
    curves: list[list[float]]  # each network's held-out loss at each checkpoint


def fit_ensemble(
    problem: Problem,
    loss: Loss,
    bins: Bins,
    recipe: Recipe,
    rng: np.random.Generator,
    ignored: Collection[int] = (),
    verbose: bool = False,
) -> Ensemble:
    """`problem.X` holds positions in `bins`, of which the `ignored` columns have no effect."""
    _require_memory(problem, bins, recipe)
    if loss.levels:
        loss = replace(loss, levels=loss.levels + WIDTH_LEVELS)
    shares = row_shares(bins, problem.X, problem.weights)
    designs = [
        _design(problem, loss, style, Basis.fit(bins, shares, problem.weights.sum(), recipe, style, ignored))
        for style in recipe.styles[: recipe.n_networks]
    ]
    used = ceil(recipe.n_networks / 2)
    n_folds = np.clip(
        problem.observations.sum() // recipe.rows_per_fold, recipe.fewest_folds, recipe.most_folds
    )
    splits = [
        split_rows(problem, fold, recipe.most_held_out, rng)
        for fold in problem.folds(max(n_folds, used), used, rng)
    ]
    streams = rng.spawn(min(recipe.n_networks, 2 * len(splits)))
    trained = ordered_map(
        lambda i: train_member(problem, loss, designs[i % 2], splits[i // 2], recipe, streams[i]),
        range(len(streams)),
    )
    members = list(tqdm(trained, "networks", len(streams)) if verbose else trained)

    # With an odd number of networks, the last has no partner, and its fold is not used to compare.
    compared = max(len(members) // 2, 1)
    held_out = _joined([split.held_out for split in splits[:compared]])
    by_style = [members[index::2] for index in range(len(designs))]
    # In Fortran order, sums over the classes are faster.
    outputs = [np.asfortranarray(np.vstack([each.outputs for each in own[:compared]])) for own in by_style]
    weights = _style_weights(outputs, held_out, loss, recipe.blend_gain)
    blended = np.asfortranarray(sum(each * weight for each, weight in zip(outputs, weights, strict=True)))
    calibration = _calibration(blended, held_out, loss, recipe)
    networks = [
        member.network.mapped(weight / len(own))
        for own, weight in zip(by_style, weights, strict=True)
        for member in own
        if weight.any()
    ]
    noise = _noise_variances(blended, held_out, loss) / (calibration[0] ** 2 if problem.widths else 1)
    network = merged(
        networks, probe_rows(problem, recipe.probes, rng), recipe.merge_tolerance * noise
    ).mapped(*calibration)
    _fill_unseen_levels(network.tables, designs[0].basis)
    if loss.name == "squared_error":  # Huber's loss is biased where the noise is skewed.
        main = problem.T.shape[1]
        residuals = problem.T - network.outputs(problem.X)[:, :main]
        network.output_biases[:main] += np.average(residuals, axis=0, weights=problem.weights)
    return Ensemble(network, [member.curve for member in members])


def _require_memory(problem: Problem, bins: Bins, recipe: Recipe) -> None:
    rows, outputs = problem.T.shape
    held_out = min(rows / recipe.fewest_folds, recipe.most_held_out)
    require_memory(
        4.0 * UNITS * (bins.first[-1] + 2 * outputs) * (2 * recipe.n_networks + WORKING_COPIES)
        + 80.0 * (UNITS * recipe.n_networks) ** 2  # for the units' covariance
        + outputs * (24.0 * rows + 48.0 * held_out * recipe.n_networks),
        f"{recipe.n_networks:,} networks with {bins.first[-1]:,} bins and levels and {outputs:,} outputs",
        "Lower n_networks or n_bins, or leave out some columns.",
    )


def _design(problem: Problem, loss: Loss, style: Style, basis: Basis) -> Design:
    units, T = Scaling.identity(problem.T.shape[1]), problem.T
    if style.robust and not problem.widths and loss.spreads is None:
        units = robust_scaling(problem)
        units = replace(units, scale=np.maximum(units.scale, 1e-12))  # or a far target could overflow
        T = units.transform(T)
    if loss.levels:
        units = Scaling(*(each.repeat(1 + len(loss.levels)) for each in (units.center, units.scale)))
    return Design(style, basis, units, T.astype(np.float32))


def _joined(parts: list[Problem]) -> Problem:
    """The targets and weights of all, without inputs."""
    T, weights = np.vstack([part.T for part in parts]), np.concatenate([part.weights for part in parts])
    return Problem(None, np.asfortranarray(T), weights, parts[0].widths)


def _style_weights(outputs: list[np.ndarray], held_out: Problem, loss: Loss, gain: float) -> np.ndarray:
    """(styles, k), from each style's held-out outputs. The quantiles get weights of their own."""
    count, main = outputs[0].shape[1], held_out.T.shape[1]
    if len(outputs) == 1:
        return np.ones((1, count))
    losses = []
    for share in SHARES:
        blended = (1 - share) * outputs[0] + share * outputs[1]
        if loss.name == "squared_error":  # The bias is corrected later.
            blended[:, :main] += np.average(held_out.T - blended[:, :main], axis=0, weights=held_out.weights)
        losses.append(loss.assess(blended, held_out)[:2])
    # Two single networks gain more from an even blend than two means of several do, so the lead is magnified.
    # A few rows of classes say little. A regression may have one style that a far target has ruined.
    gain *= min(held_out.weights.sum() / ENOUGH_ROWS, 1) if held_out.widths else 1
    best = 0.5 + gain * (SHARES[np.argmin(losses, axis=0)] - 0.5)
    shares = best.clip(0, 1).repeat([main, count - main])
    return np.array([1 - shares, shares])


def _calibration(
    outputs: np.ndarray, held_out: Problem, loss: Loss, recipe: Recipe
) -> tuple[np.ndarray, np.ndarray | float]:
    """The arguments of `LookupNetwork.mapped` that calibrate these held-out outputs."""
    count = outputs.shape[1]
    if held_out.widths:
        temperature, _ = fit_temperature(
            outputs, held_out.T, held_out.weights, held_out.widths, recipe.temperature_prior
        )
        return np.full(count, 1 / temperature), 0
    if not loss.levels:
        return np.ones(count), 0
    # Each quantile moves by the multiple of the row's width that leaves its share of the targets below it,
    # as in conformalised quantile regression (Romano, Patterson and Candès, 2019).
    widths = np.maximum(outputs[:, -1] - outputs[:, -2], 0)
    least = 0.1 * weighted_quantile(widths, held_out.weights, 0.5) + 1e-12
    scores = -loss.residuals(outputs, held_out.T) / (widths + least)[:, None]
    shifts = np.zeros(count - len(WIDTH_LEVELS))
    for index, level in enumerate(loss.levels[: -len(WIDTH_LEVELS)], 1):
        shifts[index] = weighted_quantile(scores[:, index], held_out.weights, level)
    return np.vstack([np.eye(len(shifts)), -shifts, shifts]), least * shifts


def _noise_variances(outputs: np.ndarray, held_out: Problem, loss: Loss) -> np.ndarray:
    """(k,), on the scale of the outputs. It goes by absolute residuals, which a few far targets move less."""
    if held_out.widths:
        return np.full(outputs.shape[1], LOGISTIC_VARIANCE)
    sizes = np.average(np.abs(loss.residuals(outputs, held_out.T)), axis=0, weights=held_out.weights)
    return np.pi / 2 * sizes**2 + 1e-12


def _fill_unseen_levels(tables: np.ndarray, basis: Basis) -> None:
    """Give a level or gap that training never saw the mean of its column's rows."""
    rows = tables.reshape(len(tables), -1, UNITS)
    for start, stop in zip(basis.first[basis.n_numbers :], basis.first[basis.n_numbers + 1 :], strict=False):
        own, shares = rows[:, start:stop], basis.share[start:stop]
        own[:, shares == 0] = (shares @ own)[:, None]
