"""The lookup tables against the dense features that they stand for."""

import numpy as np
import pytest
from scipy.special import huber

from shallownets.fitting.adam_kernel import MOMENTUM
from shallownets.fitting.model import row_losses
from shallownets.fitting.problem import Problem
from shallownets.fitting.tabular.basis import Basis, row_shares
from shallownets.fitting.tabular.bins import REACH, Bins
from shallownets.fitting.tabular.contributions import contributions
from shallownets.fitting.tabular.losses import HUBER_LIMIT, QUANTILE_WEIGHT, Loss
from shallownets.fitting.tabular.member import current_network
from shallownets.fitting.tabular.merge import merged
from shallownets.fitting.tabular.recipe import Recipe
from shallownets.fitting.tabular.rows import UNITS
from shallownets.fitting.tabular.steps import take_steps

ROWS = 600  # more than a block of either kernel


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    numbers = np.column_stack([rng.lognormal(size=ROWS), rng.integers(3, size=ROWS), np.full(ROWS, 7.0)])
    numbers[::7, 0] = np.nan
    codes = np.column_stack([rng.integers(-1, 4, ROWS), rng.integers(200, size=ROWS)])
    bins = Bins.fit(numbers, [4, 200], 6)
    positions = bins.positions(numbers, codes)
    basis = Basis.fit(bins, row_shares(bins, positions, np.ones(ROWS)), ROWS, Recipe(), Recipe.styles[1], ())
    features = np.zeros((ROWS, bins.first[-1]))
    for column, values in enumerate(numbers.T):
        rows, known = bins.rows(column), ~np.isnan(values)
        knots = 2 * bins.knots[rows][:-1]
        features[known, rows.start] = np.interp(values[known], knots, basis.line[rows][:-1])
        for knot in range(2, len(knots) - 1):
            ramp = np.interp(values[known], knots[knot - 1 : knot + 1], [0, 1])
            features[known, rows.start + knot] = ramp - ramp.mean()
        features[:, rows.stop - 1] = ~known
    for start, levels in zip(bins.first[3:], codes.T, strict=False):
        features[np.arange(ROWS), start + 1 + levels] = 1
    return basis, positions, features * basis.amplitude


def random_parameters(basis, outputs, seed=1):
    rng = np.random.default_rng(seed)
    state = np.zeros((4, (basis.first[-1] + 1 + 2 * outputs) * UNITS + outputs), np.float32)
    scales = np.zeros((4, basis.first[-1] + len(basis.first) - 1), np.float32)
    state[0], scales[0] = rng.normal(0, 0.3, state.shape[1]), rng.uniform(0.5, 1.5, scales.shape[1])
    return state, scales


def dense_head(Z, layer, biases):
    hidden, gates = np.maximum(Z, 0), np.roll(Z, UNITS // 2, axis=-1).clip(-1, 1)
    plain, gated = layer.reshape(2, -1, UNITS)
    return hidden @ plain.T + hidden * gates @ gated.T + biases


def dense_outputs(parameters, scales, basis, features, outputs):
    count = features.shape[1]
    W = parameters[:-outputs].reshape(-1, UNITS)
    factors = scales[:count] * np.repeat(scales[count:], np.diff(basis.first))
    return dense_head(features * factors @ W[:count] + W[count], W[count + 1 :], parameters[-outputs:])


def test_positions_interpolate_between_quantiles_and_stop_at_the_far_knots():
    bins = Bins.fit(np.arange(101.0)[:, None] ** 2, [], 4)
    knots = [-REACH * 1e4, 0, 25**2, 50**2, 75**2, 100**2, (1 + REACH) * 1e4]
    values = np.append(np.random.default_rng(0).uniform(-2e4, 2e4, 600), [*knots, -1e308, 1e308, np.nan])
    expected = np.nan_to_num(np.interp(values, knots, range(7)), nan=7)
    found = bins.positions(values[:, None], np.empty((len(values), 0), int))
    np.testing.assert_allclose(found[:, 0], expected, atol=1e-6)


def test_lookup_network_equals_the_dense_one(table):
    basis, positions, features = table
    state, scales = random_parameters(basis, 3)
    expected = dense_outputs(state[0], scales[0], basis, features, 3)
    np.testing.assert_allclose(
        current_network(state, scales, basis, 3).outputs(positions), expected, atol=1e-4
    )


def test_importances_equal_those_of_moving_each_feature(table):
    basis, positions, _ = table
    network, rows = current_network(*random_parameters(basis, 2), basis, 2), positions[:50]
    for columns, found in zip([[0], [1, 2, 3], [4]], network.importances(rows, [1, 3, 1]), strict=True):
        moved = rows.copy()
        moved[:, columns] = np.roll(rows[:, columns], 1, axis=0)
        change = network.outputs(moved) - network.outputs(rows)
        assert found == pytest.approx(np.sqrt(np.square(change).sum() / 50), abs=1e-4)


@pytest.mark.parametrize("allowed", [(1e-12, 1e-12), (0.015, 0.015), (1e4, 0.015), (1e4, 1e4)])
def test_merging_keeps_the_summed_output_to_within_what_is_allowed(table, allowed):
    basis, positions, _ = table
    networks = [current_network(*random_parameters(basis, 2, seed), basis, 2) for seed in range(4)]
    probes = np.random.default_rng(0).permuted(positions[np.arange(4096) % ROWS], axis=0)
    found = merged(networks, probes, np.array(allowed))
    change = found.outputs(probes) - np.sum([each.outputs(probes) for each in networks], axis=0)
    assert (np.square(change).mean(axis=0) <= allowed).all()
    assert len(found.tables) in {1e-12: [4], 0.015: [2, 3], 1e4: [1]}[min(allowed)]


def test_units_that_are_barely_active_on_the_probes_do_no_harm_on_other_rows(table):
    basis, positions, _ = table
    networks = [current_network(*random_parameters(basis, 1, seed), basis, 1) for seed in range(6)]
    probes, others = positions[:300], positions[300:]
    for network in networks:
        rows, places = network.tables.reshape(-1, UNITS), probes + basis.first[:-1]
        for unit in range(UNITS // 4):
            summed = np.interp(places, np.arange(len(rows)), rows[:, unit]).sum(axis=1)
            rows[-1, unit] = 1e-3 - summed.max()
    change = merged(networks, probes, np.array([1e4])).outputs(others)
    change -= np.sum([each.outputs(others) for each in networks], axis=0)
    assert np.abs(change).max() < 3


def test_copies_of_a_network_merge_into_one(table):
    basis, positions, _ = table
    network = current_network(*random_parameters(basis, 1), basis, 1)
    found = merged([network] * 3, positions, np.array([0.05]))
    assert len(found.tables) == 1
    np.testing.assert_allclose(found.outputs(positions), 3 * network.outputs(positions), atol=0.2)


def test_contributions_equal_a_numerical_integral_of_the_gradient(table):
    basis, positions, features = table
    state, scales = random_parameters(basis, 1)
    state[0] *= 2  # so that many gates saturate on the way
    network, count = current_network(state, scales, basis, 1), features.shape[1]
    W = state[0, :-1].reshape(-1, UNITS).astype(float)
    features = features * scales[0, :count] * np.repeat(scales[0, count:], np.diff(basis.first))
    start, times = features.mean(axis=0) @ W[:count] + W[count], (np.arange(4000) + 0.5)[:, None] / 4000

    def output(Z):
        return dense_head(Z, W[count + 1 :], state[0, -1])

    found = contributions(network, basis.share, positions)
    np.testing.assert_allclose(found.sum(axis=1), network.outputs(positions)[:, 0], atol=1e-4)
    for row in (0, 1, ROWS - 1):
        changes = np.add.reduceat(
            (features[row] - features.mean(axis=0))[:, None] * W[:count], basis.first[:-1]
        )
        path = start + times * changes.sum(axis=0)
        expected = [np.mean(output(path + 1e-6 * each) - output(path)) / 1e-6 for each in changes]
        np.testing.assert_allclose(found[row], [*expected, *output(start)], atol=3e-3)


def pinball(Y, T, levels):
    return np.maximum((T - Y) * levels, (Y - T) * (1 - np.array(levels))).mean(axis=1)


# Each has the loss, the targets' columns and `widths`, and a row's loss up to a constant.
HALVES, LEVELS = np.full(2, 0.5), (0.2, 0.9)
LOSSES = {
    "two classes": (Loss("log_loss", np.ones(1)), 1, (1,), lambda Y, T: row_losses(Y, T, (1,))),
    "three classes": (Loss("log_loss", np.ones(3)), 3, (3,), lambda Y, T: row_losses(Y, T, (3,))),
    "squared": (Loss("squared_error", HALVES), 2, (), lambda Y, T: np.square(Y - T).sum(axis=1) / 2),
    "Huber": (
        Loss("squared_error", HALVES, robust=True),
        2,
        (),
        lambda Y, T: huber(HUBER_LIMIT / 2, Y - T).sum(axis=1),
    ),
    "absolute": (Loss("absolute_error", HALVES), 2, (), lambda Y, T: np.abs(Y - T).sum(axis=1) / 2),
    "gamma": (
        Loss("gamma", HALVES, spreads=HALVES),
        2,
        (),
        lambda Y, T: 4 * (T / np.exp(Y / 2) + Y / 2).sum(axis=1),
    ),
    "Poisson with quantiles": (
        Loss("poisson", HALVES[:1], LEVELS, HALVES[:1]),
        1,
        (),
        lambda Y, T: (
            4 * (np.exp(Y / 2) - T * Y / 2)[:, 0]
            + QUANTILE_WEIGHT / 2 * pinball(Y[:, 1:], 2 * (T - 1), LEVELS)
        ),
    ),
}


@pytest.mark.parametrize("name", LOSSES)
def test_gradient_equals_finite_differences(table, name):
    (basis, positions, features), (chosen, targets, widths, formula) = table, LOSSES[name]
    rng, outputs = np.random.default_rng(2), targets + len(chosen.levels)
    T = np.eye(3)[rng.integers(3, size=ROWS), :targets] if widths else rng.gamma(2, size=(ROWS, targets))
    T, weights = T.astype(np.float32, order="C"), rng.uniform(0.5, 2, ROWS).astype(np.float32)
    batches = rng.permutation(ROWS)[:200].reshape(2, 100)
    state, scales = random_parameters(basis, outputs)
    zero, data = np.float32(0), (positions, T, weights, chosen.objective(widths, np.ones(outputs)))
    take_steps(state, scales, basis, *data, batches, np.zeros(2, np.float32), zero, zero)

    def loss(point, rows):
        parameters, factors = np.split(point, [state.shape[1]])
        found = dense_outputs(parameters, factors, basis, features[rows], outputs)
        return formula(found, T[rows]) @ weights[rows] / 100

    # Checkpoints are scored by the same loss.
    guesses, rows = rng.normal(size=(2, ROWS, outputs)), Problem(None, T, weights.astype(float), widths)
    scored = [
        sum(chosen.assess(each, rows)[:2]) - np.average(formula(each, T), weights=weights) for each in guesses
    ]
    assert scored[0] == pytest.approx(scored[1], abs=1e-6)

    point = np.append(state[0], scales[0]).astype(float)
    # The rate is 0, so the first moment is a known mix of the two gradients, but for the levels: theirs
    # decays only in the batches that hold them.
    moment = np.append(state[2], scales[2]) / (1 - MOMENTUM)
    decay = np.full(len(point), MOMENTUM)
    absent = np.flatnonzero(~features[batches[1]].any(axis=0))
    decay[: basis.first[-1] * UNITS].reshape(-1, UNITS)[absent[absent >= basis.first[basis.n_numbers]]] = 1
    for direction in rng.standard_normal((5, len(point))):
        slopes = [
            (loss(point + 1e-8 * step, rows) - loss(point - 1e-8 * step, rows)) / 2e-8
            for step, rows in zip([decay * direction, direction], batches, strict=True)
        ]
        assert moment @ direction == pytest.approx(sum(slopes), rel=3e-4, abs=1e-3)
