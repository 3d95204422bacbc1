"""What goes past the papers. It follows from other experiments' keys: `improved` and `pruning`."""

from typing import Any

from shallownets.datasets.products import PROBLEMS
from shallownets.experiments.beyond.specs import PenaltyPath
from shallownets.experiments.kind import About, Context, Kind, Plan, View, of_kind
from shallownets.jobs.batch import Wanted, training_job
from shallownets.jobs.code import code_of
from shallownets.jobs.costs import Cost, short_batches
from shallownets.jobs.job import Job
from shallownets.reporting.exhibit import Exhibit, Part
from shallownets.reporting.looks import Looks
from shallownets.typed import check_names
from shallownets.words import counted

_HERE = "shallownets.experiments.beyond"
_LABELS = {"g": "G(x)", "planted": "3 planted factors", "parity": "4-bit parity", "gabor": "Gabor function"}


def _pruning_jobs(context: Context, experiment: str, problems: tuple[str, ...]) -> list[Job]:
    check_names(f"experiments.{experiment}.pruning", problems, PROBLEMS)
    wanted = [Wanted(PenaltyPath(experiment=experiment, problem=name), name) for name in problems]
    roots = [f"{_HERE}.train:trace_paths", "shallownets.pisigma.penalties:linear"]
    code, cost = code_of(roots, ["shallownets.pisigma.penalties:PENALTIES"]), Cost(seconds=3 * len(problems))
    stem = f"{context.results(experiment)}/pruning/paths"
    return [
        training_job("trace_pruning", f"{stem}{seeds[0]}", code, wanted, seeds, cost, (experiment, "pruning"))
        for seeds in short_batches(context.seed_range(), cost)
    ]


def plan(context: Context, experiments: dict[str, Any]) -> Plan:
    over, exhibits = counted(context.seeds, "seed"), []
    earlier = [job for each in context.earlier for job in each.jobs]
    names = list(dict.fromkeys(job.experiment for job in of_kind(earlier, "improved")))
    about = {name: known for each in context.earlier for name, known in each.about.items() if name in names}
    looks = Looks(own={name: look for each in context.earlier for name, look in each.looks.own.items()})
    compared = of_kind(earlier, "protocol", "improved", experiments=names)
    if compared:
        plain = {name: each.model_copy(update={"metrics": ()}) for name, each in about.items()}
        part = Part(
            "shallownets.experiments.supervised.tables:by_size", View(about=plain, looks=looks), compared
        )
        caption = (
            "The estimators, with every parameter but the number of units at its default, beside the other "
            f"methods. Mean ± standard deviation over {over}, with the best at each size in bold."
        )
        exhibits.append(Exhibit("table", "improved", part, caption))

    pruned = {
        name: problems
        for name, each in context.experiments.items()
        if (problems := getattr(each, "pruning", ()))
    }
    jobs = [job for name, problems in pruned.items() for job in _pruning_jobs(context, name, problems)]
    problems = {name: About(label=_LABELS.get(name, name)) for each in pruned.values() for name in each}
    if jobs:
        caption = f"Units left and test RMSE along the penalty path: the median and quartiles of {over}."
        exhibits.append(
            Exhibit("figure", "pruning", Part(f"{_HERE}.exhibits:paths", View(about=problems), jobs), caption)
        )
        exhibits.append(
            Exhibit("listing", "pruning_runs", Part(f"{_HERE}.exhibits:listing", View(about=problems), jobs))
        )

    # A user's own tables show the estimators already.
    papers = {name: each for name, each in about.items() if each.data != "own"}
    needs = of_kind(compared, "protocol", "improved", experiments=papers)
    prose = Part(f"{_HERE}.prose:prose", View(about=papers, looks=looks), needs) if needs or jobs else None
    return Plan(jobs, exhibits, prose=prose)


KIND = Kind(order=90, plan=plan)
