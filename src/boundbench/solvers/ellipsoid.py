"""The central-cut ellipsoid method. The ellipsoid is {centre + axes·u : ‖u‖ ≤ 1}."""

import math

import numpy as np

from boundbench.errors import InputError
from boundbench.problems.problem import Problem
from boundbench.solvers.outcome import Outcome

MOST_FEATURES = 2000  # it keeps a d × d matrix, and needs about d² steps


def ellipsoid(problem: Problem, steps: int, rng: np.random.Generator) -> Outcome:
    if problem.dimension > MOST_FEATURES:
        raise InputError(f"the ellipsoid method takes at most {MOST_FEATURES} features; use gd")
    domain, d = problem.domain, int(problem.constants.dimension)
    axes = np.eye(problem.dimension)
    if domain.flat:  # stay in the simplex's plane, where it has volume
        axes = np.linalg.svd(np.ones((1, problem.dimension)))[2][1:].T
    axes = problem.constants.R * axes
    # On a line there are no other axes, and a cut is a bisection.
    across = d / math.sqrt(d * d - 1) if d > 1 else 1.0
    along = d / (d + 1)
    centre = best = problem.start
    lowest, calls = math.inf, 0
    for _ in range(steps):
        nearest = problem.project(centre)
        if domain.contains(centre, tolerance=1e-14):
            if (value := problem.value(nearest)) < lowest:
                best, lowest = nearest, value
            cut = problem.gradient(nearest)
            calls += 1
        else:
            cut = centre - nearest
        direction = cut @ axes
        length = math.sqrt(direction @ direction)
        if not length > 0:  # an optimum, or an ellipsoid thinner than rounding
            break
        direction /= length
        shift = axes @ direction
        centre = centre - shift / (d + 1)
        axes = across * axes + np.outer((along - across) * shift, direction)
        if abs(axes).max() > 1e100:  # axes that no cut ever meets grow without limit
            break
    return Outcome(best, calls)
