"""Paper A's keys, and the runs and exhibits that follow from them."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import Field

from shallownets.datasets.synthetic import ENCODINGS
from shallownets.experiments.kind import About, Check, Context, Experiment, Kind, Plan, View, of_kind
from shallownets.experiments.methods import REGISTRIES, Variant, checked_reference, combinations, looks_of
from shallownets.experiments.paper_a.captions import captions
from shallownets.experiments.paper_a.specs import PAPERS_PENALTIES, Protocol, Training
from shallownets.experiments.variations import changes
from shallownets.jobs.batch import Wanted, training_job
from shallownets.jobs.code import code_of
from shallownets.jobs.costs import Cost, in_turn, short_batches
from shallownets.jobs.job import Job
from shallownets.pisigma.activations import ACTIVATIONS
from shallownets.reporting.exhibit import Exhibit, Part
from shallownets.runs.run import BASELINE
from shallownets.typed import Count, NonNegative, Positive, Settings, check_names

NAME = "pisigma"
_HERE = "shallownets.experiments.paper_a"
_SLOW_LOOP_FLOPS = 5e9

Interval = Annotated[tuple[float, ...], Field(min_length=2, max_length=2)]


class Sensitivity(Settings, frozen=True):
    interval: tuple[Interval, ...] = ()
    encoding: tuple[str, ...] = ()
    activation: tuple[str, ...] = ()
    init_range: tuple[Positive, ...] = ()
    eta: tuple[Positive, ...] = ()
    lam: tuple[Positive, ...] = ()


class PiSigma(Experiment, frozen=True):
    penalties: Annotated[tuple[str, ...], Field(min_length=1)]
    controls: tuple[str, ...]
    claim_seeds: Annotated[int, Field(ge=0, le=10_000)]
    n_units: Count
    samples: Annotated[Count, Field(ge=2)]
    lam: NonNegative
    eta: Positive
    epochs: Count
    tol: NonNegative
    interval: Interval
    encoding: str
    activation: str
    init_range: Positive
    smoothing: Positive
    sensitivity: Sensitivity
    pruning: tuple[str, ...]

    @property
    def protocol(self) -> Protocol:
        return Protocol(**self.model_dump(include=set(Protocol.model_fields)))


def _check_names(context: Context, settings: PiSigma) -> None:
    penalties = [name for name, method in context.methods.items() if method.penalty]
    for key in ("penalties", "controls"):
        check_names(f"experiments.{NAME}.{key}", getattr(settings, key), penalties)
    for key, known in (("activation", ACTIVATIONS.keys()), ("encoding", ENCODINGS.keys())):
        check_names(f"experiments.{NAME}.{key}", [getattr(settings, key)], known)
        check_names(f"experiments.{NAME}.sensitivity.{key}", getattr(settings.sensitivity, key), known)


def _variants(context: Context, names: Sequence[str]) -> list[Variant]:
    return [Variant(name, point) for name in names for point in combinations(context.methods[name].grid)]


def _cost(protocol: Protocol) -> Cost:
    floats = 6 * protocol.samples * (3 + protocol.n_units) + 40 * protocol.epochs
    return Cost(8.0 * floats, 100 * protocol.epochs * protocol.samples * protocol.n_units / _SLOW_LOOP_FLOPS)


def _jobs(context: Context, settings: PiSigma) -> Iterator[Job]:
    def jobs(
        rule: str, stem: str, name: str, kind: str, seeds: range, protocols: dict[str, Protocol]
    ) -> Iterator[Job]:
        method = context.methods[name]
        function = checked_reference(name, method, "regression", context.origin)
        trainings = [
            Training(
                experiment=NAME,
                kind=kind,
                variation=variation,
                penalty=variant.name,
                function=function,
                grouped=method.grouped,
                params=method.params | variant.point,
                protocol=protocol,
            )
            for variation, protocol in protocols.items()
            for variant in _variants(context, [name])
        ]
        cost = in_turn(_cost(each.protocol) for each in trainings)
        code = code_of([f"{_HERE}.train:train", function], REGISTRIES, context.origin)
        wanted = [Wanted(each, kind) for each in trainings]
        for batch in (
            [range(seed, seed + 1) for seed in seeds] if stem == "seed" else short_batches(seeds, cost)
        ):
            yield training_job(
                rule,
                f"{context.results(NAME)}/{name}/{stem}{batch[0]}",
                code,
                wanted,
                batch,
                cost,
                (NAME, kind),
            )

    seeds, baseline = range(context.seeds), {BASELINE: settings.protocol}
    varied = {
        change.name: settings.protocol.model_copy(update={change.key: change.value})
        for change in changes(settings.sensitivity, settings)
    }
    for name in settings.penalties:
        yield from jobs("train_pisigma", "seed", name, "protocol", seeds, baseline)
        if name in PAPERS_PENALTIES:
            yield from jobs(
                "repeat_pisigma",
                "claims",
                name,
                "claims",
                range(context.seeds, settings.claim_seeds),
                baseline,
            )
    if "none" in set(settings.controls) - set(settings.penalties):
        yield from jobs("repeat_pisigma", "control", "none", "protocol", seeds, baseline)
    for name in dict.fromkeys(settings.penalties + settings.controls) if varied else ():
        yield from jobs("vary_pisigma", "sensitivity", name, "sensitivity", seeds, baseline | varied)


def plan(context: Context, experiments: dict[str, PiSigma]) -> Plan:
    if NAME not in experiments:
        return Plan(claims=Part(f"{_HERE}.claims:examine", View(about={}, rules=context.rules)))
    settings = experiments[NAME]
    _check_names(context, settings)
    jobs = list(_jobs(context, settings))
    about = {
        NAME: About(
            label="G(x)", data="paper", methods=tuple(v.name for v in _variants(context, settings.penalties))
        )
    }
    looks = looks_of(_variants(context, settings.penalties + settings.controls), context.methods)
    view, judging = View(about=about, looks=looks), View(about=about, looks=looks, rules=context.rules)
    protocol, varied = of_kind(jobs, "protocol"), of_kind(jobs, "sensitivity")

    def of(*penalties: str, among: Sequence[Job] = protocol) -> list[Job]:
        return [job for job in among if job.method in penalties]

    evidence = of(*PAPERS_PENALTIES, among=of_kind(jobs, "protocol", "claims"))
    parts: dict[str, tuple[str, Any, list[Job]]] = {
        "fig1": ("structure:network", settings.protocol, []),
        **{f"fig{n}": ("exhibits:fit", view, of(name)) for n, name in enumerate(PAPERS_PENALTIES, 2)},
        "fig5": ("exhibits:error", view, of(*settings.penalties)),
        "fig6": ("exhibits:gradient_norm", view, of(*settings.penalties)),
        "sensitivity_a": ("sensitivity:figure", judging, varied),
    }
    caption = captions(context.seeds, settings.protocol)
    exhibits = [Exhibit("table", NAME, Part(f"{_HERE}.exhibits:table", view, protocol), caption[NAME])]
    for name, (function, seen, needs) in parts.items():
        heading, target = (
            (f"Paper A, figure {name[3:]}", name) if name.startswith("fig") else ("", "sensitivity")
        )
        if needs or name == "fig1":
            exhibits.append(
                Exhibit(
                    "figure", name, Part(f"{_HERE}.{function}", seen, needs), caption[name], heading, target
                )
            )
    quoting = judging.model_copy(update={"settings": {NAME: settings.model_dump(mode="json")}})
    check = Check(
        experiment=NAME,
        table=NAME,
        label=None,
        keys=("penalty",),
        measures={"loss": "loss", "data_loss": "data_loss", "test_rmse": "test_score"},
        tolerance="pisigma_relative",
        settings=tuple(Protocol.model_fields),
        run_by_run=True,
    )
    return Plan(
        jobs,
        exhibits,
        about,
        looks,
        claims=Part(f"{_HERE}.claims:examine", View(about=about, rules=context.rules), evidence),
        variations=Part(f"{_HERE}.claims:variations", judging, varied) if varied else None,
        prose=Part(f"{_HERE}.prose:prose", quoting, list(dict.fromkeys(protocol + evidence))),
        checks=[check],
    )


KIND = Kind(order=20, plan=plan, model=PiSigma, names=(NAME,))
