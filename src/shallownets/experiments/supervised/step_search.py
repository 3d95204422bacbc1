"""Choosing a fixed step, among half powers of ten, on the training objective alone."""

import math
from collections.abc import Callable

import numpy as np

from shallownets.experiments.supervised.fits import Fitted, fit_solver
from shallownets.experiments.supervised.sample import sample_for
from shallownets.experiments.supervised.specs import StepSearch
from shallownets.jobs.batch import Trained
from shallownets.jobs.inputs import Inputs
from shallownets.runs.run import Run

FIRST_STEP = 0.01
_WIDEST = 30  # half powers of ten
_FLAT = 1.05  # Losses within this factor do not show which way to go.


class StepTrial(Run, frozen=True):
    chosen: bool


def best_step(loss_at: Callable[[float], float], first: float = FIRST_STEP) -> float:
    """The grid grows until both neighbours of its best are known. A tie goes to the smaller step.

    It also strides upwards across a flat stretch, which is where steps are too small to do anything.
    """
    losses: dict[int, float] = {}
    centre = round(2 * math.log10(first))
    wanted = [centre - 1, centre, centre + 1]
    while wanted:
        losses |= {place: loss_at(_step(place)) for place in wanted}
        high, best = max(losses), min(sorted(losses), key=losses.__getitem__)
        if losses[high] < _FLAT * losses[best] and high < _WIDEST:
            is_flat = max(losses.values()) < _FLAT * losses[best]
            wanted = [high + (3 if is_flat else 1)]
        else:
            wanted = [
                place for place in (best - 1, best + 1) if place not in losses and abs(place) <= _WIDEST
            ]
    return _step(best)


def _step(place: int) -> float:
    return float(f"{10 ** (place / 2):.3g}")


def loss_of(fits: list[Fitted]) -> float:
    """The geometric mean of the final objective. A step must diverge on none."""
    if any(fit.status == "diverged" for fit in fits):
        return math.inf
    with np.errstate(divide="ignore"):
        return float(np.exp(np.mean(np.log([fit.loss for fit in fits]))))


def search_step(search: StepSearch, seed: int, inputs: Inputs) -> Trained:
    """One step for all of a paper's runs at one size, from seeds that no scored run has."""
    training, learner = search.training, search.training.learner
    folder = next(iter(inputs.data()), None)
    samples = [sample_for(training.data, seed + index, folder) for index in range(search.tuning_seeds)]
    trials: dict[float, list[Fitted]] = {}

    def loss_at(step: float) -> float:
        trials[step] = [fit_solver(learner, learner.params | {"step": step}, sample) for sample in samples]
        return loss_of(trials[step])

    best = best_step(loss_at)
    return Trained(
        [
            StepTrial(
                experiment=training.experiment,
                kind=training.kind,
                variation=training.variation,
                algorithm=learner.algorithm,
                n_hidden=learner.params["n_hidden"],
                seed=seed,
                step=step,
                loss=loss_of(fits),
                solves=sum(fit.solves or 0 for fit in fits),
                gradients=sum(fit.gradients or 0 for fit in fits),
                seconds=sum(fit.seconds for fit in fits),
                cpu_seconds=sum(fit.cpu_seconds for fit in fits),
                status="diverged" if math.isinf(loss_of(fits)) else fits[0].status,
                chosen=step == best,
            )
            for step, fits in sorted(trials.items())
        ]
    )
