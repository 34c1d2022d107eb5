"""A bound that is shown as text is the bound that is judged."""

import math
from functools import partial
from math import sqrt

import numpy as np
import pytest

from boundbench.claims.formula import spelled
from boundbench.problems.constants import Constants

L = 3  # not the smoothness


def in_steps(c, n, *, shift=1):
    k = int(math.log2(n + shift))
    return c.L / k


def branching(c, steps):
    return c.G if steps == 1 else c.G / steps


def growing(c, steps):
    for _ in range(100):
        steps = steps * steps
    return steps


@pytest.mark.parametrize(
    ("bound", "text"),
    [
        (lambda c, steps: 2 * c.L * c.R**2 / (steps + 1) ** 2, "2 * L * R**2 / (T + 1)**2"),
        (lambda c, steps: c.D * c.G / math.sqrt(steps), "D * G / sqrt(T)"),
        (lambda c, t: min(c.D, np.float64(2) / sqrt(np.log(t))), "min(D, 2.0 / sqrt(log(T)))"),
        (lambda c, t: 1 - (c.mu - -c.L) + (-2) ** t, "1 - (mu - -L) + (-2)**T"),
        (lambda c, t: (c.G**t) ** 0.5 / (c.D / L), "(G**T)**0.5 / (D / 3)"),
        (lambda c, t, batch=8, k=4: c.sigma / (batch * k), "sigma / (batch * 4)"),
        (in_steps, "L / int(log2(T + 1))"),
        (partial(lambda k, c, steps: k / steps, 7), "7 / T"),
        (lambda c, steps: 1, "1"),
    ],
)
def test_the_text_is_the_bound(bound, text):
    assert spelled(bound, {"batch"}) == text
    c = Constants(*np.linspace(1.5, 9, 10))
    assert eval(text, vars(math) | c._asdict() | {"T": 7, "batch": 8}) == pytest.approx(bound(c, 7))


@pytest.mark.parametrize(
    "bound",
    [
        branching,
        growing,
        lambda c, steps: c.G if steps != 1 else 0,
        lambda c, steps: c.mu or 1,
        lambda c, steps: c.G * (steps > 3),
        lambda c, steps: sum(1 / t for t in range(1, steps)),
        lambda c, steps: {1: 2.0}.get(steps, 1.0),
        lambda c, steps, G: c.G / G,
        lambda c, steps: "<b>",
    ],
)
def test_a_bound_that_is_no_single_formula_has_no_text(bound):
    assert spelled(bound, {"G"}) == ""
