"""`bb.solve`: one run of one solver, with its premises checked."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from boundbench.claims.premises import over_rows
from boundbench.claims.verdict import TOLERANCE, exceeds
from boundbench.displayed import Displayed
from boundbench.errors import InputError, choose, count, positive
from boundbench.problems.constants import Constants
from boundbench.problems.inputs import Vector
from boundbench.problems.problem import Problem
from boundbench.problems.rounding import relative_error
from boundbench.solvers.catalogue import SOLVERS
from boundbench.solvers.descent.ledger import Ledger
from boundbench.solvers.oracles import Oracle, Stream
from boundbench.solvers.solver import Params, Settings, Solver
from boundbench.solvers.trace import TracePoint, Tracer

if TYPE_CHECKING:
    import pandas as pd

MOST_STEPS = 10**12


@dataclass(frozen=True, repr=False)
class Run(Displayed):
    """A finished run: its `point`, `value` and `bound`, and any `fault`."""

    problem: Problem
    method: Solver
    oracle: Oracle
    steps: int
    step_scale: float
    params: Params
    seed: int
    point: Vector
    ledger: Ledger | None
    seconds: float  # of the solver alone
    history: list[TracePoint]
    stopped: bool  # by a budget, before its last step, so that its theorem says nothing

    @property
    def solver(self) -> str:
        return self.method.name

    @property
    def trace(self) -> pd.DataFrame:
        """The `value` after some of the `steps`, with the `row_gradients` and `seconds` so far."""
        import pandas as pd

        if not self.history:
            raise InputError("this run has no trace; call solve with trace=True")
        return pd.DataFrame(self.history)

    @cached_property
    def value(self) -> float:
        """The objective at `point`; for an online solver, the mean loss paid."""
        if isinstance(self.oracle, Stream):
            return self.oracle.paid / self.oracle.calls
        problem = self.problem
        problem.objective.check_unchanged(thorough=False)
        with np.errstate(all="ignore"):
            if not problem.domain.bounded and over_rows(problem) and problem.start.any():
                # Neither D nor R then bounds ‖w‖, and so the rounding of plain predictions.
                from boundbench.reference.bracket import upper_bound  # loads Numba

                return upper_bound(problem, self.point)
            return problem.value(self.point)

    @property
    def rounds(self) -> int | None:
        """What `certify` needs to find this run's reference."""
        return self.oracle.calls if self.oracle.online else None

    @property
    def constants(self) -> Constants:
        return self.method.constants(self.problem)

    @property
    def D(self) -> float:
        return self.constants.D

    @property
    def G(self) -> float:
        return self.constants.G

    @property
    def gradient_calls(self) -> int:
        return self.oracle.calls

    @property
    def row_gradients(self) -> int:
        """The cost in single rows, by which solvers with different oracles compare."""
        return self.oracle.rows_read

    @cached_property
    def bound(self) -> float:
        """What the solver's theorem promises for this run; NaN if it claims nothing."""
        if self.stopped:
            return math.nan
        params = {"step_scale": self.step_scale} if self.step_scale != 1 else self.params
        return self.method.guarantee.bound(self.constants, self.steps, **params)

    @property
    def strayed(self) -> bool:
        """Whether it read the function outside the domain, where a premise of its bound fails."""
        if not self.oracle.holds_everywhere:
            return self.oracle.strayed
        # G is proved on the domain, so a steeper gradient comes from outside.
        steep = exceeds(math.sqrt(self.oracle.steepest), self.G) and self.problem.domain.bounded
        return steep and not self.fault and self.needs_slopes

    @property
    def needs_slopes(self) -> bool:
        """Whether its bound reads G or sigma, which are proved only on the domain."""
        c = self.constants
        steeper = c._replace(G=2 * c.G, sigma=2 * c.sigma)
        return self.method.guarantee.bound(steeper, self.steps, **self.params) != self.bound

    @property
    def linearised_regret(self) -> float | None:
        return self.ledger.linearised_regret(self.problem.domain) if self.ledger else None

    @cached_property
    def fault(self) -> str | None:
        """How the run broke its own premises, if it did."""
        ledger = self.ledger
        points = [self.point, ledger.last] if ledger else [self.point]
        if not all(map(self.problem.domain.contains, points)):
            finite = np.isfinite(points).all()
            return "it left the domain" if finite else "it reached NaN or infinity"
        if not math.isfinite(self.value):
            return "it reached NaN or infinity"
        if ledger and exceeds(ledger.largest_gradient, self.G):
            return f"it met a gradient of norm {ledger.largest_gradient:.6g} > G = {self.G:.6g}"
        if self.method.guarantee.formula and not (self.bound >= 0 or self.stopped):
            return f"its bound is {self.bound}"
        return None

    def __repr__(self) -> str:
        return f"Run({self.solver}, T={self.steps}, value={self.value:.6g}, bound={self.bound:.4g})"


class StrayedError(InputError):
    """A run stopped after it had asked about a point for which nothing was promised."""


def solve(
    problem: Problem,
    solver: str | Solver,
    steps: float,
    seed: int = 0,
    step_scale: float = 1.0,
    trace: bool = False,
    **params: object,
) -> Run:
    """Run a solver. Its step may depend on the number of steps, so each is a run of its own.

    Args:
        problem: The problem.
        solver: A name that `boundbench list` shows, or what `bb.solver` returns.
        steps: The horizon T, up to 10¹².
        seed: Of the solver's random choices.
        step_scale: A multiple of the step of "gd", "ogd" or "sgd".
        trace: Whether to keep `run.trace`, a few hundred values along the way.
        **params: The solver's own parameters.

    Returns:
        The run, for `bb.judge`.
    """
    if not isinstance(problem, Problem):
        raise InputError("solve takes a bb.Problem first, as in solve(problem, 'sgd', steps=1000)")
    method = solver if isinstance(solver, Solver) else choose("solver", solver, SOLVERS)
    steps, step_scale = count("steps", steps), positive("step_scale", step_scale)
    return run_solver(problem, method, steps, seed, step_scale, params, trace)


def run_solver(
    problem: Problem,
    solver: Solver,
    steps: int,
    seed: int,
    step_scale: float,
    params: Params,
    trace: bool = False,
    budget: float | None = None,
) -> Run:
    """As `solve`, for checked arguments. A method that yields stops after `budget` rows."""
    params = solver.complete(params)
    if steps > MOST_STEPS:
        raise InputError(f"steps must be at most {MOST_STEPS:.0e}, not {steps:.3g}")
    if step_scale != 1 and not solver.scalable:
        raise InputError(f"the theorem of {solver.name} covers only its own step; drop step_scale")
    if premise := solver.unmet(problem):
        raise InputError(f"{solver.name} needs {premise}")
    problem.objective.check_unchanged(thorough=False)
    oracle, rng = (
        solver.oracle(problem, steps, solver.guarantee.premises),
        np.random.default_rng(seed),
    )
    tracer = Tracer(oracle, steps, trace, budget)
    try:
        point, ledger = solver.run(oracle, rng, Settings(steps, step_scale, params), tracer)
    except (ValueError, ArithmeticError) as error:
        if oracle.strayed:
            raise StrayedError(f"{solver.name} read the function outside its domain") from error
        raise
    progress = tracer.seconds, tracer.points, tracer.stopped
    point = _onto_domain(problem, point, steps)
    return Run(problem, solver, oracle, steps, step_scale, params, seed, point, ledger, *progress)


def _onto_domain(problem: Problem, point: Vector, steps: int) -> Vector:
    """Rounding can leave a mean just outside, where a value may lie below the optimum."""
    domain, slack = problem.domain, TOLERANCE + relative_error(steps, problem.dimension)
    just_outside = not domain.contains(point, 0) and domain.contains(point, slack)
    return domain.project(point) if just_outside else point
