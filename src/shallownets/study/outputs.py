"""The jobs that turn run records into tables, figures, verdicts and the report."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from shallownets.errors import InputError
from shallownets.experiments.kind import Plan, of_kind
from shallownets.files import file_digest
from shallownets.jobs.code import code_of
from shallownets.jobs.costs import Cost
from shallownets.jobs.job import Job
from shallownets.reporting.exhibit import Call, Exhibit, Order, Part
from shallownets.reporting.listing import LISTINGS, Listing
from shallownets.sources import SOURCE_ROOT
from shallownets.study.config import Config, kind_of
from shallownets.study.files import PAGE, RECEIPTS
from shallownets.study.orders import Description, Page, Report, Shown

_COST = Cost(bytes=300e6, seconds=3)
_FORMS = {
    "table": ("write_table", "tables/", (".csv", ".md", ".tex")),
    "figure": ("draw_figure", "figures/", (".png", ".pdf")),
    "listing": ("write_listing", "", (".csv",)),
}


def listings(plans: Sequence[Plan]) -> Iterator[Exhibit]:
    about = {name: each for plan in plans for name, each in plan.about.items()}
    for kind, (name, columns) in LISTINGS.items():
        if needs := of_kind([job for plan in plans for job in plan.jobs], kind):
            names = dict.fromkeys(job.experiment for job in needs)
            view = Listing(
                columns=columns.split(),
                labels={each: about[each].label for each in names},
                metrics={each: about[each].metrics for each in names},
            )
            part = Part("shallownets.reporting.listing:list_runs", view, needs)
            yield Exhibit(
                "listing", name, part, target="sensitivity" * (kind in ("sensitivity", "other_reading"))
            )


def _calls(parts: Sequence[Part]) -> tuple[list[Call], tuple[Job, ...]]:
    needs = {job: None for part in parts for job in part.needs}
    places = {job: place for place, job in enumerate(needs)}
    calls = [
        Call(
            function=part.function,
            view=part.view.model_dump(mode="json"),
            reads=[places[job] for job in part.needs],
        )
        for part in parts
    ]
    return calls, tuple(needs)


class Outputs:
    """Each output has a fixed path, so its job's receipt is what carries the fingerprint."""

    def __init__(self, config: Config) -> None:
        self._config, self.folder = config, f"reports/{config.name}"

    def _job(self, rule: str, step: str, settings: Any, needs: Sequence[Job], files: Sequence[str]) -> Job:
        code = code_of([step, *(call.function for call in getattr(settings, "calls", ()))])
        outputs = tuple(f"{self.folder}/{file}" for file in files)
        return Job(
            rule,
            step,
            settings,
            code,
            f"{self.folder}/{RECEIPTS}/{rule}.{{}}",
            tuple(needs),
            outputs,
            cost=_COST,
        )

    def exhibits(self, exhibits: Sequence[Exhibit]) -> dict[Job, Exhibit]:
        jobs, taken = {}, set()
        for exhibit in exhibits:
            step, folder, suffixes = _FORMS[exhibit.form]
            if (key := (exhibit.form, exhibit.name.casefold())) in taken:
                raise InputError(
                    f"`experiments`: a {exhibit.form} is named {exhibit.name!r} already. Choose another name."
                )
            taken.add(key)
            calls, needs = _calls([exhibit.part])
            order = Order(name=exhibit.name, calls=calls, caption=exhibit.caption)
            files = [f"{folder}{exhibit.name}{suffix}" for suffix in suffixes]
            rule = f"{exhibit.form}_{exhibit.name}"
            jobs[self._job(rule, f"shallownets.reporting.steps:{step}", order, needs, files)] = exhibit
        return jobs

    def verdicts(self, rule: str, parts: Sequence[Part | None], *files: str) -> list[Job]:
        calls, needs = _calls([part for part in parts if part])
        order = Order(name=rule, calls=calls, alpha=self._config.claims.alpha)
        step = rule.replace("judge", "write")
        files += ("claim_readings.csv",) * (rule == "judge_claims")
        return [self._job(rule, f"shallownets.study.ledgers:{step}", order, needs, files)] if calls else []

    def description(self, training: Sequence[Job], others: Sequence[Job]) -> Job:
        files = [str(Path(output).relative_to(self.folder)) for job in others for output in job.outputs]
        settings = Description(config=self._config.portable(), files=[*files, "config.yaml"])
        tables = {need: None for job in training for need in job.needs if need.rule == "prepare_csv"}
        step = "shallownets.study.describe:describe"
        return self._job(
            "describe_study", step, settings, [*tables, *training], ["config.yaml", "provenance.json"]
        )

    def report(self, prose: Sequence[Part], exhibits: Sequence[Exhibit], others: Sequence[Job]) -> list[Job]:
        calls, needs = _calls(prose)
        templates = sorted((SOURCE_ROOT / "shallownets").glob("*/**/*.jinja"))
        config, made = self._config, {job.rule for job in others}
        settings = Report(
            calls=calls,
            name=config.name,
            title=config.title,
            is_own=any(not kind_of(name).names for name in config.experiments),
            seeds=config.seeds,
            first_seed=config.first_seed,
            rules=config.claims,
            exhibits=[
                Shown(form=e.form, name=e.name, caption=e.caption, heading=e.heading) for e in exhibits
            ],
            has_hypotheses="judge_hypotheses" in made,
            templates=[file_digest(path) for path in templates],
        )
        text = self._job(
            "write_report",
            "shallownets.study.report:write_report",
            settings,
            [*needs, *others],
            ["report.md", "report.ipynb"],
        )
        page, step = Page(templates=[file_digest(PAGE)]), "shallownets.study.render:render_report"
        return [text, self._job("render_report", step, page, [text], ["report.html"])]
