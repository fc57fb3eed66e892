"""True risks, from η and not from test labels. See the chapter ``bayes-risk``.

A score ``g`` is any function from inputs (n, dim) to n values. On the line, errors
of sign are located to rounding and surrogate risks come from adaptive quadrature.
In the plane everything uses a 500 × 500 grid.
"""

from collections.abc import Sequence

import numpy as np

from helpers._checks import Array
from helpers.kernels import KernelFunction
from helpers.losses import Loss
from helpers.problems import LineProblem, PlaneProblem, Problem, sign
from helpers.problems.plane import NUDGE
from helpers.risks.scores import Score, evaluate, search_nodes
from helpers.risks.wrong_signs import wrong_sign_intervals

__all__ = [
    "error_intervals",
    "error_mass",
    "excess_risk",
    "excess_risks",
    "least_margin",
    "surrogate_excess",
]


def excess_risk(g: Score, problem: Problem) -> float:
    """The integral of |η| dρ over the inputs where sign g is not the Bayes rule.

    >>> from helpers.problems import touching
    >>> round(excess_risk(lambda x: x - 0.5, touching(k=1)), 9)
    0.0625
    """
    return float(excess_risks([g], problem)[0])


def excess_risks(scores: Sequence[Score], problem: Problem) -> Array:
    """The excess risk of each function. Fits from one batch are handled together."""
    if callable(scores):
        raise ValueError("scores must be a list of functions; for one, use excess_risk")
    if isinstance(problem, LineProblem):
        owners, starts, stops = wrong_sign_intervals(scores, problem)
        masses = problem.weighted_mass(starts, stops)
        return np.bincount(owners, masses, len(scores)).astype(float)
    grids = (_on_square(g, problem) for g in scores)
    return np.array([np.mean(np.maximum(-eta * sign(v), 0)) for v, eta in grids])


def error_intervals(g: Score, problem: LineProblem) -> Array:
    """The intervals, shape (m, 2), on which η ≠ 0 and sign g is wrong.

    >>> from helpers.problems import hard_margin
    >>> error_intervals(lambda x: x - 0.5, hard_margin(k=1)).round(9)
    array([[0.1, 0.5]])
    """
    if not isinstance(problem, LineProblem):
        raise ValueError(f"problem must be a problem on the line, got {problem!r}")
    _, starts, stops = wrong_sign_intervals([g], problem)
    # Rounding makes the sign flicker around a flat root.
    apart = starts[1:] > stops[:-1] + 1e-10 * problem.length
    return np.column_stack(
        [np.r_[starts[:1], starts[1:][apart]], np.r_[stops[:-1][apart], stops[-1:]]]
    )


def error_mass(g: Score, problem: Problem) -> float:
    """The chance that X falls where η ≠ 0 and sign g is wrong.

    See the chapter ``touching-classes``.

    >>> from helpers.problems import touching
    >>> round(error_mass(lambda x: x - 0.5, touching(k=1)), 9)
    0.25
    """
    if isinstance(problem, LineProblem):
        return float(problem.mass(*error_intervals(g, problem).T).sum())
    values, eta = _on_square(g, problem)
    return float(np.mean(eta * sign(values) < 0))


def surrogate_excess(g: Score, problem: Problem, loss: Loss) -> float:
    """The mean loss of g, minus the least mean loss of any function.

    See the chapter ``surrogate-losses``.

    >>> from helpers.losses import hinge
    >>> from helpers.problems import touching
    >>> round(surrogate_excess(lambda x: 0 * x, touching(k=1), hinge), 9)
    0.5
    """
    if not isinstance(loss, Loss):
        raise ValueError(f"loss must come from helpers.losses, got {loss!r}")

    def regret(values: Array, eta: Array) -> Array:
        return np.maximum(loss.conditional_risk(values, eta) - loss.least_risk(eta), 0)

    if isinstance(problem, LineProblem):
        return problem.expectation(lambda x: regret(evaluate(g, x), problem.eta(x)))
    return float(np.mean(regret(*_on_square(g, problem))))


def least_margin(g: Score, problem: Problem) -> float:
    """The infimum of y·g(x) over both classes, by a fine search for the lowest point.

    See the chapter ``regularised-svm``.

    >>> from helpers.problems import hard_margin
    >>> round(least_margin(lambda x: 3 * x, hard_margin(k=1)), 9)
    0.3
    """
    if not isinstance(problem, LineProblem):
        values, eta = _on_square(g, problem)
        return float(np.min(sign(eta) * values, where=eta != 0, initial=np.inf))
    least = np.inf
    for start, stop, label in problem.pieces:
        nodes = search_nodes(g, start, stop)
        for _ in range(4 if label else 0):
            margins = label * evaluate(g, nodes)
            lowest = int(margins.argmin())
            least = min(least, float(margins[lowest]))
            around = nodes[max(lowest - 1, 0) : lowest + 2]
            nodes = np.linspace(around[0], around[-1], 33)
    return least


def _on_square(g: Score, problem: Problem) -> tuple[Array, Array]:
    """The score and η at the quadrature nodes of a problem in the plane."""
    if not isinstance(problem, PlaneProblem):
        raise ValueError(f"problem must come from helpers.problems, got {problem!r}")
    nodes, _ = problem.quadrature()
    eta = problem.eta(nodes + NUDGE)  # a node on the frontier counts as positive
    if isinstance(g, KernelFunction):
        side = nodes[nodes[:, 1] == nodes[0, 1], 0]
        return g.on_grid(side, side).ravel(), eta
    return evaluate(g, nodes), eta
