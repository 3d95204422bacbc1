"""The compiled loop behind `train_online`."""

from collections.abc import Callable
from functools import cache
from inspect import getclosurevars, isfunction, ismodule
from math import isfinite, sqrt
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from shallownets.common.files import PACKAGE
from shallownets.common.jit import compiled
from shallownets.jobs.tracing import source_digest
from shallownets.pisigma.activations import Activation


@cache
def _register(function: Callable[..., Any]) -> None:
    """Let compiled code call a plain Python function, and the plain functions that it calls."""
    register_jitable(error_model="numpy")(function)
    used = getclosurevars(function)
    values = [*used.globals.values(), *used.nonlocals.values()]
    values += [vars(module).get(name) for module in filter(ismodule, values) for name in used.unbound]
    for value in values:
        # Numba has its own versions of NumPy's functions.
        if isfunction(value) and value is not function and not value.__module__.startswith("numpy"):
            _register(value)


@cache
def online_kernel(
    curve: Callable[..., Any],
    grouped: bool,
    g: Activation,
    dtype: str,
    shape: tuple[int, int] | None,
    batched: bool,
) -> Any:
    """The training loop for one penalty and activation. With a `shape` of the weights, its loops unroll.

    Unless it is `batched`, it takes one sample at a time with no momentum, and keeps no velocity.
    """
    # Plain functions and numbers only: Numba's cache misses on a closure that holds a compiled function.
    curve = getattr(curve, "py_func", curve)
    _register(curve)
    _register(g)
    fixed_units, fixed_inputs = shape or (0, 0)

    def run(
        X: np.ndarray,
        y: np.ndarray,
        start: np.ndarray,
        lam: float,
        first_eta: float,
        eta_decay: float,
        shuffle: bool,
        rng: np.random.Generator,
        batch_size: int,
        momentum: float,
        arguments: tuple[float, ...],
        tol: float,
        history: np.ndarray,
    ) -> tuple[np.ndarray, int]:
        """Fills `history`, (3, epochs + 1), with E, its data term and ‖∇E‖. Gives weights and epochs run."""
        M, D, n = len(y), fixed_units or start.shape[0], fixed_inputs or start.shape[1]
        w, step = np.empty((D, n), X.dtype), np.empty((D, n), X.dtype)
        sums, others = np.empty(D, X.dtype), np.empty(D, X.dtype)
        for k in range(D):
            for i in range(n):
                w[k, i] = start[k, i]

        def forward(m: int) -> tuple[float, float]:
            """Sample m's error, and its loss's derivative by the product. Leaves ∏_{l≠k} in `others`."""
            product = 1.0
            for k in range(D):
                total = w[k, 0] * X[m, 0]
                for i in range(1, n):
                    total += w[k, i] * X[m, i]
                sums[k], others[k] = total, product
                product *= total
            later = 1.0
            for k in range(D - 1, -1, -1):
                others[k] *= later
                later *= sums[k]
            output, slope = g(product)
            return output - y[m], (output - y[m]) * slope

        def penalise(scale: float) -> float:
            """P(w). Leaves scale·∇P in `step`."""
            total = 0.0
            for k in range(D):
                if grouped:
                    squares = 0.0
                    for i in range(n):
                        squares += w[k, i] * w[k, i]
                    value, slope = curve(sqrt(squares), *arguments)
                    total += value
                    pull = scale * slope / sqrt(squares) if squares > 0 else 0.0
                    for i in range(n):
                        step[k, i] = pull * w[k, i]
                else:
                    for i in range(n):
                        value, slope = curve(abs(w[k, i]), *arguments)
                        total += value
                        step[k, i] = np.copysign(scale * slope, w[k, i]) if w[k, i] != 0 else 0.0
            return total

        epoch, order, velocity = 0, np.arange(M), np.zeros((D, n), X.dtype)
        while True:
            size, errors, squares = penalise(lam), 0.0, 0.0
            for m in range(M):
                error, delta = forward(m)
                errors += error * error
                for k in range(D):
                    for i in range(n):
                        step[k, i] += delta * others[k] * X[m, i]
            for k in range(D):
                for i in range(n):
                    squares += step[k, i] * step[k, i]
            loss = errors / 2 + lam * size
            history[0, epoch], history[1, epoch], history[2, epoch] = loss, errors / 2, sqrt(squares)
            if loss < tol or not isfinite(loss + squares) or epoch == history.shape[1] - 1:
                return w, epoch
            eta = first_eta / (1 + eta_decay * epoch)
            # Fisher and Yates's shuffle. `rng.shuffle` would take seconds longer to compile.
            for last in range(M - 1 if shuffle else 0, 0, -1):
                other = int(rng.random() * (last + 1))
                order[last], order[other] = order[other], order[last]
            for place in range(M):
                m = int(order[place])
                penalise(eta * lam / M)
                _, delta = forward(m)
                for k in range(D):
                    for i in range(n):
                        if batched:
                            velocity[k, i] -= step[k, i] + delta * (others[k] * (eta * X[m, i]))
                        else:
                            w[k, i] = w[k, i] - step[k, i] - delta * (others[k] * (eta * X[m, i]))
                if batched and ((place + 1) % batch_size == 0 or place == M - 1):
                    for k in range(D):
                        for i in range(n):
                            w[k, i] += velocity[k, i]
                            velocity[k, i] *= momentum
            epoch += 1

    if not all(function.__module__.startswith(f"{PACKAGE}.") for function in (curve, g)):
        return numba.njit(nogil=True, error_model="numpy")(run)  # A cache would miss a user's edits.
    # A cache file each, since jobs that add to one file at once can mix up its entries.
    names = [f"{each.__name__}_{source_digest(f'{each.__module__}.{each.__name__}')}" for each in (curve, g)]
    run.__qualname__ = "_".join([*names, str(grouped), str(batched), dtype, f"{fixed_units}x{fixed_inputs}"])
    return compiled()(run)
