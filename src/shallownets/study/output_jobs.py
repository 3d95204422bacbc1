"""The jobs that turn run records into tables, figures, verdicts and the report."""

from collections.abc import Iterable, Iterator
from typing import Any

from shallownets.sources import script_digest
from shallownets.study import captions, paths
from shallownets.study.captions import FITS
from shallownets.study.config import PAPER_EXPERIMENTS, Config
from shallownets.study.costs import Cost
from shallownets.study.jobs import Job

_COST = Cost(bytes=300e6, seconds=5)


def _select(training: list[Job], kind: str, experiments: Iterable[str], **wanted: list[Any]) -> list[Job]:
    return [
        job
        for experiment in experiments
        for job in training
        if (job.settings["kind"], job.settings["experiment"]) == (kind, experiment)
        and all(job.settings["runs"][0].get(key) in values for key, values in wanted.items())
    ]


def _exhibits(config: Config, training: list[Job]) -> tuple[dict[str, list[Job]], dict[str, list[Job]]]:
    """The records behind each figure and each table. Those without any are left out."""
    experiments = config["experiments"]
    slfn = [name for name in experiments if name != "pisigma"]
    paper_b = [name for name in slfn if name in PAPER_EXPERIMENTS]
    images = [name for name in ("mnist", "digits") if name in experiments]

    def tabled(*names: str) -> list[Job]:
        sizes = {name: [None, *experiments[name]["n_hidden"]] for name in names if name in experiments}
        return [job for name in sizes for job in _select(training, "protocol", [name], n_hidden=sizes[name])]

    pisigma = _select(training, "protocol", ["pisigma"])
    own = {name: tabled(name) for name in slfn if name not in paper_b}
    improved = _select(training, "improved", slfn)
    fits = {name: _select(pisigma, "protocol", ["pisigma"], penalty=[fit]) for name, fit in FITS.items()}
    figures = {
        **fits,
        "fig5": pisigma,
        "fig6": pisigma,
        "units": _select(training, "protocol", images[:1]),
        "objective": tabled(*paper_b),
        "sensitivity_a": _select(training, "sensitivity", ["pisigma"]),
        "sensitivity_b": _select(training, "sensitivity", slfn),
        "pruning": _select(training, "pruning", ["pisigma"]),
    }
    tables = {
        "pisigma": pisigma,
        "table1": tabled("sinc"),
        "table1_ridge0": _select(training, "sensitivity", ["sinc"]),
        "table2": tabled("diabetes"),
        "table3": tabled(*images),
        "improved": tabled(*(name for name in slfn if experiments[name]["improved"])) + improved,
    }
    figures, tables = (
        {name: jobs for name, jobs in (each | own).items() if jobs} for each in (figures, tables)
    )
    return ({"fig1": []} if pisigma else {}) | figures, tables


def output_jobs(config: Config, preparing: list[Job], training: list[Job]) -> Iterator[Job]:
    experiments = config["experiments"]

    def job(
        step: str, patterns: tuple[str, ...], settings: Config, needs: list[Job], **wildcards: str
    ) -> Job:
        outputs = paths.filled(patterns, name=config["name"], **wildcards)
        return Job(step, outputs, {**wildcards, **settings}, needs, cost=_COST)

    def own_data(name: str) -> list[Job]:
        files = paths.filled(paths.CSV, name=config["name"], experiment=name)
        return [each for each in preparing if each.outputs == files]

    jobs, csv_jobs = [], [each for each in preparing if each.step == "prepare_csv"]
    figures, tables = _exhibits(config, training)
    for name, needs in figures.items():
        settings = {"caption": captions.of_figure(name, config), "claims": config["claims"]}
        if name == "fig1":  # drawn from the config, not from records
            settings["pisigma"] = experiments["pisigma"]
        jobs.append(job("draw_figure", paths.FIGURE, settings, needs + own_data(name), figure=name))
    for name, needs in tables.items():
        settings = {"caption": captions.of_table(name, config)}
        jobs.append(job("write_table", paths.TABLE, settings, needs + own_data(name), table=name))
    for name, kind in paths.LISTINGS.items():
        if needs := _select(training, kind, experiments):
            jobs.append(job("list_runs", (paths.LISTING,), {}, needs, listing=name))

    sizes = {name: settings.get("n_hidden") for name, settings in experiments.items()}
    rules = {"claims": config["claims"], "sizes": sizes, "caption": captions.of_claims(config)}
    evidence = _select(training, "protocol", experiments) + _select(training, "sensitivity", ["sinc"])
    jobs.append(job("judge_claims", paths.CLAIMS, rules, evidence))
    if needs := _select(training, "sensitivity", experiments):
        jobs.append(job("judge_variations", (paths.VERDICTS,), {"claims": config["claims"]}, needs))
    portable = {key: config[key] for key in ("name", "seeds", "include", "experiments", "claims")}
    folder = paths.REPORTS.format(**config)
    files = [output.removeprefix(f"{folder}/") for each in jobs for output in each.outputs] + ["config.yaml"]
    jobs.append(
        job("describe_study", paths.DESCRIPTION, {"config": portable, "files": files}, csv_jobs + training)
    )
    yield from jobs
    code = {"notebook": script_digest(paths.NOTEBOOK), "page": paths.PAGE.read_text(encoding="utf-8")}
    yield job("render_report", paths.REPORT, code, jobs)
