"""Problems on a union of intervals, where risks can be computed exactly."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from helpers._checks import Array, as_floats
from helpers.problems.base import Problem, WeightedSample, point_count
from helpers.problems.integration import gauss, integrate_cells

# Nodes from one breakpoint to the next. η must not change sign twice between two.
SIGN_NODES = 4097

# A piece starts as 16 cells, with finer ones towards its ends. A score may be steep
# there, and a rule whose nodes all miss the steep part sees no reason to refine.
NEAR_END = 16.0 ** np.arange(-6, -1)
CELL_EDGES = np.r_[0, NEAR_END, np.arange(1, 16) / 16, 1 - NEAR_END[::-1], 1]


class Piece(NamedTuple):
    """An interval on which η keeps one sign: ``label`` is −1, 0 or +1."""

    start: float
    stop: float
    label: float


class LineProblem(Problem):
    """X uniform on ``intervals``, and E[Y | X = x] = ``eta(x)``.

    ``eta`` maps a flat array to values in [−1, 1]. It is 2·Pr(Y = 1 | x) − 1, not the
    probability itself. Its sign changes are found automatically. ``breakpoints`` may
    list where it jumps, bends or touches zero, which makes integrals faster and
    safer. The chapter ``real-data`` takes such a problem through the experiments.

    >>> problem = LineProblem(lambda x: x - 1, [(0, 0.5), (1.5, 2)])
    >>> round(problem.bayes_risk, 9), problem.gap
    (0.125, 1.0)
    """

    dim = 1

    def __init__(
        self,
        eta: Callable[[Array], ArrayLike],
        intervals: ArrayLike,
        breakpoints: ArrayLike = (),
        name: str = "",
    ) -> None:
        super().__init__(eta, name)
        ends = _as_intervals(intervals)
        self.intervals = tuple((start, stop) for start, stop in ends.tolist())
        self.breakpoints = tuple(as_floats("breakpoints", breakpoints).ravel().tolist())
        self._starts, self._lengths = ends[:, 0], ends[:, 1] - ends[:, 0]
        self.length = float(self._lengths.sum())
        self._check_eta(np.linspace(ends[:, 0], ends[:, 1], SIGN_NODES).ravel())

    def __repr__(self) -> str:
        support = " ∪ ".join(f"[{start:g}, {stop:g}]" for start, stop in self.intervals)
        return self.name or f"<problem on {support}>"

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        """The intervals, cut at the breakpoints and where η changes sign."""
        pieces = []
        for start, stop in self.intervals:
            known = {start, stop, *(b for b in self.breakpoints if start < b < stop)}
            cuts = sorted(known)
            for stretch in pairwise(sorted(known)):
                for root in self._sign_changes(*stretch):
                    if np.abs(np.array(cuts) - root).min() > 1e-10 * (stop - start):
                        cuts.append(root)
            for left, right in pairwise(sorted(cuts)):
                inside = np.linspace(left, right, 9)[1:-1]
                pieces.append(
                    Piece(left, right, float(np.sign(self.eta(inside).sum())))
                )
        return tuple(pieces)

    @property
    def gap(self) -> float:
        """The distance between the two classes; infinite if one is empty."""
        labelled = [piece for piece in self.pieces if piece.label]
        gaps = (b.start - a.stop for a, b in pairwise(labelled) if a.label != b.label)
        return min(gaps, default=np.inf)

    @property
    def bayes_risk(self) -> float:
        """The least probability of error, (1 − E|η|)/2."""
        return max(1 - float(self.weighted_mass(-np.inf, np.inf)), 0) / 2

    def grid(self, n: int = 400) -> Array:
        """About ``n`` points to plot on, with a NaN to break the line at each gap."""
        runs = [
            np.r_[np.linspace(start, stop, max(count, 2)), np.nan]
            for (start, stop), count in zip(self.intervals, self._share(n), strict=True)
        ]
        return np.concatenate(runs)[:-1]

    def quadrature(self, n: int = 2000) -> tuple[Array, Array]:
        """The midpoints (m, 1) and masses (m,) of about ``n`` nearly equal cells."""
        counts = self._share(n)
        widths = self._lengths / counts
        nodes = [
            start + width * (np.arange(count) + 0.5)
            for start, width, count in zip(self._starts, widths, counts, strict=True)
        ]
        return np.concatenate(nodes)[:, None], np.repeat(widths, counts) / self.length

    def population(self, n: int = 400) -> WeightedSample:
        """The law as a weighted sample: about ``n`` midpoints, with both labels."""
        return self.label_both_ways(*self.quadrature(n))

    def mass(self, start: ArrayLike, stop: ArrayLike) -> Array:
        """ρ([start, stop]), the chance that X lies there, elementwise."""
        left = np.maximum(as_floats("start", start)[..., None], self._starts)
        right = np.minimum(
            as_floats("stop", stop)[..., None], self._starts + self._lengths
        )
        return np.maximum(right - left, 0).sum(axis=-1) / self.length

    def weighted_mass(self, start: ArrayLike, stop: ArrayLike) -> Array:
        """μ([start, stop]), the integral of |η| dρ there, elementwise."""
        start, stop = np.broadcast_arrays(
            as_floats("start", start), as_floats("stop", stop)
        )
        shape, start, stop = start.shape, start.ravel(), stop.ravel()
        lefts, rights, masses = self._cells
        first = np.searchsorted(rights, start).clip(max=len(lefts) - 1)
        last = np.maximum(np.searchsorted(lefts, stop) - 1, first)

        def within(cell: np.ndarray) -> Array:
            left = start.clip(lefts[cell], rights[cell])
            return gauss(self._density, left, stop.clip(left, rights[cell]))

        # A difference of running totals would cost a sliver its relative accuracy.
        bounds = np.column_stack([first + 1, last]).ravel()
        between = np.add.reduceat(np.r_[masses, 0], bounds)[::2]
        rest = within(last) + np.where(last > first + 1, between, 0)
        return (within(first) + np.where(last > first, rest, 0)).reshape(shape)[()]

    def expectation(self, function: Callable[[Array], Array]) -> float:
        """E[function(X)] by adaptive quadrature; ``function`` gets a flat array."""
        integrals = integrate_cells(function, *self._first_cells(), tol=1e-13)[2]
        return float(integrals.sum()) / self.length

    def _spread(self, uniform: Array) -> Array:
        along = uniform * self.length
        before = np.cumsum(self._lengths) - self._lengths
        which = np.searchsorted(before, along, side="right") - 1
        return self._starts[which] + (along - before[which])

    def _share(self, n: int) -> np.ndarray:
        shares = point_count(n) * self._lengths / self.length
        return np.maximum(np.round(shares), 1).astype(int)

    def _sign_changes(self, start: float, stop: float) -> list[float]:
        nodes = np.linspace(start, stop, SIGN_NODES)
        signs = np.sign(self.eta(nodes))
        cells = np.flatnonzero(np.diff(signs))
        # Search each cell from both ends, since η may be 0 on a stretch inside it.
        ends = np.r_[cells, cells + 1]
        near, far = nodes[ends], nodes[np.r_[cells + 1, cells]]
        for _ in range(50 if len(cells) else 0):
            middle = (near + far) / 2
            same = np.sign(self.eta(middle)) == signs[ends]
            near, far = np.where(same, middle, near), np.where(same, far, middle)
        return far.tolist()

    def _density(self, x: Array) -> Array:
        return np.abs(self.eta(x)) / self.length

    def _first_cells(self) -> tuple[Array, Array]:
        starts, stops, _ = np.transpose(self.pieces)
        edges = np.outer(1 - CELL_EDGES, starts) + np.outer(CELL_EDGES, stops)
        return edges[:-1].ravel(), edges[1:].ravel()

    @cached_property
    def _cells(self) -> tuple[Array, Array, Array]:
        """Cells on which |η| is smooth, and the weighted mass of each."""
        return integrate_cells(self._density, *self._first_cells(), tol=1e-15)


def _as_intervals(intervals: ArrayLike) -> Array:
    ends = np.atleast_2d(as_floats("intervals", intervals))
    if ends.ndim != 2 or ends.shape[1] != 2 or not len(ends):
        raise ValueError("intervals must be pairs, such as [(0, 1), (2, 3)]")
    ends = ends[np.argsort(ends[:, 0])]
    if not (np.isfinite(ends).all() and (ends[:, 0] < ends[:, 1]).all()):
        raise ValueError(f"intervals must be finite, with start < stop: {intervals!r}")
    if (ends[1:, 0] < ends[:-1, 1]).any():
        raise ValueError(f"intervals must not overlap: {intervals!r}")
    return ends
