"""The lookup tables against the dense features that they stand for."""

import numpy as np
import pytest

from shallownets.fitting.adam_kernel import MOMENTUM
from shallownets.fitting.model import row_losses
from shallownets.fitting.tabular.basis import Basis
from shallownets.fitting.tabular.bins import REACH, Bins
from shallownets.fitting.tabular.member import _network
from shallownets.fitting.tabular.merge import PROBES, merged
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
    basis = Basis.fit(bins, positions, np.ones(ROWS), Recipe(), 4)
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
    state = np.zeros((4, (basis.first[-1] + 1 + outputs) * UNITS + outputs), np.float32)
    scales = np.zeros((4, basis.first[-1] + len(basis.first) - 1), np.float32)
    state[0], scales[0] = rng.normal(0, 0.3, state.shape[1]), rng.uniform(0.5, 1.5, scales.shape[1])
    return state, scales


def dense_outputs(parameters, scales, basis, features, outputs):
    count = features.shape[1]
    W = parameters[:-outputs].reshape(-1, UNITS)
    factors = scales[:count] * np.repeat(scales[count:], np.diff(basis.first))
    hidden = np.maximum(features * factors @ W[:count] + W[count], 0)
    return hidden @ W[count + 1 :].T + parameters[-outputs:]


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
    np.testing.assert_allclose(_network(state, scales, basis, 3).outputs(positions), expected, atol=1e-4)


def test_importances_equal_those_of_moving_each_feature(table):
    basis, positions, _ = table
    network, rows = _network(*random_parameters(basis, 2), basis, 2), positions[:50]
    for columns, found in zip([[0], [1, 2, 3], [4]], network.importances(rows, [1, 3, 1]), strict=True):
        moved = rows.copy()
        moved[:, columns] = np.roll(rows[:, columns], 1, axis=0)
        change = network.outputs(moved) - network.outputs(rows)
        assert found == pytest.approx(np.sqrt(np.square(change).sum() / 50), abs=1e-4)


@pytest.mark.parametrize("allowed", [(1e-12, 1e-12), (3e-4, 3e-4), (100, 3e-4), (100, 100)])
def test_merging_keeps_the_mean_output_to_within_what_is_allowed(table, allowed):
    basis, positions, _ = table
    networks = [_network(*random_parameters(basis, 2, seed), basis, 2) for seed in range(4)]
    probes = np.random.default_rng(0).permuted(positions[np.arange(PROBES) % ROWS], axis=0)
    found = merged(networks, probes, np.array(allowed))
    change = found.outputs(probes) - np.mean([each.outputs(probes) for each in networks], axis=0)
    assert (np.square(change).mean(axis=0) <= allowed).all()
    assert len(found.tables) in {1e-12: [4], 3e-4: [2, 3], 100: [1]}[min(allowed)]


def test_copies_of_a_network_merge_into_one(table):
    basis, positions, _ = table
    network = _network(*random_parameters(basis, 1), basis, 1)
    found = merged([network] * 3, positions, np.array([1e-3]))
    assert len(found.tables) == 1
    np.testing.assert_allclose(found.outputs(positions), network.outputs(positions), atol=0.01)


@pytest.mark.parametrize("widths", [(), (1,), (3,)])
def test_gradient_equals_finite_differences(table, widths):
    basis, positions, features = table
    rng, outputs = np.random.default_rng(2), sum(widths) or 2
    T = np.eye(3, dtype=np.float32)[rng.integers(3, size=ROWS), :outputs].copy()
    weights = rng.uniform(0.5, 2, ROWS).astype(np.float32)
    batches = rng.permutation(ROWS)[:200].reshape(2, 100)
    state, scales = random_parameters(basis, outputs)
    zero, data = np.float32(0), (positions, T, weights, np.array(widths, np.int64))
    settings = np.zeros(2, np.float32), zero, zero
    total = take_steps(state, scales, basis, *data, batches, *settings)

    def loss(point, rows):
        parameters, factors = np.split(point, [state.shape[1]])
        found = dense_outputs(parameters, factors, basis, features[rows], outputs)
        return row_losses(found, T[rows], widths) @ weights[rows] / 100

    point = np.append(state[0], scales[0]).astype(float)
    assert total / 100 == pytest.approx(sum(loss(point, rows) for rows in batches), rel=1e-4)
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
