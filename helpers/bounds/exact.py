"""The exact threshold: the cost of the cheapest dent (chapter `limits`)."""

import numpy as np
from numpy.typing import ArrayLike

from helpers._checks import Array, positive_values
from helpers.bounds._arguments import Values, check_holder_exponent, unwrap
from helpers.bounds._pieces import Pieces, eta_at, monotone_pieces
from helpers.problems import LineProblem

CENTRES = 65
ZOOMS = 4


def exact_threshold(problem: LineProblem, G: ArrayLike, alpha: float = 1.0) -> Values:
    """Return T*(G), the least of ∫ (1 − G |x − x′|^α)₊ dμ(x′) over the class of x.

    The minimum is over the centres x in either class. A G-regular function whose
    hinge excess is below T*(G) is a perfect classifier, and T*(G) ≥ T(G). The result
    has the shape of `G`, and is good to about six digits if the jumps and corners of
    η are among the problem's breakpoints. Explained in the chapter `limits`.

    >>> from helpers.problems import touching
    >>> round(1 / exact_threshold(touching(k=1), G=10))
    1200
    """
    check_holder_exponent(alpha)
    slopes = positive_values("G", G)
    pieces = monotone_pieces(problem)
    costs = [_cheapest_dent(problem, pieces, slope, alpha) for slope in slopes.flat]
    return unwrap(np.reshape(costs, slopes.shape))


def _cheapest_dent(
    problem: LineProblem, pieces: Pieces, G: float, alpha: float
) -> float:
    """Scan every piece for the best centre, and zoom in on it."""
    cheapest = np.inf
    for low, high, label in zip(*pieces, strict=True):
        own_class = Pieces(*(column[pieces.label == label] for column in pieces))
        for _ in range(ZOOMS):
            centres = np.linspace(low, high, CENTRES)
            costs = _dent_costs(problem, own_class, centres, G, alpha)
            best = int(np.argmin(costs))
            low, high = centres[max(best - 1, 0)], centres[min(best + 1, CENTRES - 1)]
        cheapest = min(cheapest, costs[best])
    return float(cheapest)


def _dent_costs(
    problem: LineProblem, pieces: Pieces, centres: Array, G: float, alpha: float
) -> Array:
    """Integrate the cone at each centre against μ, on each side and piece in turn."""
    reach = G ** (-1 / alpha)
    # The axes are (side of the centre, centre, piece, node).
    centre = centres[:, None, None]
    left, right = pieces.left[:, None], pieces.right[:, None]
    start = np.clip([centre - reach, centre], left, right)
    stop = np.clip([centre, centre + reach], left, right)
    x = start + (stop - start) * _NODES
    cone = np.maximum(1 - G * np.abs(x - centre) ** alpha, 0)
    integrand = (stop - start) * cone * np.abs(eta_at(problem, x))
    return (integrand @ _WEIGHTS).sum(axis=(0, 2)) / problem.length


def _crowded_rule(size: int) -> tuple[Array, Array]:
    """Return Gauss's rule on [0, 1], crowded at the ends, where powers are singular."""
    nodes, weights = np.polynomial.legendre.leggauss(size)
    u = (nodes + 1) / 2
    return u**3 * (10 - 15 * u + 6 * u**2), 15 * weights * (u * (1 - u)) ** 2


_NODES, _WEIGHTS = _crowded_rule(32)
