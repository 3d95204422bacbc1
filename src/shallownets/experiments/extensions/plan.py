"""What goes past the papers. It follows from other experiments' keys: `improved` and `pruning`."""

from shallownets.common.typed import Model, check_names
from shallownets.common.words import counted
from shallownets.datasets.products import PROBLEMS
from shallownets.experiments.methods import REGISTRIES
from shallownets.experiments.suite import (
    ExperimentConfig,
    ExperimentInfo,
    Plan,
    PlanContext,
    ReportContext,
    Suite,
    of_kind,
)
from shallownets.jobs.code import code_of
from shallownets.jobs.job import Call, Cost, Job
from shallownets.jobs.training import training_jobs
from shallownets.reporting.exhibits import Exhibit
from shallownets.reporting.labels import MethodStyles
from shallownets.runs.run import Number, Run

_HERE = "shallownets.experiments.extensions"
_LABELS = {"g": "G(x)", "planted": "3 planted factors", "parity": "4-bit parity", "gabor": "Gabor function"}


class PenaltyPath(Model, frozen=True):
    experiment: str
    problem: str


class PathPoint(Run, frozen=True):
    problem: str
    lam: Number
    units_left: int
    chosen: bool  # the model that the pruning solver picks by itself


def _pruning_jobs(context: PlanContext, experiment: str, problems: tuple[str, ...]) -> list[Job]:
    check_names(f"experiments.{experiment}.pruning", problems, PROBLEMS)
    function = f"{_HERE}.train:trace_paths"
    return training_jobs(
        "trace_pruning",
        [Call(function, PenaltyPath(experiment=experiment, problem=name), folder=name) for name in problems],
        code_of([function, "shallownets.pisigma.penalties:linear"], REGISTRIES),
        context.seed_range(),
        Cost(seconds=3 * len(problems)),
        study=context.name,
        experiment=experiment,
        method="pruning",
        kind="pruning",
    )


def plan(context: PlanContext, experiments: dict[str, ExperimentConfig]) -> Plan:
    over, exhibits = counted(context.seeds, "seed"), []
    earlier = [job for each in context.earlier for job in each.jobs]
    names = list(dict.fromkeys(job.experiment for job in of_kind(earlier, "improved")))
    info = {name: known for each in context.earlier for name, known in each.info.items() if name in names}
    styles = MethodStyles(
        own={name: method_style for each in context.earlier for name, method_style in each.styles.own.items()}
    )
    compared = of_kind(earlier, "protocol", "improved", experiments=names)
    if compared:
        plain = {name: each.model_copy(update={"metrics": ()}) for name, each in info.items()}
        call = Call(
            "shallownets.experiments.supervised.report:by_size",
            ReportContext(info=plain, styles=styles),
            compared,
        )
        caption = (
            "The estimators, with every parameter but the number of units at its default, beside the other "
            f"methods. Mean ± standard deviation over {over}, with the best at each size in bold."
        )
        exhibits.append(Exhibit("table", "improved", call, caption))

    pruned = {
        name: problems
        for name, each in context.experiments.items()
        if (problems := getattr(each, "pruning", ()))
    }
    jobs = [job for name, problems in pruned.items() for job in _pruning_jobs(context, name, problems)]
    problems = {
        name: ExperimentInfo(label=_LABELS.get(name, name)) for each in pruned.values() for name in each
    }
    if jobs:
        caption = f"Units left and test RMSE along the penalty path: the median and quartiles of {over}."
        exhibits.append(
            Exhibit(
                "figure",
                "pruning",
                Call(f"{_HERE}.report:paths", ReportContext(info=problems), jobs),
                caption,
            )
        )
        exhibits.append(
            Exhibit(
                "listing",
                "pruning_runs",
                Call(f"{_HERE}.report:listing", ReportContext(info=problems), jobs),
            )
        )

    # A user's own tables show the estimators already.
    papers = {name: each for name, each in info.items() if each.data != "own"}
    needs = of_kind(compared, "protocol", "improved", experiments=papers)
    prose = (
        Call(f"{_HERE}.report:prose", ReportContext(info=papers, styles=styles), needs)
        if needs or jobs
        else None
    )
    return Plan(jobs, exhibits, prose=prose)


SUITE = Suite(order=90, plan=plan)
