"""The estimators' solvers by name, and the loop that runs one."""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from shallownets.common.status import Status
from shallownets.fitting.adam import adam, plan
from shallownets.fitting.lbfgs import lbfgs
from shallownets.fitting.levenberg_marquardt import levenberg_marquardt
from shallownets.fitting.linear import linear
from shallownets.fitting.model import Iterations, Network, Settings, mean_loss
from shallownets.fitting.problem import Problem
from shallownets.fitting.projected import conjugate_gradients, fixed_steps
from shallownets.slfn.threads import one_blas_thread

SOLVERS: dict[str, Callable[[Problem, Settings, np.random.Generator], Iterations]] = {
    "usa": fixed_steps,
    "cg": conjugate_gradients,
    "lbfgs": lbfgs,
    "lm": levenberg_marquardt,
    "adam": adam,
    "linear": linear,
}
PATIENCE = 10


class TrainingResult(NamedTuple):
    """The training loss after each iteration, and the loss on the watched rows if there were any."""

    network: Network
    losses: list[float]
    watched_losses: list[float]
    status: Status


def work(problem: Problem, width: float, dense: bool, settings: Settings) -> float:
    """Roughly what a run on `width` entries a row costs. A unit is Adam's work for one weight and one row."""
    (n_rows, outputs), units = problem.T.shape, settings.n_hidden
    entries = width if dense else 10 * width  # Sparse products are that much slower.
    if settings.solver == "adam":
        return prod(plan(n_rows, dense, settings)) * units * (entries + outputs + 30)
    if settings.solver == "lm":
        weights = (width + 2) * units
        iteration = (n_rows + weights / 2) * weights**2 / 2
    elif settings.solver == "linear":
        iteration = n_rows * (entries * (30 + 3 * outputs) + 500 * outputs)
    else:
        iteration = 3 * n_rows * units * (entries + units)
    return (settings.max_iter or 50) * iteration


@one_blas_thread()
@np.errstate(over="ignore", invalid="ignore")
def run(
    problem: Problem, settings: Settings, seed: int, watched: Problem | None = None, label: str = ""
) -> TrainingResult:
    """Train a network. A `label` asks for a progress bar.

    With `watched` rows, stop once their loss has not fallen for ten iterations, and return the best network.
    """
    iterations = SOLVERS[settings.solver](problem, settings, np.random.default_rng(seed))
    losses: list[float] = []
    watched_losses: list[float] = []
    status: Status = "converged"
    bar = tqdm(desc=label, total=settings.max_iter) if label else None
    best = 0
    while len(losses) - best <= PATIENCE:
        try:
            network, loss = next(iterations)
        except StopIteration as stop:
            status = stop.value
            break
        losses.append(float(loss))
        if watched is not None:
            watched_losses.append(mean_loss(network.outputs(watched.X), watched))
        if watched is None or len(losses) == 1 or watched_losses[-1] < watched_losses[best]:
            best, kept = len(losses) - 1, network
        if bar is not None:
            bar.set_postfix(loss=f"{loss:.4g}", refresh=False)
            bar.update()
    iterations.close()
    if bar is not None:
        bar.close()
    return TrainingResult(kept, losses, watched_losses, status)
