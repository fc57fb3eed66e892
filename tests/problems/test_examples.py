"""The running problems against values worked out by hand."""

import numpy as np
import pytest

from helpers.problems import dip, fading_edge, hard_margin, stepped, touching, wave

POWERS = [0.25, 0.5, 1, 2, 3]


@pytest.mark.parametrize("k", POWERS)
def test_hard_margin_has_its_closed_form_bayes_risk(k):
    mean_size = (1 - 0.1 ** (k + 1)) / (0.9 * (k + 1))
    assert hard_margin(k).bayes_risk == pytest.approx((1 - mean_size) / 2, abs=1e-12)


@pytest.mark.parametrize("k", POWERS)
@pytest.mark.parametrize("family", [fading_edge, dip, touching])
def test_eta_is_a_power_of_a_uniform_variable(family, k):
    problem = family(k)
    assert problem.bayes_risk == pytest.approx(k / (2 * (k + 1)), abs=1e-12)
    nodes, weights = problem.quadrature(20_000)
    for level in (0.1, 0.5, 0.9):
        share = weights @ (np.abs(problem.eta(nodes)) < level)
        assert share == pytest.approx(level ** (1 / k), abs=5e-4)


def test_a_narrow_dip_is_noiseless_outside_its_width():
    lost = 2 * 0.2 * (1 - 1 / 3) / 0.9
    assert dip(2, width=0.2).bayes_risk == pytest.approx(lost / 2, abs=1e-12)


@pytest.mark.parametrize("low", [0.05, 0.5, 1])
def test_stepped_is_noisy_on_half_of_its_support(low):
    assert stepped(low).bayes_risk == pytest.approx((1 - low) / 4, abs=1e-12)


@pytest.mark.parametrize(
    ("problem", "gap"),
    [
        (hard_margin(2), 0.2),
        (fading_edge(2), 0.2),
        (dip(2), 0.2),
        (dip(2, width=0.2), 0.2),
        (touching(2), 0),
        (stepped(), 1),
    ],
    ids=repr,
)
def test_gap(problem, gap):
    assert problem.gap == pytest.approx(gap, abs=1e-12)


@pytest.mark.parametrize("family", [hard_margin, fading_edge, dip, touching])
def test_eta_is_odd_and_positive_on_the_right(family):
    x = np.linspace(0.11, 1, 41)
    problem = family(1.5)
    assert (problem.eta(x) > 0).all()
    np.testing.assert_array_equal(problem.eta(-x), -problem.eta(x))


def test_the_sine_wave_is_the_formula_of_the_paper():
    x = np.random.default_rng(0).random((200, 2))
    printed = np.clip(2 * x[:, 1] - 0.5 * np.sin(2 * np.pi * x[:, 0]) - 1, -1, 1)
    np.testing.assert_allclose(wave("sine").eta(x), printed, atol=1e-14)


def test_the_triangle_wave_is_straight_between_its_corners():
    x1 = np.linspace(0, 1, 97)
    straight = np.interp(x1, [0, 0.25, 0.75, 1], [0.5, 0.75, 0.25, 0.5])
    np.testing.assert_allclose(wave("triangle").frontier(x1), straight, atol=1e-8)


@pytest.mark.parametrize("frontier", ["sine", "triangle"])
def test_removing_the_noise_keeps_the_classes(frontier):
    x = np.random.default_rng(0).random((500, 2))
    clean = wave(frontier, noisy=False)
    np.testing.assert_array_equal(clean.eta(x), np.sign(wave(frontier).eta(x)))
    assert clean.bayes_risk == 0


@pytest.mark.parametrize(
    ("frontier", "mean_square"), [("sine", 1 / 32), ("triangle", 1 / 48)]
)
def test_a_noisy_wave_has_its_closed_form_bayes_risk(frontier, mean_square):
    # A column whose frontier is s away from mid-height has E|η| = 1/2 + s².
    risk = (1 / 2 - mean_square) / 2
    assert wave(frontier).bayes_risk == pytest.approx(risk, abs=1e-5)


@pytest.mark.parametrize("k", [0, -1, np.nan, np.inf, "1", None])
@pytest.mark.parametrize("family", [hard_margin, fading_edge, dip, touching])
def test_a_bad_power_is_named(family, k):
    with pytest.raises(ValueError, match=r"^k must"):
        family(k)


@pytest.mark.parametrize(
    ("family", "name", "value"),
    [
        (dip, "width", 0),
        (stepped, "low", 0),
        (stepped, "low", 1.5),
        (wave, "frontier", "square"),
        (wave, "noisy", "no"),
    ],
)
def test_other_bad_arguments_are_named(family, name, value):
    with pytest.raises(ValueError, match=f"^{name} "):
        family(**{name: value})


def test_each_sample_of_a_stack_comes_from_its_own_generator():
    x, y = touching(k=1).samples(50, [np.random.default_rng(seed) for seed in (4, 9)])
    for seed, inputs, labels in zip((4, 9), x, y, strict=True):
        rng = np.random.default_rng(seed)
        expected = 2 * rng.random(50) - 1
        np.testing.assert_array_equal(inputs, expected[:, None])
        np.testing.assert_array_equal(labels > 0, rng.uniform(-1, 1, 50) < expected)
