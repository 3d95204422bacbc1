"""The online solver beside a NumPy loop, and the Pi-Sigma estimators on problems with known answers."""

import warnings
from functools import partial

import numpy as np

from benchmarks.cases import Case, Contender
from shallownets.datasets.products import parity, planted_product

TITLE = "Pi-Sigma networks"
FIRST_SEED = 10_000  # The solver was tuned on seeds below 1000.
NOISE = 0.05
LAM, ETA = 1e-4, 4e-4


def papers_function():
    x = np.linspace(-2, 2, 101)
    return np.c_[x, x * x], x * np.cos(np.pi * x / 2)


def papers_problem():
    X, y = papers_function()
    return np.c_[X, -np.ones(len(X))], y, np.random.default_rng(0).uniform(-1, 1, (3, 3))


def online(epochs):
    from shallownets.pisigma import train_online

    problem = papers_problem()
    return lambda repeat: {"final E": train_online(*problem, lam=LAM, eta=ETA, epochs=epochs).loss[-1]}


def numpy_loop(epochs):
    X, y, start = papers_problem()
    others = np.array([[1, 2], [0, 2], [0, 1]])

    def run(repeat):
        w, history = start.copy(), []
        for _ in range(epochs):
            for x, target in zip(X, y, strict=True):
                sums, norms = w @ x, np.sqrt((w * w).sum(axis=1, keepdims=True))
                rest = sums[others].prod(axis=1)
                w -= ETA * (((rest[0] * sums[0] - target) * rest)[:, None] * x + LAM / len(y) * w / norms)
            sums, norms = X @ w.T, np.linalg.norm(w, axis=1, keepdims=True)
            errors = sums.prod(axis=1) - y
            gradient = (sums[:, others].prod(axis=2).T * errors) @ X + LAM * w / norms
            history.append((errors @ errors / 2 + LAM * norms.sum(), np.linalg.norm(gradient)))
        return {"final E": history[-1][0]}

    return run


def rmse(model, X, y):
    return np.sqrt(np.mean((model.predict(X) - y) ** 2))


def random_planted(seed, irrelevant):
    rng = np.random.default_rng(seed)
    factors, features = rng.integers(2, 5), rng.integers(5, 11)
    return factors, features, planted_product(rng, factors, features, noise=NOISE, irrelevant=irrelevant)


def finds_the_size(library, seed):
    factors, _, (X, y, X_test, y_test) = random_planted(seed, 0)
    model = library.PiSigmaRegressor(random_state=seed).fit(X, y)
    return model.n_units_ == factors and rmse(model, X_test, y_test) < 1.2 * NOISE


def finds_the_features(library, seed):
    _, features, (X, y, _, _) = random_planted(seed, 10)
    model = library.PiSigmaRegressor(select_features=True, random_state=seed).fit(X, y)
    return model.get_support(indices=True).tolist() == list(range(features))


def fits_the_papers_function(library, seed):
    X, y = papers_function()
    return len(y) * rmse(library.PiSigmaRegressor(random_state=seed).fit(X, y), X, y) ** 2 / 2 < 1e-4


def learns_parity(library, seed):
    for bits in range(3, 7):
        X, y, X_test, y_test = parity(np.random.default_rng(seed), bits)
        if library.PiSigmaClassifier(bits, random_state=seed).fit(X, y).score(X_test, y_test) < 1:
            return False
    return True


def successes(trial, seeds):
    import shallownets

    attempt = partial(globals()[trial], shallownets)
    attempt(0)

    def run(repeat):
        count = sum(map(attempt, range(FIRST_SEED, FIRST_SEED + seeds)))
        return {"right": f"{count} of {seeds}"}

    return run


def model_named(name, seed):
    from sklearn.linear_model import Ridge
    from sklearn.neural_network import MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures

    if name == "ours":
        from shallownets import PiSigmaRegressor

        return PiSigmaRegressor(random_state=seed)
    if name == "converged mlp":
        return MLPRegressor(max_iter=5000, learning_rate_init=0.01, random_state=seed)
    if name == "mlp":
        warnings.simplefilter("ignore")  # Its default 200 epochs do not converge.
        return MLPRegressor(random_state=seed)
    return make_pipeline(PolynomialFeatures(name), Ridge())


def large_planted(repeat, rows):
    X, y, X_test, y_test = planted_product(np.random.default_rng(FIRST_SEED + repeat), 4, 20, rows, NOISE)
    return X, y, X_test[:2000], y_test[:2000]


def fit(name, rows, repeats):
    problems = [large_planted(repeat, rows) for repeat in range(repeats)]
    model_named(name, 0).fit(*large_planted(0, 200)[:2])

    def run(repeat):
        X, y, X_test, y_test = problems[repeat]
        model = model_named(name, repeat).fit(X, y)
        return lambda: {"test RMSE": rmse(model, X_test, y_test)}

    return run


def predict(name, rows):
    model = model_named(name, 0).fit(*large_planted(0, 1000)[:2])
    X = np.random.default_rng(0).standard_normal((rows, 20))

    def run(repeat):
        model.predict(X)

    return run


def cases(smoke):
    epochs = {"epochs": 20 if smoke else 5000}
    sides = [Contender("`train_online`", online, epochs), Contender("NumPy loop", numpy_loop, epochs)]
    yield Case(f"Online solver, {epochs['epochs']} epochs", sides, repeats=3)
    if smoke:
        return

    for name, trial in [
        ("The planted size, with an RMSE within 1.2× the noise", "finds_the_size"),
        ("Exactly the relevant features, among ten others", "finds_the_features"),
        ("G(x), to half a summed squared error of 1e-4", "fits_the_papers_function"),
        ("Every pattern of parity, at 3 to 6 bits", "learns_parity"),
    ]:
        ours = Contender("defaults, 100 seeds", successes, {"trial": trial, "seeds": 100})
        yield Case(name, [ours], repeats=1, warm_up=False)

    labels = {
        "ours": "`PiSigmaRegressor`",
        "mlp": "`MLPRegressor`",
        "converged mlp": "the same, to convergence",
    }
    labels |= {degree: f"ridge on degree {degree}" for degree in (2, 3, 4)}

    def fits(name, models, rows, repeats):
        sides = [Contender(labels[m], fit, {"name": m, "rows": rows, "repeats": repeats}) for m in models]
        return Case(name, sides, repeats=repeats, warm_up=False)

    yield fits("Four factors of 20 features, 5000 rows", ["ours", "mlp", "converged mlp", 4], 5000, 3)
    yield fits("The same, beside degrees too low to hold the product", ["ours", 3, 2], 5000, 3)
    for rows in (1000, 10_000, 30_000, 100_000):
        yield fits(f"The same, {rows:,} rows", ["ours"], rows, 5)
    for rows, what in [(1, "one row"), (100_000, "100,000 rows")]:
        sides = [Contender(labels[m], predict, {"name": m, "rows": rows}) for m in ("ours", "mlp")]
        yield Case(f"Pi-Sigma `predict`, {what}", sides)
