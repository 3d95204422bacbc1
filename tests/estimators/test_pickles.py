import lzma
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone, is_classifier

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.mark.parametrize("index", range(8))
def test_models_pickled_by_the_first_release_predict_the_same_and_train_on(index):
    with lzma.open(Path(__file__).parent / "pickles/0.1.0.pickle.xz") as file:
        X, values, labels, saved = pickle.load(file)
    model, expected = pickle.loads(saved[index][0]), saved[index][1]
    np.testing.assert_allclose(getattr(model, "predict_proba", model.predict)(X), expected, atol=1e-7)
    assert clone(model).get_params() == model.get_params()
    y = labels if is_classifier(model) else values
    before = model.score(X, y)
    assert getattr(model, "partial_fit", model.fit)(X, y).score(X, y) > before - 0.15
