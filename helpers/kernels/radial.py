"""Three kernels that depend only on t, the Euclidean distance over σ."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from helpers._checks import Array, as_points, positive
from helpers.kernels.distances import SquaredDistances


@dataclass(frozen=True)
class Kernel(ABC):
    """A radial kernel with K(x, x) = 1.

    Its features obey ‖φ(x) − φ(z)‖ ≤ ``holder_constant``·‖x − z‖^``holder_exponent``.
    """

    sigma: float
    holder_exponent: ClassVar[float] = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "sigma", positive("sigma", self.sigma))

    def __call__(self, x: ArrayLike, z: ArrayLike | None = None) -> Array:
        """The (n, m) matrix of K(xᵢ, zⱼ). Without ``z``, the Gram matrix of ``x``."""
        x = as_points(x)
        z = x if z is None else as_points(z, x.shape[1], "z")
        return self.bumps(z)(x)

    def bumps(self, z: Array) -> Callable[[Array], Array]:
        """The function x ↦ K(x, z) on arrays (n, dim), for many calls with one z."""
        if z.shape[1] == 1:
            return lambda x: self.at_difference(x - z.T)
        squares = SquaredDistances(z)
        return lambda x: self._from_squares(squares(x))

    def at_difference(self, differences: Array) -> Array:
        """The kernel's values at these x − z on the line, which may be overwritten."""
        return self.at_distance(np.abs(differences, out=differences))

    def _from_squares(self, squares: Array) -> Array:
        """The kernel's values at these squared distances, which may be overwritten."""
        return self.at_distance(np.sqrt(squares, out=squares))

    @property
    def holder_constant(self) -> float:
        """The Hölder constant of the feature map, at its ``holder_exponent``."""
        return 1 / self.sigma

    @abstractmethod
    def at_distance(self, distance: Array) -> Array:
        """The kernel's value at points this far apart, elementwise."""

    @abstractmethod
    def chord_error(self, width: Array) -> Array:
        """How far a function of norm 1 can stray from its chord over this width."""


class Gaussian(Kernel):
    """The kernel exp(−t²/2). In scikit-learn's terms, ``gamma`` is 1/(2σ²).

    >>> Gaussian(sigma=0.2)([0.0], [0.0, 0.2]).round(3)
    array([[1.   , 0.607]])
    """

    def at_distance(self, distance: Array) -> Array:
        return np.exp(-0.5 * np.square(distance / self.sigma))

    def at_difference(self, differences: Array) -> Array:
        differences /= self.sigma
        differences *= differences
        differences *= -0.5
        return np.exp(differences, out=differences)

    def _from_squares(self, squares: Array) -> Array:
        if not 1e-100 < self.sigma < 1e100:  # σ² could leave the range of floats
            return super()._from_squares(squares)
        squares *= -0.5 / self.sigma**2
        return np.exp(squares, out=squares)

    def chord_error(self, width: Array) -> Array:
        # The second derivative is at most √3/σ².
        return np.sqrt(3) / 8 * (width / self.sigma) ** 2


class Exponential(Kernel):
    """The kernel exp(−t). Its features are Hölder with exponent ½, not Lipschitz.

    >>> Exponential(sigma=0.2)([0.0], [0.0, 0.2]).round(3)
    array([[1.   , 0.368]])
    """

    holder_exponent = 0.5

    @property
    def holder_constant(self) -> float:
        return (2 / self.sigma) ** 0.5

    def at_distance(self, distance: Array) -> Array:
        return np.exp(distance / -self.sigma)

    def chord_error(self, width: Array) -> Array:
        # The squared norm is at least σ/2 times the integral of g′².
        return np.sqrt(width / self.sigma / 2)


class Matern32(Kernel):
    """The Matérn-3/2 kernel (1 + t)·exp(−t).

    >>> Matern32(sigma=0.2)([0.0], [0.0, 0.2]).round(3)
    array([[1.   , 0.736]])
    """

    def at_distance(self, distance: Array) -> Array:
        scaled = distance / self.sigma
        return (1 + scaled) * np.exp(-scaled)

    def chord_error(self, width: Array) -> Array:
        # The squared norm is at least σ³/4 times the integral of g″².
        return np.sqrt((width / self.sigma) ** 3 / 12)
