"""A claim is held only to the problems that its theorem covers, and to all of those."""

import math

import numpy as np
import pytest
from challenges.theorems import plain_gd, theorem

import boundbench as bb
from boundbench.challenges.coverage import Coverage
from boundbench.challenges.metered import FaultError
from boundbench.challenges.shapes import Ridge
from boundbench.challenges.trials import Bench
from boundbench.problems.domains import Ball


def solver(function, **claim):
    theorem(listed := {}, **claim)(function)
    return listed[function.__name__]


def root(c, T):
    return c.D * c.G / T**0.5


@pytest.mark.parametrize("h", [0.1, 0.002])
def test_short_steps_that_ignore_the_domain_are_not_refuted_in_one(h):
    """Drori and Teboulle's bound is true without a constraint, and false with one."""

    def free_gd(problem, steps, rng):
        w = problem.start
        for _ in range(steps):
            w = w - h * problem.gradient(w) / problem.constants.L
        return w

    def bound(c, T):
        return c.L * c.R**2 / (4 * T * h + 2) if T <= 8 else math.inf

    found = bb.challenge(solver(free_gd, bound=bound), effort=0.01)
    assert found.verdict.verdict == "holds"
    assert found.ratio == pytest.approx(1, abs=1e-5)


def test_a_method_that_never_projects_is_told_what_to_assume():
    def free_subgradient(problem, steps, rng):
        c, w, total = problem.constants, problem.start, 0
        for _ in range(steps):
            total, w = total + w, w - c.R / (c.G * steps**0.5) * problem.gradient(w)
        return total / steps

    method = solver(free_subgradient, bound=lambda c, T: c.G * c.R / T**0.5)
    coverage = Coverage(Bench(method, {}, 1e-9))
    assert not any(arena.functions.constrained for arena in coverage.arenas)
    assert len(coverage.untested) == 4
    assert all('add "unconstrained"' in why for why in coverage.untested.values())


@pytest.mark.parametrize(("first", "last"), [(1, 1), (20, math.inf), (500, math.inf)])
def test_a_claim_for_only_some_horizons_is_tested_there(first, last):
    def bound(c, T):
        return c.L * c.R**2 / (8 * T) if first <= T <= last else math.inf

    method = solver(plain_gd, bound=bound, assumes=["smooth", "unconstrained"])
    found = bb.challenge(method, effort=0.03)
    assert found.verdict.verdict == "refuted"
    assert first <= found.steps <= last


def test_a_slope_above_g_outside_the_domain_counts_only_against_a_bound_without_g():
    """Smoothing and finite differences look just outside, where their theorems still need G."""

    def peek(problem, steps, rng):
        problem.value(problem.start - 2.5)
        return problem.start

    def run(wall, bound):
        shape = Ridge([-0.9], 0, 0, [1], [1, 1], [[0.2, 9], [0.2, 9]], [[0, 0], [0, wall]])
        problem = bb.Problem(objective=shape, domain=Ball(1), start=[1])
        bench = Bench(solver(peek, bound=bound), {}, 1e-9)
        trial = bench.admit(Coverage(bench).arenas[0], "a wall", 1, problem)
        bench.run(trial, [0])
        return trial.ratio

    assert run(0, root) == pytest.approx(0.95)
    assert run(100, lambda c, T: c.D) == pytest.approx(0.95)
    with pytest.raises(FaultError, match="steeper than G"):
        run(100, root)


def peeking(problem, steps, rng):
    problem.gradient(problem.start + 50)
    return problem.start


@pytest.mark.parametrize("compiled", [False, True])
def test_the_same_holds_on_a_users_own_problem(compiled):
    def verdict(loss, bound):
        problem = bb.Problem([[1.0]], [1.0], loss=loss, radius=2)
        run = bb.solve(problem, solver(peeking, bound=bound, compile=compiled), 1)
        return bb.judge(run, bb.certify(problem)).verdict

    assert verdict("squared", lambda c, T: c.G / 100) == "premise_failed"
    assert verdict("squared", lambda c, T: c.D / 100) == "refuted"
    assert verdict("squared", lambda c, T: c.D * c.G) == "holds"
    if not compiled:
        assert verdict("absolute", lambda c, T: c.G / 100) == "refuted"


def test_nan_on_one_stream_does_not_spare_the_claim():
    def fragile(problem, steps, rng):
        c, w = problem.constants, problem.start
        for _ in range(steps):
            w = problem.project(w - c.D / c.G * problem.gradient(w))
            w = w * np.nan if len(w) == 3 else w

    found = bb.challenge(solver(fragile, bound=root, oracle="stream", assumes=["bounded"]))
    assert found.verdict.verdict == "refuted"
    assert not found.untested


def test_a_random_method_is_never_judged_on_the_seed_that_an_adversary_watched():
    watched = set()

    def idle(problem, steps, rng):
        if type(problem._problem.objective).__name__ == "Resisting":
            watched.add(rng.bit_generator.seed_seq.entropy)
        return problem.start

    found = bb.challenge(solver(idle, bound=lambda c, T: root(c, T) / 9, claim="expectation"))
    assert found.verdict.verdict == "refuted"
    assert watched
    assert watched.isdisjoint(found.seeds)
