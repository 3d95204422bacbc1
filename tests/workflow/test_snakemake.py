"""Snakemake's own options do what its documentation says."""

import re
import shutil

import pytest

from harness import CELLAR, ROOT, Project, wine

TABLE = "reports/tiny/tables/wine.csv"


def wine_project(folder):
    project = Project(folder).configure(
        seeds=2, include=["wine"], experiments={"wine": CELLAR | {"algorithms": ["elm"]}}
    )
    wine().to_csv(project.folder / "wine.csv", index=False)
    return project


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = wine_project(tmp_path_factory.mktemp("finished"))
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
