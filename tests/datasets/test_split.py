import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from shallownets.datasets.split import Split, impute_and_scale, random_split
from shallownets.datasets.synthetic import g_samples, sinc_samples


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 40), min_size=2, max_size=5), st.integers(0, 99))
def test_a_stratified_split_keeps_every_row_and_each_class_s_share(counts, seed):
    y = np.repeat(np.arange(len(counts)), counts)
    split = random_split(np.arange(len(y))[:, None], y, np.random.default_rng(seed), 0.25, stratify=True)
    assert sorted([*split.X_train[:, 0], *split.X_test[:, 0]]) == list(range(len(y)))
    assert set(split.y_train) == set(y)
    assert np.abs(np.bincount(split.y_test, minlength=len(counts)) - np.array(counts) / 4).max() < 1


def test_imputation_and_scaling_learn_from_the_training_rows_alone():
    train, test = np.array([[0, 5], [2, 5], [np.nan, 5], [8, 5]]), np.array([[np.nan, 9], [80, 5]])
    split = impute_and_scale(Split(train, None, test, None))
    assert split.X_train.tolist() == [[-1, 0], [-0.5, 0], [-0.5, 0], [1, 0]]
    assert split.X_test.tolist() == [[-0.5, 0], [19, 0]]


def test_g_is_sampled_evenly_and_tested_between():
    split = g_samples(5, (-2, 2), "square")
    assert split.X_train.tolist() == [[x, x * x, -1] for x in range(-2, 3)]
    np.testing.assert_allclose(split.y_test, [x * math.cos(math.pi * x / 2) for x in (-1.5, -0.5, 0.5, 1.5)])


def test_sinc_s_noise_moves_only_the_training_targets():
    clean, noisy = (sinc_samples(np.random.default_rng(0), 500, noise) for noise in (0, 0.2))
    np.testing.assert_allclose(clean.y_train, [math.sin(x) / x for x in clean.X_train[:, 0]], atol=1e-14)
    assert 0.19 < np.abs(noisy.y_train - clean.y_train).max() <= 0.2
    np.testing.assert_array_equal(noisy.y_test, clean.y_test)
