"""The best bracket so far. Methods only propose points; the dual bound alone judges them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from boundbench.problems.inputs import Vector
from boundbench.problems.problem import Problem
from boundbench.reference.bracket import data_of, lower_bound, upper_bound

SETTLED = 1e-8  # the relative width at which no further method is tried
_PROMISING = 1e-7  # iterates that admit to a wider gap are not worth two passes over the data
_PATIENCE = 6  # promising iterates in a row that bring nothing
_EXACT = 1e-14
_ZERO = 1e-15  # of the value at the start


class Iterate(NamedTuple):
    point: Vector
    dual: Vector
    gap: float = 0.0  # the method's own guess, relative to the value
    inner: str = ""  # what solved the reduced problem, if this comes from one


class Best:
    def __init__(self, problem: Problem) -> None:
        self.problem, data = problem, data_of(problem)
        self.point = problem.start
        self.dual = data.loss.slope(data.X @ self.point, data.y)
        self.lower = lower_bound(problem, self.dual)
        self.upper = self._start_value = upper_bound(problem, self.point)
        self.method = "the start"

    @property
    def width(self) -> float:
        """Relative to f*, unless that is 0."""
        if self.upper <= _ZERO * self._start_value:
            return 0.0
        return 1 - self.lower / self.upper

    def follow(self, method: str, iterates: Iterable[Iterate]) -> None:
        """Take iterates until the bracket is closed, or is settled and no longer closing fast."""
        unjudged, idle = None, 0
        for iterate in iterates:
            unjudged = iterate
            if iterate.gap <= _PROMISING:
                before, unjudged = self.width, None
                self._offer(method, iterate)
                if self.width <= _EXACT or before / 50 < self.width <= SETTLED / 5:
                    return
                if (idle := 0 if self.width < 0.99 * before else idle + 1) > _PATIENCE:
                    break
        if unjudged is not None:
            self._offer(method, unjudged)
        if self.width > SETTLED / 5:
            # The dual bound charges the whole radius for any excess of u over lam, which shrinking
            # removes. Stretching the point clears rows that are just inside their margin.
            point, dual = self.point, self.dual
            for share in np.logspace(-14, -2, 7):
                self._offer(self.method, Iterate(point * (1 + share), dual * (1 - share)))

    def _offer(self, method: str, iterate: Iterate) -> None:
        point, before = self.problem.project(iterate.point), self.upper - self.lower
        if (upper := upper_bound(self.problem, point)) < self.upper:
            self.point, self.upper = point, upper
        if self.lower < (lower := lower_bound(self.problem, iterate.dual)) < math.inf:
            data = data_of(self.problem)
            self.dual, self.lower = np.clip(iterate.dual, *data.loss.slope_range(data.y)), lower
        if self.upper - self.lower < 0.9 * before:
            self.method = ", ".join(filter(None, (method, iterate.inner)))
