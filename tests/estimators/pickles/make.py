"""Write the pickles that test_pickles.py reads: `python make.py FILE`, with the release installed."""

import lzma
import pickle
import sys

import numpy as np

import shallownets as nets

rng = np.random.default_rng(0)
X = rng.standard_normal((60, 3))
values = (X[:, 0] + 2) * X[:, 1] + 0.1 * rng.standard_normal(60)
labels = np.array(["low", "middle", "high"])[np.digitize(values, [-1, 1])]
models = [
    getattr(nets, family + kind)(6, random_state=0).fit(X, y)
    for family in ("ELM", "SLFN", "PiSigma")
    for kind, y in (("Regressor", values), ("Classifier", labels))
]
for kind, y in ((nets.ELMRegressor, values), (nets.ELMClassifier, labels)):
    models.append(kind(6, random_state=0).partial_fit(X[:30], y[:30]).partial_fit(X[30:], y[30:]))
# Pickled before they predict, so that the streamed models still have their output layers to solve.
pickles = [pickle.dumps(model) for model in models]
outputs = [getattr(model, "predict_proba", model.predict)(X) for model in models]
with lzma.open(sys.argv[1], "wb") as file:
    pickle.dump((X, values, labels, list(zip(pickles, outputs, strict=True))), file)
