"""Snakemake's own options do what its documentation says."""

import re
import shutil
import subprocess
import sys
import time

import pytest

from harness import CELLAR, ROOT, Project, wine
from shallownets.runs.record import read_json

pytestmark = pytest.mark.workflow

TABLE = "reports/tiny/tables/wine.csv"


def wine_project(folder):
    project = Project(folder).configure(
        seeds=2, include=["wine"], experiments={"wine": CELLAR | {"algorithms": ["elm"]}}
    )
    wine().to_csv(project.folder / "wine.csv", index=False)
    return project


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = wine_project(tmp_path_factory.mktemp("finished") / "study {v2}")
    project.run(TABLE)
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy_to(tmp_path / "copy")


def edges(project):
    graph = project.run(TABLE, "--dag")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)', graph))
    return sorted((names[start], names[end]) for start, end in re.findall(r"(\d+) -> (\d+)", graph))


def test_the_graph_does_not_depend_on_what_is_on_disk(finished, tmp_path):
    expected = [("prepare_csv", "train_method")] * 2 + [("train_method", "table_wine")] * 2
    assert edges(finished) == edges(wine_project(tmp_path)) == expected


@pytest.mark.parametrize("option", [["--forceall"], ["--forcerun", "prepare_csv"]])
def test_forcing_trains_again(project, option):
    scores, before = project.scores(), project.records()
    if option == ["--forceall"]:
        shutil.rmtree(project.folder / "data")
    project.run(TABLE, *option)
    assert project.written_since(before) == before.keys()
    assert project.scores() == scores


def test_until_stops_at_its_rule(tmp_path):
    project = wine_project(tmp_path)
    project.run(TABLE, "--until", "prepare_csv")
    assert list(tmp_path.glob("data/prepared/csv/tiny/wine/*/X.npy"))
    assert not project.records()


def test_summary_and_delete_all_output(project):
    rows = [line.split("\t") for line in project.run(TABLE, "--summary").splitlines() if "\t" in line]
    assert {row[-1] for row in rows[1:]} == {"no update"}
    outputs = [project.folder / row[0] for row in rows[1:]]
    assert project.folder / TABLE in outputs
    project.run(TABLE, "--delete-all-output")
    assert not any(path.exists() for path in outputs)


@pytest.mark.parametrize(("prefix", "renaming"), [("", ""), ("inner", "as nets_*")])
def test_as_a_module_of_another_workflow(finished, tmp_path, prefix, renaming):
    project, table = wine_project(tmp_path), f"{prefix or '.'}/{TABLE}".removeprefix("./")
    (tmp_path / "Snakefile").write_text(
        f"module nets:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n    config: config\n"
        + f"    prefix: {prefix!r}\n" * bool(prefix)
        + f"use rule * from nets {renaming}\n"
        + f"rule mine:\n    input: rules.{'nets_' * bool(renaming)}table_wine.output\n"
        + "    output: 'copy.csv'\n    shell: 'cp {input[0]} {output}'\n"
    )
    project.run("mine", snakefile=tmp_path / "Snakefile")
    assert (tmp_path / table).exists()
    first_columns = [line.split(",")[:8] for line in (tmp_path / "copy.csv").read_text().splitlines()]
    assert first_columns == [line.split(",")[:8] for line in finished.text("tables/wine.csv").splitlines()]
    assert project.configure(seeds=1).run("mine", snakefile=tmp_path / "Snakefile")
    assert (tmp_path / "copy.csv").read_text().splitlines()[1].split(",")[3] == "1"


def test_two_instances_share_bundled_data_and_leave_the_default_target_alone(tmp_path):
    project = Project(tmp_path).configure(seeds=1, include=["diabetes"])
    modules = [
        f"module {name}:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n"
        f"    config: config | {{'name': {name!r}}}\nuse rule * from {name} as {name}_*\n"
        for name in ("one", "two")
    ]
    rule = "rule mine:\n    input: rules.one_table_table2.output, rules.two_table_table2.output\n"
    pending = project.write({"Snakefile": "".join(modules) + rule}).pending(snakefile=tmp_path / "Snakefile")
    assert {path for path in pending if path.endswith(".csv")} == {
        f"reports/{name}/tables/table2.csv" for name in ("one", "two")
    }
    assert len([path for path in pending if path.endswith("X.npy")]) == 1


API = """
import sys
from pathlib import Path
from snakemake.api import SnakemakeApi
from snakemake.settings.types import ConfigSettings, DAGSettings, ResourceSettings

for executor in sys.argv[3:]:
    with SnakemakeApi() as api:
        config = ConfigSettings(configfiles=[Path("study.yaml")])
        workflow = api.workflow(ResourceSettings(cores=1), config, snakefile=Path(sys.argv[1]))
        workflow.dag(DAGSettings(targets={sys.argv[2]})).execute_workflow(executor)
    print(Path(sys.argv[2]).read_text() == "edited")
"""


def test_only_a_run_that_executes_moves_an_edited_table(project):
    project.write({TABLE: "edited", "dry/config.yaml": "dry-run: true\n"})
    for arguments in (["--profile", "dry"], ["--executor", "dryrun"]):
        assert "A real run would move" in project.run(TABLE, *arguments)
    assert not (project.reports / ".outdated").exists()
    # The third run would be refused if the second had kept its lock.
    command = [sys.executable, "-c", API, ROOT / "Snakefile", TABLE, "dryrun", "local", "local"]
    assert subprocess.check_output(command, cwd=project.folder, text=True).split() == [
        "True",
        "False",
        "False",
    ]
    project.write({TABLE: "edited"}).run(TABLE, "--report", "page.html", "--report-after-run")
    assert project.text("tables/wine.csv") != "edited"


def test_a_target_given_by_path_repairs_a_damaged_record(project):
    record = project.record("wine/elm/4/seed1")
    record.write_bytes(record.read_bytes()[:100])
    project.run(TABLE)
    assert read_json(record)


WAITING = """
import os, time
def mine(objective, point, step):
    open("waiting", "w").close()
    while os.path.exists("hold"):
        time.sleep(0.02)
    yield point
"""


def test_a_second_run_is_refused_and_moves_nothing(project):
    slow = CELLAR | {"algorithms": ["mine"]}
    project.write({"lab.py": WAITING, "hold": ""})
    project.configure(
        include=["wine", "slow"], experiments={"slow": slow}, methods={"mine": {"solver": "lab.py:mine"}}
    )
    project.make("table_wine")
    with project.start("reports/tiny/tables/slow.csv") as first:
        try:
            while not (project.folder / "waiting").exists():
                assert first.poll() is None
                time.sleep(0.02)
            assert "is under way" in project.run(TABLE, "--config", "seeds=1", succeeds=False)
        finally:
            (project.folder / "hold").unlink()
        first.communicate(timeout=120)
    assert first.returncode == 0
    assert (project.folder / TABLE).exists()


CACHED = """
from numba import njit
from settings import SCALE
@njit(cache=True)
def scaled(t):
    return SCALE * t
def mine(objective, point, step):
    yield objective.at(point.weights - scaled(1e-3) * objective.gradient(point))
"""


def test_a_rerun_does_not_use_the_user_s_numba_cache_and_a_dry_run_lists_it(project):
    project.write({"lab.py": CACHED, "settings.py": "SCALE = 0.0"})
    subprocess.run([sys.executable, "-c", "import lab; lab.scaled(1.0)"], cwd=project.folder, check=True)
    assert list(project.folder.glob("__pycache__/*.nbi"))
    project.configure(
        experiments={"wine": {"algorithms": ["mine"]}}, methods={"mine": {"solver": "lab.py:mine"}}
    )
    project.make("table_wine").write({"settings.py": "SCALE = 1.00"})
    before = project.records()
    assert {path.split("/")[3] for path in project.pending(TABLE) if path.startswith("results")} == {"mine"}
    assert "settings.py changed, which affects wine/mine." in project.run(TABLE)
    histories = [
        read_json(project.folder / path)["runs"][0]["history"]["loss"]
        for path in project.written_since(before)
    ]
    assert len(histories) == 2
    assert all(after < start for start, after in histories)
