"""The jobs, tables and figures that follow from a user's experiments and hypotheses."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from shallownets.common.errors import InputError
from shallownets.common.words import counted
from shallownets.experiments.comparison.config import ComparisonConfig
from shallownets.experiments.comparison.hypotheses import check_metric, hypotheses_call
from shallownets.experiments.methods import styles_of
from shallownets.experiments.suite import ExperimentInfo, Plan, PlanContext, ReportContext, Suite, of_kind
from shallownets.experiments.supervised.config import Learner
from shallownets.experiments.supervised.learners import Learners
from shallownets.experiments.supervised.planner import Planner
from shallownets.experiments.supervised.prepare import Splitting, data_source
from shallownets.jobs.job import Call, Job
from shallownets.reporting.exhibits import Exhibit
from shallownets.runs.metrics import DEFAULT

_SUMMARY_CAPTION = (
    "Each method's mean test score on each data set, by that data set's first metric, with the best in bold. "
    "The mean rank is over the data sets, among the methods that have a score on all of them; 1 is best. "
    "A method ranks last where a run of it diverged, and experiments on the same data count once."
)
_RANKS_CAPTION = (
    "Mean ranks over the data sets; 1 is best. A bar joins methods that the tests of Friedman and Nemenyi "
    "do not tell apart (Demšar, 2006)."
)

_HERE = "shallownets.experiments.comparison"
_SHARED = "shallownets.experiments.supervised"
_TABLED = ("protocol", "improved")  # the kinds of run that the tables show
_LINEAR = Learner(algorithm="linear", family="linear", function="")


class Captions(NamedTuple):
    table: str
    scores: str
    objective: str
    sensitivity: str


def _captions(seeds: int, info: ExperimentInfo, settings: ComparisonConfig) -> Captions:
    over = counted(seeds, "seed") + (f" of {settings.folds} folds each" if settings.folds else "")
    task = f"{info.label}, predicting {settings.target}" if settings.csv else info.label
    return Captions(
        f"{task}. Mean ± standard deviation over {over}, with the best in bold. Seconds are for the final "
        "fit, without tuning.",
        f"Test scores on {info.label}: each run over {over}, and their mean.",
        f"The solvers' objective F on {info.label} against iterations, solves and CPU seconds: the median "
        f"over {over}, with a band between the quartiles. F includes the ridge term, so it compares best at "
        "one fixed ridge.",
        f"{info.label} with one setting changed at a time: the test score's mean over {over}, with its "
        "range.",
    )


def _planner(context: PlanContext, name: str, settings: ComparisonConfig) -> tuple[Planner, tuple[str, ...]]:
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
    yield from planner.jobs("train_method", "linear", planner.calls("protocol", [_LINEAR]))
    for method in planner.settings.algorithms:
        yield from planner.jobs("train_method", method, planner.protocol(method))
    yield from planner.sensitivity()
    yield from planner.improved()


def _exhibits(
    context: PlanContext, planner: Planner, settings: ComparisonConfig, trained: Plan
) -> Iterator[Exhibit]:
    name, caption = planner.name, _captions(context.seeds, trained.info[planner.name], settings)
    yield Exhibit("table", name, trained.call(f"{_SHARED}.report:overall", [name], *_TABLED), caption.table)
    yield Exhibit("figure", name, trained.call(f"{_HERE}.figures:scores", [name], *_TABLED), caption.scores)
    if planner.has_solver:
        call = trained.call(f"{_SHARED}.figures:objective", [name], "protocol")
        yield Exhibit("figure", f"{name}_objective", call, caption.objective)
    if (call := trained.call(f"{_HERE}.figures:sensitivity", [name], "sensitivity")).needs:
        yield Exhibit("figure", f"{name}_sensitivity", call, caption.sensitivity, target="sensitivity")


def plan(context: PlanContext, experiments: dict[str, ComparisonConfig]) -> Plan:
    planners, info = {}, {}
    for name, settings in experiments.items():
        planners[name], metrics = _planner(context, name, settings)
        known = planners[name].info
        info[name] = known.model_copy(update={"metrics": metrics, "methods": ("linear", *known.methods)})
    jobs = [job for planner in planners.values() for job in _jobs(planner)]
    drawn = [variant for each in planners.values() for variant in each.variants]
    trained = Plan(jobs, info=info, styles=styles_of(drawn, context.methods, context.styles))
    hypotheses = hypotheses_call(context, [*context.earlier, trained])
    if not (names := list(experiments)):  # Hypotheses may be about the papers' experiments alone.
        return Plan(hypotheses=hypotheses)

    exhibits = [
        each for name in names for each in _exhibits(context, planners[name], experiments[name], trained)
    ]
    summary = trained.call(f"{_HERE}.report:summary", names, *_TABLED)
    ranks = trained.call(f"{_HERE}.figures:ranks", names, *_TABLED, rules=context.rules)
    exhibits += [
        Exhibit("table", "summary", summary, _SUMMARY_CAPTION),
        Exhibit("figure", "ranks", ranks, _RANKS_CAPTION),
    ]
    quoted = {name: each.model_dump(mode="json") for name, each in experiments.items()}
    quoting = ReportContext(info=info, styles=trained.styles, rules=context.rules, settings=quoted)
    csvs = [job for planner in planners.values() for job in planner.source.jobs if job.experiment]
    return replace(
        trained,
        exhibits=exhibits,
        hypotheses=hypotheses,
        prose=Call(f"{_HERE}.report:prose", quoting, [*csvs, *of_kind(jobs, *_TABLED)]),
        checks=[planners[name].check(name, info[name]) for name in names],
    )


SUITE = Suite(order=40, plan=plan, config=ComparisonConfig, leads=True)
