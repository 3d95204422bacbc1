"""Records of each format, and the metrics and models that they keep."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

from invented import run
from shallownets import read_runs
from shallownets.common.errors import InputError
from shallownets.runs import record
from shallownets.runs.metrics import Answers, canonical, metric_named
from shallownets.runs.packed import Packed
from shallownets.runs.plain import from_plain, to_plain
from shallownets.runs.provenance import provenance
from shallownets.runs.run import Predictions

FORMAT_1 = Path(__file__).parent / "format1/results"


def test_every_value_of_a_format_1_record_is_in_its_row():
    runs, paths = read_runs(FORMAT_1), sorted(FORMAT_1.rglob("*.json"))
    assert set(runs["kind"]) == {"protocol", "sensitivity", "step_search", "improved", "pruning"}
    for path in paths:
        stored = json.loads(path.read_bytes())
        del stored["checksum"]
        rows = runs[runs["record"] == str(path)].to_dict("records")
        for row, stored_run in zip(rows, stored.pop("runs"), strict=True):
            expected = {key: value for key, value in (stored | stored_run).items() if value is not None}
            assert {key: row[key] for key in expected} == expected


def test_a_record_reads_back_and_any_changed_byte_is_noticed(tmp_path):
    path, values = tmp_path / "record.json", np.array([0.1, np.nan])
    kept = Predictions(truth=Packed.of(values), predicted=Packed.of(values))
    runs = [run(experiment="rosé", loss=np.inf, predictions=kept)]
    record.write(
        path, record.Record(fingerprint="", settings={"ridge": 2}, provenance=provenance({}), runs=runs)
    )
    row = read_runs(tmp_path).iloc[0]
    assert (row["format"], row["experiment"], row["loss"], row["ridge"]) == (2, "rosé", None, 2)
    np.testing.assert_array_equal(row["predictions"]["truth"], values)
    whole = path.read_bytes()
    for i in range(len(whole)):
        path.write_bytes(whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :])
        with pytest.raises(InputError, match="damaged"):
            record.read_json(path)


CLASSES = Answers(
    np.array([0, 1, 1, 0, 1]),
    np.array([0, 1, 0, 0, 1]),
    np.array([[6, 4], [1, 9], [7, 3], [8, 2], [4, 6]]) / 10,
)
VALUES = Answers(np.array([1.0, 2, 4]), np.array([1.5, 2, 3]))


@pytest.mark.parametrize(
    ("name", "answers", "expected", "higher"),
    [
        ("accuracy_score", CLASSES, 0.8, True),
        ("f1", CLASSES, metrics.f1_score(*CLASSES[:2]), True),
        ("matthews_corrcoef", CLASSES, metrics.matthews_corrcoef(*CLASSES[:2]), True),
        ("roc_auc_score", CLASSES, 5 / 6, True),
        ("neg_log_loss", CLASSES, -np.log([0.6, 0.9, 0.3, 0.8, 0.6]).mean(), False),
        ("brier_score_loss", CLASSES, np.mean(np.square([0.4, 0.1, 0.7, 0.2, 0.4])), False),
        ("log_loss", CLASSES._replace(probabilities=None), np.nan, False),
        ("r2", VALUES, metrics.r2_score(*VALUES[:2]), True),
        ("mean_absolute_error", VALUES, 0.5, False),
        ("root_mean_squared_error", VALUES, np.sqrt(1.25 / 3), False),
    ],
)
def test_scikit_learn_s_metrics_by_any_of_their_names(name, answers, expected, higher):
    metric = metric_named(canonical(name))
    assert metric.compute(answers) == pytest.approx(expected, nan_ok=True)
    assert (metric.higher_is_better, metric.task) == (
        higher,
        "regression" if answers is VALUES else "classification",
    )


def test_a_metric_that_cannot_suit_the_classes_is_refused_and_one_that_lacks_a_class_has_no_value():
    three = Answers(np.arange(3), np.arange(3), np.eye(3))
    with pytest.raises(InputError, match="'f1' does not suit this data"):
        metric_named("f1").compute(three)
    assert metric_named("roc_auc_ovr").compute(three) == 1
    assert np.isnan(metric_named("roc_auc_ovr").compute(three.take(np.arange(2))))


def test_plain_data_holds_our_objects_and_refuses_anything_that_could_run():
    value = {
        "answers": VALUES,
        "sizes": (np.float32(1.5), [None, slice(2), np.float64("inf")]),
        "names": np.array(["a"], object),
    }
    assert repr(from_plain(json.loads(json.dumps(to_plain(value), allow_nan=False)))) == repr(value)
    with pytest.raises(TypeError):
        to_plain([print])
    for module, name in [
        ("subprocess", "Popen"),
        ("shallownets.common.files", "Path"),
        ("shallownets.common.files", "write_text"),
    ]:
        with pytest.raises(InputError, match="not a class of this package"):
            from_plain({"object": [module, name, {"dict": []}]})
