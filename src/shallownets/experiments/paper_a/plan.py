"""The jobs, tables and figures that follow from the config."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from shallownets.common.typed import check_names
from shallownets.common.words import counted
from shallownets.datasets.synthetic import ENCODINGS
from shallownets.experiments.methods import REGISTRIES, Variant, checked_reference, combinations, styles_of
from shallownets.experiments.paper_a.config import (
    LISTINGS,
    NAME,
    PAPERS_PENALTIES,
    STYLES,
    TABLE_MEASURES,
    TOLERANCE,
    PiSigmaConfig,
    PiSigmaReadings,
    PiSigmaTraining,
    Protocol,
    label,
)
from shallownets.experiments.suite import (
    ExperimentInfo,
    Plan,
    PlanContext,
    ReportContext,
    Suite,
    TableCheck,
    changes,
    of_kind,
)
from shallownets.jobs.code import code_of
from shallownets.jobs.job import Call, Cost, Job, in_turn
from shallownets.jobs.training import training_jobs
from shallownets.pisigma.activations import ACTIVATIONS
from shallownets.reporting.exhibits import Exhibit
from shallownets.runs.run import BASELINE
from shallownets.stats.rules import VerdictRules

_SLOW_LOOP_FLOPS = 5e9

_HERE = "shallownets.experiments.paper_a"
_TRAIN = f"{_HERE}.train:train"


def variants(context: PlanContext, names: Sequence[str]) -> list[Variant]:
    return [Variant(name, point) for name in names for point in combinations(context.methods[name].grid)]


def _cost(protocol: Protocol) -> Cost:
    floats = 6 * protocol.samples * (3 + protocol.n_units) + 40 * protocol.epochs
    return Cost(8.0 * floats, 100 * protocol.epochs * protocol.samples * protocol.n_units / _SLOW_LOOP_FLOPS)


def _training(context: PlanContext, settings: PiSigmaConfig) -> Iterator[Job]:
    def jobs(rule: str, name: str, kind: str, seeds: range, protocols: dict[str, Protocol]) -> list[Job]:
        method = context.methods[name]
        function = checked_reference(name, method, "regression", context.origin)
        trainings = [
            PiSigmaTraining(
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
            for variant in variants(context, [name])
        ]
        return training_jobs(
            rule,
            [Call(_TRAIN, each, folder=kind) for each in trainings],
            code_of([_TRAIN], REGISTRIES, [function]),
            seeds,
            in_turn(_cost(each.protocol) for each in trainings),
            study=context.name,
            experiment=NAME,
            method=name,
            kind=kind,
            each_seed=rule == "train_pisigma",
        )

    def changed(keys: PiSigmaReadings) -> dict[str, Protocol]:
        return {
            change.name: settings.protocol.model_copy(update={change.key: change.value})
            for change in changes(keys, settings)
        }

    seeds, further_seeds = context.seed_range(), context.seed_range(settings.claim_seeds)[context.seeds :]
    reading_seeds = context.reading_range(settings.claim_seeds, settings.reading_seeds)
    ours = {BASELINE: settings.protocol}
    readings, varied = changed(settings.readings), changed(settings.sensitivity)
    for name in settings.penalties:
        yield from jobs("train_pisigma", name, "protocol", seeds, ours)
        if name in PAPERS_PENALTIES:
            yield from jobs("repeat_pisigma", name, "claims", further_seeds, ours)
        if name in PAPERS_PENALTIES and readings:
            yield from jobs("vary_pisigma", name, "other_reading", reading_seeds, readings)
    if "none" in set(settings.controls) - set(settings.penalties):
        yield from jobs("repeat_pisigma", "none", "protocol", seeds, ours)
    for name in dict.fromkeys(settings.penalties + settings.controls) if varied else ():
        yield from jobs("vary_pisigma", name, "sensitivity", seeds, ours | varied)
    if (falling := settings.falling_rate) and "group_lasso" in settings.penalties:
        rates = {
            name: settings.protocol.model_copy(update={"epochs": falling.epochs, "eta_decay": decay})
            for name, decay in (("constant", 0.0), ("falling", falling.eta_decay))
        }
        yield from jobs("vary_pisigma", "group_lasso", "falling_rate", seeds, rates)


def _captions(seeds: int, protocol: Protocol) -> dict[str, str]:
    over = counted(seeds, "seed")
    fits = {
        f"fig{number}": f"G and its fits under {label(penalty)}, from {over}."
        for number, penalty in enumerate(PAPERS_PENALTIES, 2)
    }
    return {
        "overview_a": "Test RMSE under Group Lasso against that under L2. A point is one trial.",
        "fig1": "The Pi-Sigma network.",
        **fits,
        "fig5": "The error E. Top: the first seed, from the end of the first epoch. Bottom: the median and "
        f"quartiles of {over}, and of their paired differences.",
        "fig6": "The norm of E's gradient, in the same panels as figure 5.",
        "gradient_floor": f"Long runs under Group Lasso: the median and quartiles of {over}.",
        "sensitivity_a": f"Other settings, over {over}. Top: the verdicts that they would give, and the "
        "median change in test RMSE from no penalty. Bottom: the units' median norms.",
        "pisigma": f"Pi-Sigma networks after up to {protocol.epochs} epochs at λ = {protocol.lam:g}, over "
        f"{over}. The data term is E without the penalty.",
    }


def _check_names(context: PlanContext, settings: PiSigmaConfig) -> None:
    penalties = [name for name, method in context.methods.items() if method.penalty]
    for key in ("penalties", "controls"):
        check_names(f"experiments.{NAME}.{key}", getattr(settings, key), penalties)
    for key, known in (("activation", ACTIVATIONS.keys()), ("encoding", ENCODINGS.keys())):
        check_names(f"experiments.{NAME}.{key}", [getattr(settings, key)], known)
        for part in ("readings", "sensitivity"):
            check_names(f"experiments.{NAME}.{part}.{key}", getattr(getattr(settings, part), key), known)


def _runs_of(call: Call, penalties: Sequence[str]) -> Call:
    return replace(call, needs=[job for job in call.needs if job.method in penalties])


def _exhibits(context: PlanContext, settings: PiSigmaConfig, trained: Plan) -> Iterator[Exhibit]:
    captions, names = _captions(context.seeds, settings.protocol), [NAME]

    def drawn(function: str, *kinds: str, rules: VerdictRules | None = None) -> Call:
        return trained.call(f"{_HERE}.figures:{function}", names, *kinds, rules=rules)

    yield Exhibit("table", NAME, trained.call(f"{_HERE}.report:table", names, "protocol"), captions[NAME])
    papers = {
        1: Call(f"{_HERE}.figures:network", settings.protocol),
        **{n: _runs_of(drawn("fit", "protocol"), [name]) for n, name in enumerate(PAPERS_PENALTIES, 2)},
        5: _runs_of(drawn("error", "protocol"), settings.penalties),
        6: _runs_of(drawn("gradient_norm", "protocol"), settings.penalties),
    }
    for number, call in papers.items():
        if call.needs or number == 1:
            name = f"fig{number}"
            yield Exhibit("figure", name, call, captions[name], f"Paper A, figure {number}", target=name)
    if set(PAPERS_PENALTIES) <= set(settings.penalties):
        call = _runs_of(drawn("overview", "protocol", "claims", rules=context.rules), PAPERS_PENALTIES)
        yield Exhibit("figure", "overview_a", call, captions["overview_a"])
    if (call := drawn("long_runs", "falling_rate")).needs:
        yield Exhibit("figure", "gradient_floor", call, captions["gradient_floor"])
    if (call := drawn("sensitivity", "sensitivity", rules=context.rules)).needs:
        yield Exhibit("figure", "sensitivity_a", call, captions["sensitivity_a"], target="sensitivity")


def plan(context: PlanContext, experiments: dict[str, PiSigmaConfig]) -> Plan:
    examine, rules = f"{_HERE}.claims:examine", context.rules
    if NAME not in experiments:  # Its claims are then listed as not tested.
        return Plan(claims=Call(examine, ReportContext(info={}, rules=rules)))
    settings = experiments[NAME]
    _check_names(context, settings)
    jobs = list(_training(context, settings))
    methods = tuple(variant.name for variant in variants(context, settings.penalties))
    info = {NAME: ExperimentInfo(label="G(x)", data="paper", methods=methods)}
    drawn = variants(context, settings.penalties + settings.controls)
    trained = Plan(jobs, info=info, styles=styles_of(drawn, context.methods, context.styles))

    evidence = [job for job in of_kind(jobs, "protocol", "claims") if job.method in PAPERS_PENALTIES]
    varied = trained.call(f"{_HERE}.claims:variations", [NAME], "sensitivity", rules=rules)
    quoting = ReportContext(
        info=info, styles=trained.styles, rules=rules, settings={NAME: settings.model_dump(mode="json")}
    )
    quoted = dict.fromkeys([*of_kind(jobs, "protocol"), *evidence, *of_kind(jobs, "falling_rate")])
    check = TableCheck(
        experiment=NAME,
        table=NAME,
        label=None,
        keys=("penalty",),
        measures=TABLE_MEASURES,
        tolerance=TOLERANCE,
        settings=tuple(Protocol.model_fields),
        run_by_run=True,
    )
    return replace(
        trained,
        exhibits=list(_exhibits(context, settings, trained)),
        claims=Call(
            examine, ReportContext(info=info, rules=rules), evidence + of_kind(jobs, "other_reading")
        ),
        variations=varied if varied.needs else None,
        prose=Call(f"{_HERE}.report:prose", quoting, list(quoted)),
        checks=[check],
    )


SUITE = Suite(
    order=20,
    plan=plan,
    config=PiSigmaConfig,
    names=(NAME,),
    styles=STYLES,
    listings=LISTINGS,
    tolerances={TOLERANCE: 1e-6},
)
