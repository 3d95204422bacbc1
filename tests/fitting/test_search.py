"""The search's decisions, on made-up trials whose best settings are known, and its statistics."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import ttest_rel

from shallownets.fitting.model import Settings
from shallownets.fitting.search import Request, Search
from shallownets.fitting.validation import Trial, Validator, advantage
from shallownets.fitting.views import Views
from shallownets.problem import Problem
from shallownets.scaling import input_scalings

ROWS = 400


class Scripted:
    """A validator whose rows' losses are `losses(settings)`: a number, or one a row."""

    def __init__(self, losses, views=(), shape=(ROWS, 50), widths=(1,)):
        self.losses, self.tried = losses, []
        self.problem = self.held_out = Problem(
            np.broadcast_to(0.0, shape), np.zeros((ROWS, 1)), np.ones(ROWS), widths
        )
        self.views = SimpleNamespace(offers=lambda name: name in views, X=self.problem.X)

    def view(self, name):
        return self.problem

    def trial(self, settings, rival=None):
        self.tried.append(settings)
        losses = np.ones(ROWS) * self.losses(settings)
        return Trial(settings, losses.mean(), losses, 1.0, None, None)


def chosen(validator, **request):
    return Search(validator, Request(10, **request)).tune().settings


def network_loss(loss):
    return lambda settings: 9 if settings.solver == "linear" else loss(settings)


@pytest.mark.parametrize("best", [4.0**-5, 1, 4.0**3])
def test_the_penalty_walks_to_the_minimum(best):
    validator = Scripted(network_loss(lambda settings: 0.2 + 0.002 * np.log(settings.alpha / best) ** 2))
    assert chosen(validator).alpha == pytest.approx(best)


def test_gains_too_small_to_matter_end_the_walk():
    assert chosen(Scripted(network_loss(lambda settings: 0.2 + 1e-6 * np.log(settings.alpha)))).alpha == 1


def test_a_first_loss_of_zero_ends_the_search():
    validator = Scripted(lambda settings: 0.0)
    assert [chosen(validator)] == validator.tried


def test_what_the_user_sets_is_never_varied():
    validator = Scripted(lambda settings: 0.5, views=("reduced", "robust", "whitened"))
    chosen(validator, activation="logistic", alpha=3.0, max_iter=7)
    assert {(s.solver, s.activation, s.alpha, s.max_iter) for s in validator.tried} == {
        ("adam", "logistic", 3, 7)
    }
    assert {settings.view for settings in validator.tried} == {"reduced", "scaled", "robust", "whitened"}


@pytest.mark.parametrize(("rows_helped", "solver"), [(1, "linear"), (100, "adam")])
def test_a_network_must_beat_the_linear_model_on_more_than_one_row(rows_helped, solver):
    gain = 20 / rows_helped * (np.arange(ROWS) < rows_helped)
    validator = Scripted(lambda settings: 0.5 + (gain if settings.solver == "linear" else 0.001))
    assert chosen(validator).solver == solver


@pytest.mark.parametrize(
    ("shape", "loss", "searched"),
    [((60_000, 784), 0.03, False), ((60_000, 784), 0.14, True), ((600, 78), 0.03, True)],
)
def test_a_search_is_skipped_only_where_it_is_costly_and_has_little_to_gain(shape, loss, searched):
    validator = Scripted(lambda settings: loss, views=("reduced",), shape=shape)
    chosen(validator)
    assert (len(validator.tried) > 1) == searched


def test_a_reduction_that_underfits_gives_way_to_all_columns_and_a_longer_run():
    def loss(settings):
        return (
            0.14
            - 0.005 * (settings.view == "scaled")
            - 0.005 * (settings.budget > 1)
            + 0.01 * (not settings.noise)
        )

    settings = chosen(Scripted(network_loss(loss), views=("reduced",), shape=(60_000, 784)))
    assert (settings.view, settings.noise > 0, settings.budget > 1) == ("scaled", True, True)


def test_a_target_that_looks_like_noise_gets_a_long_run_with_a_weak_penalty():
    def loss(settings):
        return 0.1 if settings.budget > 1 and settings.alpha < 0.1 else 1 + 0.1 / (1 + settings.alpha)

    assert loss(chosen(Scripted(network_loss(loss)))) == 0.1


@pytest.mark.parametrize(("loss", "solver"), [(0.05, "lm"), (0.5, "adam")])
def test_levenberg_marquardt_is_tried_on_nearly_exact_targets(loss, solver):
    validator = Scripted(
        network_loss(lambda s: 1e-7 if s.solver == "lm" else loss), shape=(ROWS, 2), widths=()
    )
    assert chosen(validator).solver == solver


def test_the_advantage_is_the_paired_t_statistic_for_small_gains():
    losses, rival = np.random.default_rng(0).random((2, ROWS))
    rows = Problem(None, np.zeros((ROWS, 1)), np.ones(ROWS))
    assert advantage(losses, rival, rows) == pytest.approx(ttest_rel(rival, losses).statistic, rel=0.01)
    counted = replace(rows, weights=np.full(ROWS, 4.0), counts=np.full(ROWS, 4))
    assert advantage(losses, rival, counted) == pytest.approx(2 * advantage(losses, rival, rows))


def validator_for(labels):
    X = np.random.default_rng(0).standard_normal((len(labels), 2))
    return Validator(Problem(X, 1.0 * labels[:, None], np.ones(len(X)), (1,)), Views(X, input_scalings(X)), 0)


@pytest.mark.parametrize(("positives", "least_scored"), [(5, 5), (100, 100), (2500, 400)])
def test_folds_score_enough_of_the_rarer_class_and_no_row_twice(positives, least_scored):
    validator = validator_for(np.arange(5000) < positives)
    assert validator.held_out.T.sum() >= least_scored
    assert sum(validator.folds).max() == 1
    training, held_out = validator.split("scaled", validator.folds[0])
    assert (
        len(np.unique(np.vstack([training.X, held_out.X]), axis=0))
        == len(training.X) + len(held_out.X)
        == 5000
    )


def test_a_trial_that_diverges_loses():
    validator, settings = validator_for(np.arange(100) < 50), Settings("adam", 4, "relu", 1.0, max_iter=2)
    rival = validator.trial(settings)
    assert validator.trial(replace(settings, learning_rate=1e6), rival) is rival
