"""The hinge loss for many points: solve for groups, and split the groups that matter.

Replacing a group of points with one label by its mean feature and total weight can only
lower the objective, by Jensen's inequality. It changes nothing if the group lies on one
side of margin 1, where the hinge is linear. So only groups that straddle 1 are split.
"""

import numpy as np

from helpers._checks import Array
from helpers.solvers.dense import DenseFeatures
from helpers.solvers.interior_point import (
    Iterate,
    hinge_gap,
    rough_iterate,
    solve_hinge,
)
from helpers.solvers.low_rank import LowRankBasis
from helpers.solvers.tasks import Solution, Task

CELLS = 200
MAX_ROUNDS = 60
ROUND_ACCURACY = 1e-3  # of the last gap: an early round only decides where to split
CELLS_PER_FEATURE = 1.5  # for a head start
POINTS_PER_CELL = 5  # the fewest at which a head start saves time


def head_start(task: Task, basis: LowRankBasis) -> Iterate | None:
    """Take the first, rough steps on groups, if that is much cheaper than on points."""
    n_cells, (_, n, dim) = int(CELLS_PER_FEATURE * task.features.rank), basis.x.shape
    if dim > 2 or n < POINTS_PER_CELL * n_cells:
        return None
    groups = 2 * _cells(basis.x, n_cells) + (task.labels > 0)
    theta, intercept, unknowns = rough_iterate(_merge(task, basis, groups))
    # A point takes its group's unknowns, and then more surplus or more slack, whichever
    # restores margin + slack − surplus = 1.
    unknowns = unknowns.reshape(4, -1).take(_across_trials(groups), axis=1)
    _, _, surplus, slack = unknowns
    excess = task.margins(theta, intercept) + slack - surplus - 1
    surplus += np.maximum(excess, 0)
    slack -= np.minimum(excess, 0)
    return Iterate(theta, intercept, unknowns)


def solve_hinge_in_groups(task: Task, basis: LowRankBasis, tol: float) -> Solution:
    """Solve one trial, whose weights are positive."""
    groups = _renumber(2 * _cells(basis.x, CELLS)[0] + (task.labels[0] > 0))
    best_gap, iterations, round_tol = np.inf, 0, ROUND_ACCURACY
    for _ in range(MAX_ROUNDS):
        round_tol = max(round_tol, tol / 2)
        small = solve_hinge(_merge(task, basis, groups[None]), round_tol)
        iterations += int(small.iterations[0])
        margins = task.margins(small.theta, small.intercept)
        duals = small.duals[:, groups]
        gap = float(hinge_gap(task, small.theta, margins, duals)[0])
        if gap < best_gap:
            best_gap, best = gap, small._replace(duals=duals, gap=np.array([gap]))
        finer = _renumber(2 * groups + (margins[0] < 1))
        exhausted = finer.max() == groups.max() and round_tol == tol / 2
        if gap <= tol or exhausted or small.gap[0] > max(gap / 2, round_tol):
            break
        groups, round_tol = finer, ROUND_ACCURACY * gap
    return best._replace(iterations=np.array([iterations]))


def _cells(x: Array, n_cells: int) -> np.ndarray:
    """The number of each point's cell, in a grid over its own trial's inputs."""
    per_axis = int(n_cells ** (1 / x.shape[2]))
    cells = np.zeros(x.shape[:2], dtype=np.intp)
    for coordinate in np.moveaxis(x, 2, 0):
        along = coordinate - coordinate.min(axis=1, keepdims=True)
        along /= np.maximum(along.max(axis=1, keepdims=True), 1e-300)
        cells *= per_axis
        cells += np.minimum((along * per_axis).astype(np.intp), per_axis - 1)
    return cells


def _renumber(groups: np.ndarray) -> np.ndarray:
    """Number the groups 0, 1, 2, … with none empty."""
    return (np.cumsum(np.bincount(groups) > 0) - 1)[groups]


def _across_trials(groups: np.ndarray) -> np.ndarray:
    """Number the groups (trials, n) of one trial after those of the trial before."""
    return groups + (groups.max() + 1) * np.arange(len(groups))[:, None]


def _merge(task: Task, basis: LowRankBasis, groups: np.ndarray) -> Task:
    """Make each group one point. An empty group gets no weight and zero features."""
    shape, numbers = (len(groups), groups.max() + 1), _across_trials(groups).ravel()

    def totals(values: Array) -> Array:
        return np.bincount(numbers, values.ravel(), shape[0] * shape[1]).reshape(shape)

    weights = totals(task.weights)
    by_feature = basis.features.columns.swapaxes(0, 1)
    sums = np.stack([totals(task.weights * feature) for feature in by_feature], axis=1)
    features = DenseFeatures(sums / np.where(weights > 0, weights, 1)[:, None])
    labels = np.where(totals(task.labels) > 0, 1.0, -1.0)
    return Task(features, labels, weights, task.lam, task.intercept)
