"""Choose a basis and an inner solver for checked data, and certify the result."""

from collections.abc import Iterator

from helpers._checks import Array
from helpers.kernels import Exponential, Kernel
from helpers.losses import Loss, hinge
from helpers.solvers.aggregation import head_start, solve_hinge_in_groups
from helpers.solvers.interior_point import solve_hinge
from helpers.solvers.low_rank import MAX_RANK, LowRankBasis, low_rank_basis
from helpers.solvers.results import Fit
from helpers.solvers.smooth import solve_smooth
from helpers.solvers.tasks import Solution, Task
from helpers.solvers.tridiagonal import TridiagonalBasis

Basis = LowRankBasis | TridiagonalBasis

AGGREGATE_FROM = 6000  # points


def aim(tol: float, lam: float) -> float:
    """The gap to work towards. A gap above λ would say nothing about the function."""
    return min(tol, lam / 100)


def residual_for(tol: float, lam: float) -> float:
    """A kernel residual that uses up at most an eighth of the gap aimed at."""
    return min(lam * aim(tol, lam) / 2, 1e-9)


def is_tridiagonal(kernel: Kernel, x: Array) -> bool:
    return isinstance(kernel, Exponential) and x.shape[1] == 1


def choose_basis(
    kernel: Kernel, x: Array, residual: float, max_rank: int = MAX_RANK
) -> Basis:
    """A basis for one trial's inputs (n, dim)."""
    if is_tridiagonal(kernel, x):
        return TridiagonalBasis(Exponential(kernel.sigma), x[:, 0])
    return low_rank_basis(kernel, x[None], residual, max_rank)


def solve(basis: Basis, task: Task, loss: Loss, tol: float) -> Solution:
    """Solve the task in the basis, to half of the gap aimed at."""
    target = aim(tol, task.lam) / 2
    if loss != hinge:
        return solve_smooth(task, loss, target)
    if isinstance(basis, TridiagonalBasis):
        return solve_hinge(task, target)
    n_trials, n = task.labels.shape
    if n_trials == 1 and n >= AGGREGATE_FROM:
        return solve_hinge_in_groups(task, basis, target)
    return solve_hinge(task, target, head_start(task, basis))


def certified_fits(basis: Basis, task: Task, loss: Loss, tol: float) -> Iterator[Fit]:
    """Solve each trial, and add to its gap what the basis leaves out of the kernel."""
    lam, solution = task.lam, solve(basis, task, loss, tol)
    risks = task.mean(loss(task.margins(solution.theta, solution.intercept)))
    signed, allowed = task.signed(solution.duals), min(tol, lam)
    for trial, (theta, intercept, _, gap, iterations) in enumerate(
        zip(*solution, strict=True)
    ):
        spare = 4 * lam * (allowed - gap)
        gap = float(gap + basis.truncation(trial, signed[trial], spare) / (4 * lam))
        yield Fit(
            g=basis.function(theta, intercept),
            objective=float(risks[trial] + lam * theta @ theta),
            duality_gap=gap,
            lam=lam,
            rank=len(theta),
            iterations=int(iterations),
            converged=gap <= allowed,
        )
