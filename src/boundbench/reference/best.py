"""The best bracket so far. Methods only propose points; the dual bound alone judges them."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from boundbench.problems.inputs import Vector
from boundbench.problems.problem import Problem
from boundbench.reference.bracket import data_of, dual_bound, upper_bound
from boundbench.reference.reference import Reference
from boundbench.reference.scales import origin, project, value_at

SETTLED = 1e-8  # the relative width at which no further method is tried
NUDGES = np.logspace(-14, -2, 7)
_PATIENCE = 6  # promising iterates in a row that bring nothing
_EXACT = 1e-14
_CHEAP = 10**5  # on fewer numbers than this, a settled bracket is narrowed while it closes fast
_ZERO = 1e-15  # of the value at the origin


class Iterate(NamedTuple):
    point: Vector
    dual: Vector
    gap: float = 0.0  # the method's own guess, relative to the value
    inner: str = ""  # what solved the reduced problem, if this comes from one


class Best:
    """Methods start from `point`, which is `start` or the origin until an iterate is judged."""

    def __init__(self, problem: Problem, start: Vector | None = None) -> None:
        self.problem, self.method = problem, ""
        self.point = origin(problem) if start is None else project(problem, start)
        self.dual: Vector = np.zeros(data_of(problem).size)
        self.lower, self.upper, self._dual_bound = 0.0, math.inf, -math.inf

    @property
    def width(self) -> float:
        """Relative to f*, unless that is 0."""
        width = 1 - self.lower / self.upper if self.upper else 0.0
        return 0.0 if width > SETTLED and self.upper <= self._negligible else width

    @cached_property
    def _negligible(self) -> float:
        data = data_of(self.problem)
        usual = np.zeros(data.dimension) if data.loss.classifies else origin(self.problem)
        return _ZERO * value_at(self.problem, usual)

    def reference(self, problem: Problem, rounds: int | None = None) -> Reference:
        """`problem` on these rounds is its own, perhaps on a smaller domain with the point."""
        ends = self.lower, self.upper
        return Reference(*ends, self.point, self.dual, self.method, problem, rounds)

    def follow(self, method: str, iterates: Iterable[Iterate]) -> None:
        """Take iterates until the bracket is settled or stalls.

        Judging takes two passes over the data, so it waits for an iterate that promises enough.
        """
        data = data_of(self.problem)
        enough = _EXACT if data.given.size < _CHEAP else SETTLED
        unjudged, idle = None, 0
        try:
            for iterate in iterates:
                unjudged = iterate
                if iterate.gap <= SETTLED:
                    before, unjudged = self.width, None
                    self.offer(method, iterate)
                    if self.width <= enough or before / 50 < self.width <= SETTLED / 5:
                        return
                    if (idle := 0 if self.width < 0.99 * before else idle + 1) > _PATIENCE:
                        break
        except ArithmeticError, np.linalg.LinAlgError:
            pass  # a method that breaks down only fails to improve the bracket
        if unjudged is not None:
            self.offer(method, unjudged)
        if self.width > SETTLED and self.upper < math.inf and data.loss.classifies:
            point = self.point
            for share in NUDGES:  # stretching clears rows that are just inside their margin
                self._offer_point(point * (1 + share))

    def offer(self, method: str, iterate: Iterate) -> None:
        before = self.upper - self.lower
        self._offer_point(iterate.point)
        if self._dual_bound < (bound := dual_bound(self.problem, iterate.dual)) < math.inf:
            data = data_of(self.problem)
            self.dual = np.clip(iterate.dual, *data.loss.slope_range(data.y))
            self._dual_bound, self.lower = bound, max(0.0, bound)
        if self.upper - self.lower < 0.9 * before:
            self.method = ", ".join(filter(None, (method, iterate.inner)))

    def _offer_point(self, point: Vector) -> None:
        point = project(self.problem, point)
        if (upper := upper_bound(self.problem, point)) < self.upper:
            self.point, self.upper = point, upper
