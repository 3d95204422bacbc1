"""Mini-batch steps of Adam, compiled. All in float32.

A `state` (4, P) holds the parameters, their gradient and Adam's two moments. Each is the hidden layer
(d + 1, L), then the output weights (k, L), then the output biases (k,).
"""

import numpy as np

from shallownets.common.jit import compiled

Array = np.ndarray
Real = np.float32

ACTIVATION_CODES = {"relu": 0, "tanh": 1, "logistic": 2}
ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)
MOMENTUM, MEMORY = np.float32(0.9), np.float32(0.995)
TINY = np.float32(1e-12)  # Smaller numbers are dropped before they turn subnormal, and slow.
FAST = {"reassoc", "contract", "arcp", "nsz", "afn"}


@compiled(fastmath=FAST, inline="always")
def _tanh(z: Real) -> Real:
    """Lambert's continued fraction, good to 1e-4. Unlike the library's tanh, it vectorises."""
    z = min(max(z, np.float32(-4.97)), np.float32(4.97))
    s = z * z
    above = np.float32(135135) + s * (np.float32(17325) + s * (np.float32(378) + s))
    below = np.float32(135135) + s * (np.float32(62370) + s * (np.float32(3150) + s * np.float32(28)))
    return z * above / below


@compiled(fastmath=FAST)
def _activate(Z: Array, activation: int) -> None:
    for i in range(len(Z)):
        if activation == 0:
            Z[i] = Z[i] if Z[i] > ZERO else ZERO
        elif activation == 1:
            Z[i] = _tanh(Z[i])
        else:
            Z[i] = HALF + HALF * _tanh(HALF * Z[i])


@compiled(fastmath=FAST)
def _times_slope(D: Array, H: Array, activation: int) -> None:
    for i in range(len(H)):
        if activation == 0:
            D[i] = D[i] if H[i] > ZERO else ZERO
        elif activation == 1:
            D[i] *= ONE - H[i] * H[i]
        else:
            D[i] *= H[i] * (ONE - H[i])


@compiled(fastmath=FAST)
def output_errors(Y: Array, biases: Array, T: Array, weights: Array, rows: Array, widths: Array) -> float:
    """Overwrite Y (B, k), the outputs less their biases, with the mean loss's gradient. Returns the loss."""
    loss = 0.0
    for i in range(len(rows)):
        row, first, own = rows[i], 0, ZERO
        for j in range(Y.shape[1]):
            Y[i, j] += biases[j]
        if len(widths) == 0:
            for j in range(Y.shape[1]):
                Y[i, j] -= T[row, j]
                own += HALF * Y[i, j] * Y[i, j]
        for width in widths:
            # A lone column is a softmax against a logit of zero.
            top = ZERO if width == 1 else Y[i, first]
            for j in range(first, first + width):
                top = Y[i, j] if Y[i, j] > top else top
            total = np.exp(-top) if width == 1 else ZERO
            for j in range(first, first + width):
                own -= T[row, j] * Y[i, j]
                Y[i, j] = np.exp(max(Y[i, j] - top, np.float32(-20)))
                total += Y[i, j]
            own += top + np.log(total)
            for j in range(first, first + width):
                Y[i, j] = Y[i, j] / total - T[row, j]
            first += width
        loss += weights[row] * own
        for j in range(Y.shape[1]):
            Y[i, j] *= weights[row] / np.float32(len(rows))
    return loss


@compiled(fastmath=FAST)
def update(state: Array, start: int, stop: int, rate: Real, penalty: Real) -> None:
    value, gradient = state[0, start:stop], state[1, start:stop]
    mean, square = state[2, start:stop], state[3, start:stop]
    for i in range(len(value)):
        slope = gradient[i] + penalty * value[i]
        m = MOMENTUM * mean[i] + (ONE - MOMENTUM) * slope
        v = MEMORY * square[i] + (ONE - MEMORY) * (slope * slope + TINY)
        moved = value[i] - rate * m / np.sqrt(v)
        mean[i], square[i] = m if abs(m) > TINY else ZERO, v
        value[i] = moved if abs(moved) > TINY else ZERO


@compiled(fastmath=FAST)
def _train_output_layer(
    state: Array,
    Z: Array,
    D: Array,
    T: Array,
    weights: Array,
    rows: Array,
    widths: Array,
    activation: int,
    rate: Real,
    penalty: Real,
) -> float:
    """From pre-activations Z (B, L): step the output layer, put ∂loss/∂Z in D, and return the loss."""
    units, outputs = Z.shape[1], T.shape[1]
    last = state.shape[1] - outputs
    first = last - outputs * units
    U = state[0, first:last].reshape(outputs, units)
    _activate(Z.reshape(-1), activation)
    Y = np.dot(Z, U.T)
    loss = output_errors(Y, state[0, last:], T, weights, rows, widths)
    np.dot(Y.T, Z, state[1, first:last].reshape(outputs, units))
    for j in range(outputs):
        total = ZERO
        for i in range(len(Y)):
            total += Y[i, j]
        state[1, last + j] = total
    np.dot(Y, U, D)
    _times_slope(D.reshape(-1), Z.reshape(-1), activation)
    update(state, first, last, rate, penalty)
    update(state, last, last + outputs, rate, ZERO)
    return loss


@compiled(inline="always")
def _hidden_layer(state: Array, inputs: int, outputs: int) -> tuple[Array, Array]:
    """Views (d + 1, L) of the hidden layer and of its gradient."""
    units = (state.shape[1] - outputs) // (inputs + 1 + outputs)
    end = (inputs + 1) * units
    return state[0, :end].reshape(inputs + 1, units), state[1, :end].reshape(inputs + 1, units)


@compiled(fastmath=FAST)
def dense_steps(
    state: Array,
    X: Array,
    T: Array,
    weights: Array,
    widths: Array,
    activation: int,
    batches: Array,
    rates: Array,
    penalty: Real,
    noise: Array,
    offsets: Array,
) -> float:
    """A step for each row of `batches` (steps, B), which lists rows of X (N, d). Returns the total loss.

    Each row has two slices of `noise` added to it, which start at its `offsets` (steps, B, 2).
    """
    size, inputs = batches.shape[1], X.shape[1]
    W, gradient = _hidden_layer(state, inputs, T.shape[1])
    units, biases, end = W.shape[1], W[:-1].size, W.size
    batch = np.empty((size, inputs + 1), np.float32)
    Z, D = np.empty((size, units), np.float32), np.empty((size, units), np.float32)
    loss = 0.0
    for step in range(len(batches)):
        # Reading a value from each cache line first lets the batch's misses overlap. It is overwritten below.
        for i in range(size):
            row, local = batches[step, i], offsets[step, i, 1]
            touched = T[row, 0] + X[row, -1] + noise[local + inputs - 1]
            for j in range(0, inputs, 16):
                touched += X[row, j] + noise[local + j]
            batch[i, inputs] = touched
        for i in range(size):
            clean, noisy = X[batches[step, i]], batch[i]
            first, second = noise[offsets[step, i, 0] :], noise[offsets[step, i, 1] :]
            for j in range(inputs):
                noisy[j] = clean[j] + first[j] + second[j]
            noisy[inputs] = ONE
        np.dot(batch, W, Z)
        loss += _train_output_layer(
            state, Z, D, T, weights, batches[step], widths, activation, rates[step], penalty
        )
        np.dot(batch.T, D, gradient)
        update(state, np.int64(0), biases, rates[step], penalty)
        update(state, biases, end, rates[step], ZERO)
    return loss


@compiled(fastmath=FAST, inline="always")
def _clear(vector: Array) -> None:
    for j in range(len(vector)):
        vector[j] = ZERO


@compiled(fastmath=FAST, inline="always")
def _add_multiple(total: Array, factor: Real, vector: Array) -> None:
    for j in range(len(total)):
        total[j] += factor * vector[j]


@compiled(fastmath=FAST)
def sparse_steps(
    state: Array,
    indptr: Array,
    indices: Array,
    data: Array,
    T: Array,
    weights: Array,
    widths: Array,
    activation: int,
    batches: Array,
    rates: Array,
    penalty: Real,
    shares: Array,
) -> float:
    """The same for a CSR matrix. A step moves only the weights of the columns that its batch holds.

    `shares` (d,) is the fraction of batches that hold each column, by which its penalty is made up.
    """
    size, inputs = batches.shape[1], len(shares)
    W, gradient = _hidden_layer(state, inputs, T.shape[1])
    units, biases, end = W.shape[1], W[:-1].size, W.size
    Z, D = np.empty((size, units), np.float32), np.empty((size, units), np.float32)
    waiting = np.zeros(inputs, np.bool_)
    loss = 0.0
    for step in range(len(batches)):
        rows = batches[step]
        for i in range(size):
            _clear(Z[i])
            _add_multiple(Z[i], ONE, W[inputs])
            for entry in range(indptr[rows[i]], indptr[rows[i] + 1]):
                _add_multiple(Z[i], data[entry], W[indices[entry]])
        loss += _train_output_layer(state, Z, D, T, weights, rows, widths, activation, rates[step], penalty)
        _clear(gradient[inputs])
        for i in range(size):
            _add_multiple(gradient[inputs], ONE, D[i])
            for entry in range(indptr[rows[i]], indptr[rows[i] + 1]):
                column = indices[entry]
                if not waiting[column]:
                    waiting[column] = True
                    _clear(gradient[column])
                _add_multiple(gradient[column], data[entry], D[i])
        for row in rows:
            for entry in range(indptr[row], indptr[row + 1]):
                column = np.int64(indices[entry])
                if waiting[column]:
                    waiting[column] = False
                    update(state, column * units, (column + 1) * units, rates[step], penalty / shares[column])
        update(state, biases, end, rates[step], ZERO)
    return loss
