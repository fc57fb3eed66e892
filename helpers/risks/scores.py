"""Evaluate score functions: a reader's own, or a batch of fits at once."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from helpers._checks import Array, as_floats, as_points
from helpers.kernels import Exponential, Gaussian, KernelFunction

Score = Callable[[Array], ArrayLike]

NODES_PER_BANDWIDTH = 16
UNKNOWN_FUNCTION_NODES = 4097
MAX_NODES = 2**16


def evaluate(g: Score, x: Array) -> Array:
    """Call ``g`` on inputs (n, dim), and check that it gives n numbers."""
    if not callable(g):
        raise ValueError(f"g must be a function, such as fit.g; got {type(g).__name__}")
    points = as_points(x)
    values = as_floats("g(x)", g(points))
    if values.ndim == 0:
        values = np.full(len(points), values)
    if values.size != len(points):
        raise ValueError(
            f"g must return one value an input, got shape {values.shape} "
            f"for inputs of shape {points.shape}"
        )
    if np.isnan(values).any():
        raise ValueError("g returned NaN, so its sign is undefined")
    return values.ravel()


def search_nodes(g: Score, start: float, stop: float) -> Array:
    """Nodes of [start, stop], ends included, fine enough to show the shape of ``g``."""
    if not isinstance(g, KernelFunction):
        return np.linspace(start, stop, UNKNOWN_FUNCTION_NODES)
    count = min(NODES_PER_BANDWIDTH * (stop - start) / g.kernel.sigma, MAX_NODES)
    centres = g.centres[:, 0]
    return np.union1d(
        np.linspace(start, stop, int(count) + 33),
        centres[(start < centres) & (centres < stop)],
    )


class ScoreFamily:
    """Functions on the line that can be evaluated together.

    There is one function of any kind, or several kernel functions with one set of
    centres. ``owners`` says which function each row of nodes belongs to.
    """

    def __init__(self, scores: Sequence[Score]) -> None:
        self.first, self.size = scores[0], len(scores)
        self._fits = [g for g in scores if isinstance(g, KernelFunction)]
        self._coefficients = np.array([g.coefficients for g in self._fits])
        self._intercepts = np.array([g.intercept for g in self._fits])
        self._norms = np.array([g.norm for g in self._fits])

    @property
    def straight_width(self) -> float:
        """A width on which the functions are straight to rounding; 0 if unknown."""
        kernel = self._fits[0].kernel if self._fits else None
        return 1e-7 * kernel.sigma if isinstance(kernel, Gaussian) else 0.0

    def on_shared_nodes(self, nodes: Array) -> Array:
        """Every function at the same nodes: shape (size, len(nodes))."""
        if self.size == 1:
            return evaluate(self.first, nodes)[None]
        bumps = self._fits[0].kernel(self._fits[0].centres, nodes)
        return self._coefficients @ bumps + self._intercepts[:, None]

    def on_own_nodes(self, owners: np.ndarray, nodes: Array) -> Array:
        """Function ``owners[i]`` at the nodes in row i."""
        if self.size == 1:
            return evaluate(self.first, nodes.ravel()).reshape(nodes.shape)
        kernel, centres = self._fits[0].kernel, self._fits[0].centres[:, 0]
        bumps = kernel.at_difference(nodes[..., None] - centres)
        sums = np.einsum("inc,ic->in", bumps, self._coefficients[owners])
        return sums + self._intercepts[owners, None]

    def chord_error(self, owners: np.ndarray, widths: Array) -> Array:
        """How far a function can leave its chord on a cell; 0 where that is no help."""
        if not self._fits:
            return np.zeros_like(widths)
        fit = self._fits[0]
        if not isinstance(fit.kernel, Exponential):
            return self._norms[owners, None] * fit.kernel.chord_error(widths)
        # Its centres are nodes, so on a cell g − b is a sum of exp(±x/σ). That has
        # at most one zero, and its second derivative is (g − b)/σ².
        if fit.intercept == 0:
            return np.zeros_like(widths)
        return self._norms[owners, None] * (widths / fit.kernel.sigma) ** 2 / 8
