"""What a method's theorem promises. Verdicts, plans, figures and the report all read this."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from boundbench.claims.formula import spelled
from boundbench.claims.measures import GAP, Measure
from boundbench.claims.premises import Premise
from boundbench.claims.search import least_size
from boundbench.problems.constants import Constants
from boundbench.signatures import signature

Claim = Literal["always", "expectation", "probability"]
Bound = Callable[..., float]  # of (constants, steps), and of any parameter that it names

USUAL_DELTA = 0.05  # the chance that a claim with high probability allows its bound to fail

AVERAGE = "the mean of the first $T$ iterates"
LAST = "the iterate after $T$ steps"
PAID = "the mean loss paid, against the best fixed point on the rounds played"


@dataclass(frozen=True)
class Statement:
    """A theorem as the report prints it. Formulas are in Typst's notation, between $ in prose."""

    source: str
    step: str
    bound: str
    point: str = LAST  # the output that is covered
    constants: tuple[str, ...] = ()  # those that it uses, beyond D and G
    remark: str = ""


@dataclass(frozen=True)
class Guarantee:
    """After T steps the `measure` is at most `formula`; if online, the regret per round is."""

    formula: Bound | None = None
    claim: Claim = "always"
    premises: tuple[Premise, ...] = ()
    linear: bool = False  # also bounds the linearised regret per round, on every single run
    statement: Statement | None = None
    measure: Measure = GAP

    @property
    def delta(self) -> object:
        """For a claim with high probability: its bound's own default, or else the usual one."""
        assert self.formula
        default = signature(self.formula).parameters["delta"].default
        return USUAL_DELTA if default is inspect.Parameter.empty else default

    def bound(self, constants: Constants, steps: float, **params: object) -> float:
        """NaN if nothing is claimed."""
        if self.formula is None:
            return math.nan
        if params:
            named = signature(self.formula).parameters
            params = {key: value for key, value in params.items() if key in named}
        try:
            with np.errstate(divide="ignore", invalid="ignore"):
                bound = float(self.formula(constants, steps, **params))
        except ZeroDivisionError, OverflowError:  # by a mu of 0, say
            return math.inf
        # ∞·0 and ∞/∞ also mean that the bound needs a constant which the problem lacks.
        lacking = math.isnan(bound) and math.inf in (constants.D, constants.G, constants.L)
        if lacking and not math.isnan(self._with_finite(constants, steps, params)):
            return math.inf
        return bound

    def as_text(self, method: Callable[..., object]) -> str:
        """The bound, if it is one formula. The method's own parameters stay as names."""
        params = list(signature(method).parameters)[3:]
        params += ["delta"] if self.claim == "probability" else []
        return spelled(self.formula, params) if self.formula else ""

    def _with_finite(self, c: Constants, steps: float, params: dict[str, object]) -> float:
        finite = Constants(*(1.0 if constant == math.inf else constant for constant in c))
        return self.bound(finite, steps, **params)

    def steps_for(self, constants: Constants, epsilon: float, **params: object) -> int | None:
        """The least T whose bound is at most epsilon, for a bound that falls with T."""
        return least_size(lambda steps: self.bound(constants, steps, **params), epsilon)
