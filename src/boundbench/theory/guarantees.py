"""What each solver's theorem promises. Verdicts, plans, figures and the report all read these."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from boundbench.problems.problem import Constants, Oracle, Problem
from boundbench.theory.search import least_size

Claim = Literal["always", "expectation"]

PREMISES: dict[str, Callable[[Problem, Constants], bool]] = {
    "a smooth objective (a smooth loss; no l1 or l2 penalty)": lambda _, c: math.inf > c.L,
    "a strongly convex objective (penalty: squared_l2)": lambda _, c: c.mu > 0,
    "the simplex as its domain": lambda problem, _: problem.domain.flat,
}
SMOOTH, STRONGLY_CONVEX, ON_SIMPLEX = PREMISES


@dataclass(frozen=True)
class Guarantee:
    """After T steps the gap is at most `formula`; for an online solver, the regret per round."""

    title: str
    oracle: Oracle
    formula: Callable[..., float] | None  # of (constants, steps) and any parameter it names
    claim: Claim = "always"
    premises: tuple[str, ...] = ()  # beyond convexity
    point: str = ""  # the output that is covered
    step_math: str = ""  # the step and the bound in Typst's notation
    bound_math: str = ""
    source: str = ""
    linear: bool = False  # also bounds the linearised regret per round, on every single run

    @property
    def random(self) -> bool:
        """Whether runs are repeated with other seeds."""
        return self.oracle == "sample" or self.claim == "expectation"

    def bound(self, constants: Constants, steps: int, **params: Any) -> float:
        if self.formula is None:
            return math.nan
        if params:
            named = inspect.signature(self.formula).parameters
            params = {key: value for key, value in params.items() if key in named}
        try:
            return float(self.formula(constants, steps, **params))
        except ZeroDivisionError:  # by a mu of 0, say
            return math.inf

    def unmet(self, problem: Problem) -> str | None:
        """A premise that the problem fails."""
        constants = problem.constants_for(self.oracle)
        return next((p for p in self.premises if not PREMISES[p](problem, constants)), None)

    def steps_for(self, constants: Constants, epsilon: float, **params: Any) -> int | None:
        """The least T whose bound is at most epsilon, for a bound that falls with T."""
        return least_size(lambda steps: self.bound(constants, steps, **params), epsilon)


def _descent(c: Constants, steps: int, step_scale: float = 1.0) -> float:
    return c.D * c.G / math.sqrt(steps) * (step_scale + 1 / step_scale) / 2


def _logarithmic(c: Constants, steps: int) -> float:
    return c.G**2 * (1 + math.log(steps)) / (2 * c.mu * steps)


def ellipsoid_shrinkage(dimension: float) -> float:
    """The factor by which one central cut shrinks the volume; on a line it is bisection."""
    d = dimension
    return d / (d + 1) * (d * d / (d * d - 1)) ** ((d - 1) / 2) if d > 1 else 0.5


def _ellipsoid(c: Constants, steps: int) -> float:
    share = c.roundness * ellipsoid_shrinkage(c.dimension) ** (steps / max(c.dimension, 1))
    return c.D * c.G * min(1.0, share)  # D·G covers every feasible point


_AVERAGE = "the mean of the first T iterates"
_LAST = "the iterate after T steps"
_PAID = "the mean loss paid, against the best fixed point on the rounds played"

_GD = Guarantee(
    "Gradient descent",
    "full",
    _descent,
    point=_AVERAGE,
    step_math="eta = D / (G sqrt(T))",
    bound_math="(D G) / sqrt(T)",
    source="Zinkevich 2003",
    linear=True,
)

GUARANTEES: dict[str, Guarantee] = {
    "gd": _GD,
    "ogd": replace(_GD, title="Online gradient descent", oracle="stream", point=_PAID),
    "sgd": replace(_GD, title="Stochastic gradient descent", oracle="sample", claim="expectation"),
    "ogd_anytime": Guarantee(
        "Online gradient descent with no horizon",
        "stream",
        lambda c, steps: 1.5 * _descent(c, steps),
        point=_PAID,
        step_math="eta_t = D / (G sqrt(t))",
        bound_math="(3 D G) / (2 sqrt(T))",
        source="Zinkevich 2003",
        linear=True,
    ),
    "ogd_strong": Guarantee(
        "Online gradient descent on strongly convex losses",
        "stream",
        _logarithmic,
        premises=(STRONGLY_CONVEX,),
        point=_PAID,
        step_math="eta_t = 1 / (mu t)",
        bound_math="(G^2 (1 + ln T)) / (2 mu T)",
        source="Hazan, Agarwal and Kale 2007",
    ),
    "adagrad": Guarantee(
        "AdaGrad with one step for all coordinates",
        "stream",
        lambda c, steps: math.sqrt(2) * _descent(c, steps),
        point=_PAID,
        step_math="eta_t = D / sqrt(2 sum_(s <= t) norm(g_s)^2)",
        bound_math="(sqrt(2) D G) / sqrt(T)",
        source="Streeter and McMahan 2010",
        linear=True,
    ),
    "pegasos": Guarantee(
        "Pegasos",
        "sample",
        _logarithmic,
        claim="expectation",
        premises=(STRONGLY_CONVEX,),
        point=_AVERAGE,
        step_math="eta_t = 1 / (mu t)",
        bound_math="(G^2 (1 + ln T)) / (2 mu T)",
        source="Shalev-Shwartz, Singer and Srebro 2007",
    ),
    "sgd_weighted": Guarantee(
        "SGD with a weighted average",
        "sample",
        lambda c, steps: 2 * c.G**2 / (c.mu * (steps + 1)),
        claim="expectation",
        premises=(STRONGLY_CONVEX,),
        point="the mean of the first T iterates, iterate t with weight t",
        step_math="eta_t = 2 / (mu (t + 1))",
        bound_math="(2 G^2) / (mu (T + 1))",
        source="Lacoste-Julien, Schmidt and Bach 2012",
    ),
    "gd_last": Guarantee(
        "Gradient descent with a step that falls to zero",
        "full",
        lambda c, steps: c.G * c.R / math.sqrt(steps),
        point=_LAST,
        step_math="eta_t = (R (T - t)) / (G T^(3\\/2))",
        bound_math="(G R) / sqrt(T)",
        source="Zamani and Glineur 2023",
    ),
    "gd_smooth": Guarantee(
        "Gradient descent on a smooth objective",
        "full",
        lambda c, steps: c.L * c.R**2 / (2 * steps),
        premises=(SMOOTH,),
        point=_LAST,
        step_math="eta = 1 / L",
        bound_math="(L R^2) / (2 T)",
        source="Beck and Teboulle 2009",
    ),
    "fista": Guarantee(
        "FISTA",
        "full",
        lambda c, steps: 2 * c.L * c.R**2 / (steps + 1) ** 2,
        premises=(SMOOTH,),
        point=_LAST,
        step_math="eta = 1 / L",
        bound_math="(2 L R^2) / (T + 1)^2",
        source="Beck and Teboulle 2009",
    ),
    "frank_wolfe": Guarantee(
        "Frank–Wolfe",
        "full",
        lambda c, steps: 2 * c.L * c.D**2 / (steps + 2),
        premises=(SMOOTH,),
        point=_LAST,
        step_math="eta_t = 2 / (t + 1)",
        bound_math="(2 L D^2) / (T + 2)",
        source="Jaggi 2013",
    ),
    "exponentiated_gradient": Guarantee(
        "Exponentiated gradient",
        "full",
        lambda c, steps: c.D * c.G * math.sqrt(math.log(c.dimension + 1) / steps),
        premises=(ON_SIMPLEX,),
        point=_AVERAGE,
        step_math="eta = sqrt(2 ln d \\/ T) / G",
        bound_math="rho G sqrt((2 ln d) / T)",
        source="Kivinen and Warmuth 1997",
    ),
    "ellipsoid": Guarantee(
        "The ellipsoid method",
        "full",
        _ellipsoid,
        point="the best feasible centre",
        step_math="kappa = d / (d + 1) (d^2 / (d^2 - 1))^((d - 1) \\/ 2)",
        bound_math='D G min(1, R / r_"in" kappa^(T \\/ d))',
        source="Yudin and Nemirovski 1976",
    ),
    "sklearn_sgd": Guarantee("scikit-learn's averaged SGD", "sample", None),
    "liblinear": Guarantee("LIBLINEAR, through scikit-learn", "full", None),
}
