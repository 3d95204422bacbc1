"""Stale outputs, `tidy`, the reference and the console, without Snakemake."""

import json
import logging
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from snakemake_interface_logger_plugins.common import LogEvent

import shallownets.experiments.supervised.train  # imported once, and not in every fork
from harness import CELLAR, Project, wine
from shallownets.common.errors import InputError
from shallownets.common.files import REFERENCE
from shallownets.study import console
from shallownets.study.invocation import Invocation
from shallownets.study.published import own_reference, publish, reference_to_verify
from shallownets.study.tidy import tidy
from snakemake_logger_plugin_shallownets import LogHandler


@pytest.fixture
def project(tmp_path):
    wine().to_csv(tmp_path / "wine.csv", index=False)
    return Project(tmp_path).configure(
        seeds=1, include=["wine"], experiments={"wine": CELLAR | {"algorithms": ["elm"]}}
    )


def texts(folder):
    return sorted(path.read_text() for path in folder.rglob("*") if path.is_file())


def test_no_edit_is_overwritten_and_tidy_spares_it(project):
    tex, outdated = "reports/tiny/tables/wine.tex", project.reports / ".outdated"
    project.make("table_wine")
    for edit in ("first edit", "second edit"):
        project.write({tex: edit}).make("table_wine")
    project.configure(experiments={"wine": {"label": "Cellar", "n_hidden": [5]}}).make("table_wine")
    assert len(list(outdated.glob("tables/*.tex"))) == 3
    project.write({"reports/tiny/.outdated/tables/wine.md": "edited after the move"})
    (record := project.record("wine/elm/4/seed0")).write_text("an edited record")
    tidy(project.study(), project.folder)
    assert texts(outdated) == ["edited after the move", "first edit", "second edit"]
    assert record.exists()
    assert project.record("wine/elm/5/seed0")


def test_tidy_removes_the_records_of_earlier_code_and_tables_of_an_earlier_csv(project):
    project.configure(
        methods={"mine": {"solver": "lab.py:mine"}}, experiments={"wine": {"algorithms": ["mine"]}}
    )
    for rows, version in ((80, 1), (81, 1), (81, 2)):
        wine(rows).to_csv(project.folder / "wine.csv", index=False)
        project.write({"lab.py": f"V = {version}\ndef mine(objective, point, step):\n    yield point\n"})
        project.make("listing_runs")
    tidy(project.study(), project.folder)
    assert project.records().keys() == set(project.table("runs")["record"])
    assert len(list(project.folder.glob("data/prepared/csv/tiny/wine/*"))) == 1
    assert not (project.reports / ".outdated").exists()


def test_a_table_does_not_outlive_the_list_of_runs_behind_it(project):
    project.make("table_wine")
    for path in project.folder.glob("results/tiny/wine/elm/**/*.*"):
        path.unlink()
    assert project.make("table_wine").record("wine/elm/4/seed0")


def test_a_model_is_saved_again_when_its_csv_is_read_by_other_rules(project):
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(0, 365, 120), "D")
    project.configure(experiments={"wine": {"target": "day", "task": "regression"}})
    for form in ("%d/%m/%Y", "%m/%d/%Y"):
        table = pd.DataFrame({"sold": days.strftime(form), "day": days.day_of_year + 0.5})
        table.to_csv(project.folder / "wine.csv", index=False)
        runs = project.make("listing_runs").table("runs").set_index("algorithm")
    model = shallownets.load_model(project.folder / runs.loc["linear", "record"])
    assert model.predict(pd.DataFrame({"sold": ["01/12/2023"]}))[0] == pytest.approx(12.5, abs=5)


def test_the_reference_is_written_in_the_working_folder_and_then_verified_against(project):
    study, own = project.study(), project.folder / "reports/reference"
    assert (own_reference(study, project.folder), reference_to_verify(study, project.folder)) == (
        own,
        REFERENCE,
    )
    files = {
        "provenance.json": json.dumps({"files": ["config.yaml"]}),
        "config.yaml": "name: tiny",
        "report.html": "",
    }
    project.write({f"reports/tiny/{name}": text for name, text in files.items()})
    publish(project.reports, own)
    assert reference_to_verify(study, project.folder) == own
    assert reference_to_verify(project.configure(name="paper").study(), project.folder) == REFERENCE


def test_the_tally_counts_premises_apart(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    job = (study := project.study()).outputs["judge_claims"]
    rows = "role,verdict\nresult,refuted\npremise,supported\nresult,depends\nresult,refuted\n"
    project.write({job.receipt: "", job.outputs[0]: rows})
    assert list(console.after(study)) == [
        "The papers' claims: 1 depends, 2 refuted.",
        "Their premises: 1 supported.",
    ]


def test_a_storage_plugin_and_a_read_only_folder_are_refused(monkeypatch):
    storage = SimpleNamespace(default_storage_provider="s3")
    with pytest.raises(InputError, match="shared file system"):
        Invocation(SimpleNamespace(storage_settings=storage))
    monkeypatch.setattr("os.access", lambda *_: False)  # Root may write anywhere.
    with pytest.raises(InputError, match="read-only"):
        Invocation(SimpleNamespace(storage_settings=None, is_main_process=True))


def shown(capsys, *events):
    flags = dict.fromkeys(["dryrun", "verbose", "printshellcmds", "debug_dag", "stdout"], False)
    handler = LogHandler(SimpleNamespace(quiet=True, **flags), None)
    for event in events:
        handler.emit(logging.makeLogRecord(event))
    handler.close()
    return capsys.readouterr().err.strip()


def failed(jobid, log, message=None):
    return {
        "event": LogEvent.JOB_ERROR,
        "jobid": jobid,
        "rule_name": "train",
        "log": [str(log)],
        "rule_msg": message,
    }


def test_a_retry_that_succeeds_leaves_no_error(capsys):
    assert not shown(capsys, failed(1, "absent.log"), {"event": LogEvent.JOB_FINISHED, "job_id": 1})


def test_the_console_gives_the_executor_s_reason_once_and_guesses_none(capsys):
    refusal = "SLURM sbatch failed. The error message was 'No such partition'."
    events = [
        failed(job, "absent.log", f"{refusal}\n    sbatch call:\n  sbatch --wrap {job}") for job in (1, 2)
    ]
    assert shown(capsys, *events) == f"Error: {refusal}"
    assert shown(capsys, failed(1, "absent.log")) == "Error: A job of train failed, and nothing reported why."


def test_a_group_is_explained_by_the_job_that_failed_in_it(capsys, tmp_path):
    (log := tmp_path / "second.log").write_text("making\n\nError: The record is missing.\n")
    jobs = [failed(1, "absent.log"), failed(2, log)]
    group = {"event": LogEvent.GROUP_ERROR, "job_error_info": jobs, "aux_logs": [], "group_msg": "It failed."}
    assert shown(capsys, group, *jobs) == f"Error: The record is missing.\nLog: {log}"
