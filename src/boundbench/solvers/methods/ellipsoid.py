"""The central-cut ellipsoid method. The ellipsoid is {centre + axes·u : ‖u‖ ≤ 1}."""

import math
from collections.abc import Generator

import numpy as np

from boundbench.claims.guarantee import Statement
from boundbench.errors import InputError
from boundbench.problems.constants import Constants
from boundbench.problems.inputs import Matrix, Vector
from boundbench.solvers.decorators import solver
from boundbench.solvers.oracles import Full

MOST_FEATURES = 2000  # it keeps a d × d matrix, and needs about d² steps


def bound(c: Constants, steps: int) -> float:
    d = c.dimension
    shrinkage = d / (d + 1) * (d * d / (d * d - 1)) ** ((d - 1) / 2) if d > 1 else 0.5  # of volume
    share = c.roundness * shrinkage ** (steps / max(d, 1))
    return c.D * c.G * min(1.0, share)  # D·G covers every feasible point


@solver(
    bound=bound,
    assumes=["bounded"],
    cost=lambda features: features**2,
    statement=Statement(
        "Yudin and Nemirovski 1976",
        "kappa = d / (d + 1) (d^2 / (d^2 - 1))^((d - 1) \\/ 2)",
        'D G min(1, R / r_"in" kappa^(T \\/ d))',
        "the best feasible centre",
        ("R",),
        'Here $d$ is the dimension, and the set holds a ball of radius $r_"in"$.',
    ),
)
def ellipsoid(
    problem: Full, steps: int, rng: np.random.Generator
) -> Generator[Vector, None, Vector]:
    """The ellipsoid method"""
    if problem.start.size > MOST_FEATURES:
        raise InputError(f"the ellipsoid method takes at most {MOST_FEATURES} features; use gd")
    domain, c, start = problem.domain, problem.constants, problem.start
    d = int(c.dimension)
    # The simplex has volume only within its plane, so the ellipsoid has coordinates there.
    basis = np.linalg.svd(np.ones((1, d + 1))).Vh[1:].T if domain.flat else None
    centre, axes = np.zeros(d), c.R * np.eye(d)
    best, lowest = start, math.inf
    for _ in range(steps if d else 0):
        point: Vector = start + (centre if basis is None else basis @ centre)
        cut = domain.normal(point)
        if cut @ point <= domain.support(cut):
            point = problem.project(point)
            if (value := problem.value(point)) < lowest:
                best, lowest = point, value
            cut = problem.gradient(point)
        direction = (cut if basis is None else cut @ basis) @ axes
        if not (length := math.sqrt(direction @ direction)) > 0:  # an optimum, to rounding
            break
        centre = centre - axes @ direction / (length * (d + 1))
        # On a line there are no other axes, and a cut is a bisection.
        across = d / math.sqrt(d * d - 1) if d > 1 else 1.0
        axes = _trimmed(_stretched(axes, direction / length, d / (d + 1), across), centre, c.R)
        yield best
    return best


def _stretched(axes: Matrix, direction: Vector, along: float, across: float) -> Matrix:
    return across * axes + np.outer((along - across) * (axes @ direction), direction)


def _trimmed(axes: Matrix, centre: Vector, radius: float) -> Matrix:
    """Cut both ends off an axis that reaches far beyond the domain. The volume only falls.

    An axis that no cut meets would grow until its rounding error swamped the short ones.
    """
    d, extents = len(axes), np.sqrt(np.einsum("ij,ij->i", axes, axes))
    longest = extents.argmax()
    needed = math.sqrt(d) * (radius + abs(centre[longest]))
    if d == 1 or extents[longest] <= 4 * needed:
        return axes
    along = needed / extents[longest]
    return _stretched(axes, axes[longest] / extents[longest], along, math.sqrt(d / (d - 1)))
