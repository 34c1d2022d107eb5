"""`bb.worst_case`: the most that a method's own code can lose on any problem of a class."""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from boundbench.challenges.classes import FunctionClass
from boundbench.challenges.exact.errors import NotExactError
from boundbench.challenges.exact.interior import Solution, maximise
from boundbench.challenges.exact.model import Model
from boundbench.challenges.exact.program import Program
from boundbench.challenges.exact.proof import PRECISION, AnyDomain, Proof, proves
from boundbench.challenges.exact.rebuild import factored, flattened, rebuilt
from boundbench.challenges.exact.scope import projects, traced
from boundbench.challenges.exact.symbols import Nonlinear
from boundbench.challenges.exact.trace import Trace
from boundbench.challenges.exact.tracing import class_constants
from boundbench.claims import premises
from boundbench.claims.measures import GAP
from boundbench.claims.verdict import Verdict
from boundbench.errors import choose, count, positive
from boundbench.problems.inputs import Vector
from boundbench.problems.problem import Problem
from boundbench.reference.certify import certify
from boundbench.solvers.catalogue import SOLVERS
from boundbench.solvers.judge import judge, measured
from boundbench.solvers.run import Run, run_solver
from boundbench.solvers.solver import Params, Solver

_CAPS = (2.0, 16.0, 128.0)


@dataclass(frozen=True, repr=False)
class WorstCase:
    """The worst case lies between `lower`, which `problem` attains, and `upper`."""

    lower: float
    upper: float
    bound: float  # what the method claims on the class; NaN if that is not one number
    run: Run
    verdict: Verdict  # of `bb.judge` on that run
    proof: Proof  # of `upper`

    @property
    def functions(self) -> FunctionClass:
        return self.proof.trace.functions

    @property
    def problem(self) -> Problem:
        return self.run.problem

    @property
    def steps(self) -> int:
        return self.run.steps

    @property
    def proved(self) -> bool:
        """Whether the claim holds on the whole class, at this horizon."""
        return self.verdict.verdict == "holds" and proves(self.upper, self.bound)

    def __repr__(self) -> str:
        claim = "" if math.isnan(self.bound) else f"; it claims {self.bound:.6g}"
        return (
            f"WorstCase({self.run.solver}, T={self.steps}, {self.functions.name}: "
            f"{self.lower:.6g} to {self.upper:.6g}{claim})"
        )


def worst_case(
    solver: str | Solver,
    steps: float,
    *,
    L: float | None = None,
    mu: float = 0.0,
    R: float | None = None,
    D: float | None = None,
    G: float | None = None,
    **params: object,
) -> WorstCase:
    """The exact worst case of a method whose steps do not depend on the answers that it gets.

    Args:
        solver: A name that `boundbench list` shows, or what `bb.solver` returns.
        steps: The horizon T.
        L: The smoothness. With neither L nor G, it is 1 if the solver assumes "smooth".
        mu: The strong convexity.
        R: Bounds the distance from the start to an optimum. By default it is D, or else 1.
        D: The domain's diameter, or `math.inf` for no constraint. Left out, a method that projects
            meets every convex set, and any other meets none.
        G: Bounds the gradients on the domain. With neither L nor G, it is otherwise 1.
        **params: The solver's own parameters.

    Returns:
        The bracket `.lower` ≤ worst case ≤ `.upper` on what the solver's claim measures, and a
        `.problem` on which its real code reaches `.lower`.

    Raises:
        InputError: If the method adapts or is random, or the horizon is too long.
    """
    method = solver if isinstance(solver, Solver) else choose("solver", solver, SOLVERS)
    steps, assumed = count("steps", steps), method.guarantee.premises
    if L is None and G is None:
        L, G = (1.0, None) if premises.SMOOTH in assumed else (None, 1.0)
    L, G, diameter = _size("L", L), _size("G", G), _size("D", D)
    if R is None:
        R = diameter if diameter < math.inf else 1.0
    R = min(positive("R", R), diameter)
    mu = positive("mu", mu) if mu != 0 else 0.0
    functions = FunctionClass(R, diameter, G, L, mu, premises.COMPOSITE in assumed)
    try:
        if D is None and not functions.composite and premises.UNCONSTRAINED not in assumed:
            open_class = AnyDomain(**vars(functions))
            if projects(method, steps, open_class, params):
                functions = open_class
        return find_worst_case(method, steps, functions, params)
    except NotExactError as why:
        raise NotExactError(f"cannot find the exact worst case of {method.name}: {why}") from None


def find_worst_case(
    solver: Solver, steps: int, functions: FunctionClass, params: Params, enough: float = math.inf
) -> WorstCase:
    """As `worst_case`. A problem of fewer dimensions is preferred if it loses `enough`."""
    params = solver.complete(params)
    # Its matrices are small, and threads round differently.
    with _threads().limit(limits=1), np.errstate(all="ignore"):
        trace = traced(solver, steps, functions, params)
        model, program, solution = _solved(trace, solver)
        proof = Proof(trace, model.measure, model.cap, solution.multipliers)
        runner = _Runner(solver, steps, params, model)
        best = runner.on(factored(solution), solution.values)
        if not best and math.isfinite(functions.G):
            program = model.program(restricted=True)
            solution = maximise(program)
            best = runner.on(factored(solution), solution.values)
        if not best:
            raise NotExactError("rounding keeps the program from giving a problem of the class")
        wanted = min(enough, best.lower - PRECISION * abs(best.lower))
        for guess in flattened(program, solution):
            flat = runner.on(*guess)
            if flat and flat.lower >= wanted and flat.verdict.verdict == best.verdict.verdict:
                best = flat
                break
        upper, bound = proof.upper, class_bound(solver, steps, proof.trace, params)
    if best.lower > upper:
        raise NotExactError("a real run loses more than its trace allows, so the trace is wrong")
    return WorstCase(best.lower, upper, bound, best.run, best.verdict, proof)


class _Attained(NamedTuple):
    lower: float
    run: Run
    verdict: Verdict


class _Runner(NamedTuple):
    solver: Solver
    steps: int
    params: Params
    model: Model

    def on(self, vectors: Vector, values: Vector) -> _Attained | None:
        """Run the real code on these vectors' problem, unless that lies outside the class."""
        solver, problem = self.solver, rebuilt(self.model, vectors, values)
        if problem.objective.reach(problem.start, problem.penalty, problem.domain) is None:
            return None
        pairs = zip(class_constants(self.model.trace, []), solver.constants(problem), strict=True)
        if any(isinstance(seen, float) and seen != real for seen, real in pairs):
            return None
        run = run_solver(problem, solver, self.steps, 0, 1.0, self.params)
        if run.fault:
            return None
        reference = certify(problem, run.rounds)
        found = measured(run, reference, math.nan)
        by_gap = solver.guarantee.measure is GAP
        lower = found.value - found.upper if by_gap else found.measured - found.doubt
        return _Attained(lower, run, judge(run, reference))


def _solved(trace: Trace, solver: Solver) -> tuple[Model, Program, Solution]:
    """A cap that does not bind changes nothing, since the program is convex."""
    for cap in _CAPS:
        model = Model(trace, solver.guarantee.measure, cap)
        program = model.program()
        solution = maximise(program)
        if math.isinf(solution.upper):
            raise NotExactError("its worst case is too large or too small for double precision")
        rows = program.constraints
        binding = rows.cap & (rows.slack(solution.gram, solution.values) < 0.01)
        if solution.multipliers[binding].sum() <= PRECISION * solution.upper:
            return model, program, solution
    raise NotExactError("its worst case keeps growing with the gradients' size; give G")


def class_bound(solver: Solver, steps: int, trace: Trace, params: Params) -> float:
    """What the solver claims on the trace's class; NaN if that is not one number."""
    try:
        return solver.guarantee.bound(class_constants(trace, []), steps, **params)
    except Nonlinear, TypeError:  # it uses a constant that differs among the class's problems
        return math.nan


def _size(name: str, value: float | None) -> float:
    return math.inf if value is None or value == math.inf else positive(name, value)


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()
