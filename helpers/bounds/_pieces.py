"""Cut the classes of a problem on the line into pieces on which |η| is monotone.

On such a piece a level set of |η| is an interval, which bisection finds, and an
integrand has its kinks at the ends. We scan each of the problem's own pieces on a grid,
so a feature of η narrower than about 1/4000 of the distance between breakpoints must be
declared among them.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from helpers._checks import Array
from helpers.problems import LineProblem

SCAN_POINTS = 4001
BISECTIONS = 52
# Lengths below this share of the support are rounding, not geometry.
RESOLUTION = 1e-9


class Pieces(NamedTuple):
    """Intervals from left to right, each inside the class `label`; shapes (m,)."""

    left: Array
    right: Array
    label: Array


def monotone_pieces(problem: LineProblem) -> Pieces:
    """Return pieces that cover the classes, each with one sign and monotone |η|."""
    if not isinstance(problem, LineProblem):
        raise ValueError(f"problem must be a LineProblem, not {type(problem).__name__}")
    ends: list[tuple[float, float]] = []
    for start, stop, _ in problem.pieces:
        grid = np.linspace(*just_inside(start, stop), SCAN_POINTS)
        ends += pairwise([start, *sorted(_turning_points(problem, grid)), stop])
    left, right = np.array(ends, dtype=float).T
    label = np.sign(eta_at(problem, (left + right) / 2))
    keep = (label != 0) & (right - left > RESOLUTION * problem.length)
    if not keep.any():
        raise ValueError("problem has no classes: its eta is 0 everywhere")
    return Pieces(left[keep], right[keep], label[keep])


def eta_at(problem: LineProblem, x: Array) -> Array:
    """Return η at an array of points of any shape."""
    return np.asarray(problem.eta(x.ravel())).reshape(x.shape)


def just_inside(left: Array | float, right: Array | float) -> tuple[Array, Array]:
    """Move both ends inwards by a few roundings, off any jump of η that sits there."""
    step = 16 * np.spacing(np.maximum(np.abs(left), np.abs(right)))
    return left + step, right - step


def last_point(
    holds: Callable[[Array], NDArray[np.bool_]], start: Array, stop: Array
) -> Array:
    """Return how far from `start` towards `stop` a condition holds, by bisection."""
    for _ in range(BISECTIONS):
        middle = (start + stop) / 2
        good = holds(middle)
        start, stop = np.where(good, middle, start), np.where(good, stop, middle)
    return start


def _turning_points(problem: LineProblem, grid: Array) -> Array:
    """Return the local extrema of η, by ternary search."""
    heights = eta_at(problem, grid)
    steps = np.diff(heights)
    moving = np.flatnonzero(np.abs(steps) > 1e-13 * np.abs(heights[1:]))
    turns = np.flatnonzero(np.diff(np.sign(steps[moving])))
    if turns.size == 0:
        return np.empty(0)
    rising = np.sign(steps[moving[turns]])
    low, high = grid[moving[turns]], grid[moving[turns + 1] + 1]
    for _ in range(2 * BISECTIONS):
        first, second = (2 * low + high) / 3, (low + 2 * high) / 3
        onwards = rising * eta_at(problem, first) < rising * eta_at(problem, second)
        low, high = np.where(onwards, first, low), np.where(onwards, high, second)
    return (low + high) / 2
