"""What a model does with dates beyond its training range, as decided by a backtest on the latest rows.

Rows that are held out at random cannot show that. So small models are fitted to the earlier rows, and
scored on the latest. Either the date is held at the end of the range, and its trend goes on at some share of
its slope; or the rows go to a second network that knows only the date's place in the day, week and year.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shallownets.fitting.problem import Problem
from shallownets.fitting.tabular.bins import REACH, Bins
from shallownets.fitting.tabular.ensemble import fit_ensemble
from shallownets.fitting.tabular.losses import Loss, weighted_quantile
from shallownets.fitting.tabular.network import LookupNetwork
from shallownets.fitting.tabular.recipe import Recipe
from shallownets.fitting.tabular.rows import UNITS

EARLIER = 0.8  # the share of the rows that a backtest trains on
DAMPINGS = np.linspace(0, 1, 11)  # the shares of a trend's slope that are tried
MARGIN = 0.03  # the share of the loss by which a whole trend, or dropping the date, must beat holding it
SLOPE_ROWS, SLOPE_DATES = 64, 128  # the grid on which that slope is measured


class DateColumn(NamedTuple):
    column: int
    partial_cycles: tuple[int, ...]  # the columns of its cycles that training did not go through twice


class Forecast(NamedTuple):
    """The first four arrays have a row for each date column that varied in training."""

    columns: np.ndarray
    last: np.ndarray  # the position of the latest training date. That of the earliest is 1.
    slopes: np.ndarray  # (dates, k): the outputs' change for each unit of `excess`
    dropped: np.ndarray  # whether a row that is beyond this column's range goes to `undated`
    undated: LookupNetwork | None

    def excess(self, positions: np.ndarray) -> np.ndarray:
        """(N, dates): how far each position lies beyond the training range. It is 0 for a gap."""
        own = positions[:, self.columns]
        return np.where(own > self.last + 1, 0, own - own.clip(1, self.last))

    def routes(
        self, network: LookupNetwork, positions: np.ndarray
    ) -> list[tuple[LookupNetwork, np.ndarray | slice]]:
        """Each network that has rows to predict, and which they are."""
        beyond = np.abs(self.excess(positions)) @ self.dropped > 0
        if self.undated is None or not beyond.any():
            return [(network, slice(None))]
        return [(network, ~beyond), (self.undated, beyond)]

    def outputs(self, network: LookupNetwork, positions: np.ndarray) -> np.ndarray:
        outputs = self.excess(positions) @ self.slopes
        for own, rows in self.routes(network, positions):
            outputs[rows] += own.outputs(positions[rows])
        return outputs


class _Trainer(NamedTuple):
    loss: Loss
    bins: Bins
    recipe: Recipe
    rng: np.random.Generator

    def __call__(self, problem: Problem, ignored: set[int]) -> LookupNetwork:
        return fit_ensemble(problem, *self, ignored).network


def partial_cycles(dates: Sequence[DateColumn]) -> set[int]:
    """The columns that the main network ignores, since one round cannot tell a cycle from a trend."""
    return {column for date in dates for column in date.partial_cycles}


def fit_forecast(
    network: LookupNetwork,
    dates: Sequence[DateColumn],
    problem: Problem,
    loss: Loss,
    bins: Bins,
    recipe: Recipe,
    rng: np.random.Generator,
) -> Forecast | None:
    """Also makes `network` constant beyond the range of each date, in place."""
    varying = [date for date in dates if _last(bins, date.column) > 1]
    if not varying:
        return None
    columns = np.array([date.column for date in varying])
    last = np.array([_last(bins, column) for column in columns], np.float32)
    dampings, dropped = np.zeros(len(columns)), np.zeros(len(columns), bool)
    main = partial_cycles(dates)
    ignored, waiting = set(main), np.ones(len(columns), bool)
    small = _Trainer(loss, bins, replace(recipe, n_networks=2, budget=recipe.budget / 2), rng)
    known = np.where(problem.X[:, columns] <= last, problem.X[:, columns], np.nan)
    for index in range(len(columns)):
        if not waiting[index]:
            continue
        dated = problem.weights * ~np.isnan(known[:, index])
        is_late = known[:, index] > weighted_quantile(np.nan_to_num(known[:, index]), dated, EARLIER)
        if not is_late.any():
            continue
        # Dates that advance together, such as those of an order and its delivery, are decided together.
        ends = np.fmax.reduce(known[~is_late], initial=1)
        moving = (known[is_late] > ends).mean(axis=0) > 0.5
        waiting &= ~moving
        cycles = partial_cycles([date for date, moves in zip(varying, moving, strict=True) if moves])
        early, late = problem.subset(~is_late), problem.subset(is_late)
        held = _held_losses(small(early, main), early, late, small, columns[moving], ends[moving])
        held *= 1 + MARGIN * DAMPINGS
        without = main | set(columns[moving].tolist())
        options = [without, without - cycles] if cycles else [without]
        losses = [sum(loss.assess(small(early, each).outputs(late.X), late)[:2]) for each in options]
        if (1 + MARGIN) * min(losses) < held.min():
            dropped |= moving
            chosen = options[np.argmin(losses)]
            ignored = (ignored - (main - chosen)) | (chosen - main)
        else:
            dampings[moving] = DAMPINGS[held.argmin()]

    undated = _Trainer(loss, bins, recipe, rng)(problem, ignored) if dropped.any() else None
    slopes = np.zeros((len(columns), len(network.output_biases)))
    for index, column in enumerate(columns):
        if dampings[index] and not dropped[index]:
            slopes[index] = REACH * dampings[index] * _slope(network, problem, small, column, last[index])
        for each in filter(None, [network, undated]):
            rows = each.tables.reshape(len(each.tables), -1, UNITS)[:, bins.rows(column)]
            rows[:, 0], rows[:, -2] = rows[:, 1], rows[:, -3]
    return Forecast(columns, last, slopes, dropped, undated)


def _last(bins: Bins, column: int) -> int:
    """The position of a number's greatest training value. A far knot and the gap follow it."""
    return bins.first[column + 1] - bins.first[column] - 3


def _elapsed(bins: Bins, column: int, positions: np.ndarray | float) -> np.ndarray:
    """The dates at these positions, as shares of the training range."""
    knots = bins.knots[bins.rows(column)][1:-2]
    return np.interp(positions, np.arange(1, len(knots) + 1), (knots - knots[0]) / (knots[-1] - knots[0]))


def _slope(
    network: LookupNetwork, problem: Problem, trainer: _Trainer, column: int, end: float
) -> np.ndarray:
    """(k,): the least-squares slope of the partial dependence on a date up to `end`, per training range."""
    if end <= 1:
        return np.zeros(len(network.output_biases))
    chosen = trainer.rng.choice(len(problem.T), SLOPE_ROWS, p=problem.weights / problem.weights.sum())
    grid, rows = np.linspace(1, end, SLOPE_DATES), np.tile(problem.X[chosen], (SLOPE_DATES, 1))
    rows[:, column] = grid.repeat(SLOPE_ROWS)
    dependence = network.outputs(rows).reshape(SLOPE_DATES, SLOPE_ROWS, -1).mean(axis=1)
    return np.polyfit(_elapsed(trainer.bins, column, grid), dependence, 1)[0]


def _held_losses(
    network: LookupNetwork,
    early: Problem,
    late: Problem,
    trainer: _Trainer,
    columns: np.ndarray,
    ends: np.ndarray,
) -> np.ndarray:
    """The loss on the `late` rows for each of `DAMPINGS`, if these dates are held at their `ends`."""
    held, trends = late.X.copy(), np.zeros((len(late.T), len(network.output_biases)))
    for column, end in zip(columns, ends, strict=True):
        beyond = (held[:, column] > end) & (held[:, column] <= _last(trainer.bins, column))
        ahead = _elapsed(trainer.bins, column, held[beyond, column]) - _elapsed(trainer.bins, column, end)
        trends[beyond] += np.outer(ahead, _slope(network, early, trainer, column, end))
        held[beyond, column] = end
    outputs = network.outputs(held)
    return np.array([sum(trainer.loss.assess(outputs + each * trends, late)[:2]) for each in DAMPINGS])
