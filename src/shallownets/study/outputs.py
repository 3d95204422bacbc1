"""The jobs that turn run records into tables, figures, verdicts and the report."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel

from shallownets.common.errors import InputError
from shallownets.common.files import PAGE_TEMPLATE, RECEIPTS, SOURCE_ROOT, file_digest
from shallownets.experiments.suite import Plan, of_kind
from shallownets.jobs.code import code_of
from shallownets.jobs.job import Call, Cost, Job, serialized
from shallownets.reporting.exhibits import Exhibit, OutputSpec, PageSpec, ReportSpec, ShownExhibit
from shallownets.reporting.listing import LISTINGS, Listing
from shallownets.study.config import Config, suite_of, suites
from shallownets.study.describe import Description

_COST = Cost(bytes=300e6, seconds=3)
_FORMS = {
    "table": ("write_table", "tables/", (".csv", ".md", ".tex")),
    "figure": ("draw_figure", "figures/", (".png", ".pdf")),
    "listing": ("write_listing", "", (".csv",)),
}


def listings(plans: Sequence[Plan]) -> Iterator[Exhibit]:
    info = {name: each for plan in plans for name, each in plan.info.items()}
    declared = {kind: each for suite in suites().values() for kind, each in suite.listings.items()}
    for kind, (name, columns) in (LISTINGS | declared).items():
        if needs := of_kind([job for plan in plans for job in plan.jobs], kind):
            names = dict.fromkeys(job.experiment for job in needs)
            listing = Listing(
                columns=columns.split(),
                labels={each: info[each].label for each in names},
                metrics={each: info[each].metrics for each in names},
            )
            call = Call("shallownets.reporting.listing:list_runs", listing, needs)
            yield Exhibit(
                "listing", name, call, target="sensitivity" * (kind in ("sensitivity", "other_reading"))
            )


class Outputs:
    """Each output has a fixed path, so its job's receipt is what carries the fingerprint."""

    def __init__(self, config: Config) -> None:
        self._config, self.folder = config, f"reports/{config.name}"

    def _job(
        self, rule: str, function: str, settings: BaseModel, needs: Sequence[Job], files: Sequence[str]
    ) -> Job:
        code = code_of([function, *(call.function for call in getattr(settings, "calls", ()))])
        outputs = tuple(f"{self.folder}/{file}" for file in files)
        return Job(
            rule,
            function,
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
            function, folder, suffixes = _FORMS[exhibit.form]
            if (key := (exhibit.form, exhibit.name.casefold())) in taken:
                raise InputError(
                    f"`experiments`: a {exhibit.form} is named {exhibit.name!r} already. Choose another name."
                )
            taken.add(key)
            calls, needs = serialized([exhibit.call])
            settings = OutputSpec(name=exhibit.name, calls=calls, caption=exhibit.caption)
            files = [f"{folder}{exhibit.name}{suffix}" for suffix in suffixes]
            rule = f"{exhibit.form}_{exhibit.name}"
            job = self._job(rule, f"shallownets.reporting.exhibits:{function}", settings, needs, files)
            jobs[job] = exhibit
        return jobs

    def verdicts(self, rule: str, planned: Sequence[Call | None], *files: str) -> list[Job]:
        calls, needs = serialized([call for call in planned if call])
        settings = OutputSpec(name=rule, calls=calls, alpha=self._config.claims.alpha)
        function = f"shallownets.study.verdicts:{rule.replace('judge', 'write')}"
        return [self._job(rule, function, settings, needs, files)] if calls else []

    def description(self, training: Sequence[Job], others: Sequence[Job]) -> Job:
        files = [str(Path(output).relative_to(self.folder)) for job in others for output in job.outputs]
        settings = Description(config=self._config.portable(), files=[*files, "config.yaml"])
        tables = {need: None for job in training for need in job.needs if need.rule == "prepare_csv"}
        function = "shallownets.study.describe:describe"
        return self._job(
            "describe_study", function, settings, [*tables, *training], ["config.yaml", "provenance.json"]
        )

    def report(self, prose: Sequence[Call], exhibits: Sequence[Exhibit], others: Sequence[Job]) -> list[Job]:
        calls, needs = serialized(prose)
        templates = sorted((SOURCE_ROOT / "shallownets").glob("*/**/*.jinja"))
        config, made = self._config, {job.rule for job in others}
        settings = ReportSpec(
            calls=calls,
            name=config.name,
            title=config.title,
            is_own=any(not suite_of(name).names for name in config.experiments),
            seeds=config.seeds,
            first_seed=config.first_seed,
            rules=config.claims,
            exhibits=[
                ShownExhibit(form=e.form, name=e.name, caption=e.caption, heading=e.heading) for e in exhibits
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
        page = PageSpec(templates=[file_digest(PAGE_TEMPLATE)])
        function = "shallownets.study.report:render_report"
        return [text, self._job("render_report", function, page, [text], ["report.html"])]
