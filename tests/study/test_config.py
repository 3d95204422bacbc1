import pytest
import yaml

from harness import CELLAR, ROOT, study_of, wine
from shallownets.common.errors import InputError
from shallownets.study.config import resolve


def setting(experiment, **values):
    return {"experiments": {experiment: values}}


def test_text_is_read_as_the_number_or_list_that_it_means():
    config = resolve({"seeds": "3", "name": 2027} | setting("sinc", ridge="4e-4", n_hidden="12", step="null"))
    sinc = config.experiments["sinc"]
    assert (config.seeds, config.name, sinc.ridge, sinc.n_hidden, sinc.step) == (3, "2027", 4e-4, (12,), None)


def own(hypothesis=None, method=None, **keys):
    config = {"include": ["wine"]} | setting("wine", **CELLAR | keys)
    config |= {"hypotheses": [{"id": "H", "better": "cg", "than": "elm"} | hypothesis]} if hypothesis else {}
    return config | ({"methods": {"mine": method}, "defaults": {"algorithms": ["mine"]}} if method else {})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sedes": 3}, "Did you mean 'seeds'"),
        ({"include": ["minst"]}, "Did you mean 'mnist'"),
        (setting("snic", ridge=1), "Did you mean 'sinc'"),
        (setting("sinc", rigde=1), r"experiments.sinc.rigde.*Did you mean 'ridge'"),
        (setting("sinc", algorithms=["gc", "ELM"]), "algorithms` cannot be 'gc'"),
        (setting("pisigma", penalties=["grouplasso"]), "Did you mean 'group_lasso'"),
        (setting("pisigma", sensitivity={"activation": ["than"]}), "Did you mean 'tanh'"),
        (setting("pisigma", readings={"lam": [1]}), "readings.lam` is not a known key"),
        (setting("sinc", readings={"line_search": ["halving"]}), "cannot be 'halving'"),
        (setting("pisigma", eta=-1), "experiments.pisigma.eta"),
        (setting("pisigma", eta="nan"), "experiments.pisigma.eta"),
        (setting("diabetes", csv="pima.csv"), "needs `target`"),
        (setting("diabetes", noise=0.1), "only generated SinC"),
        (setting("wine", **CELLAR | {"task": "clasification"}), "Did you mean 'classification'"),
        (setting("table1", **CELLAR) | {"include": ["sinc", "table1"]}, "Choose another"),
        ({"defaults": {"rigde": 1}}, r"defaults.rigde.*Did you mean 'ridge'"),
        (setting("sinc", line_search="armjo"), "Did you mean 'armijo'"),
        (setting("sinc", tune={"ridge": [1]}), "experiments.sinc.tune` is not a known key"),
        (own(drop=[False]), "Put it in quotes"),
        (own(task=None), "needs `task`"),
        (own(csv="absent.csv"), "there is no file"),
        (own(metrics=["acuracy"]), "Did you mean 'accuracy'"),
        (own(metrics=["r2"]), "not a metric for classification"),
        (own(tune={"rigde": [1]}), "Did you mean 'ridge'"),
        (own(tune={"ridge": [-1]}), "`ridge` cannot be -1"),
        (own(folds=3, order_by="sugar"), "two ways to split"),
        (own(method={"solver": "absent.py:f"}), "there is no file"),
        (own(method={"solver": "f"}), '"file.py:name" or "module:name"'),
        (own(method={"estimator": "absent.trees:Tree"}), "no module named"),
        (own(method={"estimator": {"regression": "a:b"}}), "no estimator for classification"),
        (own(method={"solver": "cg", "penalty": "l2"}), "exactly one of"),
        ({"methods": {"cg": {"solver": "sd"}}}, "a built-in method has that name"),
        (own({"better": "gc"}), "hypotheses.H.better"),
        (own({"data": ["beer"]}), "Did you mean 'wine'"),
        (own({"metric": "r2"}), "do not both run"),
        (setting("../up", **CELLAR), "letters, digits"),
        ({"seeds": 0}, "`seeds`"),
        ({"seeds": 2.5}, "`seeds`"),
        ({"name": "a/b"}, "`name`"),
        ({"name": ".."}, "`name`"),
        ({"name": "reference"}, "committed results"),
    ],
)
def test_a_mistake_is_refused_by_name(tmp_path, changes, message):
    wine().to_csv(tmp_path / "wine.csv")
    with pytest.raises(InputError, match=message):
        study_of(changes, tmp_path)


@pytest.mark.parametrize(
    "changes",
    [setting("mnist", n_hidden=[10**6]), setting("sinc", samples=10**11), setting("pisigma", epochs=10**12)],
)
def test_sizes_past_the_memory_are_refused_with_both_figures(changes):
    with pytest.raises(InputError, match=r"needs about [\d,.]+ GB .* limit is 16.0 GB"):
        study_of(changes | {"memory_limit_gb": 16}).check_memory()


def contexts(study, rule):
    return [call.settings for call in study.outputs[rule].settings.calls]


@pytest.mark.parametrize(
    ("name", "keys", "standing"),
    [
        ("diabetes", {"csv": "pima.csv", "target": "quality"}, "paper"),
        ("diabetes", {"label": "Pima"}, "substitute"),
        ("mnist", {"dataset": "digits"}, "substitute"),
        ("mnist", {"csv": "pima.csv", "target": "quality"}, "own"),
        ("sinc", {"csv": "pima.csv", "target": "sugar"}, "own"),
    ],
)
def test_only_the_paper_s_data_or_a_copy_of_its_diabetes_table_counts_as_such(tmp_path, name, keys, standing):
    wine().to_csv(tmp_path / "pima.csv")
    info = contexts(study_of(setting(name, **keys), tmp_path), "judge_claims")[1]["info"][name]
    assert info["data"] == standing
    assert "Pima" not in info["label"]


def test_adding_a_user_s_experiment_changes_nothing_that_a_verdict_depends_on(tmp_path):
    wine().to_csv(tmp_path / "wine.csv")
    papers = ["pisigma", "sinc", "diabetes", "mnist"]
    tuning = {"defaults": {"tune": {"ridge": [1, 2], "n_hidden": [3, 4]}, "folds": 3}}
    alone, beside = (
        study_of({}, tmp_path),
        study_of(own({"id": "H"}) | tuning | {"include": [*papers, "wine"]}, tmp_path),
    )
    assert alone.outputs["judge_claims"].fingerprint == beside.outputs["judge_claims"].fingerprint


def test_a_ridge_that_an_experiment_sets_is_not_tuned():
    defaults = {"defaults": {"tune": {"ridge": [1, 2], "n_hidden": [3, 4]}}}
    assert resolve(own(ridge=0.5) | defaults).experiments["wine"].tuned == {}
    assert resolve(own() | defaults).experiments["wine"].tuned == {"ridge": [1, 2]}
    assert len(resolve(own()).experiments["wine"].tuned["ridge"]) > 1


@pytest.mark.parametrize("number", [1, 2])
def test_a_config_that_a_release_saved_still_opens(number):
    saved = yaml.safe_load((ROOT / f"tests/runs/format{number}/config.yaml").read_bytes())
    opened = resolve(saved).portable()
    for name, settings in saved["experiments"].items():
        for key in settings.keys() - {"substitute", "sensitivity"}:
            assert opened["experiments"][name][key] == settings[key]
        for key, values in settings["sensitivity"].items():
            assert opened["experiments"][name]["sensitivity"][key] == values
    assert all(opened[key] == saved[key] for key in saved.keys() & opened.keys() - {"experiments"})


def seeds_of(config, experiment, *kinds):
    jobs = [
        job for job in study_of(config).jobs.values() if job.experiment == experiment and job.kind in kinds
    ]
    return sorted({seed for job in jobs for seed in job.settings.seeds})


@pytest.mark.parametrize(("experiment", "count"), [("pisigma", 200), ("sinc", 50), ("diabetes", 10)])
def test_claims_and_readings_take_their_seeds_from_first_seed(experiment, count):
    config, fresh = {"first_seed": 1000, "include": [experiment]}, list(range(1000, 1000 + count))
    assert seeds_of(config, experiment, "protocol") == fresh[:10]
    assert seeds_of(config, experiment, "protocol", "claims") == fresh
    assert seeds_of(config, experiment, "other_reading") == fresh
    assert seeds_of(config | setting(experiment, reading_seeds=0), experiment, "other_reading") == fresh[:10]


def test_a_csv_can_be_given_once_for_experiments_with_their_own_targets():
    config = {"defaults": {"csv": "wine.csv", "task": "regression"}, "include": ["sugar"]}
    assert resolve(config | setting("sugar", target="sugar")).experiments["sugar"].csv == "wine.csv"


def test_larger_jobs_and_later_tries_ask_a_scheduler_for_more():
    jobs = {job.pattern: job for job in study_of({}).jobs.values()}
    small, large = (
        jobs[f"results/paper/{name}/cg/train_slfn.protocol0.{{}}.runs"].cost for name in ("sinc", "mnist")
    )
    assert (small.is_short, large.is_short) == (True, False)
    assert small.mem_mb(1) < large.mem_mb(1) < large.mem_mb(2)
    assert small.minutes(1) < large.minutes(1) < large.minutes(2)
