"""Problems on the line, mostly through one that a reader might write."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.stats import kstest

from helpers.problems import LineProblem, hard_margin, sign, touching

INTERVALS = [(-2, -1.5), (0, 3)]
LENGTH = 3.5
ROOTS = [np.pi / 4, 3 * np.pi / 4]


def own_eta(x):
    return 0.8 * np.cos(2 * x)


OWN = LineProblem(own_eta, INTERVALS)


def weighted_mass_by_quad(start, stop):
    total = 0
    for left, right in [(-2, -1.5), (0, ROOTS[0]), ROOTS, (ROOTS[1], 3)]:
        left, right = max(left, start), min(right, stop)
        if right - left > 1e-12:
            total += abs(quad(own_eta, left, right)[0])
    return total / LENGTH


def test_sign_of_zero_is_positive_and_tiny_values_keep_theirs():
    np.testing.assert_array_equal(sign([0.0, -0.0, -1e-320, 3]), [1, 1, -1, 1])


def test_sign_changes_are_found_without_breakpoints():
    expected = [(-2, -1.5, -1), (0, ROOTS[0], 1), (*ROOTS, -1), (ROOTS[1], 3, 1)]
    np.testing.assert_allclose(OWN.pieces, expected, atol=1e-12)
    assert OWN.gap == 0


def test_a_stretch_of_pure_noise_is_in_no_class_and_makes_a_gap():
    problem = LineProblem(lambda x: np.sign(x) * (np.abs(x) > 0.3), [(-1, 2)])
    assert [piece.label for piece in problem.pieces] == [-1, 0, 1]
    assert problem.gap == pytest.approx(0.6)
    assert problem.bayes_risk == pytest.approx(0.1)


def test_a_narrow_stretch_of_pure_noise_is_found():
    problem = LineProblem(lambda x: np.sign(x) * (np.abs(x) > 1e-5), [(-1, 2)])
    assert problem.gap == pytest.approx(2e-5)


def test_one_class_has_an_infinite_gap():
    problem = LineProblem(lambda x: 0.5, (0, 1))
    assert problem.gap == np.inf
    assert problem.bayes_risk == pytest.approx(0.25)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.floats(-3, 4), st.floats(-3, 4))
def test_weighted_mass_matches_quad(start, stop):
    expected = weighted_mass_by_quad(start, stop)
    assert OWN.weighted_mass(start, stop) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("k", [0.5, 1, 3])
@pytest.mark.parametrize("width", [1e-2, 1e-6, 1e-10])
def test_a_sliver_keeps_its_relative_accuracy(k, width):
    stop = 0.1 + width
    growth = np.expm1((k + 1) * np.log1p((stop - 0.1) / 0.1))
    exact = 0.1 ** (k + 1) * growth / (k + 1) / 1.8
    measured = hard_margin(k).weighted_mass(0.1, stop)
    assert measured == pytest.approx(exact, rel=1e-9, abs=0)


@pytest.mark.parametrize("k", [0.5, 1, 3])
@pytest.mark.parametrize("width", [1e-2, 1e-6, 1e-10])
def test_a_sliver_where_eta_vanishes(k, width):
    exact = width ** (k + 1) / (2 * (k + 1))
    for ends in [(0, width), (-width, 0)]:
        assert touching(k).weighted_mass(*ends) == pytest.approx(exact, rel=1e-3, abs=0)


def test_masses_broadcast_and_skip_the_gap():
    starts, stops = np.array([[-np.inf], [-1.75]]), np.array([-1.0, 1.0, np.inf])
    lengths = [[0.5, 1.5, 3.5], [0.25, 1.25, 3.25]]
    np.testing.assert_allclose(OWN.mass(starts, stops) * LENGTH, lengths)
    one_by_one = [[weighted_mass_by_quad(a, b) for b in stops] for a in starts[:, 0]]
    np.testing.assert_allclose(OWN.weighted_mass(starts, stops), one_by_one)


def test_expectation_finds_a_kink_that_it_was_not_told_about():
    exact = (0.5 * 2.75 + 1 / 2 + 2) / LENGTH
    assert OWN.expectation(lambda x: np.abs(x - 1)) == pytest.approx(exact, abs=1e-11)


def test_inputs_are_uniform_on_unequal_intervals():
    x, _ = OWN.sample(20_000, 0)
    assert x.shape == (20_000, 1)
    assert not ((x > -1.5) & (x < 0)).any()
    along = np.where(x < 0, x + 2, x + 0.5).ravel() / LENGTH
    assert kstest(along, "uniform").pvalue > 1e-4


def test_labels_have_mean_eta_in_every_region():
    x, y = OWN.sample(40_000, 0)
    assert set(y) == {-1, 1}
    for start in [-2, 0, 0.5, 1.5, 2.5]:
        inside = (start <= x[:, 0]) & (x[:, 0] < start + 0.5)
        noise = y[inside] - own_eta(x[inside, 0])
        assert abs(noise.mean()) < 4 / np.sqrt(inside.sum())


def test_a_seed_repeats_and_a_generator_moves_on():
    rng = np.random.default_rng(3)
    first, second = OWN.sample(5, rng)[0], OWN.sample(5, rng)[0]
    np.testing.assert_array_equal(first, OWN.sample(5, 3)[0])
    assert not np.isin(first, second).any()


def test_the_population_has_the_moments_of_the_law():
    x, y, weights = OWN.population(2000)
    assert weights.sum() == pytest.approx(1)
    moment = sum(quad(lambda t: t * own_eta(t), *ends)[0] for ends in INTERVALS)
    assert weights @ (x[:, 0] * y) == pytest.approx(moment / LENGTH, abs=1e-6)


def test_a_short_interval_keeps_its_mass_in_a_coarse_quadrature():
    nodes, weights = LineProblem(lambda x: 1, [(0, 0.01), (1, 2)]).quadrature(10)
    assert weights[nodes[:, 0] < 0.5].sum() == pytest.approx(0.01 / 1.01)


def test_the_plotting_grid_breaks_at_the_gap():
    grid = OWN.grid(70)
    (cut,) = np.flatnonzero(np.isnan(grid))
    np.testing.assert_array_equal(grid[[0, cut - 1, cut + 1, -1]], [-2, -1.5, 0, 3])
    np.testing.assert_array_equal(np.isnan(OWN.eta(grid)), np.isnan(grid))


@pytest.mark.parametrize(
    "intervals",
    [[], [(1, 0)], [(0, 0)], [(0, np.inf)], [(0, 2), (1, 3)], [(0, 1, 2)], "ab"],
    ids=repr,
)
def test_bad_intervals_are_named(intervals):
    with pytest.raises(ValueError, match=r"^intervals must"):
        LineProblem(own_eta, intervals)


@pytest.mark.parametrize(
    "eta",
    [0.5, lambda x: 2 * x, lambda x: x * np.nan, lambda x: x[:3], lambda x: x + 0j],
    ids=["number", "too large", "NaN", "too short", "complex"],
)
def test_a_bad_eta_is_named(eta):
    with pytest.raises(ValueError, match=r"^eta must"):
        LineProblem(eta, [(0, 1)])


@pytest.mark.parametrize("eta", [lambda x: 0.5 if x < 1 else -0.5, math.sin])
def test_an_eta_written_for_one_number_is_told_what_to_use(eta):
    with pytest.raises(ValueError, match=r"^eta must take a whole array.*np\.where"):
        LineProblem(eta, [(0, 2)])
    assert LineProblem(np.vectorize(eta), [(0, 2)]).eta([0.5]) == eta(0.5)


def test_a_comparison_is_not_mistaken_for_a_problem_with_one_class():
    with pytest.raises(ValueError, match=r"^eta must .* not True or False"):
        LineProblem(lambda x: x > 1, [(0, 2)])


@pytest.mark.parametrize("label", [-1, 1])
def test_a_ramp_may_overshoot_by_rounding_and_by_no_more(label):
    assert (5.2 - 4) / 1.2 > 1
    ramp = LineProblem(lambda x: label * (x - 4) / 1.2, [(4, 5.2)])
    assert ramp.eta([5.2]) == label
    assert ramp.label_both_ways([5.2]).weights.min() == 0
    with pytest.raises(ValueError, match=r"^eta must lie in"):
        LineProblem(lambda x: label * (x - 4) / 1.2, [(4, 5.2 + 1e-9)])


def test_a_problem_without_a_name_shows_its_support():
    assert repr(OWN) == "<problem on [-2, -1.5] ∪ [0, 3]>"


@pytest.mark.parametrize("n", [0, -3, 2.5, "10", np.nan, 10**12])
@pytest.mark.parametrize("method", ["quadrature", "population", "grid"])
def test_a_bad_number_of_nodes_is_named(method, n):
    with pytest.raises(ValueError, match=r"^n must"):
        getattr(OWN, method)(n)


@pytest.mark.parametrize(
    ("n", "rng", "name"),
    [(0, 0, "n"), (2.5, 0, "n"), (10**12, 0, "n"), (5, "a", "rng"), (5, -1, "rng")],
)
def test_bad_arguments_of_sample_are_named(n, rng, name):
    with pytest.raises(ValueError, match=f"^{name} must"):
        OWN.sample(n, rng)


def test_sign_changes_between_close_breakpoints_are_found():
    def eta(x):
        return np.where(np.abs(x - 0.30003) < 1e-5, -1, 1)

    problem = LineProblem(eta, [(0, 1)], breakpoints=[0.3, 0.30005])
    ((start, stop, _),) = (piece for piece in problem.pieces if piece.label < 0)
    assert (start, stop) == pytest.approx((0.30002, 0.30004), abs=1e-12)
