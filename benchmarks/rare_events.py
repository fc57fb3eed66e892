"""The time to measure a failure probability near 1e-30, the search for tilts included.

Run ``python -m benchmarks.rare_events``. Times are CPU seconds on one thread. The
standard error varies from run to run, so each setting is shown for three seeds.
"""

import warnings

from threadpoolctl import threadpool_limits

from benchmarks.timing import duration, print_header, print_row, timed
from helpers.kernels import Gaussian
from helpers.losses import hinge
from helpers.problems import hard_margin
from helpers.rare_events import UnreliableEstimate, estimate_failure

SIZE = 9600
SETTINGS = [("continuous", False, 1500), ("rounded to 360 cells", True, 2000)]


def main() -> None:
    print(f"hard_margin(k=0.5), hinge loss, sigma = 0.2, lam = 1e-4, n = {SIZE:,}")
    print_header(
        "Inputs", "Seed", "Trials", "Fits", "Probability", "Standard error", "Time"
    )
    for name, lattice, n_trials in SETTINGS:
        for seed in range(3):
            # A new problem each time, so that its tilts are not remembered.
            rare, seconds = timed(
                estimate_failure,
                hard_margin(k=0.5),
                SIZE,
                kernel=Gaussian(sigma=0.2),
                lam=1e-4,
                loss=hinge,
                n_trials=n_trials,
                seed=seed,
                lattice=lattice,
            )
            error = f"{rare.probability_se / rare.probability:.0%}"
            print_row(
                name,
                *map(str, (seed, n_trials, rare.n_fits)),
                f"{rare.probability:.2g}",
                error if rare.reliable else f"{error}, flagged as unreliable",
                duration(seconds),
            )


if __name__ == "__main__":
    warnings.simplefilter("ignore", UnreliableEstimate)  # the table says so instead
    with threadpool_limits(1):
        main()
