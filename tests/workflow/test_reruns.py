"""A change reruns what it affects, and nothing else."""

import os
import re
import shutil
import subprocess
import sys
import time

import pandas as pd
import pytest

from harness import CELLAR, ROOT, Project, unmarked, wine

pytestmark = pytest.mark.workflow

SOURCE = "src/shallownets"
PENALTIES, METHODS = f"{SOURCE}/pisigma/penalties.py", f"{SOURCE}/slfn/methods.py"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project.with_own_checkout(tmp_path_factory.mktemp("finished") / "my study")
    project.configure(
        include=["pisigma", "sinc", "wine"], experiments={"wine": CELLAR}, verify={"reference": "kept"}
    )
    wine().to_csv(project.folder / "wine.csv", index=False)
    project.output = project.run("reference")
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy_to(tmp_path / "my study")


def training(files):
    return {file for file in files if file.startswith("results/")}


def jobs_of(project, *parts):
    lists = {unmarked(path.relative_to(project.folder)) for path in project.folder.glob("results/**/*.runs")}
    chosen = {path for path in lists if any(f"/{part}/" in path for part in parts)}
    assert chosen
    return chosen


def test_the_console_is_brief_and_ends_with_the_verdicts_and_the_report(finished):
    *lines, report = finished.output.splitlines()
    assert len(lines) < 18
    assert any(line.startswith("The papers' claims: ") for line in lines[-2:])
    assert report.endswith("my study/reports/tiny/report.html")


def test_the_report_opens_with_a_summary_and_its_contents_lead_somewhere(finished):
    page = finished.text("report.html")
    for finding in finished.table("claims").query("verdict != 'not tested'")["finding"]:
        assert finding in page
    for anchor in ("how-verdicts-are-reached", "paper-a-pi-sigma-networks", "provenance"):
        assert page.index(f'href="#{anchor}"') < page.index(f'id="{anchor}"')
    assert 'href="https://doi.org/10.12677/AAM.2022.113139"' in page
    assert "would be" not in page


def test_nothing_reruns_after_a_touch_a_comment_a_message_a_timeout_or_lost_metadata(project):
    for path in [*project.folder.glob("src/**/*.py"), project.folder / "wine.csv"]:
        path.touch()
    project.edit(PENALTIES, '"""', '"""Reworded. ')
    project.edit(METHODS, "\nMETHODS", "\n# A remark.\nMETHODS")
    project.edit(METHODS, "usa needs a step", "USA wants a step")
    project.edit(f"{SOURCE}/datasets/download.py", "STALL_SECONDS = 15", "STALL_SECONDS = 20")
    shutil.rmtree(project.folder / ".snakemake")
    assert project.pending() == set()


def test_the_pisigma_solver_reruns_pisigma_alone_and_a_dry_run_says_why(project):
    project.edit(f"{SOURCE}/pisigma/online.py", "_MOST_UNROLLED_WEIGHTS = 16", "_MOST_UNROLLED_WEIGHTS = 17")
    pending = project.pending()
    assert training(pending) == jobs_of(project, "pisigma")
    assert {"reports/tiny/figures/fig2.png", "reports/tiny/report.html"} <= pending
    assert "reports/tiny/tables/table1.csv" not in pending
    assert "The code in shallownets/pisigma/online.py changed" in project.run("--dry-run", "--quiet=rules")


def test_a_penalty_reruns_alone_fails_verify_and_is_found_again_on_going_back(project):
    before = project.records()
    project.edit(PENALTIES, "return t * t, 2 * t", "return 2 * t * t, 4 * t")
    output = project.run("verify", succeeds=False)
    assert {unmarked(path) for path in project.written_since(before)} == {
        unmarked(p) for p in before if "/l2/" in p
    }
    differences = [line for line in output.splitlines() if line.startswith("DIFFERS")]
    assert differences
    assert all("l2" in line for line in differences)
    after = project.records()
    project.edit(PENALTIES, "return 2 * t * t, 4 * t", "return t * t, 2 * t")
    assert "verify passed" in project.run("verify")
    assert project.records() == after


@pytest.mark.parametrize(
    ("old", "new", "methods"),
    [
        ("length * objective.gradient(point)", "0.5 * length * objective.gradient(point)", ["usa"]),
        ("point.loss / 4", "point.loss / 5", ["cg"]),
    ],
)
def test_a_method_reruns_alone(project, old, new, methods):
    project.edit(METHODS, old, new)
    pending = project.pending()
    assert training(pending) == jobs_of(project, *methods)
    assert "reports/tiny/figures/fig2.png" not in pending


def test_a_line_search_reruns_the_methods_and_estimators_that_use_it(project):
    def fingerprints():
        code = (
            "import harness; print(*(job.receipt for job in harness.study_of({}).jobs.values() if job.kind))"
        )
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(map(str, [project.folder / "src", ROOT / "tests"]))
        }
        return set(subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split())

    before = fingerprints()
    project.edit(f"{SOURCE}/slfn/line_search.py", "MAX_HALVINGS = 60", "MAX_HALVINGS = 50")
    assert {path.split("/")[3] for path in fingerprints() - before} == {"cg", "sd", "estimator_auto"}


def test_presentation_trains_nothing(project):
    project.edit(f"{SOURCE}/experiments/paper_a/figures.py", '"Epoch"', '"Pass"')
    project.edit(f"{SOURCE}/datasets/catalog.py", '"SinC"', '"Cardinal sine"')
    project.edit(
        f"{SOURCE}/runs/metrics.py", "METRICS = {", 'METRICS = {"one": Metric(len, True, "regression"),'
    )
    project.configure(experiments={"wine": {"label": "Cellar", "metrics": ["accuracy", "f1"]}})
    pending = project.pending()
    assert {
        f"reports/tiny/{name}" for name in ("figures/fig5.png", "tables/table1.md", "tables/wine.md")
    } <= pending
    assert "reports/tiny/figures/fig2.png" not in pending
    assert not training(pending)


def test_a_built_in_label_remakes_the_tables_that_show_it(project):
    project.edit(f"{SOURCE}/experiments/paper_b/config.py", '"ELM"', '"Extreme"')
    pending = project.pending()
    assert "reports/tiny/tables/table1.md" in pending
    assert not training(pending)


def test_the_report_s_prose_remakes_the_report_alone(project):
    project.edit(f"{SOURCE}/reporting/report.md.jinja", "We reran", "We repeated")
    made = {path.rpartition("/")[2] for path in project.pending() if ".receipts" not in path}
    assert made == {"report.md", "report.html", "report.ipynb"}


def test_a_message_of_the_reader_or_lost_prepared_data_trains_nothing(project):
    before = project.records()
    shutil.rmtree(project.folder / "data")
    project.edit(f"{SOURCE}/common/errors.py", "Did you mean", "Perhaps you meant")
    project.edit(f"{SOURCE}/experiments/supervised/report.py", '"CPU seconds"', '"Time"')
    project.run("reports/tiny/tables/wine.md")
    assert "| Time |" in project.text("tables/wine.md")
    assert project.records() == before


def test_a_setting_reruns_its_experiment_and_looking_at_it_costs_nothing(project):
    project.configure(experiments={"sinc": {"samples": 201}})
    assert training(project.pending()) == jobs_of(project, "sinc")
    assert "`samples` changed from 200 to 201" in project.run("--dry-run", "--quiet=rules")
    project.configure(experiments={"sinc": {"samples": 200}})
    assert project.pending() == set()


def test_more_seeds_and_sizes_train_only_the_new_runs_and_fewer_remake_the_table(project):
    before, target = project.records(), "reports/tiny/tables/wine.csv"
    project.configure(seeds=4, experiments={"wine": {"n_hidden": [4, 5]}}).run(target)
    written = project.written_since(before)
    assert written == {
        path for path in project.records() if "/wine/" in path and ("seed3" in path or "/5/" in path)
    }
    assert len(written) == 4 + 3 * 4
    before = project.records()
    shutil.rmtree(project.folder / ".snakemake")
    project.configure(seeds=2).run(target)
    assert set(project.table("tables/wine")["runs"]) == {2}
    assert project.records() == before

    output = project.run("tidy")
    removed = before.keys() - project.records().keys()
    assert removed == {path for path in before if re.search("seed[23]", path) and "/claims/" not in path}
    assert all(path in output for path in removed)


def test_outputs_dated_ahead_of_the_clock_hide_no_change(project):
    table, ahead = project.text("tables/wine.csv"), time.time() + 3600
    for path in project.folder.rglob("*"):
        if "src" not in path.parts:
            os.utime(path, (ahead, ahead))
    wine(rows=81).to_csv(project.folder / "wine.csv", index=False)
    assert training(project.pending()) == jobs_of(project, "wine")
    project.run("reports/tiny/tables/wine.csv")
    assert project.text("tables/wine.csv") != table


def test_damage_is_repaired_alone_under_any_profile(project):
    (project.folder / "profiles/default/config.yaml").write_text("keep-going: true\n")
    scores, before = project.scores(), project.records()
    names = "cg/6/seed0", "usa/step_search/seed1000000", "elm/6/seed1"
    cut, altered, deleted = (project.record(f"sinc/{name}") for name in names)
    cut.write_bytes(cut.read_bytes()[:100])
    altered.write_text(altered.read_text().replace('"loss":', '"loss":1', 1))
    deleted.unlink()
    latex = project.text("tables/wine.tex")
    (project.reports / "tables/wine.tex").write_text("")
    assert "wine.tex" in project.run("--dry-run", "--quiet=rules")
    assert not project.text("tables/wine.tex")
    project.run("table1", "reports/tiny/tables/wine.tex")
    assert project.scores() == scores
    assert {project.folder / path for path in project.written_since(before)} == {cut, altered, deleted}
    assert project.text("tables/wine.tex") == latex


def test_a_removed_experiment_s_tables_are_moved_aside_and_a_user_s_files_are_not(project):
    (project.reports / "tables/notes.txt").write_text("mine")
    project.configure(include=["pisigma", "sinc"]).run("table1")
    assert {path.stem for path in project.reports.glob("tables/*")} == {"pisigma", "table1", "notes"}
    assert (project.reports / ".outdated/tables/wine.csv").exists()


def test_the_saved_config_is_the_same_study(project):
    shutil.copy(project.reports / "config.yaml", project.folder / "study.yaml")
    assert project.pending() == set()


def test_verify_covers_a_user_s_experiment_names_an_edited_value_and_needs_something_to_compare(project):
    output = project.run("verify")
    for line in ("Agrees: tables/table1.csv", "Agrees: tables/wine.csv", "Not compared: timings"):
        assert line in output
    table = pd.read_csv(project.folder / "kept/tables/table1.csv")
    table.loc[table["algorithm"] == "usa", "test_mean"] *= 1.001  # far inside the tolerance between machines
    table.to_csv(project.folder / "kept/tables/table1.csv", index=False)
    assert "test_mean of ('SinC', 'usa', '6')" in project.run("verify", succeeds=False)
    project.configure(seeds=2, include=["wine"])
    assert "nothing could be compared" in project.run("verify", succeeds=False)
