"""The noise norm W of the low-noise condition (chapter `weak-lp`)."""

import numpy as np

from helpers._checks import Array
from helpers.bounds._arguments import check_noise_exponent
from helpers.bounds._pieces import eta_at, just_inside, last_point, monotone_pieces
from helpers.problems import LineProblem

# Levels are read off η down to this share of a piece from its noisier end.
NEAREST = 1e-6
SHARES = np.r_[np.geomspace(NEAREST, 1, 100), np.linspace(0, 1, 101)[1:]]
# A power k measured near a zero of η counts as k ≤ 1/p up to this factor.
POWER_SLACK = 1.001
ZOOMS = 5
UNDERFLOW = np.finfo(float).tiny


def noise_norm(problem: LineProblem, p: float) -> float:
    """Return the least W with ρ(0 < |η| < t) ≤ (W t)ᵖ for every t > 0.

    This is the weak Lᵖ norm of 1/|η| on {η ≠ 0}. With `p = inf` it is 1/η₀, for the
    largest hard margin η₀. The result is `inf` if the condition fails for this p.
    Explained in the chapter `weak-lp`.

    The masses come from η by bisection, and W is good to about five digits. No
    computation sees t → 0. So a minimum of |η| counts as a zero if |η| doubles within
    a millionth of a piece of the support from it, and W is infinite if |η| leaves
    some zero as a power higher than 1/p.

    >>> from helpers.problems import dip, hard_margin
    >>> round(noise_norm(dip(k=2), p=0.5), 4), noise_norm(dip(k=2), p=1)
    (1.0, inf)
    >>> round(noise_norm(hard_margin(k=1), p=float("inf")), 4)
    10.0
    """
    check_noise_exponent(p)
    pieces = monotone_pieces(problem)
    left, right = just_inside(pieces.left[:, None], pieces.right[:, None])
    rising = np.abs(eta_at(problem, left)) <= np.abs(eta_at(problem, right))
    noisy_end, clean_end = np.where(rising, left, right), np.where(rising, right, left)

    def levels_at(shares: Array) -> Array:
        return np.abs(eta_at(problem, noisy_end + shares * (clean_end - noisy_end)))

    def ratios(t: Array) -> Array:
        """Return ρ(0 < |η| ≤ t)^(1/p) / t at each level t."""
        reach = last_point(
            lambda x: np.abs(eta_at(problem, x)) <= t,
            *np.broadcast_arrays(noisy_end, clean_end, t)[:2],
        )
        mass = np.abs(reach - noisy_end).sum(axis=0) / problem.length
        return mass ** (1 / p) / t

    lowest, nearby = levels_at(np.array([0, NEAREST])).T
    vanishes = (2 * lowest <= nearby) | (lowest < UNDERFLOW)
    if p == np.inf:
        return np.inf if vanishes.any() else float(1 / lowest.min())
    if not _low_powers(levels_at(NEAREST * np.array([1, 10, 100]))[vanishes], p):
        return np.inf

    levels, norm = np.unique(levels_at(SHARES)), 0.0
    for _ in range(1 + ZOOMS):
        values = ratios(levels)
        best = int(values.argmax())
        norm = max(norm, float(values[best]))
        around = levels[max(best - 1, 0) : best + 2]
        levels = np.linspace(around[0], around[-1], 41)
    return norm


def _low_powers(decades: Array, p: float) -> bool:
    """Say whether |η| leaves each of its zeros as a power of at most 1/p.

    A row holds |η| at distances from one zero that grow tenfold. Rounding spoils the
    nearest estimate of the power and curvature the farthest, so we take the least.
    """
    if (decades < UNDERFLOW).any():  # |η| vanishes too fast for floating point.
        return False
    powers = np.diff(np.log10(decades), axis=1).min(axis=1)
    return bool(np.all(powers < POWER_SLACK / p))
