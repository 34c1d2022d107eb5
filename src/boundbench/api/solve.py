"""`bb.solve`: run a solver on a problem."""

from typing import Any

from boundbench.errors import InputError, choose, count, positive
from boundbench.problems.problem import Problem
from boundbench.solvers.catalogue import SOLVERS, Solver
from boundbench.solvers.run import Run, run_solver


def solve(
    problem: Problem,
    solver: str | Solver,
    steps: float,
    seed: int = 0,
    step_scale: float = 1.0,
    **params: Any,
) -> Run:
    """Run `steps` steps. The step size depends on `steps`, so each horizon is a run of its own."""
    if not isinstance(problem, Problem):
        raise InputError("solve takes a bb.Problem first, as in solve(problem, 'sgd', steps=1000)")
    if not isinstance(solver, Solver):
        solver = choose("solver", solver, SOLVERS)
    steps, step_scale = count("steps", steps), positive("step_scale", step_scale)
    return run_solver(problem, solver, steps, seed, step_scale, params)
