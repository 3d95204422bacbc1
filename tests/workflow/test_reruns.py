"""A change reruns what it affects, and nothing else."""

import shutil

import pandas as pd
import pytest

from harness import CELLAR, Project, wine

PENALTIES = "src/shallownets/pisigma/penalties.py"
METHODS = "src/shallownets/slfn/methods.py"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project.with_own_checkout(tmp_path_factory.mktemp("finished") / "my study")
    project.configure(include=["pisigma", "sinc", "wine"], experiments={"wine": CELLAR})
    wine().to_csv(project.folder / "wine.csv", index=False)
    project.run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy_to(tmp_path / "my study")


def training(files):
    return {file for file in files if file.startswith("results/")}


def of(project, *parts):
    chosen = {path for path in project.records() if any(f"/{part}/" in path for part in parts)}
    assert chosen
    return chosen


def test_nothing_reruns_after_a_touch_a_comment_a_docstring_or_lost_metadata(project):
    for path in project.folder.glob("src/**/*.py"):
        path.touch()
    project.edit(PENALTIES, '"""', '"""Reworded. ')
    project.edit(METHODS, "\nMETHODS", "\n# A remark.\nMETHODS")
    assert project.pending() == set()
    shutil.rmtree(project.folder / ".snakemake")
    assert project.pending() == set()


@pytest.mark.parametrize("forget", [False, True], ids=["with metadata", "without metadata"])
def test_the_pisigma_solver_reruns_pisigma_alone(project, forget):
    project.edit("src/shallownets/pisigma/online.py", "\ndef ", "\nEDITED = 1\n\n\ndef ")
    if forget:
        shutil.rmtree(project.folder / ".snakemake")
    pending = project.pending()
    assert training(pending) == of(project, "pisigma")
    assert {"reports/tiny/figures/fig2.png", "reports/tiny/report.html"} <= pending
    assert "reports/tiny/tables/table1.csv" not in pending


def test_a_penalty_formula_changes_that_penalty_s_scores_and_fails_verify(project):
    project.configure(verify={"reference": "kept"})
    project.run("reference")
    before = project.scores()
    project.edit(PENALTIES, "return t * t, 2 * t", "return t * t, 4 * t")
    assert training(project.pending()) == of(project, "pisigma")
    output = project.run("verify", succeeds=False)
    assert {path for path, scores in project.scores().items() if scores != before[path]} == of(project, "l2")
    differences = [line for line in output.splitlines() if line.startswith("DIFFERS")]
    assert differences
    assert all("l2" in line for line in differences)


def test_the_slfn_solver_reruns_no_pisigma_job(project):
    project.edit(METHODS, "\ndef ", "\nEDITED = 1\n\n\ndef ")
    pending = project.pending()
    assert training(pending) == of(project, "sinc", "wine") - of(project, "linear")
    assert "reports/tiny/figures/fig2.png" not in pending


@pytest.mark.parametrize(
    ("file", "old", "new", "remade"),
    [
        ("src/shallownets/study/figures/paper_a.py", '"Epoch"', '"Pass"', "reports/tiny/figures/fig5.png"),
        ("src/shallownets/study/names.py", '"No penalty"', '"Unpenalised"', "reports/tiny/tables/table1.md"),
        ("reports/report.py", "# Two papers", "# 2 papers", "reports/tiny/report.html"),
        ("src/shallownets/study/report/findings.py", "Of the", "Among the", "reports/tiny/report.html"),
    ],
)
def test_presentation_code_trains_nothing(project, file, old, new, remade):
    project.edit(file, old, new)
    shutil.rmtree(project.folder / ".snakemake")
    pending = project.pending()
    assert remade in pending
    assert not training(pending)


def test_a_setting_reruns_its_experiment_and_looking_at_it_costs_nothing(project):
    project.configure(experiments={"sinc": {"samples": 201}})
    assert training(project.pending()) == of(project, "sinc")
    project.configure(experiments={"sinc": {"samples": 200}})
    assert project.pending() == set()


def test_more_seeds_run_only_the_new_ones(project):
    expected = {
        path.replace("seed0", f"seed{seed}")
        for path in project.records()
        if "seed0" in path
        for seed in (3, 4)
    }
    assert training(project.configure(seeds=5).pending()) == expected


def test_fewer_seeds_remake_a_table_even_without_metadata(project):
    before = project.records()
    shutil.rmtree(project.folder / ".snakemake")
    project.configure(seeds=2).run("reports/tiny/tables/table1.csv")
    assert set(pd.read_csv(project.reports / "tables/table1.csv")["runs"]) == {2}
    assert project.records() == before


def test_a_csv_s_content_reruns_its_experiment(project):
    wine(rows=81).to_csv(project.folder / "wine.csv", index=False)
    assert training(project.pending()) == of(project, "wine")


def test_a_damaged_or_deleted_record_is_made_again_alone(project):
    scores, before = project.scores(), project.records()
    cut, altered, deleted = (
        project.folder / f"results/tiny/sinc/{name}.json"
        for name in ("cg/6/seed0", "step_search/protocol", "elm/6/seed1")
    )
    cut.write_bytes(cut.read_bytes()[:100])
    altered.write_text(altered.read_text().replace('"loss": ', '"loss": 1', 1))
    deleted.unlink()
    project.run("table1", "reports/tiny/step_search_runs.csv")
    assert project.scores() == scores
    assert {project.folder / path for path, time in project.records().items() if time != before[path]} == {
        cut,
        altered,
        deleted,
    }


def test_verify_passes_and_then_names_an_edited_value(project):
    project.configure(verify={"reference": "kept"}).run("reference")
    output = project.run("verify")
    assert "Agrees: tables/table1.csv" in output
    assert "Not compared: timings" in output
    table = pd.read_csv(project.folder / "kept/tables/table1.csv")
    table.loc[table["algorithm"] == "usa", "test_mean"] *= 1.001  # far inside the tolerance between machines
    table.to_csv(project.folder / "kept/tables/table1.csv", index=False)
    assert "test_mean of ('SinC', 'usa', '6')" in project.run("verify", succeeds=False)


def test_preparing_the_same_data_again_trains_nothing_and_hides_nothing_stale(project):
    shutil.rmtree(project.folder / "data")
    before = project.records()
    project.edit("src/shallownets/study/tables.py", '"Seconds"', '"Time"')
    project.run("reports/tiny/tables/wine.md")
    assert "| Time |" in (project.reports / "tables/wine.md").read_text(encoding="utf-8")
    assert project.records() == before
    assert not training(project.pending())
