"""The jobs that train paper A's network."""

from collections.abc import Iterator, Sequence

from shallownets.experiments.kind import Context
from shallownets.experiments.methods import REGISTRIES, Variant, checked_reference, combinations
from shallownets.experiments.paper_a.keys import NAME, PiSigma, Readings
from shallownets.experiments.paper_a.specs import PAPERS_PENALTIES, Protocol, Training
from shallownets.experiments.variations import changes
from shallownets.jobs.batch import Wanted, training_job
from shallownets.jobs.code import code_of
from shallownets.jobs.costs import Cost, in_turn, short_batches
from shallownets.jobs.job import Job
from shallownets.runs.run import BASELINE

_TRAIN = "shallownets.experiments.paper_a.train:train"
_SLOW_LOOP_FLOPS = 5e9


def variants(context: Context, names: Sequence[str]) -> list[Variant]:
    return [Variant(name, point) for name in names for point in combinations(context.methods[name].grid)]


def _cost(protocol: Protocol) -> Cost:
    floats = 6 * protocol.samples * (3 + protocol.n_units) + 40 * protocol.epochs
    return Cost(8.0 * floats, 100 * protocol.epochs * protocol.samples * protocol.n_units / _SLOW_LOOP_FLOPS)


def training_jobs(context: Context, settings: PiSigma) -> Iterator[Job]:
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
            for variant in variants(context, [name])
        ]
        cost = in_turn(_cost(each.protocol) for each in trainings)
        code = code_of([_TRAIN], REGISTRIES, [function])
        wanted, stem = [Wanted(each, kind) for each in trainings], f"{context.results(NAME)}/{name}/{stem}"
        singly = [range(seed, seed + 1) for seed in seeds]
        for batch in singly if rule == "train_pisigma" else short_batches(seeds, cost):
            yield training_job(rule, f"{stem}{batch[0]}", code, wanted, batch, cost, (NAME, kind))

    def changed(keys: Readings) -> dict[str, Protocol]:
        return {
            change.name: settings.protocol.model_copy(update={change.key: change.value})
            for change in changes(keys, settings)
        }

    seeds, further_seeds = context.seed_range(), context.seed_range(settings.claim_seeds)[context.seeds :]
    reading_seeds = context.reading_range(settings.claim_seeds, settings.reading_seeds)
    ours, readings, varied = (
        {BASELINE: settings.protocol},
        changed(settings.readings),
        changed(settings.sensitivity),
    )
    for name in settings.penalties:
        yield from jobs("train_pisigma", "seed", name, "protocol", seeds, ours)
        if name in PAPERS_PENALTIES:
            yield from jobs("repeat_pisigma", "claims", name, "claims", further_seeds, ours)
        if name in PAPERS_PENALTIES and readings:
            yield from jobs("vary_pisigma", "readings", name, "other_reading", reading_seeds, readings)
    if "none" in set(settings.controls) - set(settings.penalties):
        yield from jobs("repeat_pisigma", "control", "none", "protocol", seeds, ours)
    for name in dict.fromkeys(settings.penalties + settings.controls) if varied else ():
        yield from jobs("vary_pisigma", "sensitivity", name, "sensitivity", seeds, ours | varied)
    if (falling := settings.falling_rate) and "group_lasso" in settings.penalties:
        rates = {
            name: settings.protocol.model_copy(update={"epochs": falling.epochs, "eta_decay": decay})
            for name, decay in (("constant", 0.0), ("falling", falling.eta_decay))
        }
        yield from jobs("vary_pisigma", "rates", "group_lasso", "falling_rate", seeds, rates)
