"""The output weights: min ‖HU − T‖² + ridge·‖U‖², from blocks of rows, without holding all of H.

The normal equations are several times faster than QR, but square the condition number. They are tried
first, and their answer is used only if an estimate of its rounding error is small.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from shallownets.slfn.inputs import Block
from shallownets.slfn.qr import Reflectors, TallQR, factorise
from shallownets.slfn.threads import ordered_map

# A block's hidden outputs H (n, L), targets T (n, k), and the roots of its sample weights (n, 1) or None.
Rows = Callable[[Block], tuple[np.ndarray, np.ndarray, np.ndarray | None]]


class Moments(NamedTuple):
    """`products` is AᵀSA for A = [H T 1] and sample weights S, in float64: (L + k + 1, L + k + 1).

    The rounding error of its entry (i, j) is about `noise[i] * noise[j]`.
    """

    products: np.ndarray
    noise: np.ndarray


class Solution(NamedTuple):
    """`residuals` gives each block's √S (HU − T), where subtracting would lose it to rounding."""

    output_weights: np.ndarray
    loss: float
    residuals: Callable[[], list[np.ndarray]] | None = None


def _side_by_side(H: np.ndarray, T: np.ndarray, roots: np.ndarray | None, shift: np.ndarray) -> np.ndarray:
    """√S ([H T 1] − shift), in the dtype of `shift`, whose last entry is 0."""
    units = H.shape[1]
    A = np.empty((len(H), len(shift)), shift.dtype)
    np.subtract(H, shift[:units], out=A[:, :units])
    np.subtract(T, shift[units:-1], out=A[:, units:-1])
    A[:, -1] = 1
    if roots is not None:
        A *= roots
    return A


def accumulate(rows: Rows, blocks: Sequence[Block], dtype: Any) -> Moments:
    """Each block's product is formed in `dtype`, about its own rough mean so that little is rounded away."""

    def centred_products(block: Block) -> tuple[np.ndarray, np.ndarray]:
        H, T, roots = rows(block)
        sample = slice(None, None, len(H) // 32 + 1)
        shift = np.concatenate([H[sample].mean(axis=0), T[sample].mean(axis=0), [0]]).astype(dtype)
        A = _side_by_side(H, T, roots, shift)
        return A.T @ A, shift

    total: Any = np.float64(0)
    shifts, sums = [], []
    for products, shift in ordered_map(centred_products, blocks):
        total += products
        shifts.append(shift)
        sums.append(products[-1] + np.float64(products[-1, -1] / 2) * shift)
    variance = np.finfo(dtype).eps * total.diagonal()
    # With column sums c over n rows, a block's shift m took away cmᵀ + mcᵀ + n·mmᵀ.
    total += np.array(sums + shifts).T @ np.array(shifts + sums)
    return Moments(total, np.sqrt(variance + np.finfo(np.float64).eps * np.abs(total.diagonal())))


@cache
def _probe(units: int) -> np.ndarray:
    """A fixed vector of unit variance that bears no relation to any data."""
    return np.sqrt(2) * np.cos(np.arange(units) ** 2)


def _squared_error(rows: Rows, blocks: Sequence[Block], U: np.ndarray) -> float:
    def share(block: Block) -> float:
        H, T, roots = rows(block)
        residual = H @ U - T
        return float(np.square(residual if roots is None else residual * roots).sum(dtype=np.float64))

    return sum(ordered_map(share, blocks))


def _by_normal_equations(
    rows: Rows, blocks: Sequence[Block], units: int, ridge: float, eps: float, precision: Any
) -> Solution | None:
    """None unless the output weights keep a third, and the loss two thirds, of the digits of `eps`."""
    moments = accumulate(rows, blocks, precision)
    gram, cross = moments.products[:units, :units].copy(), moments.products[:units, units:-1]
    gram.flat[:: units + 1] += ridge
    noise, target_noise = moments.noise[:units], moments.noise[units:-1]
    try:
        solved = np.linalg.solve(gram, np.column_stack([cross, noise * _probe(units)]))
    except np.linalg.LinAlgError:
        return None
    U = solved[:, :-1]
    weights_error = np.linalg.norm(noise * solved[:, -1])
    if not weights_error <= eps ** (1 / 3):
        return None
    loss = moments.products.diagonal()[units:-1].sum() - np.vdot(U, cross)
    loss_error = np.square(noise[:, None] * U).sum() + np.square(target_noise).sum()
    if loss_error > eps ** (2 / 3) * loss:
        # A close fit's loss cancels away in that difference. The residuals give it to second order.
        loss = _squared_error(rows, blocks, U.astype(precision)) + ridge * np.square(U).sum()
        loss_error *= weights_error
    return Solution(U, float(loss)) if loss_error <= eps ** (2 / 3) * loss else None


def _by_qr(
    rows: Rows, blocks: Sequence[Block], units: int, ridge: float, eps: float, residuals: bool
) -> Solution:
    """Reduce [H T] to a triangle in float64, which has the same solution and the same loss."""

    def reduced(block: Block) -> tuple[Reflectors, np.ndarray]:
        H, T, roots = rows(block)
        A = np.concatenate([H, T], axis=1, dtype=np.float64)
        return factorise(A if roots is None else A * roots)

    qr = TallQR(ordered_map(reduced, blocks), keep_q=residuals)
    H, T = qr.R[:, :units], qr.R[:, units:]
    if not np.isfinite(qr.R).all():
        return Solution(np.full((units, T.shape[1]), np.nan), np.nan)
    left, singular, right = np.linalg.svd(H)
    # Anything smaller is the rounding of H, or of the decomposition.
    rank = np.sum(singular > max(2 * eps * np.linalg.norm(H, axis=0).max(), 1e-15 * singular[0]))
    kept, coordinates = singular[:rank, None], left.T @ T
    U = right[:rank].T @ (kept / (kept**2 + ridge) * coordinates[:rank])
    # HU − T carries rounding of size ε‖H‖‖U‖ inside H's column space, which the gradient multiplies by U
    # again. In the basis of singular vectors the residual needs no subtraction.
    coordinates[:rank] *= ridge / (kept**2 + ridge)
    loss = float(np.square(coordinates).sum() + ridge * np.square(U).sum())
    return Solution(U, loss, partial(qr.q_times, -left @ coordinates) if residuals else None)


def solve(
    rows: Rows, blocks: Sequence[Block], units: int, ridge: float, dtype: Any, residuals: bool = False
) -> Solution:
    """The cheapest answer that is accurate for rows of `dtype`. With no ridge, the pseudo-inverse by SVD.

    Ask for `residuals` if a gradient may follow.
    """
    eps = float(np.finfo(dtype).eps)
    if ridge > 0:
        for precision in [np.float32, np.float64] if dtype == np.float32 else [np.float64]:
            if solution := _by_normal_equations(rows, blocks, units, ridge, eps, precision):
                return solution
    return _by_qr(rows, blocks, units, ridge, eps, residuals)
