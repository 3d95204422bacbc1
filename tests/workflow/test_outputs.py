"""What a run leaves, and what it says when it cannot."""

import json
import re

import pandas as pd
import pytest

from harness import CELLAR, Project, wine
from mirrors import mirrors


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
    assert {path.name for path in project.reports.glob("tables/*.csv")} == {"table1.csv", "table1_ridge0.csv"}


def test_runs_that_diverge_are_shown_in_the_tables_the_claims_and_the_report(tmp_path):
    experiments = {"pisigma": {"eta": 10, "penalties": ["group_lasso"]}, "sinc": {"step": 1e30}}
    project = Project(tmp_path).configure(experiments=experiments)
    project.run()
    for name in ("pisigma", "table1"):
        assert "(3 diverged)" in (project.reports / f"tables/{name}.md").read_text(encoding="utf-8")
    claims = pd.read_csv(project.reports / "claims.csv").set_index("id").loc[["A6", "B2"]]
    assert set(claims["verdict"]) == {"inconclusive"}
    assert claims["evidence"].str.contains("diverged").all()
    assert "The step was too large in 3 of these runs" in (project.reports / "report.html").read_text("utf-8")


def test_a_paper_a_figure_and_table_1_never_wait_for_mnist(tmp_path):
    pending = Project(tmp_path).configure(include=["pisigma", "sinc", "mnist"]).pending("fig2", "table1")
    assert "reports/tiny/figures/fig2.pdf" in pending
    assert not [path for path in pending if "mnist" in path]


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


@pytest.fixture(scope="module")
def own_data(tmp_path_factory):
    """Run from a folder with a space in its name, writing elsewhere, on a table with awkward text."""
    project = Project(tmp_path_factory.mktemp("own") / "my data")
    table = (
        wine()
        .rename(columns={"quality": "<b>a_b%$", "sugar": "=1+1"})
        .replace({"good": "<script>", "poor": "$\\x{"})
    )
    table.loc[[1, 2], "=1+1"] = None
    table.loc[3, "<b>a_b%$"] = None
    table.to_csv(project.folder / "wine.csv", index=False)
    experiments = {
        "wine": CELLAR | {"target": "<b>a_b%$", "improved": ["auto", "cg"]},
        "acid": CELLAR | {"target": "acidity", "task": "regression", "algorithms": ["cg"]},
    }
    project.configure(seeds=2, include=list(experiments), experiments=experiments)
    project.run("--directory", "some where")
    return project.folder / "some where"


def test_own_data_gets_a_table_with_a_linear_baseline(own_data):
    table = pd.read_csv(own_data / "reports/tiny/tables/wine.csv")
    assert list(table["algorithm"]) == ["linear", "elm", "usa", "cg"]
    assert table.set_index("algorithm").loc[["linear", "cg"], "test_mean"].min() > 0.85
    runs = pd.read_csv(own_data / "reports/tiny/runs.csv").query("experiment == 'wine' and algorithm == 'cg'")
    assert table["test_mean"].iloc[-1] == pytest.approx(sum(runs["test_score"]) / 2)
    # The class gives the sign of a standard normal, which leaves a spread of about 0.6.
    assert pd.read_csv(own_data / "reports/tiny/tables/acid.csv")["test_mean"].between(0.3, 0.9).all()


def test_the_estimators_stay_apart_from_the_paper_s_methods(own_data):
    table = pd.read_csv(own_data / "reports/tiny/tables/improved.csv")
    assert list(table["algorithm"]) == ["linear", "elm", "usa", "cg", "estimator_auto", "estimator_cg"]
    assert set(table["runs"]) == {2}


def test_the_report_counts_the_gaps_keeps_text_as_text_and_needs_no_network(own_data):
    page = (own_data / "reports/tiny/report.html").read_text(encoding="utf-8")
    assert "no target: 1." in page
    assert "=1+1 (2)" in page
    assert "<script" not in page
    assert "<b>a_b" not in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert r"\textless{}b\textgreater{}a\_b\%\$" in (own_data / "reports/tiny/tables/wine.tex").read_text()


def test_a_record_says_what_made_it_and_every_job_has_a_log(own_data):
    record, start = (
        json.loads((own_data / f"results/tiny/wine/{name}/4/seed1.json").read_text())
        for name in ("cg", "elm")
    )
    assert (record["format"], record["seed"]) == (1, 1)
    assert record["provenance"]["cpu"]
    assert record["provenance"]["libraries"]["numpy"]
    assert record["runs"][0]["history"]["loss"][0] == pytest.approx(start["runs"][0]["loss"], rel=1e-9)
    for path in (own_data / "results").rglob("*.json"):
        assert (own_data / "logs" / path.relative_to(own_data / "results")).with_suffix(".log").read_text()
    assert "iteration 2 of 3" in (own_data / "logs/tiny/wine/cg/4/seed1.log").read_text()
