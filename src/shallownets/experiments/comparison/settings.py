"""The runs and exhibits that follow from a user's experiments and hypotheses."""

from collections.abc import Iterator

from shallownets.errors import InputError
from shallownets.experiments.comparison import captions
from shallownets.experiments.comparison.keys import Comparison
from shallownets.experiments.comparison.questions import check_metric, hypotheses_part
from shallownets.experiments.kind import Context, Kind, Plan, View, of_kind
from shallownets.experiments.methods import looks_of
from shallownets.experiments.supervised.learners import Learners
from shallownets.experiments.supervised.planner import Planner
from shallownets.experiments.supervised.source import Splitting, data_source
from shallownets.experiments.supervised.specs import Learner
from shallownets.jobs.job import Job
from shallownets.reporting.exhibit import Exhibit, Part
from shallownets.runs.metrics import DEFAULT

_HERE = "shallownets.experiments.comparison"
_SHARED = "shallownets.experiments.supervised"
_LINEAR = Learner(algorithm="linear", family="linear", function="")


def _planner(context: Context, name: str, settings: Comparison) -> tuple[Planner, tuple[str, ...]]:
    """With the experiment's metrics, by their canonical names."""
    if not (task := settings.known_task):
        raise InputError(f"`experiments.{name}` needs `task`: classification or regression.")
    key = f"experiments.{name}.metrics"
    metrics = tuple(dict.fromkeys(check_metric(key, metric, task) for metric in settings.metrics))
    splitting = Splitting(settings.folds, settings.test_csv, settings.groups, settings.order_by)
    source = data_source(context, name, settings, splitting)
    if settings.folds and source.split != "overlapping":
        raise InputError(f"`experiments.{name}` cannot have `folds`: its data set has test rows of its own.")
    learners = Learners(context, name, settings, task, settings.grid, settings.tuned)
    first = (*metrics, DEFAULT[task])[0]
    return Planner(context, name, settings, source, learners, None, settings.folds, first), metrics


def _jobs(planner: Planner) -> Iterator[Job]:
    yield from planner.jobs("train_method", "linear", "runs", list(planner.wanted("protocol", [_LINEAR])))
    for method in planner.settings.algorithms:
        yield from planner.jobs("train_method", method, "runs", planner.protocol(method))
    yield from planner.sensitivity()
    yield from planner.improved()


def plan(context: Context, experiments: dict[str, Comparison]) -> Plan:
    planners, about = {}, {}
    for name, settings in experiments.items():
        planners[name], metrics = _planner(context, name, settings)
        known = planners[name].about
        about[name] = known.model_copy(update={"metrics": metrics, "methods": ("linear", *known.methods)})
    jobs = [job for planner in planners.values() for job in _jobs(planner)]
    looks = looks_of([variant for each in planners.values() for variant in each.variants], context.methods)

    def part(function: str, names: list[str], *kinds: str, judging: bool = False) -> Part:
        view = View(
            about={name: about[name] for name in names}, looks=looks, rules=context.rules if judging else None
        )
        return Part(function, view, of_kind(jobs, *kinds or ("protocol", "improved"), experiments=names))

    exhibits = []
    for name, settings in experiments.items():
        caption = captions.of_experiment(context.seeds, about[name], settings)
        exhibits += [
            Exhibit("table", name, part(f"{_SHARED}.tables:overall", [name]), caption.table),
            Exhibit("figure", name, part(f"{_HERE}.exhibits:scores", [name]), caption.scores),
        ]
        if planners[name].has_solver:
            made = part(f"{_SHARED}.figures:objective", [name], "protocol")
            exhibits.append(Exhibit("figure", f"{name}_objective", made, caption.objective))
        if (made := part(f"{_HERE}.exhibits:sensitivity", [name], "sensitivity")).needs:
            exhibits.append(
                Exhibit("figure", f"{name}_sensitivity", made, caption.sensitivity, target="sensitivity")
            )
    names, prose = list(experiments), None
    if names:
        exhibits += [
            Exhibit("table", "summary", part(f"{_HERE}.exhibits:summary", names), captions.SUMMARY),
            Exhibit("figure", "ranks", part(f"{_HERE}.exhibits:ranks", names, judging=True), captions.RANKS),
        ]
        quoted = {name: each.model_dump(mode="json") for name, each in experiments.items()}
        tables = [job for planner in planners.values() for job in planner.source.jobs if job.experiment]
        view = View(about=about, looks=looks, rules=context.rules, settings=quoted)
        prose = Part(f"{_HERE}.prose:prose", view, [*tables, *of_kind(jobs, "protocol", "improved")])
    checks = [planners[name].check(name, about[name]) for name in names]
    hypotheses = hypotheses_part(context, [*context.earlier, Plan(jobs, about=about, looks=looks)])
    return Plan(jobs, exhibits, about, looks, hypotheses=hypotheses, prose=prose, checks=checks)


KIND = Kind(order=40, plan=plan, model=Comparison, leads=True)
