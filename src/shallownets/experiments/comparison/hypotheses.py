"""A user's hypotheses, checked against the experiments before anything runs."""

from collections.abc import Iterable, Mapping, Sequence

from shallownets.common.errors import InputError
from shallownets.common.typed import Model, check_names
from shallownets.common.words import counted
from shallownets.experiments.methods import method_of
from shallownets.experiments.suite import ExperimentInfo, Hypothesis, Plan, PlanContext, of_kind
from shallownets.jobs.job import Call
from shallownets.reporting.labels import MethodStyles
from shallownets.runs.metrics import METRICS, canonical, metric_named, scorers
from shallownets.runs.run import Task
from shallownets.stats.rules import VerdictRules


class HypothesisContext(Model, frozen=True):
    hypotheses: list[Hypothesis]
    info: dict[str, ExperimentInfo]
    styles: MethodStyles
    rules: VerdictRules


def check_metric(key: str, name: str, task: Task | None = None) -> str:
    if (found := canonical(name)) not in METRICS:
        check_names(key, [name], [name] if found in scorers() else [*METRICS, *scorers()])
    if task and metric_named(found).task != task:
        raise InputError(f"`{key}`: {name!r} is not a metric for {task}.")
    return found


def matches(name: str, method: str) -> bool:
    """A method's name stands for every point of its grid."""
    return name in (method, method_of(method))


def data_sets(info: Iterable[ExperimentInfo]) -> list[int]:
    """A number for each experiment's data set. Experiments that share a file are on the same one."""
    numbers: list[int] = []
    seen: dict[str, int] = {}  # the first experiment that has each source
    for place, each in enumerate(info):
        joined = {numbers[seen[name]] for name in each.sources if name in seen}
        numbers = [place if number in joined else number for number in numbers] + [place]
        seen = dict.fromkeys(each.sources, place) | seen
    return numbers


def experiments_words(experiments: int, data_sets: int) -> str:
    words = counted(data_sets, "data set")
    return words if experiments == data_sets else f"{words} ({experiments} experiments)"


def usable(hypothesis: Hypothesis, info: Mapping[str, ExperimentInfo]) -> list[str]:
    """The experiments in which both methods run, and whose task the metric suits."""
    return [
        name
        for name, each in info.items()
        if all(
            any(matches(side, method) for method in each.methods)
            for side in (hypothesis.better, hypothesis.than)
        )
        and (not hypothesis.metric or metric_named(hypothesis.metric).task == each.task)
    ]


def _resolved(hypothesis: Hypothesis, info: dict[str, ExperimentInfo]) -> Hypothesis:
    key = f"hypotheses.{hypothesis.id}"
    known = {
        name: None
        for each in info.values()
        for method in each.methods
        for name in (method_of(method), method)
    }
    check_names(f"{key}.better", [hypothesis.better], known)
    check_names(f"{key}.than", [hypothesis.than], known)
    check_names(f"{key}.data", hypothesis.data, info)
    if hypothesis.better == hypothesis.than:
        raise InputError(f"`{key}` compares {hypothesis.than!r} with itself.")
    metric = hypothesis.metric and check_metric(f"{key}.metric", hypothesis.metric)
    hypothesis = hypothesis.model_copy(
        update={"data": tuple(dict.fromkeys(hypothesis.data)), "metric": metric}
    )
    both_run = usable(hypothesis, info)
    lacking = [name for name in hypothesis.data if name not in both_run]
    if lacking or not both_run:
        place = lacking[0] if lacking else "any experiment"
        suits = f" with a task that {hypothesis.metric!r} suits" if metric else ""
        raise InputError(
            f"`{key}`: {hypothesis.better!r} and {hypothesis.than!r} do not both run in {place}{suits}."
        )
    return hypothesis


def hypotheses_call(context: PlanContext, plans: Sequence[Plan]) -> Call | None:
    if not context.hypotheses:
        return None
    info = {name: each for plan in plans for name, each in plan.info.items()}
    hypotheses = [_resolved(each, info) for each in context.hypotheses]
    ids = [each.id for each in hypotheses]
    if twice := [each for each in ids if ids.count(each) > 1]:
        raise InputError(f"`hypotheses` has two with the id {twice[0]!r}.")
    styles = MethodStyles(
        own={name: method_style for plan in plans for name, method_style in plan.styles.own.items()}
    )
    wanted = {
        (name, method_of(side))
        for each in hypotheses
        for name in each.data or usable(each, info)
        for side in (each.better, each.than)
    }
    jobs = of_kind([job for plan in plans for job in plan.jobs], "protocol", "improved")
    asked = HypothesisContext(hypotheses=hypotheses, info=info, styles=styles, rules=context.rules)
    needs = [job for job in jobs if (job.experiment, job.method) in wanted]
    return Call("shallownets.experiments.comparison.claims:examine", asked, needs)
