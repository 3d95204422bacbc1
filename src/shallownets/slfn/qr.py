"""The QR factorisation of a tall matrix that arrives in blocks of rows."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class Reflectors(NamedTuple):
    """An orthogonal factor Q as LAPACK leaves it: Householder vectors in the rows of `packed`."""

    packed: np.ndarray
    scales: np.ndarray

    def times(self, C: np.ndarray) -> np.ndarray:
        """QC, for C with a row for each row of R. The compact WY form applies all reflections at once."""
        rank = len(self.scales)
        V = self.packed[:rank].copy()
        V[:, :rank] = np.triu(V[:, :rank], 1) + np.eye(rank)
        scales = self.scales[:, None]
        coupling = np.eye(rank) + scales * np.triu(V @ V.T, 1)
        product = V.T @ np.linalg.solve(coupling, -scales * (V[:, :rank] @ C))
        product[:rank] += C
        return product


def factorise(A: np.ndarray) -> tuple[Reflectors, np.ndarray]:
    """Q and R of one block."""
    packed, scales = np.linalg.qr(A, mode="raw")
    return Reflectors(packed, scales), np.triu(packed.T[: len(scales)])


class TallQR:
    """Merges the blocks' factors. Q is as large as the matrix, so it is kept only with `keep_q`."""

    def __init__(self, factors: Iterable[tuple[Reflectors, np.ndarray]], keep_q: bool) -> None:
        self.R = np.empty((0, 0))
        self._steps: list[tuple[Reflectors, Reflectors | None]] = []
        for own, R in factors:
            merge, self.R = factorise(np.vstack([self.R, R])) if self.R.size else (None, R)
            if keep_q:
                self._steps.append((own, merge))

    def q_times(self, C: np.ndarray) -> list[np.ndarray]:
        """QC, in the blocks of rows that the matrix came in."""
        blocks = []
        for own, merge in reversed(self._steps):
            if merge is not None:
                C = merge.times(C)
            start = len(C) - len(own.scales)
            blocks.append(own.times(C[start:]))
            C = C[:start]
        return blocks[::-1]
