"""Losses of a prediction z = x·w against a label y.

`value` and `slope` run both on NumPy arrays and, on single numbers, inside compiled loops.
A new loss is one class here. The proofs need it to be convex, with an infimum of 0. It either falls
as the margin y·z grows, or depends on z − y alone and is 0 where they are equal.
"""

import math
from abc import ABC, abstractmethod
from types import ModuleType
from typing import TYPE_CHECKING, ClassVar, Literal, Protocol

import numpy as np

from boundbench.compiled.elementary import exp, log1p
from boundbench.problems.inputs import Vector
from boundbench.problems.parts import Part

if TYPE_CHECKING:
    from cvxpy import Expression

LOSSES: dict[str, Loss] = {}


class DataSize(Protocol):
    """What a loss may know of the rows, to bound the gradient of its mean."""

    @property
    def mean_norm(self) -> float: ...
    @property
    def spectral_norm(self) -> float: ...  # ‖X‖/√N
    @property
    def correlation(self) -> float: ...  # ‖Xᵀy‖/N


class Loss(Part, ABC):
    name: ClassVar[str]
    formula: ClassVar[str]  # in Typst's notation, for the report
    classifies: ClassVar[bool]  # whether labels become −1 and +1
    shape: ClassVar[Literal["kinked", "smooth", "quadratic"]]  # kinked: linear except at z = y
    smoothness: ClassVar[float] = math.inf  # the largest second derivative
    effort: ClassVar[float] = 1.0  # the rough cost of a step, by which jobs are ordered

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        LOSSES[cls.name] = cls()

    @abstractmethod
    def value(self, z: Vector, y: Vector) -> Vector: ...

    @abstractmethod
    def slope(self, z: Vector, y: Vector) -> Vector:
        """A subgradient in z."""

    @abstractmethod
    def conjugate(self, slope: Vector, y: Vector) -> Vector:
        """The least c with value(z) ≥ slope·z − c for every z."""

    @abstractmethod
    def expression(self, cp: ModuleType, z: Expression, y: Vector) -> Expression:
        """The value in CVXPY, whose module is `cp`."""

    def curvature(self, z: Vector, y: Vector) -> Vector:
        """The second derivative in z, where there is one."""
        return 0 * z

    def worst_margin(self, share: float) -> float:
        """How wrong the mean margin of a class with this share of the weight can be at an optimum.

        A constant model with a margin of 1 for the other class pays only for this one.
        """
        return 1.0

    # The next three hold for any loss whose slope is at most 1 in size.

    def slope_range(self, y: Vector) -> tuple[Vector | float, Vector | float]:
        """The least and the greatest slope: the domain of the conjugate."""
        return (np.minimum(0, -y), np.maximum(0, -y)) if self.classifies else (-1.0, 1.0)

    def slope_bound(self, reach: Vector, y: Vector) -> Vector | float:
        """A bound on |slope| while |z| ≤ reach."""
        return 1.0

    def gradient_bound(self, data: DataSize, radius: float) -> float:
        """A bound on the gradient of the mean loss while ‖w‖ ≤ radius."""
        return min(data.mean_norm, data.spectral_norm)


class Hinge(Loss):
    name = "hinge"
    formula = "max(0, 1 - y z)"
    classifies = True
    shape = "kinked"

    def value(self, z: Vector, y: Vector) -> Vector:
        return np.maximum(0.0, 1.0 - y * z)

    def slope(self, z: Vector, y: Vector) -> Vector:
        return -y * (y * z < 1.0)

    def conjugate(self, slope: Vector, y: Vector) -> Vector:
        return slope * y

    def expression(self, cp: ModuleType, z: Expression, y: Vector) -> Expression:
        return cp.pos(1 - cp.multiply(y, z))


class SquaredHinge(Loss):
    name = "squared_hinge"
    formula = "max(0, 1 - y z)^2"
    classifies = True
    shape = "smooth"
    smoothness = 2.0

    def value(self, z: Vector, y: Vector) -> Vector:
        return np.maximum(0.0, 1.0 - y * z) ** 2

    def slope(self, z: Vector, y: Vector) -> Vector:
        return -2.0 * y * np.maximum(0.0, 1.0 - y * z)

    def conjugate(self, slope: Vector, y: Vector) -> Vector:
        return slope * y + slope**2 / 4

    def expression(self, cp: ModuleType, z: Expression, y: Vector) -> Expression:
        return cp.square(cp.pos(1 - cp.multiply(y, z)))

    def curvature(self, z: Vector, y: Vector) -> Vector:
        return 2.0 * (y * z < 1.0)

    def slope_range(self, y: Vector) -> tuple[Vector | float, Vector | float]:
        return np.minimum(0, -y * math.inf), np.maximum(0, -y * math.inf)

    def slope_bound(self, reach: Vector, y: Vector) -> Vector | float:
        return 2 * (1 + reach)

    def gradient_bound(self, data: DataSize, radius: float) -> float:
        return 2 * data.spectral_norm * (1 + data.spectral_norm * radius)


class Logistic(Loss):
    name = "logistic"
    formula = "ln(1 + e^(-y z))"
    classifies = True
    shape = "smooth"
    smoothness = 0.25
    effort = 2.0

    def value(self, z: Vector, y: Vector) -> Vector:
        return np.maximum(0.0, -y * z) + log1p(exp(-np.abs(z)))

    def slope(self, z: Vector, y: Vector) -> Vector:
        return -y / (1.0 + exp(y * z))

    def conjugate(self, slope: Vector, y: Vector) -> Vector:
        share = -slope * y
        smaller = np.minimum(share, 1 - share)
        return smaller * np.log(smaller + (smaller == 0)) + (1 - smaller) * np.log1p(-smaller)

    def expression(self, cp: ModuleType, z: Expression, y: Vector) -> Expression:
        return cp.logistic(-cp.multiply(y, z))

    def curvature(self, z: Vector, y: Vector) -> Vector:
        odds = np.exp(-np.abs(z))
        return odds / (1 + odds) ** 2

    def worst_margin(self, share: float) -> float:
        """With a margin of ln(1/share), the other class pays less than `share`."""
        return 1 + math.log1p(1 / share)


class Squared(Loss):
    name = "squared"
    formula = "1/2 (z - y)^2"
    classifies = False
    shape = "quadratic"
    smoothness = 1.0

    def value(self, z: Vector, y: Vector) -> Vector:
        return 0.5 * (z - y) ** 2

    def slope(self, z: Vector, y: Vector) -> Vector:
        return z - y

    def conjugate(self, slope: Vector, y: Vector) -> Vector:
        return slope * y + slope**2 / 2

    def expression(self, cp: ModuleType, z: Expression, y: Vector) -> Expression:
        return cp.square(z - y) / 2

    def curvature(self, z: Vector, y: Vector) -> Vector:
        return 0 * z + 1

    def slope_range(self, y: Vector) -> tuple[Vector | float, Vector | float]:
        return -math.inf, math.inf

    def slope_bound(self, reach: Vector, y: Vector) -> Vector | float:
        return reach + np.abs(y)

    def gradient_bound(self, data: DataSize, radius: float) -> float:
        return data.spectral_norm**2 * radius + data.correlation


class Absolute(Loss):
    name = "absolute"
    formula = "abs(z - y)"
    classifies = False
    shape = "kinked"

    def value(self, z: Vector, y: Vector) -> Vector:
        return np.abs(z - y)

    def slope(self, z: Vector, y: Vector) -> Vector:
        return np.sign(z - y)

    def conjugate(self, slope: Vector, y: Vector) -> Vector:
        return slope * y

    def expression(self, cp: ModuleType, z: Expression, y: Vector) -> Expression:
        return cp.abs(z - y)
