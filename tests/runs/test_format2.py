"""Records and models that release 0.2.0 wrote."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from shallownets import load_model, read_runs
from shallownets.runs.packed import Packed

FOLDER = Path(__file__).parent / "format2"
PREDICTIONS = json.loads((FOLDER / "predictions.json").read_bytes())


def assert_holds(found, stored):
    if isinstance(stored, dict) and stored.keys() == Packed.model_fields.keys():
        np.testing.assert_array_equal(found, Packed(**stored).array())
    elif isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(found[key], value)
    elif stored is not None:
        assert found == stored


def test_every_value_of_a_run_is_in_its_row():
    runs, paths = read_runs(FOLDER / "results"), sorted(FOLDER.rglob("results/**/*.json"))
    assert {"protocol", "sensitivity", "step_search", "improved", "pruning"} < set(runs["kind"])
    for path in paths:
        rows = runs[runs["record"] == str(path)].to_dict("records")
        for row, stored in zip(rows, json.loads(path.read_bytes())["runs"], strict=True):
            assert_holds(row, stored)


@pytest.mark.parametrize("record", PREDICTIONS)
def test_a_saved_model_predicts_the_same(record):
    found = load_model(FOLDER / record).predict(pd.read_csv(FOLDER / "wine.csv"))
    assert found.tolist() == pytest.approx(PREDICTIONS[record], abs=1e-4)
