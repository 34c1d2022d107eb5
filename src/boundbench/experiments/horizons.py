"""`steps: auto`: horizons at which a solver's bound says something."""

import math
from typing import Any, NamedTuple

import numpy as np

from boundbench.problems.mean_loss import MeanLoss
from boundbench.problems.problem import Problem
from boundbench.solvers.catalogue import Solver
from boundbench.study.work import most_steps, step_cost
from boundbench.theory.guarantees import GUARANTEES

TIGHT_STEPS = [100, 400, 2500, 10_000]  # squares, at which the tight instances attain the bound
_SPAN, _LEAST_SPAN, _COUNT = 256, 16, 9


class Horizons(NamedTuple):
    steps: list[int]
    informative_from: int | None  # T*: where the bound falls below the gap at the start
    capped: bool


def informative_from(problem: Problem, solver: Solver, gap: float, params: Any) -> int | None:
    """A solver that claims nothing gets the horizons of plain descent with its oracle."""
    guarantee = solver.guarantee if solver.guarantee.formula else GUARANTEES["gd"]
    constants = problem.constants_for(solver.guarantee.oracle)
    return guarantee.steps_for(constants, gap, **params)


def automatic(problem: Problem, solver: Solver, first: int | None, max_work: float) -> Horizons:
    """From T* to 256·T*. Under the cap on work the range shrinks, and at last slides down."""
    objective, oracle = problem.objective, solver.guarantee.oracle
    rows = isinstance(objective, MeanLoss)
    stored = objective.nonzeros if isinstance(objective, MeanLoss) else problem.dimension**2
    compiled = rows and solver.rule is not None
    cost = step_cost(oracle, objective.size, stored, compiled)
    if oracle == "full" or not (compiled and problem.lazy):
        cost += problem.dimension
    if solver.name == "ellipsoid":
        cost += problem.dimension**2
    wanted = _SPAN * (first or _LEAST_SPAN)
    last = min(wanted, most_steps(oracle, cost, max_work))
    start = min(first or _LEAST_SPAN, math.ceil(last / _LEAST_SPAN))
    steps = sorted({round(steps) for steps in np.geomspace(start, last, _COUNT).tolist()})
    return Horizons(steps, first, last < wanted)
