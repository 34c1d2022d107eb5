"""The convex sets that runs are confined to. Projections also run inside compiled loops."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from boundbench.errors import InputError
from boundbench.problems.inputs import Vector
from boundbench.problems.parts import Part

if TYPE_CHECKING:
    from cvxpy import Constraint, Expression


@dataclass(frozen=True, repr=False)
class Domain(Part, ABC):
    name: ClassVar[str]
    formula: ClassVar[str]  # in Typst's notation, for the report
    order: ClassVar[float]  # of the norm that the radius limits
    dual_order: ClassVar[float]  # |x·w| ≤ radius · this norm of x
    flat: ClassVar[bool] = False  # whether the coordinates have a fixed sum
    bounded: ClassVar[bool] = True
    compiles: ClassVar[bool] = True  # whether the compiled loop can project onto it
    fields: ClassVar[tuple[str, ...]] = ("radius",)

    radius: float

    @property
    def inner(self) -> Domain:
        """The set of the weights alone, without a free intercept."""
        return self

    def project(self, w: ArrayLike) -> Vector:
        """The nearest point of the set."""
        point = np.array(w, dtype=np.float64)
        if point.ndim != 1:
            raise InputError(f"a point is a vector, not an array of shape {point.shape}")
        self._projector(point)
        return point

    @cached_property
    def _projector(self) -> Callable[[Vector], None]:
        """Plugins project at every step, so the kernel is looked up and typed only once."""
        from boundbench.problems.kernels import projector

        return projector(self.compiled)

    def __getstate__(self) -> dict[str, object]:
        """Compiled code cannot be pickled."""
        return {key: value for key, value in vars(self).items() if key != "_projector"}

    @abstractmethod
    def project_in_place(self, w: Vector) -> None:
        """Project w in place."""

    @abstractmethod
    def extreme(self, u: Vector) -> Vector:
        """A point of the set at which u·w is greatest."""

    @abstractmethod
    def normal(self, w: Vector) -> Vector:
        """For w outside the set, a direction in which w lies beyond all of the set."""

    @abstractmethod
    def inner_radius(self, dimension: int) -> float:
        """Of the largest ball within the set (within its plane, if it is flat)."""

    def outer_radius(self, dimension: int) -> float:
        """The greatest ‖w‖₂ in the set."""
        return self.radius

    def diameter(self, dimension: int) -> float:
        return 2 * self.outer_radius(dimension)

    def reach(self, point: Vector) -> float:
        """A bound on the distance from the projection of `point` to any point of the set."""
        farthest = self.outer_radius(point.size) + float(np.linalg.norm(point))
        return min(self.diameter(point.size), farthest)

    def support(self, u: Vector) -> float:
        """The greatest u·w in the set."""
        return self.radius * float(np.linalg.norm(u, self.dual_order))

    def contains(self, w: Vector, tolerance: float = 1e-9) -> bool:
        norm = math.sqrt(w @ w) if self.order == 2 else np.linalg.norm(w, self.order)
        return bool(norm <= self.radius * (1 + tolerance))

    def constraints(self, cp: ModuleType, w: Expression) -> list[Constraint]:
        """The set in CVXPY, whose module is `cp`."""
        return [cp.norm(w, self.order) <= self.radius]


class Ball(Domain):
    name = "ball"
    formula = "norm(w)_2 <= rho"
    order = dual_order = 2

    def shrink(self, squared_norm: float) -> float:
        """The factor by which projection multiplies a point."""
        return self.radius / math.sqrt(squared_norm) if squared_norm > self.radius**2 else 1.0

    def project_in_place(self, w: Vector) -> None:
        squared_norm = 0.0
        for j in range(w.size):
            squared_norm += w[j] * w[j]
        factor = self.shrink(squared_norm)
        for j in range(w.size):
            w[j] *= factor

    def extreme(self, u: Vector) -> Vector:
        return u * (self.radius / (float(np.linalg.norm(u)) or 1))

    def normal(self, w: Vector) -> Vector:
        return w

    def inner_radius(self, dimension: int) -> float:
        return self.radius


@dataclass(frozen=True, repr=False)
class Everywhere(Ball):
    """No constraint. Compiled loops take it as a ball of infinite radius."""

    name = "none"
    formula = "w in RR^d"
    bounded = False
    fields = ()

    radius: float = math.inf

    @property
    def compiled(self) -> tuple[float, ...]:
        return Ball(math.inf).compiled

    def project(self, w: ArrayLike) -> Vector:
        return np.array(w, dtype=np.float64)

    def extreme(self, u: Vector) -> Vector:
        raise InputError("a linear function has no extreme point with `domain: none`")

    def support(self, u: Vector) -> float:
        return math.inf if u.any() else 0.0

    def contains(self, w: Vector, tolerance: float = 1e-9) -> bool:
        return bool(np.isfinite(w).all())

    def constraints(self, cp: ModuleType, w: Expression) -> list[Constraint]:
        return []


class Box(Domain):
    name = "box"
    formula = "norm(w)_oo <= rho"
    order, dual_order = math.inf, 1

    def project_in_place(self, w: Vector) -> None:
        for j in range(w.size):
            w[j] = np.minimum(np.maximum(w[j], -self.radius), self.radius)

    def extreme(self, u: Vector) -> Vector:
        return self.radius * np.sign(u)

    def normal(self, w: Vector) -> Vector:
        return w * (np.arange(w.size) == np.argmax(np.abs(w)))

    def inner_radius(self, dimension: int) -> float:
        return self.radius

    def outer_radius(self, dimension: int) -> float:
        return self.radius * math.sqrt(dimension)


class L1Ball(Domain):
    name = "l1_ball"
    formula = "norm(w)_1 <= rho"
    order, dual_order = 1, math.inf

    def height(self, coordinate: float) -> float:
        return abs(coordinate)

    def threshold(self, w: Vector) -> tuple[float, float]:
        """Michelot's iteration for the threshold θ with Σ max(height − θ, 0) = radius.

        It returns θ as top − depth, where top is the greatest height. Measuring from the top
        keeps the digits of points that lie far from the set.
        """
        top = -math.inf
        for j in range(w.size):
            top = max(top, self.height(w[j]))
        depth, above = self.radius, w.size + 1
        while True:
            total, count = self.radius, 0
            for j in range(w.size):
                drop = top - self.height(w[j])
                total += drop if drop < depth else 0.0
                count += drop < depth
            if not 0 < count < above:
                return top, depth
            depth, above = total / count, count

    def project_in_place(self, w: Vector) -> None:
        norm = 0.0
        for j in range(w.size):
            norm += abs(w[j])
        if norm > self.radius:
            top, depth = self.threshold(w)
            for j in range(w.size):
                w[j] = math.copysign(np.maximum(depth - (top - abs(w[j])), 0.0), w[j])

    def extreme(self, u: Vector) -> Vector:
        best = np.argmax(np.abs(u))
        return self.radius * np.sign(u[best]) * (np.arange(u.size) == best)

    def normal(self, w: Vector) -> Vector:
        return np.sign(w)

    def inner_radius(self, dimension: int) -> float:
        return self.radius / math.sqrt(dimension)


class Simplex(L1Ball):
    """The positive face of the ℓ₁ ball."""

    name = "simplex"
    formula = "w >= 0, sum_j w_j = rho"
    flat = True

    def height(self, coordinate: float) -> float:
        return coordinate

    def project_in_place(self, w: Vector) -> None:
        top, depth = self.threshold(w)
        for j in range(w.size):
            w[j] = np.maximum(depth - (top - w[j]), 0.0)

    def extreme(self, u: Vector) -> Vector:
        return self.radius * (np.arange(u.size) == np.argmax(u)).astype(np.float64)

    def normal(self, w: Vector) -> Vector:
        """For w in the simplex's plane."""
        return -(np.arange(w.size) == np.argmin(w)).astype(np.float64)

    def inner_radius(self, dimension: int) -> float:
        return self.radius / math.sqrt(max(dimension * (dimension - 1), 1))

    def diameter(self, dimension: int) -> float:
        return math.sqrt(2) * self.radius

    def support(self, u: Vector) -> float:
        return self.radius * float(u.max())

    def contains(self, w: Vector, tolerance: float = 1e-9) -> bool:
        slack = tolerance * self.radius
        return bool(w.min() >= -slack and abs(w.sum() - self.radius) <= slack)

    def constraints(self, cp: ModuleType, w: Expression) -> list[Constraint]:
        return [w >= 0, cp.sum(w) == self.radius]


BOUNDED: dict[str, type[Domain]] = {kind.name: kind for kind in (Ball, Box, L1Ball, Simplex)}
DOMAINS = BOUNDED | {Everywhere.name: Everywhere}
