"""The four surrogate losses of the chapter ``surrogate-losses``."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from helpers._checks import Array, as_floats

__all__ = ["Loss", "exponential", "hinge", "logistic", "square"]


@dataclass(frozen=True)
class Loss:
    """A convex loss ℓ(z) of the margin z = y·g(x). Every method works elementwise.

    >>> hinge([-1, 0.5, 2])
    array([2. , 0.5, 0. ])
    """

    name: str
    _value: Callable[[Array], Array] = field(repr=False, compare=False)
    _minimiser: Callable[[Array], Array] = field(repr=False, compare=False)
    _least_risk: Callable[[Array], Array] = field(repr=False, compare=False)

    def __call__(self, margin: ArrayLike) -> Array:
        return self._value(as_floats("margin", margin))

    def conditional_risk(self, score: ArrayLike, eta: ArrayLike) -> Array:
        """The mean loss of a score v where E[Y] = η: ½(1+η)·ℓ(v) + ½(1−η)·ℓ(−v).

        >>> square.conditional_risk([0.0, 0.5], eta=0.5)
        array([1.  , 0.75])
        """
        score, eta = as_floats("score", score), _as_eta(eta)
        # A label that never occurs costs nothing, even at an infinite score.
        if_positive = np.where(eta == -1, 0, self(score))
        if_negative = np.where(eta == 1, 0, self(-score))
        return ((1 + eta) * if_positive + (1 - eta) * if_negative) / 2

    def minimiser(self, eta: ArrayLike) -> Array:
        """A score of least conditional risk. It can be infinite at η = ±1.

        >>> hinge.minimiser([-0.1, 0.7])
        array([-1.,  1.])
        """
        with np.errstate(divide="ignore"):
            return self._minimiser(_as_eta(eta))

    def least_risk(self, eta: ArrayLike) -> Array:
        """The infimum of the conditional risk over all scores.

        >>> hinge.least_risk([0, 0.75])
        array([1.  , 0.25])
        """
        return self._least_risk(_as_eta(eta))

    def __reduce__(self) -> str:
        # Pickled by name, so that a worker process gets its own copy of the same loss.
        return self.name


def _as_eta(eta: ArrayLike) -> Array:
    values = as_floats("eta", eta)
    if (np.abs(values) > 1).any():
        raise ValueError("eta is the mean of a ±1 label, so it must lie in [-1, 1]")
    return values


hinge = Loss(
    "hinge",
    lambda margin: np.maximum(1 - margin, 0),
    lambda eta: np.sign(eta) + (eta == 0),
    lambda eta: 1 - np.abs(eta),
)
"""The loss max(1 − z, 0) of the SVM. It is least at the sign of η."""

square = Loss(
    "square",
    lambda margin: (1 - margin) ** 2,
    lambda eta: +eta,
    lambda eta: 1 - eta**2,
)
"""The loss (1 − z)² of least squares. It is least at η."""

logistic = Loss(
    "logistic",
    lambda margin: np.maximum(-margin, 0) + np.log1p(np.exp(-np.abs(margin))),
    lambda eta: 2 * np.arctanh(eta),
    lambda eta: entr((1 + eta) / 2) + entr((1 - eta) / 2),
)
"""The loss ln(1 + exp(−z)). It is least at the log odds."""

exponential = Loss(
    "exponential",
    lambda margin: np.exp(-margin),
    np.arctanh,
    lambda eta: np.sqrt(1 - eta**2),
)
"""The loss exp(−z) of boosting. It is least at half the log odds."""
