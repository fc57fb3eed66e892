"""One-sided tail bounds (chapters `concentration` and `uniform-deviations`)."""

import numpy as np
from numpy.typing import ArrayLike

from helpers._checks import positive_values
from helpers.bounds._arguments import Values, non_negative_values, unwrap


def hoeffding_bound(n: ArrayLike, t: ArrayLike, *, width: ArrayLike) -> Values:
    """Return exp(−2 n t² / width²), a bound on P(sample mean − true mean ≥ t).

    The n terms are independent, and each lies in an interval of length `width`.
    The arguments broadcast. Explained in the chapter `concentration`.

    >>> round(hoeffding_bound(100, 0.2, width=2), 4)
    0.1353
    """
    ratio = non_negative_values("t", t) / positive_values("width", width)
    return unwrap(np.exp(-2 * positive_values("n", n) * ratio**2))


def mcdiarmid_bound(t: ArrayLike, differences: ArrayLike) -> Values:
    """Return exp(−2 t² / Σ differencesᵢ²), a bound on P(F − E F ≥ t).

    F is a function of n independent arguments, and changing argument i alone moves
    it by at most `differences[i]`. `differences` has shape (n,), and the result has
    the shape of `t`. Explained in the chapter `concentration`.

    >>> round(mcdiarmid_bound(0.2, [2 / 100] * 100), 4)
    0.1353
    """
    steps = non_negative_values("differences", differences)
    if steps.ndim != 1 or not steps.any():
        raise ValueError(
            "differences must have shape (n,), one entry for each argument, "
            "and must not all be 0"
        )
    return unwrap(np.exp(-2 * non_negative_values("t", t) ** 2 / np.sum(steps**2)))


def deviation_bound(
    n: ArrayLike,
    t: ArrayLike,
    *,
    radius: ArrayLike,
    width: ArrayLike,
    kappa: float = 1.0,
) -> Values:
    """Return exp(−2 n (t − 2 κ radius / √n)₊² / width²), a bound on P(Z ≥ t).

    Z is the supremum of (P − Pₙ) F_θ as θ ranges over a ball of the given radius.
    F_θ is a 1-Lipschitz function of g_θ(x), all its values lie in one interval of
    length `width`, and ‖φ‖ ≤ κ. The arguments broadcast. Explained in the chapter
    `uniform-deviations`.

    >>> round(deviation_bound(100, 0.4, radius=1, width=2), 4)
    0.1353
    """
    reach = positive_values("kappa", kappa) * non_negative_values("radius", radius)
    mean_bound = 2 * reach / np.sqrt(positive_values("n", n))
    surplus = np.maximum(non_negative_values("t", t) - mean_bound, 0)
    return hoeffding_bound(n, surplus, width=width)
