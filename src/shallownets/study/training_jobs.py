"""The jobs that train, expanded from the config. Each gets only the settings that it uses."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from shallownets.study import costs, paths
from shallownets.study.config import PAPER_EXPERIMENTS, Config
from shallownets.study.data_jobs import Source
from shallownets.study.jobs import Job
from shallownets.study.names import variation_name
from shallownets.study.records import BASELINE

# Past any seed that `seeds` can reach, so that the step search never sees a scored run's data.
TUNING_SEED = 1_000_000

_PISIGMA_KEYS = "n_units samples lam eta epochs tol interval encoding activation init_range smoothing".split()
_DATA_KEYS = "dataset label substitute task samples noise test_share input_scale".split()
_SLFN_KEYS = "iterations ridge init_range".split()


def _variations(settings: Config) -> Iterator[Config]:
    """One change to the protocol at a time."""
    for key, values in settings["sensitivity"].items():
        for value in values:
            if value != settings.get(key):
                yield {"variation": variation_name(key, value), key: value}


def pisigma_jobs(config: Config) -> Iterator[Job]:
    settings = config["experiments"]["pisigma"]
    base = {"variation": BASELINE, **{key: settings[key] for key in _PISIGMA_KEYS}}
    penalties = dict.fromkeys(settings["penalties"] + settings["controls"])
    changes = list(_variations(settings))
    varied = [{**base, **change, "penalty": penalty} for change in [{}, *changes] for penalty in penalties]

    def job(step: str, pattern: str, kind: str, seed: int, runs: list[Config], cost: costs.Cost) -> Job:
        output = pattern.format(name=config["name"], seed=seed, **runs[0])
        return Job(
            step, [output], {"kind": kind, "experiment": "pisigma", "seed": seed, "runs": runs}, cost=cost
        )

    for seed in range(config["seeds"]):
        for penalty in settings["penalties"]:
            runs = [{**base, "penalty": penalty}]
            yield job("train_pisigma", paths.PISIGMA_RUN, "protocol", seed, runs, costs.of_pisigma(base))
        if changes:
            cost = costs.in_turn(map(costs.of_pisigma, varied))
            yield job("train_pisigma", paths.PISIGMA_SENSITIVITY, "sensitivity", seed, varied, cost)
        if settings["pruning"]:
            runs = [{"problem": problem} for problem in settings["pruning"]]
            yield job("trace_pruning", paths.PRUNING, "pruning", seed, runs, costs.Cost(seconds=30))


def slfn_jobs(config: Config, experiment: str, source: Source) -> Iterator[Job]:
    settings = config["experiments"][experiment]
    data = {key: settings[key] for key in _DATA_KEYS if key in settings}
    data |= {"rescale": source.rescale, "test_rows": source.test_rows, "variation": BASELINE}
    base = {**data, **{key: settings[key] for key in _SLFN_KEYS}, "n_hidden": min(settings["n_hidden"])}

    def job(step: str, pattern: str, kind: str, runs: list[Config], needs: list[Job], **where: Any) -> Job:
        output = pattern.format(name=config["name"], experiment=experiment, **{**runs[0], **where})
        repeats = 8 if kind == "step_search" else 1
        cost = costs.in_turn(costs.of_slfn(source.shape, run) for run in runs * repeats)
        plan = {"kind": kind, "experiment": experiment, "seed": where.get("seed", TUNING_SEED), "runs": runs}
        return Job(step, [output], plan, source.jobs + needs, cost=cost)

    def with_algorithm(run: Config, algorithm: str) -> Config:
        return {**run, "algorithm": algorithm, **({"step": settings["step"]} if algorithm == "usa" else {})}

    changes = list(_variations(settings))
    compared = dict.fromkeys(settings["algorithms"] + settings["controls"])
    varied = [
        with_algorithm({**base, **change, "control": algorithm not in settings["algorithms"]}, algorithm)
        for change, algorithm in product([{}, *changes], compared)
        if algorithm == "usa" or "step_factor" not in change
    ]
    # Each other variation changes the problem, so USA gets a step of its own there.
    to_search = {
        "protocol": [base],
        "sensitivity": [{**base, **c} for c in changes if "step_factor" not in c],
    }
    searches = [
        job("search_step", paths.STEP_SEARCH, "step_search", runs, [], purpose=purpose)
        for purpose, runs in to_search.items()
        if runs and settings["step"] is None and "usa" in compared
    ]
    yield from searches

    sizes = sorted({*settings["n_hidden"], *settings["extra_hidden"]})
    for seed in range(config["seeds"]):
        for algorithm, n_hidden in product(settings["algorithms"], sizes):
            runs = [with_algorithm({**base, "n_hidden": n_hidden}, algorithm)]
            needs = searches[:1] if algorithm == "usa" else []
            yield job("train_slfn", paths.SLFN_RUN, "protocol", runs, needs, seed=seed)
        if experiment not in PAPER_EXPERIMENTS:
            yield job("train_linear", paths.LINEAR_RUN, "protocol", [data], [], seed=seed)
        if changes:
            yield job("train_slfn", paths.SLFN_SENSITIVITY, "sensitivity", varied, searches, seed=seed)
        for solver in settings["improved"]:
            # The prefix keeps the estimators' cg apart from the paper's, in the table that has both.
            named = {**data, "algorithm": f"estimator_{solver}", "solver": solver}
            runs = [{**named, "n_hidden": n_hidden} for n_hidden in settings["n_hidden"]]
            yield job("train_improved", paths.IMPROVED_RUN, "improved", runs, [], solver=solver, seed=seed)
