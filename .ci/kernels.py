"""Run every compiled kernel, and save what they give or compare it with what was saved. See .ci/arm."""

import platform
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
from numba.core.dispatcher import Dispatcher
from scipy.sparse import csr_array

import shallownets
from shallownets.pisigma import train_online
from shallownets.slfn import sparse


def results() -> Iterator[tuple[str, np.ndarray]]:
    """The runs are short, so that differences in rounding have no time to grow."""
    rng = np.random.default_rng(0)
    X = (rng.standard_normal((300, 24)) * (rng.random((300, 24)) < 0.3)).astype(np.float32)
    y, W = np.sin(X[:, 0]) + X[:, 1], rng.standard_normal((24, 70), np.float32)

    product = sparse.multiply(sparse.compress(X), W, np.empty((300, 70), np.float32))
    yield "compressed product", product.copy()
    sparse.multiply_in_one_pass(X, W, product)
    yield "one-pass product", product.copy()
    sparse.add_and_squash(product, W[0], np.float32(1))
    yield "activation", product

    start = rng.uniform(-1, 1, (3, 4))
    yield (
        "online Pi-Sigma",
        train_online(X[:, :4].astype(float), y, start, lam=1e-4, eta=1e-3, epochs=5).weights,
    )

    # Small sparse tables are made dense, so this one has many rows.
    tall = csr_array(rng.standard_normal((21_000, 24)) * (rng.random((21_000, 24)) < 0.3))
    adam = shallownets.SLFNClassifier(
        8, solver="adam", activation="tanh", alpha=1, max_iter=1, random_state=0
    )
    for name, inputs in [("dense Adam", tall[:300].toarray()), ("sparse Adam", tall)]:
        yield name, adam.fit(inputs, inputs @ W[:, 0] > 0).predict_proba(X)

    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "level": rng.choice(list("xyz"), 300)})
    tabular = shallownets.TabularRegressor(2, budget=0.02, random_state=0).fit(frame, y)
    yield "Tabular", tabular.predict(frame)
    yield "Tabular explanations", tabular.explain(frame).to_numpy()


def unused_kernels() -> list[str]:
    """Those that were not compiled. A kernel that is always inlined is never compiled on its own."""
    root = Path(shallownets.__file__).parent
    files = [file for file in root.rglob("*.py") if "\n@compiled(" in file.read_text()]
    modules = [import_module(".".join(file.relative_to(root.parent).with_suffix("").parts)) for file in files]
    return [
        f"{module.__name__}.{name}"
        for module in modules
        for name, kernel in vars(module).items()
        if isinstance(kernel, Dispatcher) and not kernel.signatures
        if kernel.targetoptions.get("inline") != "always"
    ]


if __name__ == "__main__":
    action, file = sys.argv[1:]
    if action == "save":
        np.savez(file, **dict(results()))
        sys.exit()
    for name, found in results():
        expected = np.load(file)[name]
        print(f"{platform.machine()}, {name}: differs by {abs(found - expected).max():.1g}", flush=True)
        np.testing.assert_allclose(found, expected, atol=1e-3 * expected.std(), equal_nan=False)
    if unused := unused_kernels():
        sys.exit(f"These kernels were not run. Add a case for them to {__file__}: {', '.join(unused)}")
