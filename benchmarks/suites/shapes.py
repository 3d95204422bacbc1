"""`slfn.train` on generated data of many shapes, and as the rows grow."""

import tracemalloc

import numpy as np
import scipy.sparse

from benchmarks.cases import Case, Contender

TITLE = "Other shapes, on generated data"
RIDGE = 1e-3


def problem(rows, features, units, dtype, density=1):
    rng = np.random.default_rng(0)
    if density < 1:
        X = scipy.sparse.random_array((rows, features), density=density, dtype=dtype, format="csr", rng=rng)
    else:
        X = rng.standard_normal((rows, features), dtype=dtype)
    scale = (features * density) ** -0.5
    T = np.sin(X @ rng.normal(0, scale, (features, 1)).astype(dtype)) + rng.normal(0, 0.1, (rows, 1))
    return X, T.astype(dtype), (rng.uniform(-2, 2, (features + 1, units)) * scale).astype(dtype)


def ours(method, **shape):
    from shallownets import slfn

    X, T, weights = problem(**shape)
    slfn.warm_up(X)
    return lambda repeat: {"loss": slfn.train(X, T, weights, method, 3, RIDGE, 0.1 / len(T)).loss[-1]}


def plain_numpy(**shape):
    """Three USA iterations as the equations stand, by the normal equations with no check on their error."""
    X, T, weights = problem(**shape)

    def run(repeat):
        W = weights.copy()
        for iteration in range(4):
            H = 1 / (1 + np.exp(-(X @ W[:-1] + W[-1])))
            U = np.linalg.solve(H.T @ H + RIDGE * np.eye(W.shape[1]), H.T @ T).astype(X.dtype)
            residual = H @ U - T
            if iteration < 3:
                delta = H * (1 - H) * (residual @ U.T)
                W -= 0.2 / len(T) * np.vstack([X.T @ delta, delta.sum(axis=0)])
        return {"loss": np.sum(residual**2) + RIDGE * np.sum(U**2)}

    return run


def with_memory(method, **shape):
    """As `ours`, and then once more, untimed, to see how much it allocates."""
    train = ours(method, **shape)
    size = np.dtype(shape["dtype"]).itemsize * shape["rows"] * (shape["features"] + 1 + shape["units"])
    tracemalloc.start()
    train(0)
    share = tracemalloc.get_traced_memory()[1] / size
    tracemalloc.stop()

    def run(repeat):
        train(repeat)
        return {"working memory ÷ (data + H)": share}

    return run


def cases(smoke):
    shapes = [
        (100, 10, 20, "float64", 1),
        (1347, 64, 256, "float32", 1),
        (5000, 1, 30, "float64", 1),
        (20_000, 2000, 100, "float32", 1),
        (50_000, 20_000, 64, "float64", 0.001),
        (50_000, 500, 128, "float32", 0.1),
        (100_000, 50, 200, "float64", 1),
        (1_000_000, 20, 32, "float32", 1),
    ]
    for rows, features, units, dtype, density in shapes[:1] if smoke else shapes:
        shape = {"rows": rows, "features": features, "units": units, "dtype": dtype, "density": density}
        sides = [
            Contender("`train`", ours, {"method": "usa", **shape}),
            Contender("NumPy", plain_numpy, shape),
        ]
        storage = f", sparse ({density:.1%})" if density < 1 else ""
        name = f"USA, {rows:,} × {features:,} {dtype}{storage}, {units} units"
        yield Case(name, sides, threads=(1, 2) if rows >= 100_000 else (1,), repeats=3)
    for method in [] if smoke else ["elm", "cg"]:
        shape = {"method": method, "features": 50, "units": 64, "dtype": "float32"}
        sides = [Contender(f"{rows:,} rows", with_memory, {"rows": rows, **shape}) for rows in (10**6, 10**5)]
        yield Case(f"{method.upper()}, ten times the rows", sides, warm_up=False, plotted=False)
