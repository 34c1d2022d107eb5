"""`bb.certify`: bracket a problem's optimum."""

import numpy as np

from boundbench.errors import count
from boundbench.problems.mean_loss import MeanLoss
from boundbench.problems.problem import Problem
from boundbench.reference.bracket import bracket, data_of, lower_bound
from boundbench.reference.reference import Reference


def certify(problem: Problem, rounds: int | None = None) -> Reference:
    """Prove lower ≤ f* ≤ upper; with `rounds`, for the best fixed point of an online run."""
    rounds = None if rounds is None else count("rounds", rounds)
    problem = problem.played(rounds)
    if isinstance(problem.objective, MeanLoss):
        point, dual, method = _solve(problem)
    else:
        from boundbench.reference.functions import certify_function

        point, dual, method = certify_function(problem)
    return Reference(*bracket(problem, point, dual), point, dual, method, problem.key, rounds)


def _solve(problem):
    import cvxpy as cp

    data = data_of(problem)
    w, z = cp.Variable(data.dimension), cp.Variable(data.size)
    link = data.X @ w == z
    value = data.weights @ data.loss.expression(cp, z, data.y) + problem.penalty.expression(cp, w)
    cp.Problem(cp.Minimize(value), [link, *problem.domain.constraints(cp, w)]).solve(
        "CLARABEL", tol_gap_abs=1e-13, tol_gap_rel=1e-13, tol_feas=1e-13
    )
    point = problem.project(w.value)
    duals = [
        link.dual_value / np.where(data.weights > 0, data.weights, np.inf),
        data.loss.slope(data.X @ point, data.y),
    ]
    return point, max(duals, key=lambda dual: lower_bound(problem, dual)), "CVXPY"
