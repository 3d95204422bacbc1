"""Write the pickles that test_pickles.py reads: `python make.py FILE`, with the release installed."""

import lzma
import pickle
import sys

import numpy as np
import pandas as pd

import shallownets as nets

rng = np.random.default_rng(0)
X = rng.standard_normal((60, 3))
values = (X[:, 0] + 2) * X[:, 1] + 0.1 * rng.standard_normal(60)
labels = np.array(["low", "middle", "high"])[np.digitize(values, [-1, 1])]
tasks = {"Regressor": values, "Classifier": labels}
fitted = [
    (getattr(nets, family + kind)(6, random_state=0).fit(X, y), X)
    for family in ("ELM", "SLFN", "PiSigma")
    for kind, y in tasks.items()
]
for kind, y in tasks.items():
    streamed = getattr(nets, "ELM" + kind)(6, random_state=0)
    fitted.append((streamed.partial_fit(X[:30], y[:30]).partial_fit(X[30:], y[30:]), X))

# Plain lists, since a pickled DataFrame opens only in some versions of pandas.
days = np.datetime64("2020-01-01") + rng.integers(900, size=60)
columns = {
    "a": X[:, 0].tolist(),
    "colour": np.where(X[:, 1] > 0, "red", rng.choice(["rosé", "white"], 60)).tolist(),
    "b": np.where(X[:, 2] > 1, np.nan, X[:, 1]).tolist(),
    "day": days.astype("datetime64[s]").tolist(),
    "iso": days[::-1].astype(str).tolist(),
    "wait": rng.integers(9, size=60).astype("timedelta64[D]").tolist(),
    "flag": (X[:, 2] > 0).tolist(),
}
for kind, y in tasks.items():
    fitted.append((getattr(nets, "Tabular" + kind)(2, random_state=0).fit(pd.DataFrame(columns), y), columns))
    fitted.append((getattr(nets, "Tabular" + kind)(2, random_state=0).fit(X, y), X))
    fitted.append((getattr(nets, "SLFN" + kind)(6, solver="adam", random_state=0).fit(X, y), X))
    fitted.append((getattr(nets, "PiSigma" + kind)(2, solver="online", random_state=0).fit(X, y), X))

saved = []
for model, rows in fitted:
    # Pickled before it predicts, so that a streamed model still has its output layer to solve.
    stored, given = pickle.dumps(model), rows if rows is X else pd.DataFrame(rows)
    saved.append((stored, getattr(model, "predict_proba", model.predict)(given), rows))
with lzma.open(sys.argv[1], "wb") as file:
    pickle.dump((X, values, labels, saved), file)
