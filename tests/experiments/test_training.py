"""The protocol of one run: splits, tuning and the step search. Jobs are carried out in this process."""

import math

import numpy as np
import pandas as pd
import pytest

from shallownets import load_model
from shallownets.common.errors import InputError
from shallownets.experiments.comparison import notices
from shallownets.experiments.supervised.train import best_step
from shallownets.runs.record import read_json


def table(rows=120):
    rng = np.random.default_rng(0)
    x = rng.normal(size=rows).round(3)
    columns = {"x": np.where(rng.random(rows) < 0.1, np.nan, x), "shop": rng.choice(list("abc"), rows)}
    columns |= {"person": rng.integers(12, size=rows), "day": pd.date_range("2020-01-01", periods=rows)}
    return pd.DataFrame(columns | {"y": (np.sin(2 * x) + rng.normal(0, 0.3, rows)).round(3)})


def own(**keys):
    settings = {"csv": "data.csv", "target": "y", "task": "regression", "n_hidden": [4], "iterations": 3}
    return {"seeds": 1, "include": ["own"], "experiments": {"own": settings | keys}}


@pytest.mark.parametrize(
    "split", [{}, {"folds": 3}, {"groups": "person"}, {"order_by": "day"}, {"test_csv": "test.csv"}]
)
def test_poisoned_test_rows_change_no_tuned_setting_imputed_value_or_encoding(train, split):
    config, data = own(algorithms=["usa", "cg"], tune={"init_range": [0.5, 1, 2]}, **split), table()
    data["y"] += np.arange(len(data)) * 1e-6  # so that a target tells its row

    def first_fold(name, rows):
        files = {"data": rows[:90], "test": rows[90:]} if "test_csv" in split else {"data": rows}
        runs = train(name, config, **files)
        return runs[runs["fold"].isin([None, 0])].sort_values("algorithm")

    clean = first_fold("clean", data)
    tested = np.isin(data["y"].round(7), clean["predictions"].iloc[0]["truth"].round(7))
    assert tested.sum() == clean["test_rows"].iloc[0]
    data.loc[tested, ["x", "shop", "y"]] = [1e6, "0 poison", -999.0]
    poisoned = first_fold("poisoned", data)
    assert (poisoned["test_score"] > 100).all()
    for column in ("tuned", "step", "train_score"):
        assert poisoned[column].astype(str).tolist() == clean[column].astype(str).tolist()
    for before, after in zip(clean["record"], poisoned["record"], strict=True):
        for key in ("encoder", "plain"):
            assert read_json(after)["model"][key] == read_json(before)["model"][key]


def test_groups_and_order_decide_the_test_rows_and_are_no_features(train):
    data = table().sample(frac=1, random_state=0)
    run = train("time", own(algorithms=["elm"], order_by="day"), data=data).iloc[0]
    assert sorted(run["predictions"]["truth"]) == sorted(data.nlargest(30, "day")["y"])
    assert list(np.argsort(run["predictions"]["groups"])) == list(
        np.argsort(data[data["day"] >= data["day"].nlargest(30).min()]["day"])
    )
    assert train.study.outputs["table_own"].settings.calls[0].settings["info"]["own"]["split"] == "ordered"
    assert len(load_model(run["record"]).predict(data.drop(columns="day"))) == len(data)
    run = train("people", own(algorithms=["elm"], groups="person"), data=data).iloc[0]
    assert run["test_rows"] == data["person"].isin(run["predictions"]["groups"]).sum() < len(data) / 2
    with pytest.raises(InputError, match="'x', which `groups` names, is empty in"):
        train("gaps", own(groups="x"), data=data)


def doubled():
    """Each row twice, as from an export that was joined to itself."""
    rows = table().assign(order_id=np.random.default_rng(1).choice(10**6, 120, replace=False))
    return pd.concat([rows, rows], ignore_index=True)


NEAREST = {"near": {"estimator": "sklearn.neighbors:KNeighborsRegressor", "tune": {"n_neighbors": [1, 15]}}}


@pytest.mark.parametrize(
    "keys", [{}, {"folds": 3}, {"groups": "person", "folds": 3}, {"order_by": "day"}, {"drop": ["order_id"]}]
)
def test_copies_stay_on_one_side_of_every_split(train, keys):
    data = doubled().sample(frac=1, random_state=0).assign(rowid=range(240))
    runs = train("copies", own(algorithms=["near"], **keys) | {"methods": NEAREST}, data=data)
    for run in runs.query("algorithm == 'near'").itertuples():
        assert not (np.unique(run.predictions["truth"], return_counts=True)[1] % 2).any()
        assert run.test_rows_in_training == 0
    if not keys:  # A validation row whose copy was trained on would favour the nearest neighbour.
        assert run.tuned == {"n_neighbors": 15}
    (said,) = notices.of_runs(train.study.jobs.values())
    assert "same identifier and values: 120 rows" in said


@pytest.mark.parametrize("identifiers", [{}, {"order_id": range(1000, 1240)}], ids=["none", "different"])
def test_other_equal_rows_are_split_as_any_rows_and_counted(train, identifiers):
    data = doubled().drop(columns="order_id").assign(y=np.tile(np.arange(120) / 7, 2), **identifiers)
    run = train("equal", own(algorithms=["elm"]), data=data).iloc[0]
    alone = np.sum(np.unique(run["predictions"]["truth"], return_counts=True)[1] == 1)
    assert run["test_rows_in_training"] == alone > 30
    (said,) = notices.of_runs(train.study.jobs.values())
    assert said.startswith(f"own: {alone} of the 60 test rows also occur among the training rows.")


def test_rows_of_a_test_file_that_are_in_the_training_file_are_counted(train):
    data = doubled()[:120]
    runs = train("files", own(algorithms=["elm"], test_csv="test.csv"), data=data[:90], test=data[83:])
    assert set(runs["test_rows_in_training"]) == {7}


def test_tuning_finds_the_setting_that_generalises_and_a_grid_gives_a_row_each(train):
    config = own(
        algorithms=["elm"], n_hidden=[60], tune={"ridge": [1e-12, 1, 1e5]}, grid={"init_range": [2, 4]}
    )
    runs = train("tuned", config, data=table().eval("y = y + 2 * x.fillna(0)")).query("algorithm != 'linear'")
    assert sorted(runs["algorithm"]) == ["elm (init_range=2)", "elm (init_range=4)"]
    assert set(runs["ridge"]) == {1}


def test_a_solver_that_asks_for_random_numbers_gets_its_seed_s(train, tmp_path):
    (tmp_path / "lab.py").write_text(
        "def restart(objective, point, step, rng):\n"
        "    yield objective.at(np.random.default_rng(rng).normal(size=point.weights.shape))\n"
        "import numpy as np\n"
    )
    solver = {"solver": f"{tmp_path}/lab.py:restart"}
    methods = {"fresh": solver, "fixed": solver | {"params": {"rng": 5}}}
    config = own(algorithms=list(methods), ridge=0.1) | {"seeds": 2, "methods": methods}
    runs = train("study", config, data=table())
    for name, count in (("fresh", 2), ("fixed", 1)):
        models = map(load_model, runs["record"][runs["algorithm"] == name])
        assert len({model.predictor.weights.tobytes() for model in models}) == count


def test_an_estimator_that_takes_groups_gets_those_of_its_training_rows(train, tmp_path):
    (tmp_path / "grouped.py").write_text(
        "from sklearn.dummy import DummyRegressor\n"
        "class Grouped(DummyRegressor):\n"
        "    def fit(self, X, y, groups=None):\n"
        "        self.pairs_ = set(zip(groups, y))\n"
        "        return super().fit(X, y)\n"
    )
    data, methods = table(), {"mine": {"estimator": f"{tmp_path}/grouped.py:Grouped"}}
    config = own(algorithms=["mine"], groups="person") | {"methods": methods}
    runs = train("study", config, data=data.assign(y=data["person"] / 2))
    pairs = load_model(runs["record"][runs["algorithm"] == "mine"].item()).predictor.pairs_
    assert len(pairs) == len(dict(pairs)) == len({y for _, y in pairs}) == 9


def test_whole_number_classes_come_back_as_numbers(train):
    data = table().assign(y=lambda rows: np.where(rows["x"] > 0, 10, 9))
    model = load_model(
        train("classes", own(task="classification", algorithms=["elm"]), data=data)["record"].iloc[-1]
    )
    assert np.mean(model.predict(data) == data["y"]) > 0.85


def test_usa_gets_a_step_for_each_size_from_seeds_that_are_not_scored(train):
    runs = train(
        "paper", {"include": ["sinc"], "experiments": {"sinc": {"algorithms": ["usa"], "n_hidden": [3, 14]}}}
    )
    trials, scored = runs.query("kind == 'step_search'"), runs.query("kind == 'protocol'")
    best = trials.sort_values(["loss", "step"]).groupby("n_hidden")["step"].first()
    assert best[3] != best[14]
    assert list(scored["step"]) == list(best[scored["n_hidden"]])
    assert not set(trials["seed"]) & set(scored["seed"])


@pytest.mark.parametrize("activation", ["tanh", "logistic"])
def test_a_bounded_activation_gets_a_target_that_it_can_reach(train, activation):
    settings = {"activation": activation, "penalties": ["l2"], "controls": [], "claim_seeds": 0}
    run = train("bounded", {"seeds": 1, "include": ["pisigma"], "experiments": {"pisigma": settings}}).iloc[0]
    target = run["curves"]["target"]
    assert (target.min(), target.max()) == pytest.approx(
        (-0.9, 0.9) if activation == "tanh" else (0.05, 0.95)
    )


@pytest.mark.parametrize("best", [1e-9, 3.16e-5, 0.01, 0.316, 1e4, 3.16e6])
@pytest.mark.parametrize("flat", [False, True])
def test_the_step_search_finds_the_best_half_power_even_past_a_flat_stretch(best, flat):
    def loss(step):
        if step > 1.01 * best:
            return math.inf
        return (
            1 + 0.001 * math.sin(1e3 * math.log(step))
            if flat and step < best / 100
            else (best / step) ** 0.1 / 2
        )

    assert best_step(loss) == best


def test_a_test_file_that_spells_its_classes_otherwise_is_refused(train):
    data = table().assign(y=lambda rows: np.where(rows["x"] > 0, ">50K", "<=50K"))
    config = own(task="classification", algorithms=["elm"], test_csv="test.csv")
    with pytest.raises(InputError, match=r"test\.csv"):
        train("respelt", config, data=data[:90], test=data[90:].assign(y=data["y"] + "."))
