"""`slfn.train` on MNIST, beside the dense floor, the ELM libraries and PyTorch."""

import sys
from functools import partial
from itertools import islice

import numpy as np
from scipy.special import expit

from benchmarks.cases import Case, Contender, mnist
from benchmarks.harness import ROOT

TITLE = "Paper B's solvers on MNIST"
RIDGE = 1e-3
ITERATIONS = 15


def problem(units):
    """X, T, the starting weights, and `score(predict)`, which gives the facts of a trained model."""
    X, y, X_test, y_test = mnist()
    weights = np.random.default_rng(0).uniform(-1, 1, (X.shape[1] + 1, units)).astype(np.float32)

    def score(predict):
        return lambda: {"test accuracy": np.mean(predict(X_test).argmax(axis=1) == y_test)}

    return X, np.eye(10, dtype=np.float32)[y], weights, score


def ours(units, method, iterations=ITERATIONS, per_iteration=False):
    from shallownets import slfn

    X, T, weights, score = problem(units)
    slfn.warm_up(X)

    def run(repeat):
        fit = slfn.train(X, T, weights, method, iterations, RIDGE, step=1e-3)
        if per_iteration:  # The set-up and the first solve are shared among the iterations.
            return {"seconds": fit.seconds[-1] / (len(fit.loss) - 1)}
        return score(partial(slfn.predict, weights=fit.weights, output_weights=fit.output_weights))

    return run


def elm_classifier(units):
    from shallownets import ELMClassifier

    X, y, X_test, y_test = mnist()

    def run(repeat):
        model = ELMClassifier(units, random_state=repeat).fit(X, y)
        return lambda: {"test accuracy": model.score(X_test, y_test)}

    return run


def dense_floor(units):
    X, _, weights, _ = problem(units)
    X = np.column_stack([X, np.ones(len(X), X.dtype)])
    H = X @ weights

    def run(repeat):
        np.matmul(X, weights, out=H)
        H.T @ H
        X.T @ H

    return run


def with_hpelm(units):
    import hpelm

    X, T, weights, score = problem(units)

    def run(repeat):
        model = hpelm.ELM(X.shape[1], T.shape[1], precision="single", norm=RIDGE)
        model.add_neurons(units, "sigm", weights[:-1], weights[-1])
        model.train(X, T)
        return score(model.predict)

    return run


def with_scikit_elm(units):
    from skelm import ELMRegressor

    X, T, _, score = problem(units)
    model = partial(ELMRegressor, alpha=RIDGE, n_neurons=units, batch_size=2000, random_state=0)
    return lambda repeat: score(model().fit(X, T).predict)


def with_pyrcn(units):
    from pyrcn.extreme_learning_machine import ELMRegressor

    X, T, _, score = problem(units)
    model = partial(ELMRegressor, hidden_layer_size=units, input_activation="logistic", alpha=RIDGE)
    return lambda repeat: score(model().fit(X, T).predict)


def with_pytorch(units):
    """Our directions and line search over an objective in PyTorch, so that only the arithmetic differs."""
    import torch

    sys.path.append(str(ROOT / "src"))
    from shallownets.slfn.methods import METHODS
    from shallownets.slfn.objective import Point

    X, T, weights, score = problem(units)
    # On AMD processors, oneDNN's products and NumPy's HᵀH are twice as fast as PyTorch's default, MKL.
    X, T = torch.from_numpy(X).to_mkldnn(), torch.from_numpy(T)

    class Objective:
        def at(self, weights):
            self.W = torch.from_numpy(weights).requires_grad_()
            H = torch.nn.functional.linear(X, self.W[:-1].T.contiguous(), self.W[-1]).to_dense().sigmoid_()
            hidden = H.detach().numpy()  # U is optimal, so autograd need not go through the solve.
            U = np.linalg.solve(hidden.T @ hidden + RIDGE * np.eye(units), hidden.T @ T.numpy())
            U = torch.from_numpy(U).float()
            self.loss = (H @ U - T).square().sum() + RIDGE * U.square().sum()
            return Point(weights, U.numpy(), self.loss.item())

        def gradient(self, point):
            return torch.autograd.grad(self.loss, self.W)[0].numpy()

    def run(repeat):
        objective = Objective()
        *_, point = islice(METHODS["cg"](objective, objective.at(weights), None), ITERATIONS)
        return score(lambda X: expit(X @ point.weights[:-1] + point.weights[-1]) @ point.output_weights)

    return run


def cases(smoke):
    case = partial(Case, needs_mnist=True)

    def us(label, units, method, **arguments):
        return Contender(label, ours, {"units": units, "method": method, **arguments})

    for method, units, repeats in [("usa", 256, 3), ("cg", 64, 5), ("cg", 256, 3), ("cg", 1024, 2)]:
        sides = [
            us("`train`", units, method, per_iteration=True),
            Contender("dense floor", dense_floor, {"units": units}),
        ]
        yield case(f"{method.upper()} iteration, {units} units", sides, repeats=repeats, warm_up=False)
    for units, threads in [(64, (1, 2)), (256, (1,))]:
        sides = [us("`train`", units, "cg"), Contender("PyTorch", with_pytorch, {"units": units}, peer=True)]
        yield case(f"CG, 15 iterations, {units} units", sides, threads=threads, repeats=3, warm_up=False)
    for units in (64, 256, 1024):
        sides = [Contender("`ELMClassifier`", elm_classifier, {"units": units})]
        sides.append(Contender("hpelm", with_hpelm, {"units": units}, peer=True))
        yield case(f"`ELMClassifier.fit`, {units} units", sides)
        peers = {"hpelm": with_hpelm, "scikit-elm": with_scikit_elm, "pyrcn": with_pyrcn}
        sides = [Contender(label, prepare, {"units": units}, peer=True) for label, prepare in peers.items()]
        sides = [us("`train`", units, "elm"), *(sides if units == 256 else sides[:1])]
        yield case(f"ELM, {units} units", sides, threads=(1, 2))
    large = {"units": 512, "method": "cg", "iterations": 5}
    sides = [Contender("two threads", ours, large, threads=2), Contender("one thread", ours, large)]
    yield case("CG, 5 iterations, 512 units", sides, repeats=3, warm_up=False, plotted=False)
