"""Find the equal rows of a matrix, without reading all of it where there are none."""

from typing import Any

import numpy as np
from scipy import sparse

from shallownets.fitting.problem import Matrix

WINDOW = 16  # adjacent columns, about a cache line, by which most rows are told apart


def as_bytes(X: np.ndarray) -> np.ndarray:
    """(N,): each row of X (N, d) as one value that can be sorted and compared."""
    rows = X if X.strides[1] == X.itemsize else np.array(X, order="C")
    return rows.view(np.dtype((np.void, X.itemsize * X.shape[1])))[:, 0]


def first_equal_row(X: Matrix) -> np.ndarray:
    """(N,): for each row, the index of the first row that equals it. Sparse X must be in canonical form."""
    first = np.arange(X.shape[0])
    if sparse.issparse(X):
        seen: dict[bytes, int] = {}
        for row in _repeated(_hashes(X @ np.random.default_rng(0).random((X.shape[1], 1), X.dtype))):
            entries = slice(*X.indptr[row : row + 2])
            first[row] = seen.setdefault(X.indices[entries].tobytes() + X.data[entries].tobytes(), row)
        return first
    sample = X[:: len(X) // 64 + 1]
    changes = (sample[1:] != sample[:-1]).sum(axis=0)
    variety = np.convolve(changes, np.ones(min(WINDOW, len(changes))), "valid")[::WINDOW]
    rows: Any = slice(None)
    # The two most varied windows tell most rows apart. Only the rest are read whole.
    for start in WINDOW * np.argsort(-variety)[:2]:
        rows = first[rows][_repeated(_hashes(X[rows, start : start + WINDOW]))]
    if len(rows := rows[_repeated(_hashes(X[rows]))]):
        _, index, inverse = np.unique(as_bytes(X[rows]), return_index=True, return_inverse=True)
        first[rows] = rows[index[inverse]]
    return first


def _hashes(X: np.ndarray) -> np.ndarray:
    """Integer sums, since BLAS may round the products of two equal rows differently."""
    words = as_bytes(X).copy().view(np.uint32).reshape(len(X), X.shape[1] * X.itemsize // 4)
    for block in np.array_split(words, words.size // 2**15 + 1):
        block ^= block >> 16  # The low bits of round numbers are all zero.
    factors = np.random.default_rng(0).integers(2**32, size=words.shape[1], dtype=np.uint32)
    return np.einsum("ij,j->i", words, factors | 1)


def _repeated(keys: np.ndarray) -> np.ndarray:
    """The rising indices of the 32-bit keys that occur more than once."""
    # With each key's index in its low half, a plain sort does the work of a much slower argsort.
    ordered = np.sort(keys.astype(np.uint64) << 32 | np.arange(len(keys), dtype=np.uint64))
    ties = np.flatnonzero(np.diff(ordered >> 32) == 0)
    repeated = np.zeros(len(keys), bool)
    repeated[ordered[np.append(ties, ties + 1)] & (2**32 - 1)] = True
    return np.flatnonzero(repeated)
