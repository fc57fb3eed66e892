"""The search for wrong signs: slivers, and batches of kernel functions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar

from helpers.kernels import (
    Exponential,
    ExponentialSpline,
    Gaussian,
    KernelFunction,
    Matern32,
)
from helpers.problems import LineProblem, dip, hard_margin, sign, touching
from helpers.risks import error_intervals, excess_risk, excess_risks

KERNELS = [Gaussian(0.2), Matern32(0.2), Exponential(0.2)]
ALL_POSITIVE = LineProblem(lambda x: 1, [(0, 1)])


@pytest.mark.parametrize("width", [1e-4, 1e-7, 1e-10])
@pytest.mark.parametrize("side", [-1, 1])
def test_a_sliver_at_the_edge_of_the_gap(side, width):
    root = side * (0.1 + width)
    g = KernelFunction(Gaussian(0.2), [root - 0.3, root + 0.3], [-1, 1])
    exact = (0.1 * width + width**2 / 2) / 1.8
    assert excess_risk(g, hard_margin(1)) == pytest.approx(exact, rel=0, abs=1e-14)


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
@pytest.mark.parametrize("depth", [1e-4, 1e-7, 1e-10])
def test_two_roots_between_neighbouring_nodes(kernel, depth):
    centres, coefficients = [-0.01, 1.02], [1, 1.3]
    valley = KernelFunction(kernel, centres, coefficients)
    bottom = minimize_scalar(lambda x: valley(x)[0], bracket=(0.3, 0.5, 0.8), tol=1e-12)
    dented = KernelFunction(kernel, centres, coefficients, -bottom.fun - depth)
    ((start, stop),) = error_intervals(dented, ALL_POSITIVE)
    assert start < bottom.x < stop
    np.testing.assert_allclose(dented([start, stop]), 0, atol=depth / 100)
    clear = KernelFunction(kernel, centres, coefficients, -bottom.fun + depth)
    assert excess_risk(clear, ALL_POSITIVE) == 0


def test_a_spike_of_the_exponential_kernel():
    knots = 0.4 + 1e-8 * np.arange(3)
    g = ExponentialSpline(Exponential(0.2), knots, [1, -1, 1])
    assert excess_risk(g, ALL_POSITIVE) == pytest.approx(1e-8, rel=1e-4, abs=0)


@pytest.mark.parametrize("direction", [-1, 1])
def test_a_zero_on_the_frontier_is_no_error(direction):
    problem = LineProblem(lambda x: direction * x, [(-1, 1)])
    assert excess_risk(lambda x: direction * x, problem) == 0


def test_the_zero_function_of_a_kernel_predicts_plus_one():
    g = KernelFunction(Gaussian(0.2), [0.3, 0.3], [1, -1])
    assert excess_risk(g, touching(1)) == pytest.approx(0.25)


@settings(derandomize=True, deadline=None, max_examples=20, database=None)
@given(st.sampled_from(KERNELS), st.integers(0, 10**6), st.sampled_from([0, 0.2]))
def test_random_functions_match_a_fine_grid(kernel, seed, intercept):
    rng, problem = np.random.default_rng(seed), dip(1)
    g = KernelFunction(kernel, rng.uniform(-1, 1, 8), rng.normal(size=8), intercept)
    nodes, weights = problem.quadrature(50_000)
    on_grid = weights @ np.maximum(-problem.eta(nodes) * sign(g(nodes)), 0)
    # Each of up to eight roots can put half a cell on the wrong side.
    assert excess_risk(g, problem) == pytest.approx(on_grid, abs=4 / 50_000)


def test_a_mixed_batch_equals_its_members_one_by_one():
    rng, centres = np.random.default_rng(0), np.linspace(-1, 1, 9)
    scores = [
        KernelFunction(kernel, centres, rng.normal(size=9) + 2 * centres, intercept)
        for kernel in KERNELS
        for intercept in (0, 0, 0, 0.1, -0.4)
    ]
    scores.insert(2, lambda x: x - 0.4)
    scores.append(lambda x: x)
    singly = [excess_risk(g, hard_margin(2)) for g in scores]
    assert 0 < np.count_nonzero(singly) < len(scores)
    np.testing.assert_allclose(excess_risks(scores, hard_margin(2)), singly, atol=1e-12)


def test_a_large_batch_finds_every_sliver():
    kernel, size = Gaussian(0.2), 5000
    valley = KernelFunction(kernel, [-0.01, 1.02], [1, 1.3])
    bottom = minimize_scalar(lambda x: valley(x)[0], bracket=(0.3, 0.5, 0.8), tol=1e-12)
    dented = KernelFunction(kernel, [-0.01, 1.02], [1, 1.3], -bottom.fun - 1e-7)
    alone = excess_risk(dented, ALL_POSITIVE)
    assert alone > 0
    together = excess_risks([dented] * size, ALL_POSITIVE)
    np.testing.assert_allclose(together, alone, rtol=1e-6)


@pytest.mark.parametrize("spread", [1e-2, 1e-3])
def test_three_roots_in_one_cell_of_a_large_batch(spread):
    # The cuts aim at the root of the chord, and must not lose the other two.
    kernel, centres = Gaussian(0.5), np.array([0, 0.3, 0.7, 1])
    roots = 0.512 + spread * np.array([-1, 0, 0.7])
    coefficients = np.linalg.svd(kernel(roots, centres))[2][-1]
    g = KernelFunction(kernel, centres, coefficients)
    lengths = np.diff(np.r_[0, roots, 1])
    exact = lengths[0::2].sum() if g([0])[0] < 0 else lengths[1::2].sum()
    np.testing.assert_allclose(excess_risks([g] * 200, ALL_POSITIVE), exact, atol=1e-8)


@pytest.mark.filterwarnings("error")
def test_a_root_where_the_function_nearly_underflows():
    g = KernelFunction(Gaussian(0.0132), [0, 1], [1, -1])
    assert excess_risk(g, ALL_POSITIVE) == pytest.approx(0.5, abs=1e-6)
