"""`radius: auto`."""

from decimal import ROUND_CEILING, Context

import numpy as np

from boundbench.problems.domains import Ball
from boundbench.problems.mean_loss import MeanLoss
from boundbench.problems.problem import Problem
from boundbench.reference.certify import certify


def auto_radius(problem: Problem) -> float:
    """Twice the norm of an unconstrained optimum, rounded up to two digits; 1 if that is 0."""
    if not isinstance(problem.objective, MeanLoss):
        from boundbench.reference.functions import function_radius

        return function_radius(problem)
    point = certify(problem.replace(domain=Ball(1e4))).point
    if problem.value(0 * point) <= problem.value(point) * (1 + 1e-12):
        return 1.0
    twice = 2 * float(np.linalg.norm(point, problem.domain.order))
    return float(Context(2, ROUND_CEILING).create_decimal(f"{twice:.6g}"))
