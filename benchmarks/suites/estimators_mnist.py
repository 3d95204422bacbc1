"""`SLFNClassifier` on MNIST and Fashion-MNIST: its accuracy, and how soon it and its peers reach a target."""

import gzip
from functools import partial
from itertools import count
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks.cases import Case, Contender, mnist

TITLE = "The estimators on MNIST"
TARGET, FASHION_TARGET = 0.978, 0.88
UNITS = 256
MOST_EPOCHS = 15
FASHION = Path("/usr/share/datasets/fashion-mnist")  # from Debian's package dataset-fashion-mnist


def classifier(X, y):
    """The class, with its compiled code loaded."""
    from shallownets import SLFNClassifier

    SLFNClassifier(4, max_iter=1).fit(X[:12_000], y[:12_000])
    return SLFNClassifier


def fashion_mnist():
    for part in ("train", "t10k"):
        images, labels = (
            np.frombuffer(gzip.decompress((FASHION / f"{part}-{name}-ubyte.gz").read_bytes()), np.uint8)
            for name in ("images-idx3", "labels-idx1")
        )
        yield from (images[16:].reshape(-1, 784) / np.float32(255), labels[8:])


def with_defaults(units, fashion=False):
    X, y, X_test, y_test = fashion_mnist() if fashion else mnist()
    make = classifier(X, y)

    def run(repeat):
        model = make(units, random_state=repeat).fit(X, y)
        return lambda: {"test accuracy": model.score(X_test, y_test)}

    return run


def ours_to_target():
    """The rate falls over a whole run, so each length is a fit of its own. The first to get there counts."""
    X, y, X_test, y_test = mnist()
    make = classifier(X, y)

    def run(repeat):
        for epochs in range(1, MOST_EPOCHS + 1):
            began = perf_counter()
            model = make(UNITS, max_iter=epochs, random_state=repeat).fit(X, y)
            seconds, accuracy = perf_counter() - began, model.score(X_test, y_test)
            if accuracy >= TARGET:
                break
        return {"seconds": seconds, "epochs": epochs, "test accuracy": accuracy}

    return run


def until_target(epoch, accuracy, seconds=0.0, target=TARGET):
    """Time epochs until the test accuracy, which is measured off the clock, first reaches the target."""
    for epochs in count(1):
        began = perf_counter()
        epoch()
        seconds += perf_counter() - began
        if (reached := accuracy()) >= target or epochs == MOST_EPOCHS:
            return {"seconds": seconds, "epochs": epochs, "test accuracy": reached}


def mlp_to_target(rate, components=None, fashion=False):
    from sklearn.decomposition import PCA
    from sklearn.neural_network import MLPClassifier

    X, y, X_test, y_test = fashion_mnist() if fashion else mnist()
    target = FASHION_TARGET if fashion else TARGET

    def run(repeat):
        began, inputs, test_inputs = perf_counter(), X, X_test
        if components:
            pca = PCA(components, svd_solver="covariance_eigh")
            inputs = pca.fit_transform(X)
        seconds = perf_counter() - began
        if components:
            test_inputs = pca.transform(X_test)
        # With a generator for a seed, each call shuffles the rows anew.
        model = MLPClassifier(UNITS, learning_rate_init=rate, random_state=np.random.RandomState(repeat))
        epoch = partial(model.partial_fit, inputs, y, classes=range(10))
        return until_target(epoch, partial(model.score, test_inputs, y_test), seconds, target)

    return run


def pytorch_to_target(rate):
    import torch

    torch.set_flush_denormal(True)
    X, y, X_test, y_test = map(torch.from_numpy, mnist())
    y = y.long()

    def run(repeat):
        torch.manual_seed(repeat)
        net = torch.nn.Sequential(torch.nn.Linear(784, UNITS), torch.nn.ReLU(), torch.nn.Linear(UNITS, 10))
        optimiser = torch.optim.Adam(net.parameters(), rate, fused=True)

        def first_layer(inputs):
            """Through oneDNN, which is faster than the default on some processors."""
            return net[0](inputs.to_mkldnn()).to_dense()

        def epoch():
            for rows in torch.randperm(len(X)).split(256):
                optimiser.zero_grad()
                torch.nn.functional.cross_entropy(net[1:](first_layer(X[rows])), y[rows]).backward()
                optimiser.step()

        return until_target(epoch, lambda: (net(X_test).argmax(1) == y_test).double().mean().item())

    return run


def cases(smoke):
    case = partial(Case, needs_mnist=True, repeats=3, warm_up=False)
    # Each peer's rate is the one that got it to the target soonest, on other seeds, of several from 0.001 up.
    mlp = Contender("`MLPClassifier` to 97.8%", mlp_to_target, {"rate": 0.002})

    def defaults(units, label="`SLFNClassifier`", threads=None):
        return Contender(label, with_defaults, {"units": units}, threads=threads)

    yield case("Defaults, 64 units", [defaults(64)])
    yield case("Defaults, 256 units", [defaults(256), mlp])
    sides = [defaults(1024, "two threads", 2), defaults(1024, "one thread")]
    yield case("Defaults, 1024 units", sides, plotted=False)
    if FASHION.is_dir():
        side = Contender("`SLFNClassifier`", with_defaults, {"units": 256, "fashion": True})
        peer = Contender("`MLPClassifier` to 88%", mlp_to_target, {"rate": 0.002, "fashion": True})
        yield case("Fashion-MNIST, 256 units", [side, peer])
    ours = Contender("`SLFNClassifier`", ours_to_target)
    yield case("Time to 97.8%", [ours, mlp])
    sides = [
        ours,
        Contender("`PCA`, `MLPClassifier`", mlp_to_target, {"rate": 0.003, "components": 80}),
        Contender("PyTorch", pytorch_to_target, {"rate": 0.002}, peer=True),
    ]
    yield case("Time to 97.8%, faster peers", sides)
