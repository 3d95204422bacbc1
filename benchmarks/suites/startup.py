"""What a new process waits for: imports, compilation and the command line."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cases import Case, Contender

TITLE = "Start-up, in a new process"
SLFN = (
    "import numpy as np; from shallownets import slfn; X = np.eye({rows}, 784, dtype='float32');"
    "slfn.train(X, X[:, :10], np.random.default_rng(0).random((785, 16)), iterations=1)"
)
PISIGMA = (
    "import numpy as np; from shallownets import pisigma; X = np.eye(3);"
    "pisigma.train_online(X, X[0], X, penalty='l2', lam=1e-4, eta=4e-4, epochs=1, tol=0)"
)
FIT = (
    "import numpy as np, shallownets; X = np.random.default_rng(0).random((100, 3));"
    "shallownets.{}().fit(X, X[:, 0] * X[:, 1])"
)
LOAD = "import shallownets; shallownets.load_model({path!r}).predict([[0.5, 0.5, 0.5]])"
SERVE = (
    "import numpy as np, onnxruntime;"
    "onnxruntime.InferenceSession({path!r}).run(None, dict.fromkeys('012', np.array([0.5])))"
)


def python(code, empty_cache=False):
    def run(repeat):
        with TemporaryDirectory() as cache:
            environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if empty_cache else {})
            subprocess.run(
                [sys.executable, "-c", code], env=environment, check=True, stdout=subprocess.DEVNULL
            )

    if not empty_cache:
        run(0)
    return run


def first_prediction(exported=False, empty_cache=False):
    import numpy as np

    from shallownets import TabularRegressor, save_model

    X, folder = np.random.default_rng(0).random((100, 3)), TemporaryDirectory()
    model, path = TabularRegressor().fit(X, X[:, 0] * X[:, 1]), Path(folder.name, "model")
    if exported:
        path.write_bytes(model.to_onnx().SerializeToString())
    else:
        save_model(model, path)
    run = python((SERVE if exported else LOAD).format(path=str(path)), empty_cache)
    run.folder = folder  # which is deleted once nothing refers to it
    return run


def cases(smoke):
    case = partial(Case, warm_up=False, plotted=False)

    def side(label, code, **arguments):
        return Contender(label, python, {"code": code, **arguments})

    yield case("`import shallownets`", [side("ours", "import shallownets")])
    if smoke:
        return
    yield case(
        "Import the solvers", [side("`slfn`", "import shallownets.slfn"), side("NumPy alone", "import numpy")]
    )
    theirs = side("`MLPRegressor`", "from sklearn.neural_network import MLPRegressor")
    ours = side("`SLFNRegressor`", "from shallownets import SLFNRegressor")
    yield case("Import an estimator", [ours, theirs], repeats=3, plotted=True)
    yield case(
        "`shallownets --help`",
        [side("ours", "import sys, shallownets.cli as cli; sys.argv[1:] = ['-h']; cli.main()")],
    )
    for name, code in {
        "`slfn.train`, 100 rows": SLFN.format(rows=100),
        "`slfn.train`, 6000 sparse rows": SLFN.format(rows=6000),
        "`pisigma.train_online`": PISIGMA,
        "`SLFNRegressor.fit`": FIT.format("SLFNRegressor"),
        "`PiSigmaRegressor.fit`": FIT.format("PiSigmaRegressor"),
        "`TabularRegressor.fit`": FIT.format("TabularRegressor"),
    }.items():
        sides = [side("cached", code), side("first ever call", code, empty_cache=True)]
        yield case(f"Import and call {name}", sides, repeats=2)
    sides = [
        Contender("cached", first_prediction),
        Contender("first ever call", first_prediction, {"empty_cache": True}),
        Contender("ONNX Runtime", first_prediction, {"exported": True}),
    ]
    yield case("Load a `TabularRegressor` and predict a row", sides, repeats=2)
