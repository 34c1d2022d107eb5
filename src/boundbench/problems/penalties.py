"""Penalties, each a function of one size: the sum of `term` over the coordinates.

`term`, `at`, `slope` and `shrunk` run on NumPy arrays and, on single numbers, in compiled loops.
They apply to the first `covered(dimension)` coordinates.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Real
from types import ModuleType
from typing import TYPE_CHECKING, ClassVar, TypeVar

import numpy as np

from boundbench.errors import InputError, choose, positive
from boundbench.problems.constants import Bounds
from boundbench.problems.domains import Domain
from boundbench.problems.inputs import Vector
from boundbench.problems.parts import Part

if TYPE_CHECKING:
    from cvxpy import Expression

Numbers = TypeVar("Numbers", float, Vector)


@dataclass(frozen=True, repr=False)
class Penalty(Part, ABC):
    name: ClassVar[str]
    formula: ClassVar[str]  # in Typst's notation, for the report
    radial: ClassVar[bool] = True  # the size is ‖w‖², so the gradient is a multiple of w
    fields: ClassVar[tuple[str, ...]] = ("lam",)

    lam: float = 0.0

    @property
    def inner(self) -> Penalty:
        """The penalty as a function of the weights alone, without a free intercept."""
        return self

    @property
    def l1_weight(self) -> float:
        """Its multiple of ‖w‖₁."""
        return 0.0

    @property
    def l2_weight(self) -> float:
        """Its multiple of ½‖w‖₂²."""
        return 0.0

    def covered(self, dimension: int) -> int:
        return dimension

    def value(self, w: Vector) -> float:
        return self.at(float(self.term(w).sum()))

    def gradient(self, w: Vector) -> Vector:
        return self.slope(w, float(self.term(w).sum()))

    def term(self, coordinate: Numbers) -> Numbers:
        return coordinate * coordinate

    def split(self) -> tuple[Penalty, Penalty]:
        """Its smooth part, and the rest. A proximal method treats the two apart."""
        return NoPenalty(), self

    def prox(self, v: Vector, step: float, domain: Domain) -> Vector:
        """The point of the domain that minimises ‖w − v‖²/2 + step·value(w)."""
        return domain.project(self.shrunk(v, float(self.term(v).sum()), step))

    def commutes_with(self, domain: Domain) -> bool:
        """Whether `prox` is just `shrunk` followed by the projection."""
        return True

    def dual_share(self, u: Vector) -> float:
        """The largest share of u, up to 1, at which u·w − value(w) is bounded over all w."""
        return 1.0

    @abstractmethod
    def at(self, size: Numbers) -> Numbers:
        """The value, `lam` included."""

    @abstractmethod
    def slope(self, coordinate: Numbers, size: float) -> Numbers:
        """One coordinate of a subgradient."""

    @abstractmethod
    def shrunk(self, coordinate: Numbers, size: float, step: float) -> Numbers:
        """One coordinate of the prox, where there is no constraint."""

    @abstractmethod
    def conjugate_bound(self, u: Vector, domain: Domain) -> float:
        """An upper bound on u·w − value(w) over the domain."""

    @abstractmethod
    def bounds(self, domain: Domain, dimension: int) -> Bounds:
        """Its share of the constants."""

    @abstractmethod
    def expression(self, cp: ModuleType, w: Expression) -> Expression:
        """The value in CVXPY, whose module is `cp`."""


class NoPenalty(Penalty):
    name = "none"
    formula = ""

    def at(self, size: Numbers) -> Numbers:
        return 0.0  # type: ignore[return-value]  # a constant costs a kernel nothing

    def slope(self, coordinate: Numbers, size: float) -> Numbers:
        return 0.0 * coordinate

    def shrunk(self, coordinate: Numbers, size: float, step: float) -> Numbers:
        return coordinate

    def dual_share(self, u: Vector) -> float:
        return float(not u.any())

    def conjugate_bound(self, u: Vector, domain: Domain) -> float:
        return domain.support(u)

    def bounds(self, domain: Domain, dimension: int) -> Bounds:
        return Bounds(0.0, 0.0)

    def expression(self, cp: ModuleType, w: Expression) -> Expression:
        return cp.Constant(0)


class L2(Penalty):
    name = "l2"
    formula = "lambda norm(w)_2"

    def at(self, size: Numbers) -> Numbers:
        return self.lam * np.sqrt(size)

    def slope(self, coordinate: Numbers, size: float) -> Numbers:
        return coordinate * (self.lam / np.sqrt(size) if size > 0 else 0.0)

    def shrunk(self, coordinate: Numbers, size: float, step: float) -> Numbers:
        norm = np.sqrt(size)
        return coordinate * (1 - step * self.lam / norm if norm > step * self.lam else 0.0)

    def commutes_with(self, domain: Domain) -> bool:
        return domain.order == 2

    def prox(self, v: Vector, step: float, domain: Domain) -> Vector:
        if self.commutes_with(domain):
            return super().prox(v, step, domain)
        return _balanced(v, 1.0, step * self.lam, domain)

    def dual_share(self, u: Vector) -> float:
        return self.lam / max(float(np.linalg.norm(u)), self.lam)

    def conjugate_bound(self, u: Vector, domain: Domain) -> float:
        # Any v with ‖v‖ ≤ lam gives a bound. The best points along the maximiser.
        bound = domain.support(self.shrunk(u, float(u @ u), 1.0))
        if domain.order == 2 or (bound == 0 and not domain.flat):
            return bound
        return min(bound, domain.support(u - self.gradient(_balanced(u, 0.0, self.lam, domain))))

    def bounds(self, domain: Domain, dimension: int) -> Bounds:
        return Bounds(self.lam, math.inf)

    def expression(self, cp: ModuleType, w: Expression) -> Expression:
        return self.lam * cp.norm2(w)


def _balanced(u: Vector, ridge: float, lam: float, domain: Domain) -> Vector:
    """The point of the domain that maximises u·w − ridge·‖w‖²/2 − lam·‖w‖.

    It is the projection of u/(ridge + t) for the t at which t·‖projection‖ = lam.
    """
    t = lam / domain.outer_radius(u.size)
    for factor in 2 ** (32 * 0.5 ** np.arange(58)):  # bisection of ln t
        if t * factor * np.linalg.norm(domain.project(u / (ridge + t * factor))) <= lam:
            t *= factor
    return domain.project(u / (ridge + t))


class SquaredL2(Penalty):
    name = "squared_l2"
    formula = "lambda/2 norm(w)_2^2"

    @property
    def l2_weight(self) -> float:
        return self.lam

    def split(self) -> tuple[Penalty, Penalty]:
        return self, NoPenalty()

    def at(self, size: Numbers) -> Numbers:
        return 0.5 * self.lam * size

    def slope(self, coordinate: Numbers, size: float) -> Numbers:
        return self.lam * coordinate

    def shrunk(self, coordinate: Numbers, size: float, step: float) -> Numbers:
        return coordinate / (1 + step * self.lam)

    def conjugate_bound(self, u: Vector, domain: Domain) -> float:
        # The penalty lies above its tangent at any point, so a wrong projection only loosens this.
        point = domain.project(u / self.lam)
        confined = self.value(point) + domain.support(u - self.lam * point)
        return min(confined, float(u @ u) / (2 * self.lam))

    def bounds(self, domain: Domain, dimension: int) -> Bounds:
        return Bounds(self.lam * domain.outer_radius(dimension), self.lam, self.lam)

    def expression(self, cp: ModuleType, w: Expression) -> Expression:
        return self.lam * cp.sum_squares(w) / 2


class L1(Penalty):
    name = "l1"
    formula = "lambda norm(w)_1"
    radial = False

    @property
    def l1_weight(self) -> float:
        return self.lam

    def term(self, coordinate: Numbers) -> Numbers:
        return np.abs(coordinate)

    def at(self, size: Numbers) -> Numbers:
        return self.lam * size

    def slope(self, coordinate: Numbers, size: float) -> Numbers:
        return self.lam * np.sign(coordinate)

    def shrunk(self, coordinate: Numbers, size: float, step: float) -> Numbers:
        return coordinate - np.minimum(np.maximum(coordinate, -step * self.lam), step * self.lam)

    def commutes_with(self, domain: Domain) -> bool:
        return not domain.flat

    def prox(self, v: Vector, step: float, domain: Domain) -> Vector:
        # On the simplex the ℓ₁ norm is constant.
        return domain.project(v) if domain.flat else super().prox(v, step, domain)

    def dual_share(self, u: Vector) -> float:
        return self.lam / max(float(np.abs(u).max()), self.lam)

    def conjugate_bound(self, u: Vector, domain: Domain) -> float:
        # Any v with |v_j| ≤ lam gives a bound; off the simplex the best is the one nearest u.
        nearest = np.clip(u, -self.lam, self.lam)
        return min(domain.support(u - nearest), domain.support(u - self.lam))

    def bounds(self, domain: Domain, dimension: int) -> Bounds:
        return Bounds(self.lam * math.sqrt(dimension), math.inf)

    def expression(self, cp: ModuleType, w: Expression) -> Expression:
        return self.lam * cp.norm1(w)


@dataclass(frozen=True, repr=False)
class ElasticNet(Penalty):
    name = "elastic_net"
    formula = "lambda (r norm(w)_1 + (1 - r)/2 norm(w)_2^2)"
    radial = False
    fields = ("lam", "l1_ratio")

    l1_ratio: float = 0.5  # strictly between 0 and 1

    @property
    def l1_weight(self) -> float:
        return self.lam * self.l1_ratio

    @property
    def l2_weight(self) -> float:
        return self.lam * (1 - self.l1_ratio)

    def split(self) -> tuple[Penalty, Penalty]:
        return SquaredL2(self.l2_weight), L1(self.l1_weight)

    def term(self, coordinate: Numbers) -> Numbers:
        return self.l1_ratio * np.abs(coordinate) + (1 - self.l1_ratio) / 2 * coordinate**2

    def at(self, size: Numbers) -> Numbers:
        return self.lam * size

    def slope(self, coordinate: Numbers, size: float) -> Numbers:
        return self.lam * (self.l1_ratio * np.sign(coordinate) + (1 - self.l1_ratio) * coordinate)

    def shrunk(self, coordinate: Numbers, size: float, step: float) -> Numbers:
        threshold = step * self.lam * self.l1_ratio
        soft = coordinate - np.minimum(np.maximum(coordinate, -threshold), threshold)
        return soft / (1 + step * self.lam * (1 - self.l1_ratio))

    def commutes_with(self, domain: Domain) -> bool:
        return not domain.flat

    def prox(self, v: Vector, step: float, domain: Domain) -> Vector:
        if domain.flat:  # there the ℓ₁ norm is constant
            return self.split()[0].prox(v, step, domain)
        return super().prox(v, step, domain)

    def conjugate_bound(self, u: Vector, domain: Domain) -> float:
        # The ℓ₁ part takes a share of u as in `L1`, and the smooth part takes the rest.
        share = self.l1_weight if domain.flat else np.clip(u, -self.l1_weight, self.l1_weight)
        return self.split()[0].conjugate_bound(u - share, domain)

    def bounds(self, domain: Domain, dimension: int) -> Bounds:
        smooth, rest = (part.bounds(domain, dimension) for part in self.split())
        return Bounds(smooth.G + rest.G, math.inf, smooth.mu)

    def expression(self, cp: ModuleType, w: Expression) -> Expression:
        smooth, rest = self.split()
        return smooth.expression(cp, w) + rest.expression(cp, w)


PENALTIES: dict[str, type[Penalty]] = {
    kind.name: kind for kind in (NoPenalty, L2, SquaredL2, L1, ElasticNet)
}


def make_penalty(
    penalty: str | Penalty, lam: float | None, l1_ratio: float | None = None
) -> Penalty:
    """From the words of a study file or of `Problem`."""
    if isinstance(penalty, Penalty):
        return penalty
    kind = choose("penalty", penalty, PENALTIES)
    if kind is NoPenalty and lam:
        raise InputError("lam has no effect without a penalty; add `penalty: l2` or remove lam")
    if kind is not NoPenalty and lam is None:
        raise InputError(f"penalty {penalty} needs its weight; add `lam: 0.01`, for example")
    if l1_ratio is not None:
        if kind is not ElasticNet:
            raise InputError("l1_ratio applies only to `penalty: elastic_net`; remove it")
        if isinstance(l1_ratio, bool) or not (isinstance(l1_ratio, Real) and 0 <= l1_ratio <= 1):
            raise InputError(f"l1_ratio must be a number from 0 to 1, not {l1_ratio!r}")
    if not lam:
        return NoPenalty()
    lam = positive("lam", lam)
    if l1_ratio is None:
        return kind(lam)
    if l1_ratio in (0, 1):
        return L1(lam) if l1_ratio else SquaredL2(lam)
    return ElasticNet(lam, float(l1_ratio))
