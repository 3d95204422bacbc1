"""Paper B's keys, and the runs and exhibits that follow from them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from shallownets.datasets.catalog import DATASETS
from shallownets.experiments.kind import About, Context, Kind, Plan, Seeds, View, of_kind
from shallownets.experiments.methods import looks_of
from shallownets.experiments.paper_b import captions
from shallownets.experiments.paper_b.published import ALGORITHMS, CONTROL, IMAGES, TABLES
from shallownets.experiments.supervised.learners import Learners
from shallownets.experiments.supervised.planner import Planner
from shallownets.experiments.supervised.settings import LineSearch, Supervised
from shallownets.experiments.supervised.source import Splitting, data_source
from shallownets.experiments.variations import changes
from shallownets.jobs.job import Job
from shallownets.reporting.exhibit import Exhibit, Part
from shallownets.typed import Count, Positive, Settings, check_names

_HERE = "shallownets.experiments.paper_b"
_SHARED = "shallownets.experiments.supervised"


class ClosestReading(Settings, frozen=True):
    """Other settings for one algorithm, and the sizes to run them at."""

    n_hidden: tuple[Count, ...]
    step: Positive | None = None
    line_search: LineSearch | None = None


class OpenChoices(Settings, frozen=True):
    """What the paper leaves open."""

    line_search: tuple[Literal["wolfe", "armijo"], ...] = ()
    init_range: tuple[Positive, ...] = ()
    input_scale: tuple[Positive, ...] = ()


class PaperB(Supervised, frozen=True):
    tuning_seeds: Count
    claim_seeds: Seeds = 0
    readings: OpenChoices = OpenChoices()
    reading_seeds: Seeds | None = None
    readings_at_every_size: bool = False
    rivals: tuple[str, ...] = ()  # methods that the paper leaves out
    closest_reading: dict[str, ClosestReading] = {}  # noqa: RUF012


def _about(planner: Planner) -> About:
    """Only the paper's own data, or a lawful copy of its Diabetes table, can judge a claim about accuracy."""
    name, settings, about = planner.name, planner.settings, planner.about
    if settings.csv:
        label = settings.label or f"{name} (your CSV)"
        return about.model_copy(update={"label": label, "data": "paper" if name == "diabetes" else "own"})
    if settings.dataset not in (IMAGES if name in IMAGES else (name,)):
        return about
    dataset = DATASETS[settings.dataset or name]
    # No `label` may hide that a data set is a substitute.
    update = {"data": "substitute", "label": dataset.label} if dataset.substitute else {"data": "paper"}
    return about.model_copy(update=update)


def _planner(context: Context, name: str, settings: PaperB) -> Planner:
    learners = Learners(context, name, settings, settings.known_task or DATASETS[name].task)
    source = data_source(context, name, settings, Splitting())
    return Planner(context, name, settings, source, learners, settings.tuning_seeds)


def _claim_jobs(planner: Planner, settings: PaperB) -> Iterator[Job]:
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
        wanted = list(planner.wanted("claims", planner.learners.of(method, sizes)))
        yield from planner.jobs("repeat_slfn", method, "claims", wanted, seeds=further)
        sizes = sizes if settings.readings_at_every_size else smallest
        wanted = list(planner.varied("other_reading", method, sizes, readings))
        yield from planner.jobs("repeat_slfn", method, "readings", wanted, seeds=reading_seeds)


def _jobs(planner: Planner, settings: PaperB) -> Iterator[Job]:
    for method in settings.algorithms:
        yield from planner.jobs("train_slfn", method, "seed", planner.protocol(method), each_seed=True)
        if reading := settings.closest_reading.get(method):
            changed = reading.model_dump(exclude={"n_hidden"}, exclude_none=True)
            wanted = planner.wanted("closest_reading", planner.learners.of(method, reading.n_hidden, changed))
            yield from planner.jobs("repeat_slfn", method, "closest", list(wanted))
    yield from _claim_jobs(planner, settings)
    check_names(f"experiments.{planner.name}.rivals", settings.rivals, planner.context.methods)
    for method in (name for name in settings.rivals if name not in settings.algorithms):
        wanted = planner.wanted("improved", planner.learners.of(method, [min(settings.n_hidden)]))
        yield from planner.jobs("repeat_slfn", method, "rival", list(wanted))
    yield from planner.sensitivity()
    yield from planner.improved()
    yield from planner.searches


def plan(context: Context, experiments: dict[str, PaperB]) -> Plan:
    planners = {name: _planner(context, name, settings) for name, settings in experiments.items()}
    about = {name: _about(planner) for name, planner in planners.items()}
    jobs = [job for name, planner in planners.items() for job in _jobs(planner, experiments[name])]
    looks = looks_of([variant for each in planners.values() for variant in each.variants], context.methods)

    def part(function: str, names: list[str], *kinds: str, judging: bool = False) -> Part:
        view = View(
            about={name: about[name] for name in names}, looks=looks, rules=context.rules if judging else None
        )
        return Part(function, view, of_kind(jobs, *kinds, experiments=names))

    everything, exhibits, checks = list(experiments), [], []
    for table, covered in TABLES.items():
        if names := [name for name in covered if name in experiments]:
            caption = captions.of_table(context.seeds, [(about[name], experiments[name]) for name in names])
            made = part(f"{_HERE}.exhibits:table", names, "protocol")
            searches = {need: None for job in made.needs for need in job.needs if need.kind == "step_search"}
            made = replace(made, needs=[*made.needs, *searches])
            exhibits.append(Exhibit("table", table, made, caption, f"Paper B, table {table[-1]}", table))
            checks += [planners[name].check(table, about[name]) for name in names]
    images = [name for name in IMAGES if name in experiments][:1]
    solved = [name for name in everything if planners[name].has_solver]
    judging = "protocol", "claims", "other_reading"
    with_readings = [name for name in everything if of_kind(jobs, "other_reading", experiments=[name])]
    figures = {
        "overview_b": part(f"{_HERE}.exhibits:overview", images or everything[:1], "protocol"),
        "units": part(f"{_HERE}.exhibits:accuracy_by_size", images, "protocol", "closest_reading"),
        "objective": part(f"{_SHARED}.figures:objective", solved, "protocol"),
        "readings_b": part(f"{_HERE}.exhibits:readings", with_readings, *judging),
        "sensitivity_b": part(f"{_HERE}.exhibits:sensitivity", everything, "sensitivity", judging=True),
    }
    texts = captions.of_figures(context.seeds, about[images[0]].label if images else "")
    exhibits += [
        Exhibit("figure", name, made, texts[name], target="sensitivity" if name == "sensitivity_b" else "")
        for name, made in figures.items()
        if made.needs
    ]
    settings = {name: each.model_dump(mode="json") for name, each in experiments.items()}
    quoting = View(about=about, looks=looks, settings=settings)
    claims = View(
        about=about, rules=context.rules, settings={k: {"ridge": v.ridge} for k, v in experiments.items()}
    )
    varied = part(f"{_HERE}.claims:variations", everything, "sensitivity", judging=True)
    tables = [job for name, each in planners.items() if experiments[name].csv for job in each.source.jobs]
    return Plan(
        jobs,
        exhibits,
        about,
        looks,
        claims=Part(f"{_HERE}.claims:examine", claims, of_kind(jobs, *judging)),
        variations=varied if varied.needs else None,
        prose=Part(f"{_HERE}.prose:prose", quoting, [*tables, *of_kind(jobs, "protocol", "closest_reading")])
        if jobs
        else None,
        checks=checks,
    )


KIND = Kind(order=30, plan=plan, model=PaperB, names=("sinc", "diabetes", *IMAGES))
