"""Run blocks of trials through joblib, with a progress bar and replayable errors."""

import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from numbers import Integral
from typing import Any, NamedTuple, TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from helpers._audience import is_book_build
from helpers._checks import as_floats, positive_integer

Result = TypeVar("Result")

MAX_TRIALS = 10**7  # over all sizes
PROGRESS_DELAY = 2.0  # seconds before a bar appears


class TrialError(RuntimeError):
    """A trial raised. The message says how to replay it."""


class Block(NamedTuple):
    """Some trials of one size: the unit of work that goes to a worker."""

    seed: int
    n: int
    trials: range

    def rngs(self) -> list[np.random.Generator]:
        return [trial_rng(self.seed, self.n, trial) for trial in self.trials]


def trial_rng(seed: int, n: int, trial: int) -> np.random.Generator:
    """The generator that trial number ``trial`` of size ``n`` draws from.

    >>> trial_rng(0, 100, 7).random() == trial_rng(0, 100, 7).random()
    True
    """
    return np.random.default_rng([seed, n, trial])


def plan_blocks(
    sizes: ArrayLike, n_trials: int, seed: int, block_size: Callable[[int], int]
) -> tuple[np.ndarray, list[Block]]:
    """Check the arguments. Return the sizes as integers, and their trials in blocks."""
    given = np.atleast_1d(as_floats("sizes", sizes))
    if given.ndim != 1 or not len(given):
        raise ValueError("sizes must be a list of sample sizes, such as [30, 100]")
    whole = [positive_integer("each of sizes", n) for n in given.tolist()]
    n_trials = positive_integer("n_trials", n_trials)
    if n_trials * len(whole) > MAX_TRIALS:
        raise ValueError(f"n_trials times len(sizes) must be at most {MAX_TRIALS:,}")
    if not isinstance(seed, Integral) or seed < 0:
        raise ValueError(f"seed must be an integer, 0 or more, got {seed!r}")
    blocks = [
        Block(seed, n, range(start, min(start + block_size(n), n_trials)))
        for n in whole
        for start in range(0, n_trials, block_size(n))
    ]
    return np.array(whole), blocks


def run_blocks(
    work: Callable[[Block], Sequence[Result]], blocks: Sequence[Block], n_jobs: int
) -> list[Result]:
    """One result for each trial, in order. ``n_jobs`` is as in joblib."""
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(
            f"n_jobs must be a count of workers, or -1 for all: {n_jobs!r}"
        )
    parallel = Parallel(n_jobs=n_jobs, return_as="generator")
    results: list[Result] = []
    with _progress(sum(len(block.trials) for block in blocks)) as advance:
        for done in parallel(delayed(_run_block)(work, block) for block in blocks):
            results.extend(done)
            advance(len(done))
    return results


def _run_block(
    work: Callable[[Block], Sequence[Result]], block: Block
) -> Sequence[Result]:
    # One thread is faster on small matrices, and rounds the same way in every worker.
    with _thread_pools().limit(limits=1):
        try:
            return work(block)
        except Exception as error:
            culprit, cause = _first_failure(work, block, error)
    seed, n, trials = culprit
    which = (
        f"trial {trials[0]}"
        if len(trials) == 1
        else f"the batch from trial {trials[0]}"
    )
    raise TrialError(
        f"{which} of size n={n} with seed={seed} raised {cause!r}. "
        f"To replay it, use rng = trial_rng({seed}, {n}, {trials[0]})"
    ) from cause


def _first_failure(
    work: Callable[[Block], Any], block: Block, error: Exception
) -> tuple[Block, Exception]:
    """Run a failed block's trials one at a time, to name the one at fault."""
    for trial in block.trials if len(block.trials) > 1 else ():
        alone = block._replace(trials=range(trial, trial + 1))
        try:
            work(alone)
        except Exception as own_error:
            return alone, own_error
    return block, error


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], Any]]:
    """A bar in Jupyter or a terminal, and none in the built book or in a log file."""
    # A program may import ipykernel without being a notebook, so ask for the kernel.
    ipython = sys.modules.get("IPython")
    in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
    if is_book_build() or not (in_notebook or sys.stderr.isatty()):
        yield lambda done: None
        return
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # tqdm warns if it must fall back to text
        from tqdm.auto import tqdm
    with tqdm(total=total, unit="trial", delay=PROGRESS_DELAY, leave=False) as bar:
        yield bar.update
