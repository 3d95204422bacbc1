import lzma
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
MODELS = {"0.1.0": 8, "0.2.0": 16}


@pytest.mark.parametrize(("release", "index"), [(name, i) for name, n in MODELS.items() for i in range(n)])
def test_models_pickled_by_a_release_predict_the_same_and_train_on(release, index):
    with lzma.open(Path(__file__).parent / f"pickles/{release}.pickle.xz") as file:
        X, values, labels, saved = pickle.load(file)
    stored, expected, *own_rows = saved[index]
    if own_rows and isinstance(own_rows[0], dict):
        X = pd.DataFrame(own_rows[0])
    model = pickle.loads(stored)
    # The Tabular pair sums in float32, in an order that depends on the processor.
    tolerance = 1e-4 if type(model).__name__.startswith("Tabular") else 1e-7
    np.testing.assert_allclose(getattr(model, "predict_proba", model.predict)(X), expected, atol=tolerance)
    assert clone(model).get_params() == model.get_params()
    y = labels if is_classifier(model) else values
    before = model.score(X, y)
    assert getattr(model, "partial_fit", model.fit)(X, y).score(X, y) > before - 0.15
