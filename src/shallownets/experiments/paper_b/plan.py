"""The jobs, tables and figures that follow from the config. `supervised.train` trains the runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from shallownets.common.typed import check_names
from shallownets.common.words import counted, listed
from shallownets.datasets.catalog import DATASETS
from shallownets.experiments.methods import styles_of
from shallownets.experiments.paper_b.config import (
    ALGORITHMS,
    CONTROL,
    IMAGES,
    LISTINGS,
    STYLES,
    TABLES,
    PaperBConfig,
)
from shallownets.experiments.suite import (
    ExperimentInfo,
    Plan,
    PlanContext,
    ReportContext,
    Suite,
    changes,
    of_kind,
)
from shallownets.experiments.supervised.config import SupervisedConfig
from shallownets.experiments.supervised.learners import Learners
from shallownets.experiments.supervised.planner import JUDGING, Planner
from shallownets.experiments.supervised.prepare import Splitting, data_source
from shallownets.jobs.job import Call, Job
from shallownets.reporting.exhibits import Exhibit

_HERE = "shallownets.experiments.paper_b"
_SHARED = "shallownets.experiments.supervised"


def _table_caption(seeds: int, experiments: Sequence[tuple[ExperimentInfo, SupervisedConfig]]) -> str:
    described = [
        f"{info.label} after {settings.iterations} iterations "
        + (f"at ridge {settings.ridge:g}" if settings.ridge else "with the pseudo-inverse")
        for info, settings in experiments
    ]
    over = counted(seeds, "seed")
    return f"{listed(described)}. Mean ± standard deviation over {over}, with the best in bold."


def _figure_captions(seeds: int, images: str) -> dict[str, str]:
    over = counted(seeds, "seed")
    return {
        "overview_b": f"The test score against hidden units: the mean and standard deviation of {over}.",
        "units": f"Test accuracy on {images}: the mean and standard deviation of {over}, and the size that "
        "reaches 90%.",
        "objective": f"The objective F at each largest size: the median and quartiles of {over}.",
        "readings_b": "The test score's mean and range under each reading, at the smallest size.",
        "sensitivity_b": f"Other settings: the test score's mean and range over {over}, and the verdict that "
        "each would give.",
    }


def _info(planner: Planner) -> ExperimentInfo:
    """Only the paper's own data, or a lawful copy of its Diabetes table, can judge a claim about accuracy."""
    name, settings, info = planner.name, planner.settings, planner.info
    if settings.csv:
        label = settings.label or f"{name} (your CSV)"
        return info.model_copy(update={"label": label, "data": "paper" if name == "diabetes" else "own"})
    if settings.dataset not in (IMAGES if name in IMAGES else (name,)):
        return info
    dataset = DATASETS[settings.dataset or name]
    # No `label` may hide that a data set is a substitute.
    update = {"data": "substitute", "label": dataset.label} if dataset.substitute else {"data": "paper"}
    return info.model_copy(update=update)


def _planner(context: PlanContext, name: str, settings: PaperBConfig) -> Planner:
    learners = Learners(context, name, settings, settings.known_task or DATASETS[name].task)
    source = data_source(context, name, settings, Splitting())
    return Planner(context, name, settings, source, learners, settings.tuning_seeds)


def _claim_jobs(planner: Planner, settings: PaperBConfig) -> Iterator[Job]:
    """What only the claims need: further seeds, steepest descent, and the other readings."""
    context, readings = planner.context, list(changes(settings.readings, settings))
    seeds = context.seed_range(settings.claim_seeds)
    reading_seeds = context.reading_range(settings.claim_seeds, settings.reading_seeds)
    for method in (*ALGORITHMS, CONTROL):
        if method not in settings.algorithms + settings.controls:
            continue
        smallest = [min(settings.n_hidden)]
        sizes = smallest if method == CONTROL else sorted({*settings.n_hidden, *settings.extra_hidden})
        further = seeds[context.seeds :] if method in settings.algorithms else seeds
        calls = planner.calls("claims", planner.learners.of(method, sizes))
        yield from planner.jobs("repeat_slfn", method, calls, seeds=further)
        sizes = sizes if settings.readings_at_every_size else smallest
        calls = planner.varied("other_reading", method, sizes, readings)
        yield from planner.jobs("repeat_slfn", method, calls, seeds=reading_seeds)


def _jobs(planner: Planner, settings: PaperBConfig) -> Iterator[Job]:
    for method in settings.algorithms:
        yield from planner.jobs("train_slfn", method, planner.protocol(method), each_seed=True)
        if reading := settings.closest_reading.get(method):
            changed = reading.model_dump(exclude={"n_hidden"}, exclude_none=True)
            calls = planner.calls("closest_reading", planner.learners.of(method, reading.n_hidden, changed))
            yield from planner.jobs("repeat_slfn", method, calls)
    yield from _claim_jobs(planner, settings)
    check_names(f"experiments.{planner.name}.rivals", settings.rivals, planner.context.methods)
    for method in (name for name in settings.rivals if name not in settings.algorithms):
        calls = planner.calls("improved", planner.learners.of(method, [min(settings.n_hidden)]))
        yield from planner.jobs("repeat_slfn", method, calls)
    yield from planner.sensitivity()
    yield from planner.improved()
    yield from planner.searches


def _tables(context: PlanContext, planners: dict[str, Planner], trained: Plan) -> Iterator[Exhibit]:
    for table, covered in TABLES.items():
        if names := [name for name in covered if name in planners]:
            described = [(trained.info[name], planners[name].settings) for name in names]
            call = trained.call(f"{_HERE}.report:table", names, "protocol")
            searches = {need: None for job in call.needs for need in job.needs if need.kind == "step_search"}
            call, caption = (
                replace(call, needs=[*call.needs, *searches]),
                _table_caption(context.seeds, described),
            )
            yield Exhibit("table", table, call, caption, f"Paper B, table {table[-1]}", target=table)


def _figures(context: PlanContext, planners: dict[str, Planner], trained: Plan) -> Iterator[Exhibit]:
    everything, images = list(planners), [name for name in IMAGES if name in planners][:1]
    solved = [name for name in everything if planners[name].has_solver]
    with_readings = [
        name for name in everything if of_kind(trained.jobs, "other_reading", experiments=[name])
    ]
    calls = {
        "overview_b": trained.call(f"{_HERE}.figures:overview", images or everything[:1], "protocol"),
        "units": trained.call(f"{_HERE}.figures:accuracy_by_size", images, "protocol", "closest_reading"),
        "objective": trained.call(f"{_SHARED}.figures:objective", solved, "protocol"),
        "readings_b": trained.call(f"{_HERE}.figures:readings", with_readings, *JUDGING),
        "sensitivity_b": trained.call(
            f"{_HERE}.figures:sensitivity", everything, "sensitivity", rules=context.rules
        ),
    }
    captions = _figure_captions(context.seeds, trained.info[images[0]].label if images else "")
    for name, call in calls.items():
        if call.needs:
            yield Exhibit(
                "figure", name, call, captions[name], target="sensitivity" * (name == "sensitivity_b")
            )


def plan(context: PlanContext, experiments: dict[str, PaperBConfig]) -> Plan:
    planners = {name: _planner(context, name, settings) for name, settings in experiments.items()}
    info = {name: _info(planner) for name, planner in planners.items()}
    jobs = [job for name, planner in planners.items() for job in _jobs(planner, experiments[name])]
    drawn = [variant for each in planners.values() for variant in each.variants]
    trained = Plan(jobs, info=info, styles=styles_of(drawn, context.methods, context.styles))

    ridges = {name: {"ridge": each.ridge} for name, each in experiments.items()}
    judging = ReportContext(info=info, rules=context.rules, settings=ridges)
    varied = trained.call(f"{_HERE}.claims:variations", list(experiments), "sensitivity", rules=context.rules)
    settings = {name: each.model_dump(mode="json") for name, each in experiments.items()}
    quoting = ReportContext(info=info, styles=trained.styles, settings=settings)
    csvs = [job for name, each in planners.items() if experiments[name].csv for job in each.source.jobs]
    quoted = [*csvs, *of_kind(jobs, "protocol", "closest_reading")]
    return replace(
        trained,
        exhibits=[*_tables(context, planners, trained), *_figures(context, planners, trained)],
        claims=Call(f"{_HERE}.claims:examine", judging, of_kind(jobs, *JUDGING)),
        variations=varied if varied.needs else None,
        prose=Call(f"{_HERE}.report:prose", quoting, quoted) if jobs else None,
        checks=[
            planners[name].check(table, info[name])
            for table, covered in TABLES.items()
            for name in covered
            if name in planners
        ],
    )


SUITE = Suite(
    order=30,
    plan=plan,
    config=PaperBConfig,
    names=("sinc", "diabetes", *IMAGES),
    styles=STYLES,
    listings=LISTINGS,
)
