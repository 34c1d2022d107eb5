"""Annotations may name what is imported only for a type checker."""

import inspect
from typing import TYPE_CHECKING

import numpy as np
import pytest

import boundbench as bb

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from boundbench import Problem
    from boundbench.problems.constants import Constants


def bound(c: Constants, steps: int) -> float:
    return c.D * c.G / steps**0.5


def averaged(problem: Problem, steps: int, rng) -> NDArray:
    w, c = problem.start, problem.constants
    total = np.zeros_like(w)
    for _ in range(steps):
        total += w
        w = problem.project(w - c.D / (c.G * steps**0.5) * problem.gradient(w))
    return total / steps


@pytest.mark.parametrize("compiled", [False, True])
def test_a_plugin_with_such_annotations_runs(compiled):
    data = bb.generate("svm", rows=30, features=3)
    problem = bb.Problem(data.X, data.y, loss="hinge", radius=1)
    mine = bb.solver(bound=bound, compile=compiled)(averaged)
    run = bb.solve(problem, mine, steps=50)
    assert run.value == pytest.approx(bb.solve(problem, "gd", steps=50).value)
    assert bb.judge(run, problem.reference).verdict == "holds"


def test_a_step_rule_with_such_annotations_runs():
    def typed(c: Constants, now) -> float:
        return c.D / (c.G * now.t**0.5)

    def untyped(c, now):
        return c.D / (c.G * now.t**0.5)

    data = bb.generate("svm", rows=30, features=3)
    problem = bb.Problem(data.X, data.y, loss="hinge", radius=1)
    first, second = (bb.solve(problem, bb.step_rule(rule), steps=50) for rule in (typed, untyped))
    assert first.value == second.value


def test_every_public_function_and_class_has_a_signature():
    public = [getattr(bb, name) for name in bb.__all__ if name != "InputError"]
    assert all(inspect.signature(each) is not None for each in public if callable(each))
