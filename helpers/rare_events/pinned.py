"""The fit to a law on a lattice, with its score held at zero at one place.

The free fit is wrong at that place exactly when the pin need not hold it down. We work
with the force on the pin, because the hinge's free score barely responds to the law
until it suddenly gives way, whereas the force changes steadily.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from helpers._checks import Array
from helpers.kernels import Kernel
from helpers.losses import Loss, square
from helpers.rare_events.lattice import LABELS, Lattice

SMALLEST_EIGENVALUE = 1e-13  # as a share of the largest; below it lies rounding error
MAX_NEWTON_STEPS = 100
MAX_HALVINGS = 30


class Model:
    """A kernel, a penalty and a loss, with features for the nodes of a lattice."""

    def __init__(
        self, lattice: Lattice, kernel: Kernel, lam: float, loss: Loss
    ) -> None:
        self.lattice, self.kernel, self.lam, self.loss = lattice, kernel, lam, loss
        values, vectors = np.linalg.eigh(kernel(lattice.nodes))
        used = values > SMALLEST_EIGENVALUE * values[-1]
        self._whitening = vectors[:, used] / np.sqrt(values[used])
        self.features = vectors[:, used] * np.sqrt(values[used])

    def features_at(self, place: float) -> Array:
        return self.kernel([place], self.lattice.nodes)[0] @ self._whitening


class Balance(NamedTuple):
    """A pinned fit, and the ``votes`` (2, cells) of the examples for the right sign.

    The mean of the votes under the law is the force on the pin. To first order, their
    mean under a nearby law is the force under that law.
    """

    theta: Array
    votes: Array


@dataclass(frozen=True)
class PinnedFit:
    """Minimise J subject to ⟨θ, pin⟩ = 0, with the hinge's corner rounded off."""

    model: Model
    pin: Array
    rounding: float

    def solve(self, law: Array, theta: Array) -> Balance:
        """Newton's method from ``theta``, which must satisfy the constraint."""
        features, lam = self.model.features, self.model.lam
        value, pulls, curvature = self._objective(law, theta)
        for _ in range(MAX_NEWTON_STEPS):
            downhill = (law[0] * pulls[0] - law[1] * pulls[1]) @ features
            downhill -= 2 * lam * theta
            hessian = (features.T * (law * curvature).sum(axis=0)) @ features
            hessian.flat[:: len(theta) + 1] += 2 * lam
            free, response = dposv(hessian, np.array([downhill, self.pin]).T)[1].T
            response /= response @ self.pin
            step = free - (free @ self.pin) * response
            gain = step @ downhill
            if gain < 1e-13:
                break
            for _ in range(MAX_HALVINGS):
                tried = self._objective(law, theta + step)
                if tried[0] <= value - 0.1 * gain:
                    break
                step, gain = step / 3, gain / 3
            theta, (value, pulls, curvature) = theta + step, tried
        votes = pulls * LABELS * (features @ response) - 2 * lam * theta @ response
        return Balance(theta, votes)

    def _objective(self, law: Array, theta: Array) -> tuple[float, Array, Array]:
        """J, and for each example minus the loss's slope and its second derivative."""
        shortfall = 1 - LABELS * (self.model.features @ theta)
        if self.model.loss == square:
            losses, pulls, curvature = shortfall**2, 2 * shortfall, np.array(2.0)
        else:
            length = np.sqrt(shortfall**2 + self.rounding**2)
            losses = (shortfall + length) / 2
            pulls = losses / length
            curvature = (self.rounding / length) ** 2 / 2 / length
        value = np.vdot(law, losses) + self.model.lam * theta @ theta
        return float(value), pulls, curvature
