"""A copy of paper A, made by the commands in docs/extending.md, is a paper of its own."""

import re
import subprocess

import pytest
import yaml

from harness import ROOT, TINY, Project

pytestmark = pytest.mark.workflow


def sources(folder):
    files = [*folder.glob("src/**/*.py"), *folder.glob("workflow/rules/*"), folder / "Snakefile"]
    return {path: path.read_bytes() for path in files}


@pytest.fixture
def project(tmp_path):
    project = Project.with_own_checkout(tmp_path / "checkout")
    before = sources(project.folder)
    section = (ROOT / "docs/extending.md").read_text(encoding="utf-8").partition("## A paper")[2]
    subprocess.run(
        ["sh", "-ec", re.search(r"```sh\n(.*?)```", section, re.S)[1]], cwd=project.folder, check=True
    )
    assert before.items() < sources(project.folder).items()
    pisigma = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())["experiments"]["pisigma"]
    return project.configure(experiments={"toy": pisigma})


def test_it_shares_no_file_with_the_other_papers(project):
    pending = project.configure(include=["pisigma", "sinc", "toy"]).pending()
    figures = {f"reports/tiny/figures/{name}.png" for name in ("fig2", "toy_fig2", "toy_gradient_floor")}
    assert figures <= pending
    rules = {path.rpartition("/")[2].partition(".")[0] for path in pending if "results/tiny/toy/" in path}
    assert rules == {"train_toy", "repeat_toy", "vary_toy", "trace_pruning"}


def test_its_runs_claims_and_section_reach_the_report(project):
    small = TINY["experiments"]["pisigma"] | {"controls": [], "claim_seeds": 0}
    project.configure(
        seeds=2, include=["toy"], experiments={"toy": small}, verify={"toy_relative": 0.1}
    ).run()
    assert set(project.table("runs")["experiment"]) == {"toy"}
    claims = project.table("claims")
    assert list(claims["id"][claims["verdict"] != "not tested"]) == [f"C{number}" for number in range(1, 8)]
    assert "## Paper C" in project.text("report.md")
    assert "figures/toy_fig5.png" in project.text("report.md")
