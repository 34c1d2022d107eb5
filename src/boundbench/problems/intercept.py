"""A free intercept: the last coordinate, which neither the penalty nor the radius touches."""

import math
from collections.abc import Callable
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from boundbench.problems.constants import Bounds
from boundbench.problems.domains import Domain
from boundbench.problems.inputs import Vector
from boundbench.problems.penalties import Numbers, Penalty

if TYPE_CHECKING:
    from cvxpy import Constraint, Expression

Interval = tuple[float, float]


class SparingIntercept(Penalty):
    """A penalty on all coordinates but the last."""

    fields = ("wrapped",)
    wrapped: Penalty

    def __init__(self, inner: Penalty) -> None:
        like = {key: getattr(inner, key) for key in ("lam", "name", "formula", "radial")}
        vars(self).update(like, wrapped=inner)

    @property
    def inner(self) -> Penalty:
        return self.wrapped

    @property
    def l1_weight(self) -> float:
        return self.wrapped.l1_weight

    @property
    def l2_weight(self) -> float:
        return self.wrapped.l2_weight

    @property
    def compiled(self) -> tuple[Any, ...]:
        return self.Compiled(self.wrapped.compiled)

    def covered(self, dimension: int) -> int:
        return dimension - 1

    def value(self, w: Vector) -> float:
        return self.wrapped.value(w[:-1])

    def gradient(self, w: Vector) -> Vector:
        return np.append(self.wrapped.gradient(w[:-1]), 0.0)

    def split(self) -> tuple[Penalty, Penalty]:
        smooth, rest = self.wrapped.split()
        return SparingIntercept(smooth), SparingIntercept(rest)

    def prox(self, v: Vector, step: float, domain: Domain) -> Vector:
        return np.append(self.wrapped.prox(v[:-1], step, domain.inner), domain.project(v)[-1])

    def commutes_with(self, domain: Domain) -> bool:
        return self.wrapped.commutes_with(domain.inner)

    def term(self, coordinate: Numbers) -> Numbers:
        return self.wrapped.term(coordinate)

    def at(self, size: Numbers) -> Numbers:
        return self.wrapped.at(size)

    def slope(self, coordinate: Numbers, size: float) -> Numbers:
        return self.wrapped.slope(coordinate, size)

    def shrunk(self, coordinate: Numbers, size: float, step: float) -> Numbers:
        return self.wrapped.shrunk(coordinate, size, step)

    def conjugate_bound(self, u: Vector, domain: Domain) -> float:
        last = np.append(np.zeros(u.size - 1), u[-1])
        return self.wrapped.conjugate_bound(u[:-1], domain.inner) + domain.support(last)

    def bounds(self, domain: Domain, dimension: int) -> Bounds:
        """It is flat along the intercept, so by itself it is not strongly convex."""
        return self.wrapped.bounds(domain.inner, dimension - 1)._replace(mu=0.0)

    def expression(self, cp: ModuleType, w: Expression) -> Expression:
        return self.wrapped.expression(cp, w[:-1])


class WithIntercept(Domain):
    """A bounded set for the weights, times an interval that holds the intercept's optimum.

    The interval takes a pass over the data and only solvers need it, so it is found on first use.
    """

    fields = ("wrapped", "low", "high")
    wrapped: Domain
    _find: Callable[[Domain], Interval]

    def __init__(self, inner: Domain, find: Callable[[Domain], Interval]) -> None:
        names = ("radius", "name", "formula", "order", "dual_order")
        vars(self).update({key: getattr(inner, key) for key in names}, wrapped=inner, _find=find)

    @property
    def inner(self) -> Domain:
        return self.wrapped

    @cached_property
    def interval(self) -> Interval:
        return self._find(self.wrapped)

    @property
    def low(self) -> float:
        return self.interval[0]

    @property
    def high(self) -> float:
        return self.interval[1]

    @property
    def compiled(self) -> tuple[Any, ...]:
        return self.Compiled(self.wrapped.compiled, *self.interval)

    def project_in_place(self, w: Vector) -> None:
        self.wrapped.project_in_place(w[:-1])
        w[-1] = np.minimum(np.maximum(w[-1], self.low), self.high)

    def extreme(self, u: Vector) -> Vector:
        return np.append(self.wrapped.extreme(u[:-1]), self.high if u[-1] > 0 else self.low)

    def normal(self, w: Vector) -> Vector:
        if self.low <= w[-1] <= self.high:
            return np.append(self.wrapped.normal(w[:-1]), 0.0)
        return np.append(np.zeros(w.size - 1), np.sign(w[-1] - self.low))

    def inner_radius(self, dimension: int) -> float:
        if self.wrapped.flat:  # it has no volume
            return 0.0
        return min(self.wrapped.inner_radius(dimension - 1), (self.high - self.low) / 2)

    def outer_radius(self, dimension: int) -> float:
        return math.hypot(self.wrapped.outer_radius(dimension - 1), max(self.high, -self.low))

    def diameter(self, dimension: int) -> float:
        return math.hypot(self.wrapped.diameter(dimension - 1), self.high - self.low)

    def reach(self, point: Vector) -> float:
        b = min(max(point[-1], self.low), self.high)
        return math.hypot(self.wrapped.reach(point[:-1]), max(b - self.low, self.high - b))

    def support(self, u: Vector) -> float:
        return self.wrapped.support(u[:-1]) + float(max(u[-1] * self.low, u[-1] * self.high))

    def contains(self, w: Vector, tolerance: float = 1e-9) -> bool:
        slack = tolerance * max(self.high, -self.low)
        within = self.low - slack <= w[-1] <= self.high + slack
        return bool(within) and self.wrapped.contains(w[:-1], tolerance)

    def constraints(self, cp: ModuleType, w: Expression) -> list[Constraint]:
        return [*self.wrapped.constraints(cp, w[:-1]), w[-1] >= self.low, w[-1] <= self.high]

    def __repr__(self) -> str:
        """The interval follows from the data, so a problem's key leaves it out."""
        return f"WithIntercept({self.wrapped!r})"
