import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from shallownets.datasets.split import at_random, by_group, by_order, in_folds
from shallownets.datasets.synthetic import g_samples, sinc_samples


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 40), min_size=2, max_size=5), st.integers(0, 99))
def test_a_stratified_split_keeps_every_row_and_each_class_s_share(counts, seed):
    y = np.repeat(np.arange(len(counts)), counts)
    train, test = at_random(y, np.random.default_rng(seed), 0.25, stratify=True)
    assert sorted([*train, *test]) == list(range(len(y)))
    assert set(y[train]) == set(y)
    assert np.abs(np.bincount(y[test], minlength=len(counts)) - np.array(counts) / 4).max() < 1


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.integers(0, 8), min_size=6, max_size=60).filter(lambda each: len(set(each)) > 2),
    st.integers(0, 9),
)
def test_a_group_stays_on_one_side_and_the_last_rows_come_last(values, seed):
    values, rng = np.array(values), np.random.default_rng(seed)
    folds = in_folds(values, values, rng, 3, stratify=False)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(values)))
    for train, test in [by_group(values, rng, 0.25), by_order(values, 0.25), *folds]:
        assert sorted([*train, *test]) == list(range(len(values)))
        assert len(train) and len(test)
        assert not set(values[train]) & set(values[test])
    train, test = by_order(values, 0.25)
    assert values[train].max() < values[test].min()


def test_g_is_sampled_evenly_and_tested_between():
    split = g_samples(5, (-2, 2), "square")
    assert split.X_train.tolist() == [[x, x * x, -1] for x in range(-2, 3)]
    np.testing.assert_allclose(split.y_test, [x * math.cos(math.pi * x / 2) for x in (-1.5, -0.5, 0.5, 1.5)])


def test_sinc_s_noise_moves_only_the_training_targets():
    clean, noisy = (sinc_samples(np.random.default_rng(0), 500, noise) for noise in (0, 0.2))
    np.testing.assert_allclose(clean.y_train, [math.sin(x) / x for x in clean.X_train[:, 0]], atol=1e-14)
    assert 0.19 < np.abs(noisy.y_train - clean.y_train).max() <= 0.2
    np.testing.assert_array_equal(noisy.y_test, clean.y_test)
