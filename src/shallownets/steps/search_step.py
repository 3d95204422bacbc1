"""Choose USA's step among powers of ten, on the training objective of one tuning seed."""

from collections.abc import Callable, Iterator
from functools import cache

from shallownets.steps.recording import progress, save
from shallownets.steps.sampling import split_for
from shallownets.steps.train_slfn import fit_network
from shallownets.study.plan import Plan
from shallownets.study.records import Run

_FIRST_GRID = range(-5, 0)
_WIDEST = 15


def best_exponent(loss_at: Callable[[int], float]) -> int:
    """The grid widens while its best value is at an end. A tie goes to the smaller step."""
    low, high = _FIRST_GRID[0], _FIRST_GRID[-1]
    while True:
        best = min(range(low, high + 1), key=loss_at)
        if best == low > -_WIDEST:
            low -= 1
        elif best == high < _WIDEST:
            high += 1
        else:
            return best


def _search(plan: Plan, settings: Run, say: Callable[[str], None]) -> Iterator[Run]:
    split, trials = split_for(plan, settings), {}

    @cache
    def loss_at(exponent: int) -> float:
        trial = {**settings, "algorithm": "usa", "step": float(f"1e{exponent}")}
        fit, _ = fit_network(trial, split, plan.settings["seed"], say)
        trials[exponent] = {**trial, "loss": fit.loss[-1], "seconds": fit.seconds[-1], "status": fit.status}
        return float("inf") if fit.status == "diverged" else fit.loss[-1]

    best = best_exponent(loss_at)
    return ({**trials[exponent], "chosen": exponent == best} for exponent in sorted(trials))


def run(plan: Plan) -> None:
    say = progress(plan)
    save(plan, [trial for settings in plan.settings["runs"] for trial in _search(plan, settings, say)])
