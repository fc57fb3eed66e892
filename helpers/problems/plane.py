"""Problems on the unit square, where risks come from quadrature."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from helpers._checks import Array, as_floats, positive_integer
from helpers.problems.base import Problem, WeightedSample

MAX_SIDE = 4000
NUDGE = np.array([0, 1e-10])  # moves a node off the frontier, beyond rounding error


class PlaneProblem(Problem):
    """X uniform on [0, 1]², with the positive class above the curve x₂ = frontier(x₁).

    ``eta`` maps inputs (n, 2) to values in [−1, 1].

    >>> problem = PlaneProblem(lambda x: 2 * x[:, 1] - 1, lambda x1: 0.5 + 0 * x1)
    >>> round(problem.bayes_risk, 6)
    0.25
    """

    dim = 2

    def __init__(
        self,
        eta: Callable[[Array], ArrayLike],
        frontier: Callable[[Array], Array],
        name: str = "",
    ) -> None:
        super().__init__(eta, name)
        if not callable(frontier):
            raise ValueError(f"frontier must be a function of x1, got {frontier!r}")
        self._frontier = frontier
        self._check_eta(self.quadrature(32)[0])

    def frontier(self, x1: ArrayLike) -> Array:
        """The height at which η changes sign."""
        return self._frontier(as_floats("x1", x1))

    @property
    def bayes_risk(self) -> float:
        """The least probability of error, (1 − E|η|)/2."""
        nodes, weights = self.quadrature()
        return float(weights @ (1 - np.abs(self.eta(nodes)))) / 2

    def quadrature(self, n: int = 500) -> tuple[Array, Array]:
        """The midpoints (n², 2) and masses (n²,) of a grid, with x₁ varying fastest."""
        n = positive_integer("n", n)
        if n > MAX_SIDE:
            raise ValueError(f"n counts nodes a side and is at most {MAX_SIDE}: {n}")
        side = (np.arange(n) + 0.5) / n
        nodes = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
        return nodes, np.full(n * n, 1 / n**2)

    def population(self, n: int = 100) -> WeightedSample:
        """The law as a weighted sample: an n × n lattice, with both labels.

        A node on a jump of η gets the mean of the two sides. The triangle wave runs
        through a node of every column, and rounding must not choose their labels.
        """
        nodes, masses = self.quadrature(n)
        x, y, _ = self.label_both_ways(nodes, masses)
        above = self.label_both_ways(nodes + NUDGE, masses).weights
        below = self.label_both_ways(nodes - NUDGE, masses).weights
        return WeightedSample(x, y, (above + below) / 2)

    def _spread(self, uniform: Array) -> Array:
        return uniform
