"""The report's notebook, and the functions that its cells call."""

import re

import nbformat
import pandas as pd
import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

from harness import CELLAR, ROOT, Project, wine
from shallownets import open_study
from shallownets.common.errors import InputError

pytestmark = pytest.mark.workflow

TITLE = "Wine & <b>*cheese*</b> for $1"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("report"))
    wine().to_csv(project.folder / "wine.csv", index=False)
    methods = {"mine": {"solver": "cg", "label": "*<i>|=1"}}
    cellar = CELLAR | {"label": "007", "algorithms": ["elm", "mine"], "ridge": 0.1}
    project.configure(title=TITLE, include=["sinc", "wine"], methods=methods, experiments={"wine": cellar})
    return project.make("render_report")


def test_a_user_s_report_has_their_title_and_no_claim_that_was_not_tested(project):
    page = project.text("report.html")
    assert re.findall(r"<(?:title|h1)>(.*?)</", page) == ["Wine &amp; &lt;b&gt;*cheese*&lt;/b&gt; for $1"] * 2
    assert "B2. On SinC" in page
    assert "B5. On MNIST" not in page
    assert "*&lt;i&gt;|=1" in page


def test_the_notebook_runs_and_a_changed_cell_gives_another_figure(project):
    saved, notebook = (nbformat.read(project.reports / "report.ipynb", 4) for _ in range(2))
    nbformat.validate(saved)
    figure = next(cell for cell in notebook.cells if 'study.figure("wine")' in cell.source)
    changed = figure.source.replace("\nfigure", "\nfigure.suptitle('Mine')\nfigure")
    notebook.cells.append(nbformat.v4.new_code_cell(changed))
    # With no folders to search, the kernel is this interpreter.
    kernel = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    NotebookClient(notebook, kernel).execute(cwd=str(project.reports), cleanup_kc=True)
    exhibits = [
        (old, new) for old, new in zip(saved.cells, notebook.cells, strict=False) if old.get("outputs")
    ]
    assert (
        len(exhibits)
        == len(re.findall(r'<div class="(?:figure"|wide"><style)', project.text("report.html")))
        > 5
    )
    for old, new in exhibits:
        (before,), (after,) = old.outputs, new.outputs
        assert after.data.get("text/html") == before.data.get("text/html")
        assert ("image/png" in after.data) == ("image/png" in before.data)
    assert notebook.cells[-1].outputs[0].data["image/png"] != figure.outputs[0].data["image/png"]


def test_an_opened_study_gives_its_runs_and_draws_them(project):
    study = open_study(project.reports)
    runs, table = study.runs.query("experiment == 'wine'"), study.table("wine").set_index("algorithm")
    assert set(table["dataset"]) == {"007"}
    means = runs.groupby("algorithm")["test_score"].mean()
    pd.testing.assert_series_equal(means, table["test_mean"][means.index], check_names=False)
    (line, *_) = study.figure("overview_b").axes[0].lines
    assert line.get_ydata() == pytest.approx([study.table("table1")["test_mean"][0]])


def test_what_a_study_lacks_is_refused_with_the_cause(project):
    with pytest.raises(InputError, match="Did you mean 'table1'"):
        open_study(project.reports).table("table_1")
    with pytest.raises(InputError, match="without run records"):
        open_study(ROOT / "reports/reference").figure("units")
    with pytest.raises(InputError, match="no folder"):
        open_study(project.folder / "absent")
