"""A user's methods, data and hypotheses, from their own folder."""

import re
import shutil
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.metrics import log_loss

from harness import CELLAR, ROOT, Project, unmarked, wine
from shallownets import load_model, read_runs
from shallownets.runs.record import read_json

pytestmark = pytest.mark.workflow

LAB = """
from helpers import direction

def signed(objective, point, step, scale):
    while True:
        point = objective.at(point.weights - scale * step * direction(objective.gradient(point)))
        yield point

def blend(t, a, mix):
    return mix * t + (1 - mix) * t * t, mix + 2 * (1 - mix) * t
"""
METHODS = {
    "sign": {"solver": "lab.py:signed", "label": "Sign <β> $1", "params": {"scale": "5e-1"}},
    "blend": {"penalty": "lab.py:blend", "grouped": True, "params": {"epochs": 50}, "grid": {"mix": [0, 1]}},
    "tree": {
        "estimator": {
            "classification": "sklearn.tree:DecisionTreeClassifier",
            "regression": "sklearn.tree:DecisionTreeRegressor",
        },
        "tune": {"max_depth": [1, 3]},
    },
    "guess": {"estimator": "sklearn.dummy:DummyClassifier", "raw": True},
}
TARGET = "<b>a_b%$"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Run from a folder with a space in its name, on a table with awkward text."""
    project = Project(tmp_path_factory.mktemp("own") / "my data")
    table = pd.concat([wine(180), wine(180)[-20:]], ignore_index=True)
    table = table.rename(columns={"quality": TARGET, "sugar": "=1+1"})
    table = table.replace({"good": "<script>", "poor": "$\\x{"}).assign(rowid=range(200))
    table.loc[[1, 2], "=1+1"] = None
    table.loc[3, TARGET] = None
    table.to_csv(project.folder / "wine.csv", index=False)
    (project.folder / "lab.py").write_text(LAB)
    (project.folder / "helpers.py").write_text(
        "import numpy as np\n\ndef direction(g):\n    return np.sign(g)\n"
    )
    experiments = {
        "007": CELLAR
        | {
            "target": TARGET,
            "algorithms": ["cg", "sign", "blend", "tree", "guess"],
            "metrics": ["accuracy", "log_loss"],
            "improved": ["auto", "tabular"],
        },
        "acid": CELLAR | {"target": "acidity", "task": "regression", "algorithms": ["cg", "tree"]},
    }
    hypotheses = [
        {"id": "H1", "better": "sign", "than": "guess"},
        {"id": "H2", "better": "guess", "than": "blend"},
    ]
    project.configure(
        include=list(experiments), experiments=experiments, methods=METHODS, hypotheses=hypotheses
    )
    project.output = project.run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy_to(tmp_path / "my data")


def test_a_table_has_every_method_and_a_dash_where_there_are_no_probabilities(finished):
    table = finished.table("tables/007").set_index("algorithm")
    assert set(table.index) == {
        *("linear", "cg", "sign", "blend (mix=0)", "blend (mix=1)", "tree", "guess"),
        *("estimator_auto", "estimator_tabular"),
    }
    assert table["test_mean"].drop("guess").min() > 0.8
    assert set(table.index[table["log_loss_mean"].isna()]) == {"cg", "sign"}
    assert table.loc["guess", "log_loss_mean"] == pytest.approx(np.log(2), abs=0.02)
    runs = finished.table("runs").query("algorithm == 'cg' and metric == 'accuracy'")
    assert table.loc["cg", "test_mean"] == pytest.approx(sum(runs["test_score"]) / 3)
    # The class gives the sign of a standard normal, which leaves a spread of about 0.6.
    assert finished.table("tables/acid")["test_mean"].between(0.3, 0.9).all()
    assert set(finished.table("tables/summary").dropna()["algorithm"]) == {"linear", "cg", "tree"}


def test_hypotheses_are_judged_and_the_papers_claims_are_not(finished):
    assert list(finished.table("hypotheses")["verdict"]) == ["supported", "refuted"]
    assert set(finished.table("claims")["verdict"]) == {"not tested"}
    assert "Your hypotheses: 1 supported, 1 refuted." in finished.output
    assert re.findall(r"<h2[^>]*>(.*?)<", finished.text("report.html"))[0] == "Hypotheses"


def test_the_console_and_the_report_say_what_was_left_out_and_text_stays_text(finished):
    page = finished.text("report.html")
    for text in (page, finished.output):
        assert "1 row without a target" in text
        assert "'rowid'" in text
        assert re.search(r"Up to \d+ of the \d+ test rows also occur among the training rows", text)
    assert "Sign &lt;β&gt; $1" in page
    assert "<script" not in page
    assert "<b>a_b" not in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert r"$<$b$>$a\_b\%\$" in finished.text("tables/007.tex")


def test_every_saved_model_repeats_its_test_predictions_from_the_csv_s_rows(finished):
    frame = pd.read_csv(finished.folder / "wine.csv").dropna(subset=TARGET)
    runs = read_runs(finished.folder / "results/tiny/007").query("seed == 0")
    assert len(runs) == 9
    for run in runs.itertuples():
        model = load_model(run.record)
        right = (model.predict(frame[frame.columns[::-1]].drop(columns=TARGET)) == frame[TARGET]).sum()
        assert right == round(run.train_score * run.train_rows + run.test_score * run.test_rows)
        assert bool(read_json(run.record)["model"]["pickled"]) == (run.algorithm in ("tree", "guess"))
    linear = load_model(runs.query("algorithm == 'linear'")["record"].iloc[0])
    assert log_loss(frame[TARGET], linear.predict_proba(frame), labels=linear.classes_) < 0.2


def test_a_record_says_what_made_it_and_its_job_has_a_log(finished):
    path = (
        finished.folder / finished.table("runs").query("algorithm == 'sign' and seed == 1")["record"].iloc[0]
    )
    record = read_json(path)
    assert (record["format"], record["runs"][0]["seed"]) == (2, 1)
    assert record["provenance"]["cpu"]
    assert record["provenance"]["libraries"]["numpy"]
    assert record["runs"][0]["tuning_seconds"] > record["runs"][0]["seconds"]
    (log,) = finished.folder.glob("logs/tiny/007/sign/*.log")
    assert "iteration 2 of 3" in log.read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "methods"),
    [
        ("helpers.py", "np.sign", "np.tanh", {"sign", "blend"}),
        ("lab.py", "(1 - mix)", "(2 - mix)", {"blend"}),
    ],
)
def test_an_edit_reruns_that_method_or_those_whose_file_imports_it(project, file, old, new, methods):
    (project.folder / file).write_text((project.folder / file).read_text().replace(old, new))
    assert {path.split("/")[3] for path in project.pending() if path.startswith("results/")} == methods


def test_a_new_metric_or_hypothesis_trains_nothing(project):
    before = project.records()
    hypotheses = [{"id": "new", "better": "tree", "than": "cg", "metric": "r2"}]
    project.configure(
        hypotheses=hypotheses, experiments={"acid": {"metrics": ["rmse", "mean_absolute_error"]}}
    )
    project.run("hypotheses", "reports/tiny/tables/acid.csv")
    table = project.table("tables/acid")
    assert (table["mean_absolute_error_mean"] < table["test_mean"]).all()
    assert "R²" in project.table("hypotheses")["finding"][0]
    assert project.records() == before


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def direction(g):\n    return 1 / 0\n", "helpers.py, line 2: ZeroDivisionError"),
        ("def direction(g:\n", "helpers.py, line 1: SyntaxError"),
    ],
)
def test_an_error_names_the_file_and_line_and_the_other_methods_finish(project, code, message):
    (project.folder / "helpers.py").write_text(code)
    before = project.records()
    project.configure(experiments={"007": {"algorithms": ["sign", "elm"]}}, hypotheses=[])
    output = project.run("reports/tiny/tables/007.csv", succeeds=False)
    assert output.count(message) == 1
    assert "Traceback" not in output
    assert {unmarked(path) for path in project.written_since(before)} == {
        f"results/tiny/007/elm/4/seed{seed}.json" for seed in range(3)
    }


WORKERS = """
import sys, numpy as np, psutil
from joblib import Parallel, delayed
from sklearn.dummy import DummyRegressor

class Pooled(DummyRegressor):
    def fit(self, X, y):
        Parallel(2)(delayed(abs)(i) for i in range(4))
        print("workers", *[each.pid for each in psutil.Process().children()], file=sys.stderr)
        return super().fit(X, y)
    def predict(self, X):
        return np.full(len(X), np.nan)
"""


def test_a_method_s_workers_end_with_its_job_and_the_console_names_what_went_wrong(tmp_path):
    project = Project(tmp_path).write({"lab.py": WORKERS, "wine.csv": wine().to_csv(index=False)})
    own = CELLAR | {"target": "acidity", "task": "regression", "algorithms": ["pooled"]}
    methods = {"pooled": {"estimator": "lab.py:Pooled"}}
    output = project.configure(seeds=1, include=["own"], experiments={"own": own}, methods=methods).run(
        "reports/tiny/runs.csv"
    )
    assert "own: pooled diverged or gave NaN in 1 of 1 run." in output
    (log,) = tmp_path.glob("logs/tiny/own/pooled/*.log")
    workers = re.search("workers (.+)", log.read_text())[1].split()
    assert len(workers) >= 2
    for pid in workers:
        with suppress(psutil.NoSuchProcess):
            assert psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE


def test_own_methods_run_the_papers_protocols_from_another_directory_beside_old_records(finished, tmp_path):
    project = Project(tmp_path)
    for name in ("lab.py", "helpers.py"):
        shutil.copy(finished.folder / name, tmp_path)
    old = shutil.copytree(ROOT / "tests/runs/format1/results", tmp_path / "some where/results")
    kept = {path: path.read_bytes() for path in old.rglob("*.json")}
    methods = {"sign": METHODS["sign"] | {"tune": {"step": [7]}}, "blend": METHODS["blend"] | {"params": {}}}
    experiments = {"pisigma": {"penalties": ["group_lasso", "blend"]}, "sinc": {"algorithms": ["sign"]}}
    project.configure(seeds=1, methods=methods, experiments=experiments)
    project.run("reports/tiny/runs.csv", "tidy", "--directory", "some where")
    runs = pd.read_csv(tmp_path / "some where/reports/tiny/runs.csv")
    loss = runs.set_index("penalty")["loss"]
    assert loss["blend (mix=1)"] == pytest.approx(loss["group_lasso"], rel=1e-12)
    assert loss["blend (mix=0)"] != loss["group_lasso"]
    assert runs.query("algorithm == 'sign'")["step"].iloc[0] not in (7, None)
    assert {path: path.read_bytes() for path in kept} == kept
    assert set(read_runs(old)["format"]) == {1, 2}
