"""The runs and exhibits that follow from paper A's keys."""

from collections.abc import Sequence
from typing import Any

from shallownets.datasets.synthetic import ENCODINGS
from shallownets.experiments.kind import About, Check, Context, Kind, Plan, View, of_kind
from shallownets.experiments.methods import looks_of
from shallownets.experiments.paper_a.captions import captions
from shallownets.experiments.paper_a.jobs import training_jobs, variants
from shallownets.experiments.paper_a.keys import NAME, PiSigma
from shallownets.experiments.paper_a.specs import PAPERS_PENALTIES, Protocol
from shallownets.jobs.job import Job
from shallownets.pisigma.activations import ACTIVATIONS
from shallownets.reporting.exhibit import Exhibit, Part
from shallownets.typed import check_names

_HERE = "shallownets.experiments.paper_a"


def _check_names(context: Context, settings: PiSigma) -> None:
    penalties = [name for name, method in context.methods.items() if method.penalty]
    for key in ("penalties", "controls"):
        check_names(f"experiments.{NAME}.{key}", getattr(settings, key), penalties)
    for key, known in (("activation", ACTIVATIONS.keys()), ("encoding", ENCODINGS.keys())):
        check_names(f"experiments.{NAME}.{key}", [getattr(settings, key)], known)
        for part in ("readings", "sensitivity"):
            check_names(f"experiments.{NAME}.{part}.{key}", getattr(getattr(settings, part), key), known)


def plan(context: Context, experiments: dict[str, PiSigma]) -> Plan:
    if NAME not in experiments:
        return Plan(claims=Part(f"{_HERE}.claims:examine", View(about={}, rules=context.rules)))
    settings = experiments[NAME]
    _check_names(context, settings)
    jobs = list(training_jobs(context, settings))
    about = {
        NAME: About(
            label="G(x)", data="paper", methods=tuple(v.name for v in variants(context, settings.penalties))
        )
    }
    looks = looks_of(variants(context, settings.penalties + settings.controls), context.methods)
    view, judging = View(about=about, looks=looks), View(about=about, looks=looks, rules=context.rules)
    protocol, varied = of_kind(jobs, "protocol"), of_kind(jobs, "sensitivity")

    def of(*penalties: str, among: Sequence[Job] = protocol) -> list[Job]:
        return [job for job in among if job.method in penalties]

    evidence = of(*PAPERS_PENALTIES, among=of_kind(jobs, "protocol", "claims"))
    readings, rates = of_kind(jobs, "other_reading"), of_kind(jobs, "falling_rate")
    parts: dict[str, tuple[str, Any, list[Job]]] = {
        "fig1": ("structure:network", settings.protocol, []),
        **{f"fig{n}": ("exhibits:fit", view, of(name)) for n, name in enumerate(PAPERS_PENALTIES, 2)},
        "fig5": ("exhibits:error", view, of(*settings.penalties)),
        "fig6": ("exhibits:gradient_norm", view, of(*settings.penalties)),
        "overview_a": (
            "exhibits:overview",
            judging,
            evidence if set(PAPERS_PENALTIES) <= set(settings.penalties) else [],
        ),
        "gradient_floor": ("exhibits:gradient_floor", view, rates),
        "sensitivity_a": ("sensitivity:figure", judging, varied),
    }
    caption = captions(context.seeds, settings.protocol)
    exhibits = [Exhibit("table", NAME, Part(f"{_HERE}.exhibits:table", view, protocol), caption[NAME])]
    for name, (function, seen, needs) in parts.items():
        heading, target = (f"Paper A, figure {name[3:]}", name) if name.startswith("fig") else ("", "")
        target = "sensitivity" if name == "sensitivity_a" else target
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
        claims=Part(f"{_HERE}.claims:examine", View(about=about, rules=context.rules), evidence + readings),
        variations=Part(f"{_HERE}.claims:variations", judging, varied) if varied else None,
        prose=Part(f"{_HERE}.prose:prose", quoting, list(dict.fromkeys(protocol + evidence + rates))),
        checks=[check],
    )


KIND = Kind(order=20, plan=plan, model=PiSigma, names=(NAME,))
