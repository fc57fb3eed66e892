"""Sample, fit and score many times, on the batched solver."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from helpers._checks import Array, positive
from helpers.kernels import Kernel, KernelFunction
from helpers.losses import Loss, hinge
from helpers.problems import Problem
from helpers.risks import excess_risks
from helpers.solvers import fit_many
from helpers.solvers.arguments import MAX_POINTS, check_model
from helpers.solvers.batch import trials_per_batch
from helpers.trials.repeats import Trials
from helpers.trials.running import Block, plan_blocks, run_blocks


@dataclass(frozen=True)
class LearningCurve(Trials):
    """The excess risk of every trial. A trial fails if its excess risk is not zero."""

    @property
    def excess(self) -> Array:
        """Shape (len(sizes), n_trials)."""
        return self.values

    @property
    def failures(self) -> np.ndarray:
        """The number of failed trials at each size."""
        return np.count_nonzero(self.values, axis=1)

    @property
    def failure_share(self) -> Array:
        """The share of failed trials at each size."""
        return self.failures / self.values.shape[1]


def learning_curve(
    problem: Problem,
    sizes: ArrayLike,
    *,
    kernel: Kernel,
    lam: float,
    loss: Loss = hinge,
    n_trials: int = 100,
    seed: int = 0,
    intercept: bool = False,
    tol: float = 1e-7,
    n_jobs: int = 1,
) -> LearningCurve:
    """The exact excess risk of the penalised fit, on fresh samples of each size.

    The model's arguments are those of `fit_loss`, and ``n_jobs`` is as in joblib.
    See the chapter ``learning-curves``.

    >>> from helpers.kernels import Gaussian
    >>> from helpers.problems import hard_margin
    >>> kernel = Gaussian(sigma=0.2)
    >>> curve = learning_curve(hard_margin(k=1), [10, 100], kernel=kernel, lam=1e-4)
    >>> curve.excess.shape, bool(curve.mean[1] < curve.mean[0])
    ((2, 100), True)
    """
    fit = _block_fitter(problem, kernel, lam, loss, intercept, tol)
    whole, blocks = _plan(sizes, n_trials, seed)
    excess = run_blocks(
        lambda block: excess_risks(fit(block), problem).tolist(), blocks, n_jobs
    )
    return LearningCurve(whole, np.reshape(excess, (len(whole), -1)))


def sample_fits(
    problem: Problem,
    n: int,
    *,
    kernel: Kernel,
    lam: float,
    loss: Loss = hinge,
    n_trials: int = 100,
    seed: int = 0,
    intercept: bool = False,
    tol: float = 1e-7,
    n_jobs: int = 1,
) -> list[KernelFunction]:
    """The functions that `learning_curve` scores at size ``n``, one for each trial.

    See the chapter ``regularised-svm``.

    >>> from helpers.kernels import Gaussian
    >>> from helpers.problems import hard_margin
    >>> kernel = Gaussian(sigma=0.2)
    >>> len(sample_fits(hard_margin(k=1), 50, kernel=kernel, lam=0.01, n_trials=3))
    3
    """
    fit = _block_fitter(problem, kernel, lam, loss, intercept, tol)
    return run_blocks(fit, _plan([n], n_trials, seed)[1], n_jobs)


def _plan(sizes: ArrayLike, n_trials: int, seed: int) -> tuple[np.ndarray, list[Block]]:
    whole, blocks = plan_blocks(sizes, n_trials, seed, trials_per_batch)
    if whole.max() > MAX_POINTS:
        raise ValueError(f"sizes must be at most {MAX_POINTS:,}, got {whole.max():,}")
    return whole, blocks


def _block_fitter(
    problem: Problem,
    kernel: Kernel,
    lam: float,
    loss: Loss,
    intercept: bool,
    tol: float,
) -> Callable[[Block], list[KernelFunction]]:
    # Checked here, so that a bad argument is not reported as a failed trial.
    if not isinstance(problem, Problem):
        raise ValueError(f"problem must come from helpers.problems, got {problem!r}")
    check_model(loss, kernel, lam, intercept)
    positive("tol", tol)

    def fit(block: Block) -> list[KernelFunction]:
        x, y = problem.samples(block.n, block.rngs())
        fits = fit_many(
            x, y, kernel=kernel, lam=lam, loss=loss, intercept=intercept, tol=tol
        )
        return [fit.g for fit in fits]

    return fit
