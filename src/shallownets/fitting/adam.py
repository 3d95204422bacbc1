"""Mini-batch Adam (Kingma and Ba, 2015) on both layers, with a rate that falls to zero."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from math import ceil

import numpy as np

from shallownets.fitting import adam_kernel
from shallownets.fitting.model import (
    Iterations,
    Network,
    Settings,
    constant_outputs,
    mean_loss,
    random_layer,
    typical_norm,
)
from shallownets.fitting.noise import InputNoise
from shallownets.fitting.problem import Problem
from shallownets.slfn.threads import one_blas_thread

ROUND = 32  # steps that a replica takes on its own; also the fewest in an iteration
LARGE = 20_000  # rows from which two replicas share the work

# Steps a state (4, P) through batches (steps, B) at rates (steps,) with noise offsets, and returns the loss.
Stepper = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], float]


def adam(problem: Problem, settings: Settings, rng: np.random.Generator) -> Iterations:
    """Minimise cross-entropy if the problem has classes, and otherwise squared error.

    An iteration is one pass over the rows, or 32 steps if that is more. On large dense inputs, two replicas
    take half the batches each and are averaged every 32 steps. There are two whatever the number of threads,
    so the result does not depend on it.
    """
    n_rows, n_inputs = problem.X.shape
    size, replicas, steps, iterations = plan(n_rows, isinstance(problem.X, np.ndarray), settings)
    # Wider networks and longer runs both get further with smaller steps.
    peak = settings.learning_rate or min(
        0.02, 12 / np.sqrt(settings.n_hidden * iterations * steps * max(size / 128, 1))
    )
    rates = rate_schedule(iterations * steps, peak).reshape(iterations, steps)

    start = _starting_network(problem, settings, rng)
    states = np.zeros((replicas, 4, start.hidden.size + start.output.size), np.float32)
    states[:, 0] = np.concatenate([start.hidden.ravel(), start.output[:-1].T.ravel(), start.output[-1]])
    noise = InputNoise(problem, settings.noise, rng)
    stepper = _stepper(problem, settings, size, noise.table)
    shuffled = shuffled_rows(n_rows, (replicas, steps, size), rng)
    losses = [mean_loss(start.output[-1:], problem)]
    network = start
    with one_blas_thread() as threads, ThreadPoolExecutor(1) as second_thread:
        for done, (own_rates, batches) in enumerate(zip(rates, shuffled, strict=False)):
            # The noise fades over the last quarter of the run, so that the fit ends on the true rows.
            offsets = noise.offsets(batches, 4 - (4 * done + 2) / iterations)
            loss = 0.0
            for first in range(0, steps, ROUND if replicas > 1 else steps):
                part = slice(first, first + ROUND) if replicas > 1 else slice(None)
                work = [
                    (states[r], batches[r, part], own_rates[part], offsets[r, part]) for r in range(replicas)
                ]
                if threads > 1 and replicas > 1:
                    other = second_thread.submit(stepper, *work[1])
                    loss += stepper(*work[0]) + other.result()
                else:
                    loss += sum(stepper(*arguments) for arguments in work)
                if replicas > 1:
                    states[:, 0] = (states[0, 0] + states[1, 0]) / 2
            losses.append(loss / batches.size)
            if not np.isfinite(losses[-1]):
                yield network, losses[-1]
                return "diverged"
            network = _unpacked(states[0, 0].copy(), n_inputs, settings)
            yield network, losses[-1]
    if losses[-1] > 2 * losses[0] + 0.01:
        return "diverged"
    return "converged" if abs(losses[-2] - losses[-1]) <= 0.01 * losses[0] + 1e-6 else "max_iterations"


def plan(n_rows: int, dense: bool, settings: Settings) -> tuple[int, int, int, int]:
    """The batch size, the replicas, the steps of each in an iteration, and the iterations."""
    merged = 2 if settings.noise and n_rows >= LARGE else 1  # Noisy rows do better in fewer, larger batches.
    size = min(n_rows, merged * (32 if n_rows < 2000 else 64 if n_rows < LARGE else 128))
    replicas = 2 if n_rows >= LARGE and dense else 1
    steps = max(ROUND, ceil(n_rows / size / replicas))
    wanted = settings.length * (40 if dense else 12) * np.sqrt(max(n_rows, 100)) / replicas / merged
    return size, replicas, steps, settings.max_iter or max(1, round(wanted / steps))


def rate_schedule(steps: int, peak: float) -> np.ndarray:
    """Linear warm-up, then linear decay to zero. Adam's bias corrections are included."""
    step = np.arange(1, steps + 1)
    shape = np.minimum(1, step / (0.03 * steps)) * (1 - step / (steps + 1))
    correction = np.sqrt(1 - float(adam_kernel.MEMORY) ** step) / (1 - float(adam_kernel.MOMENTUM) ** step)
    return (peak * shape * correction).astype(np.float32)


def _starting_network(problem: Problem, settings: Settings, rng: np.random.Generator) -> Network:
    units, inputs = settings.n_hidden, problem.X.shape[1]
    # With few inputs, units can differ only by being steep and in different places.
    hidden = random_layer(inputs, np.full(units, max(1, 4 / inputs)), typical_norm(problem.X), rng)
    hidden[-1] *= 0.3 + 1 / inputs
    output = rng.standard_normal((units, problem.T.shape[1])) * (0.5 / np.sqrt(units))
    return Network(hidden, np.vstack([output, constant_outputs(problem)]), settings.activation)


def _unpacked(parameters: np.ndarray, n_inputs: int, settings: Settings) -> Network:
    units = settings.n_hidden
    end = (n_inputs + 1) * units
    outputs = (len(parameters) - end) // (units + 1)
    output = np.vstack([parameters[end:-outputs].reshape(outputs, units).T, parameters[-outputs:]])
    return Network(parameters[:end].reshape(-1, units), output, settings.activation)


def shuffled_rows(n_rows: int, shape: tuple[int, ...], rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Arrays of this shape, cut from one shuffle of the rows after another."""
    count = int(np.prod(shape))
    waiting = np.empty(0, np.int64)
    while True:
        if len(waiting) < count:
            passes = np.tile(np.arange(n_rows), (ceil(max(count - len(waiting), 8192) / n_rows), 1))
            waiting = np.append(waiting, rng.permuted(passes, axis=1, out=passes))
        yield waiting[:count].reshape(shape)
        waiting = waiting[count:]


def _stepper(problem: Problem, settings: Settings, size: int, noise: np.ndarray) -> Stepper:
    # Every argument has one type and layout, so that each kernel is compiled once.
    def floats(values: np.ndarray) -> np.ndarray:
        return np.require(values, np.float32, ["C", "W"])

    X, weights = problem.X, problem.weights
    shared = (
        floats(problem.T),
        floats(weights / weights.mean()),
        np.array(problem.widths, np.int64),
        adam_kernel.ACTIVATION_CODES[settings.activation],
    )
    penalty = np.float32(settings.alpha / weights.sum())
    if isinstance(X, np.ndarray):
        X = floats(X)
        return lambda state, batches, rates, offsets: adam_kernel.dense_steps(
            state, X, *shared, batches, rates, penalty, noise, offsets
        )
    filled = np.maximum(np.bincount(X.indices, minlength=X.shape[1]), 1) / X.shape[0]
    shares = floats(1 - (1 - filled) ** size)
    matrix = X.indptr.astype(np.int64), X.indices.astype(np.int32), floats(X.data)
    return lambda state, batches, rates, offsets: adam_kernel.sparse_steps(
        state, *matrix, *shared, batches, rates, penalty, shares
    )
