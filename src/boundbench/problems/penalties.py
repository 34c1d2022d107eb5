"""Penalties, each a function of one size: the sum of `term` over the coordinates."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from boundbench.problems.domains import Domain
from boundbench.problems.inputs import Vector
from boundbench.problems.parts import Part


class Penalty(Part, ABC):
    name: ClassVar[str]
    formula: ClassVar[str]  # in Typst's notation, for the report
    radial: ClassVar[bool] = True  # the size is ‖w‖², so the gradient is a multiple of w
    fields = ("lam",)

    def __init__(self, lam: float = 0.0) -> None:
        self.lam = lam

    def value(self, w: Vector) -> Any:
        return self.at(self.term(w).sum())

    def gradient(self, w: Vector) -> Vector:
        return self.slope(w, self.term(w).sum())

    @property
    def smoothness(self) -> float:
        return math.inf

    @property
    def convexity(self) -> float:
        return 0.0

    def term(self, coordinate: Any) -> Any:
        return coordinate * coordinate

    @abstractmethod
    def at(self, size: Any) -> Any:
        """The value, `lam` included."""

    @abstractmethod
    def slope(self, coordinate: Any, size: Any) -> Any:
        """One coordinate of a subgradient."""

    @abstractmethod
    def gradient_bound(self, radius: float, dimension: int) -> float:
        """A bound on the subgradients while ‖w‖ ≤ radius."""

    @abstractmethod
    def conjugate_bound(self, u: Vector, domain: Domain) -> Any:
        """An upper bound on u·w − value(w) over the domain."""

    @abstractmethod
    def expression(self, cp: Any, w: Any) -> Any:
        """The value in CVXPY, whose module is `cp`."""


class NoPenalty(Penalty):
    name = "none"
    formula = ""
    smoothness = 0.0

    def at(self, size: Any) -> Any:
        return 0.0

    def slope(self, coordinate: Any, size: Any) -> Any:
        return 0.0 * coordinate

    def gradient_bound(self, radius: float, dimension: int) -> float:
        return 0.0

    def conjugate_bound(self, u: Vector, domain: Domain) -> Any:
        return domain.support(u)

    def expression(self, cp: Any, w: Any) -> Any:
        return 0


class L2(Penalty):
    name = "l2"
    formula = "lambda norm(w)_2"

    def at(self, size: Any) -> Any:
        return self.lam * np.sqrt(size)

    def slope(self, coordinate: Any, size: Any) -> Any:
        return coordinate * (self.lam / np.sqrt(size) if size > 0 else 0.0)

    def gradient_bound(self, radius: float, dimension: int) -> float:
        return self.lam

    def conjugate_bound(self, u: Vector, domain: Domain) -> Any:
        # Any v with ‖v‖ ≤ lam gives a bound. The best points along the maximiser, which is the
        # projection of u/t for the t at which t·‖projection‖ = lam; on a ball, that is along u.
        norm = np.sqrt(u @ u)
        bound = domain.support(u * (1 - self.lam / norm) if norm > self.lam else 0 * u)
        if domain.order == 2 or (bound == 0 and not domain.flat):
            return bound
        t = self.lam / domain.outer_radius(u.size)
        for factor in 2 ** (32 * 0.5 ** np.arange(58)):  # bisection of ln t
            if t * factor * np.linalg.norm(domain.project(u / (t * factor))) <= self.lam:
                t *= factor
        point = domain.project(u / t)
        return min(bound, domain.support(u - self.gradient(point)))

    def expression(self, cp: Any, w: Any) -> Any:
        return self.lam * cp.norm2(w)


class SquaredL2(Penalty):
    name = "squared_l2"
    formula = "lambda/2 norm(w)_2^2"

    @property
    def smoothness(self) -> float:
        return self.lam

    convexity = smoothness

    def at(self, size: Any) -> Any:
        return 0.5 * self.lam * size

    def slope(self, coordinate: Any, size: Any) -> Any:
        return self.lam * coordinate

    def gradient_bound(self, radius: float, dimension: int) -> float:
        return self.lam * radius

    def conjugate_bound(self, u: Vector, domain: Domain) -> Any:
        # The penalty lies above its tangent at any point, so a wrong projection only loosens this.
        point = domain.project(u / self.lam)
        return min(self.value(point) + domain.support(u - self.lam * point), u @ u / (2 * self.lam))

    def expression(self, cp: Any, w: Any) -> Any:
        return self.lam * cp.sum_squares(w) / 2


class L1(Penalty):
    name = "l1"
    formula = "lambda norm(w)_1"
    radial = False

    def term(self, coordinate: Any) -> Any:
        return np.abs(coordinate)

    def at(self, size: Any) -> Any:
        return self.lam * size

    def slope(self, coordinate: Any, size: Any) -> Any:
        return self.lam * np.sign(coordinate)

    def gradient_bound(self, radius: float, dimension: int) -> float:
        return self.lam * math.sqrt(dimension)

    def conjugate_bound(self, u: Vector, domain: Domain) -> Any:
        # Any v with |v_j| ≤ lam gives a bound; off the simplex the best is the one nearest u.
        return min(domain.support(u - v) for v in (np.clip(u, -self.lam, self.lam), self.lam))

    def expression(self, cp: Any, w: Any) -> Any:
        return self.lam * cp.norm1(w)


PENALTIES: dict[str, type[Penalty]] = {kind.name: kind for kind in (NoPenalty, L2, SquaredL2, L1)}
