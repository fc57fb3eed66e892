"""Fit many small samples at once, so that they share Python's overhead."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from helpers._checks import (
    Array,
    as_floats,
    as_labels,
    as_points,
    as_training_points,
    as_weights,
    positive,
)
from helpers.kernels import Gaussian, Kernel
from helpers.losses import Loss, hinge
from helpers.solvers.arguments import check_model
from helpers.solvers.dense import DenseFeatures
from helpers.solvers.low_rank import LowRankBasis, RankTooHigh, low_rank_basis
from helpers.solvers.methods import AGGREGATE_FROM, certified_fits, residual_for
from helpers.solvers.penalised import fit_loss
from helpers.solvers.results import Fit, warn_unless_converged
from helpers.solvers.routes import looks_full_rank
from helpers.solvers.tasks import Task

POINTS_PER_BATCH = 20_000  # enough to share out the overhead; more gains nothing
MAX_SHARED_RANK = 80  # past this, each sample is better off with a basis of its own


def trials_per_batch(n: int) -> int:
    """How many samples of size ``n`` are solved together."""
    return min(max(POINTS_PER_BATCH // n, 1), 200)


def fit_many(
    x: ArrayLike,
    y: ArrayLike,
    *,
    kernel: Kernel,
    lam: float,
    loss: Loss = hinge,
    weights: ArrayLike | None = None,
    intercept: bool = False,
    tol: float = 1e-7,
) -> list[Fit]:
    """`fit_loss` for many samples of one size, several times faster than a loop.

    ``x`` has shape (trials, n, dim), and ``y`` and ``weights`` (trials, n). Any of them
    may lack the first axis, and is then shared. See the appendix ``solver``.

    >>> labels = [[1, 1], [-1, 1]]
    >>> fits = fit_many([-1, 1], labels, kernel=Gaussian(sigma=0.2), lam=0.01)
    >>> [fit.g([-1]).round(3) for fit in fits]
    [array([1.]), array([-1.])]
    """
    lam, tol = check_model(loss, kernel, lam, intercept), positive("tol", tol)
    points, labels, shares = _check_samples(x, y, weights)
    residual = residual_for(tol, lam)

    def fit_together(x: Array, y: Array, w: Array) -> Iterator[Fit]:
        basis = _shared_basis(kernel, x, residual)
        if basis is None:
            alone = partial(fit_loss, loss=loss, kernel=kernel, lam=lam, tol=tol)
            for one_x, one_y, one_w in zip(x, y, w, strict=True):
                yield alone(one_x, one_y, weights=one_w, intercept=intercept)
            return
        if loss == hinge:
            basis = basis.trimmed(w, residual)
        task = Task(basis.features, y, w, lam, bool(intercept))
        for fit in certified_fits(basis, task, loss, tol):
            warn_unless_converged(fit, tol)
            yield fit

    size = trials_per_batch(labels.shape[1])
    batches = (slice(start, start + size) for start in range(0, len(labels), size))
    return [f for b in batches for f in fit_together(points[b], labels[b], shares[b])]


def _shared_basis(kernel: Kernel, x: Array, residual: float) -> LowRankBasis | None:
    """One small basis for all the samples, if there is one."""
    if not isinstance(kernel, Gaussian) or x.shape[1] >= AGGREGATE_FROM:
        return None
    if x.shape[1] > MAX_SHARED_RANK and looks_full_rank(kernel, x[0], residual):
        return None
    same_inputs = x.strides[0] == 0
    try:
        basis = low_rank_basis(
            kernel, x[:1] if same_inputs else x, residual, MAX_SHARED_RANK
        )
    except RankTooHigh:
        return None
    if not same_inputs:
        return basis
    columns = basis.features.columns
    features = DenseFeatures(np.broadcast_to(columns, (len(x), *columns.shape[1:])))
    residuals = np.broadcast_to(basis.residuals, x.shape[:2])
    return replace(basis, x=x, features=features, residuals=residuals)


def _check_samples(
    x: ArrayLike, y: ArrayLike, weights: ArrayLike | None
) -> tuple[Array, Array, Array]:
    points = as_floats("x", x)
    if points.ndim != 3:
        points = as_points(points)[None]
    _, n, dim = points.shape
    as_training_points(points.reshape(len(points) * n, dim))
    labels = np.atleast_2d(as_floats("y", y))
    shares = np.atleast_2d(
        np.ones(n) if weights is None else as_floats("weights", weights)
    )
    n_trials = max(len(points), len(labels), len(shares))
    for name, shape in (
        ("x", points.shape[:2]),
        ("y", labels.shape),
        ("weights", shares.shape),
    ):
        if shape not in ((1, n), (n_trials, n)):
            raise ValueError(
                f"{name} must describe 1 or {n_trials} samples of {n} points, got "
                f"{shape}; pass x as (trials, n, dim), and y and weights as (trials, n)"
            )
    as_labels(labels.ravel(), labels.size)
    shares = np.array([as_weights(row, n) for row in shares])
    return (
        np.broadcast_to(points, (n_trials, n, dim)),
        np.broadcast_to(labels, (n_trials, n)),
        np.broadcast_to(shares, (n_trials, n)),
    )
