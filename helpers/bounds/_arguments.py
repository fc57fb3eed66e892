"""Checks for the arguments of a bound, most of which may be numbers or arrays."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers._checks import Array, as_floats

# A float when every argument is a number, else an array of their broadcast shape.
Values = Any


def non_negative_values(name: str, values: ArrayLike) -> Array:
    """Return `values` as floats, all of which must be finite and at least 0."""
    array = as_floats(name, values)
    if not np.all(np.isfinite(array) & (array >= 0)):
        raise ValueError(f"{name} must be finite and at least 0, not {values!r}")
    return array


def check_noise_exponent(p: float) -> None:
    if not (isinstance(p, Real) and float(p) > 0):
        raise ValueError(f"p must be positive, or inf for a hard margin, not {p!r}")


def check_holder_exponent(alpha: float) -> None:
    if not (isinstance(alpha, Real) and 0 < float(alpha) <= 1):
        raise ValueError(f"alpha must lie in (0, 1], not {alpha!r}")


def unwrap(result: ArrayLike) -> Values:
    """Return a plain float in place of an array with no axes."""
    array = np.asarray(result, dtype=float)
    return float(array) if array.ndim == 0 else array
