"""`bb.solver` and `bb.step_rule`: a method's claim stands beside its code."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import get_args, overload

from boundbench.claims.guarantee import Bound, Claim, Guarantee, Statement
from boundbench.claims.measures import GAP, MEASURES
from boundbench.claims.premises import COMPOSITE, KNOWN_OPTIMUM, PREMISES
from boundbench.errors import InputError, choose
from boundbench.plugins.registry import Registry
from boundbench.signatures import signature
from boundbench.solvers.descent.rule import Output, Rule
from boundbench.solvers.oracles import ORACLES, Full, Oracle, Sample, Stream
from boundbench.solvers.solver import Method, Solver, StepRule

SOLVERS: Registry[Solver] = Registry()


@overload
def solver(function: Method) -> Solver: ...
@overload
def solver(
    *,
    bound: Bound | None = ...,
    oracle: str = ...,
    claim: Claim = ...,
    assumes: Iterable[str] | None = ...,
    measure: str = ...,
    statement: Statement | None = ...,
    cost: Callable[[int], float] | None = ...,
    compile: bool = ...,
) -> Callable[[Method], Solver]: ...
def solver(
    function: Method | None = None,
    *,
    bound: Bound | None = None,
    oracle: str = "full",
    claim: Claim = "always",
    assumes: Iterable[str] | None = None,
    measure: str = "gap",
    statement: Statement | None = None,
    cost: Callable[[int], float] | None = None,
    compile: bool = False,
) -> Solver | Callable[[Method], Solver]:
    """Register a method under its own name. The first line of its docstring is its title.

    Args:
        function: Takes `(problem, steps, rng)` and any parameters of its own. It returns a point,
            or yields its output after each step, which gives a trace; the last is judged.
        bound: `bound(c, steps)` is what it claims. It may name a parameter too.
        oracle: "full" gives `problem.gradient`; "sample", `sample_gradient`; "rows", `gradient`,
            `rows` and `row_gradient`. With "stream" each `gradient` plays one of `steps` rounds.
        claim: The bound holds "always", in "expectation", or with "probability" 1 − `delta`.
        assumes: Any of "smooth", "strongly_convex", "unconstrained", "bounded", "simplex" and
            "linear_model", without which a problem is skipped; "known_optimum", which gives
            `problem.optimum`; and "composite", which gives `problem.prox`.
        measure: What the bound is on: "gap", "distance" or "gradient_norm".
        statement: A built-in method's theorem, for the report to print.
        cost: Numbers that a step touches beyond its gradient, given the number of features.
        compile: Whether to run the function through Numba, on problems with rows of data.

    Returns:
        The solver, for `bb.solve`; or, without `function`, the decorator.
    """

    def decorate(function: Method) -> Solver:
        if hasattr(function, "py_func"):
            raise InputError(f"remove @numba.njit from {function.__name__}, and use compile=True")
        kind, name = choose("oracle", oracle, ORACLES), function.__name__
        if len(signature(function).parameters) < 3:
            raise InputError(f"solver {name} must take (problem, steps, rng)")
        guarantee = _guarantee(name, kind, bound, claim, assumes, measure, statement)
        return register(Solver(name, _title(function), function, kind, guarantee, cost, compile))

    return decorate if function is None else decorate(function)


@overload
def step_rule(function: Rule) -> StepRule: ...
@overload
def step_rule(
    *,
    bound: Bound | None = ...,
    oracle: str = ...,
    claim: Claim = ...,
    output: Output = ...,
    assumes: Iterable[str] | None = ...,
    measure: str = ...,
    statement: Statement | None = ...,
    linear: bool = ...,
) -> Callable[[Rule], StepRule]: ...
def step_rule(
    function: Rule | None = None,
    *,
    bound: Bound | None = None,
    oracle: str = "full",
    claim: Claim = "always",
    output: Output = "average",
    assumes: Iterable[str] | None = None,
    measure: str = "gap",
    statement: Statement | None = None,
    linear: bool = False,
) -> StepRule | Callable[[Rule], StepRule]:
    """Register a step size as a solver, which Numba compiles into the loop w ← Π(w − η·g).

    Args:
        function: Takes the constants `c` and `now`, and returns η.
        bound: As for `solver`; on a stream it bounds the regret per round.
        oracle: "full", "sample" or "stream".
        claim: As for `solver`.
        output: "average", "weighted" (iterate t counts t times) or "last".
        assumes: As for `solver`.
        measure: As for `solver`.
        statement: As for `solver`.
        linear: Whether the bound also holds for the linearised regret, on every single run.

    Returns:
        The solver, for `bb.solve`; or, without `function`, the decorator.
    """

    def decorate(rule: Rule) -> StepRule:
        kinds = {kind.name: kind for kind in (Full, Sample, Stream)}
        kind, name = choose("oracle", oracle, kinds), rule.__name__
        choose("output", output, dict.fromkeys(get_args(Output)))
        if len(signature(rule).parameters) != 2:
            raise InputError(f"step rule {name} must take (c, now)")
        guarantee = _guarantee(name, kind, bound, claim, assumes, measure, statement)
        if {COMPOSITE, KNOWN_OPTIMUM} & {*guarantee.premises}:
            raise InputError(f"a step rule has no prox or optimum; write {name} with @bb.solver")
        guarantee = replace(guarantee, linear=linear)
        return register(StepRule(name, _title(rule), rule, kind, guarantee, output=output))

    return decorate if function is None else decorate(function)


def register[Registered: Solver](new: Registered) -> Registered:
    if (known := SOLVERS.get(new.name)) and not known.plugin:
        raise InputError(f"the solver {new.name} is built in; give yours another name")
    SOLVERS[new.name] = new
    return new


def _guarantee(
    name: str,
    oracle: type[Oracle],
    bound: Bound | None,
    claim: Claim,
    assumes: Iterable[str] | None,
    measure: str,
    statement: Statement | None,
) -> Guarantee:
    choose("claim", claim, dict.fromkeys(get_args(Claim)))
    if bound is not None and not callable(bound):
        raise InputError(f"the bound of {name} must be a function, such as lambda c, steps: ...")
    if claim == "probability" and not (bound and "delta" in signature(bound).parameters):
        raise InputError(f"the bound of {name} must name delta, as in lambda c, steps, delta: ...")
    quantity = choose("measure", measure, MEASURES)
    if oracle.online and quantity is not GAP:
        raise InputError(f"on a stream the bound is on regret; drop the measure of {name}")
    words = [assumes] if isinstance(assumes, str) else assumes or ()
    premises = [*(choose("assumption", word, PREMISES) for word in words), *quantity.premises]
    return Guarantee(bound, claim, tuple(dict.fromkeys(premises)), False, statement, quantity)


def _title(function: Method) -> str:
    return (inspect.getdoc(function) or function.__name__).splitlines()[0]
