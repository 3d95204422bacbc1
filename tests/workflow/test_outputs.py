"""What a run leaves, and what it says when it cannot."""

import pytest

from harness import Project
from mirrors import mirrors

pytestmark = pytest.mark.workflow


def test_without_mnist_the_rest_is_built_and_one_message_says_what_to_do(tmp_path):
    with mirrors() as (address, _):
        project = Project(tmp_path).configure(
            seeds=1, include=["sinc", "mnist"], mnist_urls=[f"{address}/absent/", f"{address}/altered/"]
        )
        output = project.run(succeeds=False)
    assert output.count("MNIST could not be downloaded") == 1
    for needed in ("t10k-labels-idx1-ubyte.gz", "mnist_dir", "config/quick.yaml"):
        assert needed in output[-1500:]
    assert "Traceback" not in output
    assert len(output.splitlines()) < 25
    assert {path.name for path in project.reports.glob("tables/*.csv")} == {"table1.csv"}


def test_runs_that_diverge_are_shown_in_the_tables_the_claims_and_the_report(tmp_path):
    experiments = {"pisigma": {"eta": 10, "penalties": ["group_lasso"]}, "sinc": {"step": 1e30}}
    project = Project(tmp_path).configure(experiments=experiments)
    project.run()
    for name in ("pisigma", "table1"):
        assert "(3 diverged)" in project.text(f"tables/{name}.md")
    claims = project.table("claims").set_index("id")
    assert claims.loc["A6", "verdict"] == "inconclusive"
    assert "diverged" in claims.loc["A6", "evidence"]
    assert project.text("report.html").count("(3 diverged)") == 3


def test_a_paper_a_figure_and_table_1_never_wait_for_mnist(tmp_path):
    pending = Project(tmp_path).configure(include=["pisigma", "sinc", "mnist"]).pending("fig2", "table1")
    assert "reports/tiny/figures/fig2.pdf" in pending
    assert not [path for path in pending if "mnist" in path]
    assert {path.name for path in tmp_path.iterdir()} <= {"study.yaml", ".snakemake"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--config", "seed=3"], "Did you mean 'seeds'?"), (["table3"], "table3 needs an experiment")],
)
def test_a_refusal_comes_before_any_job_and_without_a_traceback(tmp_path, arguments, message):
    output = Project(tmp_path).configure().run(*arguments, succeeds=False)
    assert message in output
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()


def test_a_config_saved_on_windows_is_read_as_meant(tmp_path):
    text = "name: tiny\r\ninclude: [pisigma]\r\nexperiments:\r\n  pisigma:\r\n    eta: 4e-4\r\n"
    (tmp_path / "study.yaml").write_text(text, encoding="utf-8-sig", newline="")
    pending = Project(tmp_path).pending("fig2", "--config", "seeds=2")
    assert len([path for path in pending if path.startswith("results/tiny/")]) == 2
