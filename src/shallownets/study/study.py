"""Every job of one config, and the answers that the rules need about them."""

from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import psutil

from shallownets.common.errors import InputError
from shallownets.experiments.methods import all_methods
from shallownets.experiments.suite import Plan, PlanContext
from shallownets.jobs.job import Job, JobSpec
from shallownets.runs.run import Task
from shallownets.study.config import Config, suite_of, suites
from shallownets.study.outputs import Outputs, listings

_JUDGING = {"claims": "judge_claims", "hypotheses": "judge_hypotheses", "sensitivity": "judge_variations"}


def _plans(config: Config, origin: Path) -> list[Plan]:
    plans: list[Plan] = []
    context = PlanContext(
        name=config.name,
        seeds=config.seeds,
        first_seed=config.first_seed,
        rules=config.claims,
        methods=all_methods(config.methods),
        styles={name: style for suite in suites().values() for name, style in suite.styles.items()},
        hypotheses=config.hypotheses,
        experiments=config.experiments,
        origin=origin,
        mnist_dir=config.mnist_dir,
        mnist_urls=config.mnist_urls,
        earlier=plans,
    )
    for suite in suites().values():
        own = {name: each for name, each in config.experiments.items() if suite_of(name) is suite}
        plans.append(suite.plan(context, own))
    return plans


def upstream(jobs: Iterable[Job]) -> list[Job]:
    """These jobs and all that they need, each once."""
    found, waiting = {}, list(jobs)
    while waiting:
        if (job := waiting.pop()).receipt not in found:
            found[job.receipt] = job
            waiting += job.needs
    return list(found.values())


class Study:
    """It depends on the config, the sources and the user's CSVs, and on no output."""

    def __init__(self, config: Config, origin: Path) -> None:
        self.config, self.origin = config, origin
        plans, outputs = _plans(config, origin), Outputs(config)
        self.folder = outputs.folder
        self.checks = [check for plan in plans for check in plan.checks]
        self.exhibits = outputs.exhibits(
            [*(each for plan in plans for each in plan.exhibits), *listings(plans)]
        )
        made = [
            *self.exhibits,
            *outputs.verdicts(
                "judge_claims",
                [p.claims for p in plans],
                "claims.csv",
                "claims.md",
                "claim_comparisons.csv",
                "claim_readings.csv",
            ),
            *outputs.verdicts(
                "judge_hypotheses",
                [p.hypotheses for p in plans],
                "hypotheses.csv",
                "hypotheses.md",
                "hypothesis_comparisons.csv",
            ),
            *outputs.verdicts("judge_variations", [p.variations for p in plans], "sensitivity_verdicts.csv"),
        ]
        made.append(outputs.description([job for plan in plans for job in plan.jobs], made))
        in_order = sorted(zip(suites().values(), plans, strict=True), key=lambda each: not each[0].leads)
        made += outputs.report(
            [plan.prose for _, plan in in_order if plan.prose], list(self.exhibits.values()), made
        )
        self.outputs = {job.rule: job for job in made}
        self.jobs = {job.fingerprint: job for job in upstream(made)}
        named = (method.reference(task) for method in config.methods.values() for task in get_args(Task))
        used = (reference for job in self.jobs.values() for reference in job.code.entry_points)
        self.entry_points = tuple(sorted({*filter(None, named), *used}))

    def spec(self, job: Job) -> JobSpec:
        return job.spec.model_copy(update={"entry_points": self.entry_points})

    def check_memory(self) -> None:
        limit = self.config.memory_limit_gb or psutil.virtual_memory().total / 1e9
        largest = max(self.jobs.values(), key=lambda job: job.cost.bytes)
        if largest.cost.gigabytes > limit:
            raise InputError(
                f"A job of {largest.experiment or 'this study'} needs about {largest.cost.gigabytes:,.1f} "
                f"GB of memory, and the limit is {limit:,.1f} GB. Lower that experiment's sizes, or set "
                "`memory_limit_gb` if the jobs run on a larger machine."
            )

    def job(self, fingerprint: str) -> Job:
        if fingerprint not in self.jobs:
            raise InputError(
                f"No job of this study has the fingerprint {fingerprint}. "
                "If the sources or the config changed while the workflow was running, run it again."
            )
        return self.jobs[fingerprint]

    def _jobs_of(self, target: str) -> list[Job]:
        if target in ("all", "report"):
            return list(self.outputs.values())
        if target == "verify":
            tables = (
                job for job in self.outputs.values() if any(path.endswith(".csv") for path in job.outputs)
            )
            rules = ["describe_study", *(job.rule for job in tables)]
        else:
            rules = [
                _JUDGING.get(target, ""),
                *(job.rule for job, each in self.exhibits.items() if each.target == target),
            ]
        return [self.outputs[rule] for rule in rules if rule in self.outputs]

    def files(self, target: str) -> list[str]:
        """With the lists of runs, or Snakemake would not remake a lost record behind a finished table."""
        if not (jobs := self._jobs_of(target)):
            raise InputError(f"{target} needs an experiment or a setting that this config leaves out.")
        files = [path for job in jobs for path in (*job.outputs, job.receipt)]
        return files + [job.receipt for job in upstream(jobs) if job.kind]
