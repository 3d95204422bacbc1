"""The search's decisions, on made-up trials whose best settings are known, and its statistics."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import ttest_rel

from shallownets.fitting.model import Settings
from shallownets.fitting.problem import Problem
from shallownets.fitting.search import FREE_WORK, SEARCH_RUNS, Request, Search
from shallownets.fitting.solvers import work
from shallownets.fitting.transforms import InputTransforms
from shallownets.fitting.validation import Trial, Validator, advantage
from shallownets.scaling import input_scalings

ROWS = 400


class Scripted:
    """A validator whose rows' losses are `losses(settings)`: a number, or one a row."""

    def __init__(self, losses, transforms=(), shape=(ROWS, 50), widths=(1,)):
        self.losses, self.tried = losses, []
        self.problem = Problem(None, np.zeros((shape[0], sum(widths) or 1)), np.ones(shape[0]), widths)
        self.held_out, self.folds = Problem(None, np.zeros((ROWS, 1)), np.ones(ROWS), widths), [None]
        self.transforms = SimpleNamespace(
            offers=lambda name: name in transforms,
            width=lambda name: (shape[1] // 7 if name == "reduced" else shape[1], True),
        )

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
    validator = Scripted(lambda settings: 0.5, transforms=("reduced", "robust", "whitened"))
    chosen(validator, activation="logistic", alpha=3.0, max_iter=7)
    assert {(s.solver, s.activation, s.alpha, s.max_iter) for s in validator.tried} == {
        ("adam", "logistic", 3, 7)
    }
    assert {settings.transform for settings in validator.tried} == {"reduced", "scaled", "robust", "whitened"}


@pytest.mark.parametrize(("rows_helped", "solver"), [(1, "linear"), (100, "adam")])
def test_a_network_must_beat_the_linear_model_on_more_than_one_row(rows_helped, solver):
    gain = 20 / rows_helped * (np.arange(ROWS) < rows_helped)
    validator = Scripted(lambda settings: 0.5 + (gain if settings.solver == "linear" else 0.001))
    assert chosen(validator).solver == solver


@pytest.mark.parametrize(("loss", "searched"), [(0.02, False), (0.14, False), (0.9, True)])
def test_images_take_one_run_unless_their_principal_components_explain_little(loss, searched):
    validator = Scripted(lambda settings: loss, transforms=("reduced",), shape=(60_000, 784), widths=(10,))
    Search(validator, Request(256)).tune()
    assert (len(validator.tried) > 1) == searched


@pytest.mark.parametrize("shape", [(400, 5), (20_000, 50), (60_000, 784), (10**6, 200)])
@pytest.mark.parametrize("first_loss", [0.01, 0.3, 1])
def test_a_search_that_keeps_gaining_ends_within_its_budget(shape, first_loss):
    validator = Scripted(lambda settings: first_loss * 0.9 ** len(validator.tried), shape=shape)
    Search(validator, Request(100, "adam")).tune()
    costs = [work(validator.problem, shape[1], True, settings) for settings in validator.tried]
    full = work(validator.problem, shape[1], True, Settings("adam", 100, "relu", 1))
    assert sum(costs[1:]) <= FREE_WORK + SEARCH_RUNS * full
    assert len(costs) > 1 or first_loss < 1


def test_a_target_that_looks_like_noise_gets_a_long_run_with_a_weak_penalty():
    def loss(settings):
        return 0.1 if settings.length > 1 and settings.alpha < 0.1 else 1 + 0.1 / (1 + settings.alpha)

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
    return Validator(
        Problem(X, 1.0 * labels[:, None], np.ones(len(X)), (1,)), InputTransforms(X, input_scalings(X)), 0
    )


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
