import pytest

from harness import CELLAR, resolved, wine
from shallownets.errors import InputError
from shallownets.steps.search_step import best_exponent
from shallownets.study.dag import Dag


def setting(experiment, **values):
    return {"experiments": {experiment: values}}


def test_text_is_read_as_the_number_or_list_that_it_means():
    config = resolved(
        {"seeds": "3", "name": 2027} | setting("sinc", ridge="4e-4", n_hidden="12", step="null")
    )
    sinc = config["experiments"]["sinc"]
    assert (config["seeds"], config["name"], sinc["ridge"], sinc["n_hidden"], sinc["step"]) == (
        3,
        "2027",
        4e-4,
        [12],
        None,
    )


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
        (setting("pisigma", eta=-1), "experiments.pisigma.eta"),
        (setting("pisigma", eta="nan"), "experiments.pisigma.eta"),
        (setting("diabetes", csv="pima.csv"), "needs `target`"),
        (setting("diabetes", noise=0.1), "only generated SinC"),
        (setting("wine", **CELLAR | {"task": "clasification"}), "Did you mean 'classification'"),
        (setting("table1", **CELLAR), "Choose another"),
        (setting("../up", **CELLAR), "letters, digits"),
        ({"seeds": 0}, "`seeds`"),
        ({"seeds": 2.5}, "`seeds`"),
        ({"name": "a/b"}, "`name`"),
        ({"name": ".."}, "`name`"),
        ({"name": "reference"}, "committed results"),
    ],
)
def test_a_mistake_is_refused_by_name(changes, message):
    with pytest.raises(InputError, match=message):
        resolved(changes)


@pytest.mark.parametrize(
    "changes",
    [setting("mnist", n_hidden=[10**6]), setting("sinc", samples=10**11), setting("pisigma", epochs=10**12)],
)
def test_sizes_past_the_memory_are_refused_with_both_figures(tmp_path, changes):
    with pytest.raises(InputError, match=r"needs about [\d,.]+ GB .* limit is 16.0 GB"):
        Dag(resolved(changes | {"memory_limit_gb": 16}), tmp_path).check_memory()


def test_a_copy_of_the_original_diabetes_table_is_no_substitute(tmp_path):
    wine().to_csv(tmp_path / "pima.csv")
    dag = Dag(resolved(setting("diabetes", csv="pima.csv", target="quality")), tmp_path)
    job = dag.jobs["reports/paper/tables/table2.csv"].needs[0]
    assert job.needs[0].step == "prepare_csv"
    assert not job.settings["runs"][0]["substitute"]


def test_larger_jobs_and_later_tries_ask_a_scheduler_for_more(tmp_path):
    jobs = Dag(resolved({}), tmp_path).jobs
    small, large = (jobs[f"results/paper/mnist/cg/{size}/seed0.json"].cost for size in (16, 1024))
    assert (small.is_short, large.is_short) == (True, False)
    assert small.mem_mb(1) < large.mem_mb(1) < large.mem_mb(2)
    assert small.minutes(1) < large.minutes(1) < large.minutes(2)


@pytest.mark.parametrize("best", [-9, -5, -3, -1, 4])
def test_the_step_search_widens_until_its_best_is_inside(best):
    assert best_exponent(lambda exponent: float("inf") if exponent > best else -exponent) == best
