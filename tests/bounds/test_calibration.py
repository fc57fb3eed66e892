"""The calibration inequality ψ(excess risk) ≤ surrogate excess."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.bounds import psi
from helpers.losses import Loss, exponential, hinge, logistic, square
from helpers.problems import sign

fixed = settings(derandomize=True, deadline=None, max_examples=40, database=None)
every_loss = pytest.mark.parametrize(
    "loss", [hinge, square, logistic, exponential], ids=lambda loss: loss.name
)
atoms = st.lists(
    st.tuples(st.floats(-1, 1), st.floats(-2, 2), st.integers(1, 9)),
    min_size=1,
    max_size=6,
)


def excesses(loss, eta, scores, weights=None):
    eta = np.asarray(eta, dtype=float)
    errors = np.abs(eta) * (sign(scores) != sign(eta))
    regrets = loss.conditional_risk(scores, eta) - loss.least_risk(eta)
    return np.average(errors, weights=weights), np.average(regrets, weights=weights)


@every_loss
@fixed
@given(atoms)
def test_holds(loss, rows):
    excess, surrogate = excesses(loss, *np.transpose(rows))
    assert psi(loss, excess) <= surrogate + 1e-12


@every_loss
@pytest.mark.parametrize("t", [0.1, 0.6, 1])
def test_equality_for_one_input_with_score_zero(loss, t):
    excess, surrogate = excesses(loss, [-t], [0])
    assert excess == t
    assert psi(loss, excess) == pytest.approx(surrogate)


@every_loss
def test_psi_is_the_least_regret_of_a_wrong_sign(loss):
    levels, scores = np.linspace(0, 0.9, 10), np.linspace(-4, 4, 8001)[:, None]
    risks = loss.conditional_risk(scores, levels)
    searched = risks[scores[:, 0] <= 0].min(axis=0) - risks.min(axis=0)
    assert psi(loss, levels) == pytest.approx(searched, abs=1e-6)


def test_fails_for_a_loss_that_does_not_fall_at_zero():
    perceptron = Loss(
        "perceptron", lambda z: np.maximum(-z, 0), np.zeros_like, np.zeros_like
    )
    assert excesses(perceptron, [-0.8], [0]) == (0.8, 0)
    assert psi(perceptron, 0.8) == 0


@pytest.mark.parametrize("t", [-0.1, 1.1, np.nan])
def test_levels_outside_the_unit_interval_are_refused(t):
    with pytest.raises(ValueError, match=r"^t must"):
        psi(hinge, t)


@pytest.mark.parametrize(
    ("loss", "t", "name"), [("hinge", 0.5, "loss"), (hinge, "half", "t")]
)
def test_an_argument_of_the_wrong_kind_is_named(loss, t, name):
    with pytest.raises(ValueError, match=f"^{name} "):
        psi(loss, t)
