"""Features stored as plain matrices."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from helpers._checks import Array

LARGE_PRODUCT = 2 * 10**6  # multiplications, from which BLAS's symmetric product wins
CACHED_ENTRIES = 2**15  # of features scaled at a time
COPIED_ENTRIES = 2**13  # of one trial: fewer are quicker to copy than to loop over


@dataclass(frozen=True)
class DenseFeatures:
    """``columns`` is Φᵀ, with shape (trials, rank, n). See `Features` for the methods.

    NumPy's inner loops run along the last axis, so that should be the long one.
    If ``kept`` is given, it lists the only trials that are still in use.
    """

    columns: Array
    kept: np.ndarray | None = None

    @property
    def rank(self) -> int:
        return self.columns.shape[1]

    def scores(self, theta: Array) -> Array:
        return self._apply(self.columns.mT, theta)

    def combine(self, values: Array) -> Array:
        return self._apply(self.columns, values)

    def factor(self, curvature: Array, lam: float) -> Callable[[Array], Array]:
        hessians = np.zeros((len(curvature), self.rank, self.rank))
        for some, columns in self._blocks():
            _weighted_products(columns, curvature[some], hessians[some])
        hessians.reshape(len(hessians), -1)[:, :: self.rank + 1] += 2 * lam
        triangles = [_cholesky(hessian) for hessian in hessians]

        def solve(vectors: Array) -> Array:
            solutions = vectors.copy()
            for triangle, row in zip(triangles, solutions, strict=True):
                dpotrs(triangle, row, 1, 1)  # lower, and in place
            return solutions

        return solve

    def select(self, trials: np.ndarray) -> "DenseFeatures":
        kept = np.arange(len(self.columns)) if self.kept is None else self.kept
        if self.columns[0].size < COPIED_ENTRIES:
            return DenseFeatures(self.columns[kept[trials]])
        return DenseFeatures(self.columns, kept[trials])

    def _apply(self, matrices: Array, vectors: Array) -> Array:
        """Multiply each trial's vector by its matrix."""
        if self.kept is None:
            return (matrices @ vectors[:, :, None])[:, :, 0]
        pairs = zip(self.kept, vectors, strict=True)
        return np.array([matrices[trial] @ vector for trial, vector in pairs])

    def _blocks(self) -> Iterator[tuple[slice, Array]]:
        """A few trials at a time: their places among those in use, and their Φᵀ."""
        if self.kept is None:
            size = max(CACHED_ENTRIES // self.columns[0].size, 1)
            for start in range(0, len(self.columns), size):
                yield slice(start, start + size), self.columns[start : start + size]
        else:
            for place, trial in enumerate(self.kept):
                yield slice(place, place + 1), self.columns[trial : trial + 1]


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
