"""Replay the start of a compiled run step by step, and hold each step against its definition.

No bound can see some faults: the last iterate in place of the average, an average that is off by
one, a projection that is feasible but not nearest, or paying after the update.
"""

import numpy as np

from boundbench.problems.inputs import Vector
from boundbench.problems.mean_loss import MeanLoss
from boundbench.problems.problem import Constants, Problem
from boundbench.solvers.catalogue import Solver
from boundbench.solvers.descent import Descent
from boundbench.solvers.rules import Now

STEPS = 32
_TOLERANCE = 1e-8  # relative to the problem's own scale


def audit(problem: Problem, solver: Solver, seed: int = 0, steps: int = STEPS) -> str | None:
    """The first fault, in words; or None."""
    assert solver.rule
    descent = Descent(problem, solver, steps, np.random.default_rng(seed), pays=True)
    c, before = descent.schedule.constants, descent.ledger
    total, weights, squared_norms = np.zeros(problem.dimension), 0.0, 0.0
    for t in range(1, steps + 1):
        descent.advance(1)
        after, w, played = descent.ledger, before.last, _round(descent)
        gradient, loss = after.gradients - before.gradients, played.value(w)
        if abs(after.paid - before.paid - loss) > _TOLERANCE * (abs(after.paid) + c.D * c.G):
            return f"step {t} did not pay the loss at the point that it played"
        if not _is_subgradient(played, w, gradient, c.D, c.G):
            return f"step {t} did not use a subgradient"
        squared_norm = float(gradient @ gradient)
        squared_norms += squared_norm
        now = Now(*np.array([t, steps, squared_norm, squared_norms]))
        with np.errstate(all="ignore"):  # NumPy's numbers divide by 0 as compiled code does
            size = solver.rule(Constants(*np.array(c)), now) if squared_norm else 0.0
        if not _is_projection(problem, w - size * gradient, after.last, c.D):
            return f"step {t} did not end at the point of the domain nearest to w − η·g"
        weight = t if solver.output == "weighted" else 1
        total, weights, before = total + weight * w, weights + weight, after
    expected = before.last if solver.output == "last" else total / weights
    if np.linalg.norm(descent.outcome().point - expected) > _TOLERANCE * c.D:
        return f"the output is not {solver.guarantee.point or 'as declared'}"
    return None


def _round(descent: Descent) -> Problem:
    """The function whose gradient the last step should have used."""
    problem = descent.problem
    if descent.kind == "full" or not isinstance(problem.objective, MeanLoss):
        return problem
    due = (descent.ledger.steps - 1) % problem.objective.size
    rows = descent.oracle.draws if descent.kind == "sample" else [due]
    return problem.replace(problem.objective.subset(rows))


def _is_subgradient(problem: Problem, w: Vector, gradient: Vector, D: float, G: float) -> bool:
    excess = gradient - problem.gradient(w)
    length = np.linalg.norm(excess)
    if length <= _TOLERANCE * G:
        return True
    # At a kink rounding may pick another subgradient. A false one overshoots in this direction.
    probe, value = 1e-4 * D * excess / length, problem.value(w)
    rise = problem.value(w + probe) - value
    return bool(rise >= gradient @ probe - 1e-3 * _TOLERANCE * (abs(value) + D * G))


def _is_projection(problem: Problem, target: Vector, point: Vector, D: float) -> bool:
    """No point of the domain may lie farther than `point` in the direction of the target."""
    away = target - point
    excess = problem.domain.support(away) - away @ point
    allowed = _TOLERANCE * D * (D + np.linalg.norm(away))
    return problem.domain.contains(point) and bool(excess <= allowed)
