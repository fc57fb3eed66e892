"""Features stored as plain matrices."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from helpers._checks import Array

LARGE_PRODUCT = 2 * 10**6  # multiplications, from which BLAS's symmetric product wins
CACHED_ENTRIES = 2**15  # of features scaled at a time


@dataclass(frozen=True)
class DenseFeatures:
    """``columns`` is Φᵀ, with shape (trials, rank, n). See `Features` for the methods.

    NumPy's inner loops run along the last axis, so that should be the long one.
    """

    columns: Array

    @property
    def rank(self) -> int:
        return self.columns.shape[1]

    def scores(self, theta: Array) -> Array:
        return (theta[:, None, :] @ self.columns)[:, 0, :]

    def combine(self, values: Array) -> Array:
        return (self.columns @ values[:, :, None])[:, :, 0]

    def factor(self, curvature: Array, lam: float) -> Callable[[Array], Array]:
        hessians = np.zeros((len(curvature), self.rank, self.rank))
        size = max(CACHED_ENTRIES // self.columns[0].size, 1)
        for start in range(0, len(hessians), size):
            some = slice(start, start + size)
            _weighted_products(self.columns[some], curvature[some], hessians[some])
        hessians.reshape(len(hessians), -1)[:, :: self.rank + 1] += 2 * lam
        triangles = [_cholesky(hessian) for hessian in hessians]

        def solve(vectors: Array) -> Array:
            solutions = vectors.copy()
            for triangle, row in zip(triangles, solutions, strict=True):
                dpotrs(triangle, row, 1, 1)  # lower, and in place
            return solutions

        return solve

    def select(self, trials: np.ndarray) -> "DenseFeatures":
        return DenseFeatures(self.columns[trials])


def _weighted_products(columns: Array, weights: Array, out: Array) -> None:
    """Write Φᵀ·diag(weights)·Φ to ``out``: at least its upper triangle."""
    _, rank, n = columns.shape
    if n * rank**2 >= LARGE_PRODUCT:
        scaled = columns * np.sqrt(weights)[:, None]
        np.matmul(scaled, scaled.mT, out=out)  # NumPy notices the symmetry
        return
    scaled, half = np.einsum("trn,tn->trn", columns, weights), rank // 8 * 4
    np.matmul(scaled[:, :half], columns.mT, out=out[:, :half])
    np.matmul(scaled[:, half:], columns[:, half:].mT, out=out[:, half:, half:])


def _cholesky(hessian: Array) -> Array:
    """The lower factor, from the upper triangle, nudged if rounding demands it."""
    triangle, failed = dpotrf(hessian.T, 1, 0)
    jitter = 1e-16
    while failed and jitter < 1:
        jitter *= 10
        nudged = hessian + np.diag(jitter * hessian.diagonal())
        triangle, failed = dpotrf(nudged.T, 1, 0)
    return triangle
