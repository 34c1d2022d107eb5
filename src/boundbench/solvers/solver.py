"""The protocol that built-in methods and plugins share."""

import dis
import inspect
import math
from collections.abc import Callable, Generator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from boundbench.claims.guarantee import Guarantee
from boundbench.claims.judge import Judge
from boundbench.claims.premises import COMPOSITE, Premise
from boundbench.displayed import Displayed
from boundbench.errors import InputError
from boundbench.problems.constants import Constants
from boundbench.problems.inputs import Vector
from boundbench.problems.problem import Problem
from boundbench.signatures import signature
from boundbench.solvers.descent.ledger import Ledger
from boundbench.solvers.descent.rule import Output, Rule
from boundbench.solvers.oracles import Oracle, Stream, whole_problem
from boundbench.solvers.trace import Tracer

type Params = dict[str, object]
type Method = Callable[..., object]  # of (oracle, steps, rng, **params); it returns or yields

_COMPILED_STEP, _INTERPRETED_STEP = 20, 20_000  # a step's fixed cost, in numbers touched


class Settings(NamedTuple):
    steps: int
    step_scale: float
    params: Params


@dataclass(frozen=True, repr=False)
class Solver(Displayed):
    """A method, with the oracle that it reads, its guarantee and its cost."""

    scalable: ClassVar[bool] = False  # whether its theorem covers multiples of its step

    name: str
    title: str
    function: Method
    oracle: type[Oracle]
    guarantee: Guarantee
    cost: Callable[[int], float] | None = None  # a step's own work, from the number of features
    compile: bool = False

    @property
    def plugin(self) -> bool:
        return not self.function.__module__.startswith("boundbench.solvers.methods.")

    @property
    def random(self) -> bool:
        """Whether runs are repeated with other seeds."""
        return self.oracle.random or self.guarantee.claim != "always"

    def constants(self, problem: Problem) -> Constants:
        """Those in which its theorem is stated."""
        return problem.constants_for(self.oracle.reading, COMPOSITE in self.guarantee.premises)

    def unmet(self, problem: Problem) -> Premise | None:
        """A premise that the problem fails."""
        constants = self.constants(problem)
        return next((p for p in self.guarantee.premises if not p.holds(problem, constants)), None)

    def judge(self, problem: Problem, false_alarm: float, params: Params) -> Judge:
        """The rules for its runs on this problem, at these parameters."""
        guarantee = self.guarantee
        return Judge(
            self.constants(problem),
            guarantee.claim,
            false_alarm,
            online=self.oracle.online,
            linear=guarantee.linear,
            measure=guarantee.measure,
            delta=self.delta(params),
            one_row=self.oracle.one_row,
        )

    def delta(self, params: Params) -> float:
        """The chance that its claim allows a run to exceed the bound; NaN for other claims."""
        if self.guarantee.claim != "probability":
            return math.nan
        default = self._own["delta"].default if "delta" in self._own else self.guarantee.delta
        return delta if isinstance(delta := params.get("delta", default), float) else math.nan

    @cached_property
    def _own(self) -> dict[str, inspect.Parameter]:
        """The function's parameters, after the three that every method has."""
        return dict(list(signature(self.function).parameters.items())[3:])

    @cached_property
    def open_ended(self) -> bool:
        """Whether it leaves the stopping to its caller: it cannot return, or ignores `steps`."""
        if self.oracle.online or not inspect.isgeneratorfunction(self.function):
            return False
        code = list(dis.get_instructions(inspect.unwrap(self.function)))
        steps = list(signature(self.function).parameters)[1]
        returns = any(op.opname == "RETURN_VALUE" for op in code)
        return not (returns and any(steps in op.argrepr.split(", ") for op in code))

    def complete(self, params: Params) -> Params:
        """The parameters with their defaults, so that a bound may name any of them."""
        own = {name: p.default for name, p in self._own.items() if p.kind is not p.VAR_KEYWORD}
        takes_any = len(own) < len(self._own)
        if self.guarantee.claim == "probability":
            own.setdefault("delta", self.guarantee.delta)
        if not takes_any and (unknown := sorted(set(params) - set(own))):
            takes = f"it takes {', '.join(own)}" if own else "it takes none"
            raise InputError(f"solver {self.name} has no parameter {unknown[0]!r}; {takes}")
        params = own | params
        if missing := [name for name in own if params[name] is inspect.Parameter.empty]:
            raise InputError(f"solver {self.name} needs a value for {missing[0]!r}")
        if self.guarantee.claim == "probability":
            deltas = params["delta"] if isinstance(params["delta"], list) else [params["delta"]]
            if not all(isinstance(delta, float) and 0 < delta < 1 for delta in deltas):
                raise InputError(f"delta must lie between 0 and 1, not {params['delta']!r}")
        return params

    def step_cost(self, rows: int, features: int, stored: float, jit: bool, lazy: bool) -> float:
        """Numbers touched by a step on data of `stored` numbers.

        `jit` says that steps on this problem can be compiled, and `lazy` that a compiled step on
        one row leaves the other coordinates alone.
        """
        compiled, lazy = jit and self.compile, lazy and isinstance(self, StepRule)
        cost = stored / rows if self.oracle.one_row else stored
        cost += _COMPILED_STEP if compiled else _INTERPRETED_STEP
        cost += 0 if self.oracle.one_row and compiled and lazy else features
        return cost + (self.cost(features) if self.cost else 0)

    def run(
        self, oracle: Oracle, rng: np.random.Generator, settings: Settings, tracer: Tracer
    ) -> tuple[Vector, Ledger | None]:
        """The output, and what the compiled loop recorded if it ran."""
        output: object
        steps, params = settings.steps, dict(settings.params)
        if self.guarantee.claim == "probability" and "delta" not in self._own:
            del params["delta"]  # only its bound names it
        last = steps if self.open_ended else math.inf
        if self.compile and oracle.compiles:
            from boundbench.solvers.jit.method import run_compiled  # loads Numba

            output, yields = run_compiled(self.function, oracle, steps, rng, params, tracer, last)
        else:
            returned = self.function(oracle, steps, rng, **params)
            output, yields = _follow(returned, oracle, tracer, last)
        if isinstance(oracle, Stream):
            output = oracle.mean_played(tracer.stopped)
        elif output is None and inspect.isgeneratorfunction(self.function):
            raise InputError(f"{self.name} yielded no point in {steps} steps")
        point = _as_point(output, oracle)
        tracer.record(yields or steps, point)
        return point, None

    def __repr__(self) -> str:
        return f"Solver({self.name})"


def _follow(returned: object, oracle: Oracle, tracer: Tracer, last: float) -> tuple[object, int]:
    """What a method returned, or else the last that it yielded; and how often it yielded."""
    if not isinstance(returned, Generator):
        return returned, 0
    latest, yields = None, 0
    while oracle.rows_read < tracer.budget and yields < last:
        try:
            point = next(returned)
        except StopIteration as end:
            return (latest if end.value is None else end.value), yields
        # It may go on to change that array in place.
        latest, yields = point.copy() if type(point) is np.ndarray else copy(point), yields + 1
        if yields >= tracer.due:
            tracer.record(yields, oracle.start if oracle.online else _as_point(latest, oracle))
    tracer.stopped = yields < last
    return latest, yields


def _as_point(output: object, oracle: Oracle) -> Vector:
    point, dimension = np.asarray(output), whole_problem(oracle).dimension
    if point.shape != (dimension,) or point.dtype.kind not in "fiub":
        raise InputError(
            f"a solver must return a point of {dimension} coordinates, or yield such points; "
            f"not {type(output).__name__} of shape {point.shape}"
        )
    return point.astype(np.float64)


@dataclass(frozen=True, repr=False)
class StepRule(Solver):
    """A method whose function gives only the step size, inside the compiled loop."""

    function: Rule
    compile: bool = True
    output: Output = "average"

    def run(
        self, oracle: Oracle, rng: np.random.Generator, settings: Settings, tracer: Tracer
    ) -> tuple[Vector, Ledger | None]:
        from boundbench.solvers.descent.driver import Descent  # loads Numba

        problem = whole_problem(oracle)
        descent = Descent(problem, self, settings.steps, rng, settings.step_scale)
        affordable = tracer.budget / (1 if oracle.one_row else problem.objective.size)
        last = math.ceil(min(settings.steps, affordable))
        while oracle.calls < last:
            count = int(min(tracer.due, last)) - oracle.calls
            descent.advance(count)
            oracle.count(count)
            ledger = descent.ledger
            if isinstance(oracle, Stream):
                oracle.paid = ledger.paid
            tracer.record(oracle.calls, ledger.output(self.output))
        tracer.stopped = last < settings.steps
        return ledger.output(self.output), ledger
