"""Convex functions that are built around a known minimum, with constants that follow from it."""

import math
from abc import abstractmethod
from bisect import bisect
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from boundbench.errors import InputError
from boundbench.problems.constants import Bounds
from boundbench.problems.domains import Domain
from boundbench.problems.formulas import EPSILON
from boundbench.problems.inputs import Matrix, Vector
from boundbench.problems.penalties import Penalty
from boundbench.problems.solved import Solved, Tangent


class Centred(Solved):
    """h(z) + mu·‖z‖²/2 + tilt·z, where z = w − centre, and h is convex with h ≥ h(0) = 0.

    The centre is the optimum wherever the domain or the penalty balances the tilt there.
    """

    def __init__(self, centre: ArrayLike, mu: float, tilt: ArrayLike) -> None:
        self.centre, self.mu = np.array(centre, dtype=np.float64), float(mu)
        self.tilt: Vector = np.full(self.centre.shape, tilt, dtype=np.float64)
        self.dimension = self.centre.size
        self._tilted = bool(self.tilt.any())
        require(self.mu >= 0, "mu is negative")

    @abstractmethod
    def height(self, z: Vector) -> float:
        """h(z)."""

    @abstractmethod
    def slope(self, z: Vector) -> Vector:
        """A subgradient of h, in a new array."""

    @abstractmethod
    def steepest(self, domain: Domain, offset: Vector) -> float:
        """A bound on ‖slope + offset‖ over the domain."""

    @property
    @abstractmethod
    def smoothness(self) -> float:
        """Of h."""

    def value(self, w: Vector, share: float = 1.0) -> float:
        """With h counted `share` times."""
        z = w - self.centre
        return share * self.height(z) + float((self.mu / 2 * z + self.tilt) @ z)

    def gradient(self, w: Vector, share: float = 1.0) -> Vector:
        z = w - self.centre
        gradient = self.slope(z) if share == 1 else share * self.slope(z)
        if self.mu:
            gradient += self.mu * z
        return gradient + self.tilt if self._tilted else gradient

    def bounds(self, domain: Domain) -> Bounds:
        G = self.steepest(domain, self.tilt - self.mu * self.centre)
        G += self.mu * domain.outer_radius(self.dimension) if self.mu else 0.0
        return Bounds(G, self.smoothness + self.mu, self.mu)

    def tangent(self, domain: Domain) -> Tangent:
        return Tangent(self.centre, 0.0, self.tilt)

    def reach(self, start: Vector, penalty: Penalty, domain: Domain) -> float | None:
        """The distance to the centre, so that R/D can be small; but not from the centre itself."""
        distance, size = (float(np.linalg.norm(v)) for v in (start - self.centre, self.centre))
        there = float(self.tilt @ self.centre) + penalty.value(self.centre)
        least = -penalty.conjugate_bound(-self.tilt, domain) if self._tilted else 0.0
        rounding = 8 * self.dimension * EPSILON
        optimal = there - least <= rounding * size * float(np.linalg.norm(self.tilt))
        if optimal and domain.contains(self.centre, rounding) and distance > 1e-4 * size:
            return distance * (1 + rounding)
        return None


class Ridge(Centred):
    """h is piecewise quadratic along one direction, and constant across it.

    Row 0 of each table is for the side that `direction` points to, and row 1 for the other. A
    side starts with its slope in `kinks`, has each curvature up to the distance in `ends`, and is
    straight after the last.
    """

    fields = ("centre", "mu", "tilt", "direction", "kinks", "ends", "curvatures")
    formula = "h(u dot (w - c)) + mu/2 norm(w - c)^2 + s dot (w - c)"

    def __init__(
        self,
        centre: ArrayLike,
        mu: float,
        tilt: ArrayLike,
        direction: ArrayLike,
        kinks: ArrayLike,
        ends: ArrayLike,
        curvatures: ArrayLike,
    ) -> None:
        super().__init__(centre, mu, tilt)
        self.direction, self.kinks, self.ends, self.curvatures = (
            np.array(part, dtype=np.float64) for part in (direction, kinks, ends, curvatures)
        )
        self._sides = [
            _Side(*side)
            for side in zip(
                self.kinks.tolist(), self.ends.tolist(), self.curvatures.tolist(), strict=True
            )
        ]

    def height(self, z: Vector) -> float:
        along = float(self.direction @ z)
        return self._sides[along < 0].height(abs(along))

    def slope(self, z: Vector) -> Vector:
        return self._derivative(float(self.direction.dot(z))) * self.direction

    def steepest(self, domain: Domain, offset: Vector) -> float:
        u, middle = self.direction, float(self.direction @ self.centre)
        ends = domain.support(u) - middle, -domain.support(-u) - middle
        # Widened, since a point may lie outside the domain by rounding, and a kink on its edge.
        slack = 1e-9 * (ends[0] - ends[1])
        slopes = self._derivative(ends[0] + slack), self._derivative(ends[1] - slack)
        return max(float(np.linalg.norm(slope * u + offset)) for slope in slopes)

    @property
    def smoothness(self) -> float:
        curvature = float(self.curvatures.max(initial=0) * (self.direction @ self.direction))
        return math.inf if self.kinks.any() else curvature

    def _derivative(self, along: float) -> float:
        return self._sides[0].slope(along) if along >= 0 else -self._sides[1].slope(-along)


class _Side:
    """Half of a ridge. Plain floats are several times as fast as arrays of one number."""

    def __init__(self, kink: float, ends: list[float], curvatures: list[float]) -> None:
        self.ends, self.pieces = ends, []
        start, height, slope = 0.0, 0.0, kink
        for end, curvature in zip(ends, curvatures, strict=True):
            require(end >= start and curvature >= 0, "its pieces are not convex")
            self.pieces.append((start, height, slope, curvature))
            height += (end - start) * (slope + curvature * (end - start) / 2)
            start, slope = end, slope + curvature * (end - start)
        require(kink >= 0, "its kink is not convex")
        self.pieces.append((start, height, slope, 0.0))

    def height(self, distance: float) -> float:
        start, height, slope, curvature = self.pieces[bisect(self.ends, distance)]
        return height + (distance - start) * (slope + curvature * (distance - start) / 2)

    def slope(self, distance: float) -> float:
        start, _, slope, curvature = self.pieces[bisect(self.ends, distance)]
        return slope + curvature * (distance - start) if curvature else slope


class Planes(Centred):
    """h is the greatest of 0 and the planes slopes[k]·z − drops[k]."""

    fields = ("centre", "mu", "tilt", "slopes", "drops")
    formula = "max(0, max_k a_k dot (w - c) - b_k) + mu/2 norm(w - c)^2 + s dot (w - c)"
    smoothness = math.inf

    def __init__(
        self, centre: ArrayLike, mu: float, tilt: ArrayLike, slopes: Matrix, drops: ArrayLike
    ) -> None:
        super().__init__(centre, mu, tilt)
        self.slopes, self.drops = np.asarray(slopes, np.float64), np.asarray(drops, np.float64)
        require(bool((self.drops >= 0).all()), "a plane passes above its centre")

    def height(self, z: Vector) -> float:
        return max(float((self.slopes @ z - self.drops).max()), 0.0)

    def slope(self, z: Vector) -> Vector:
        heights = self.slopes @ z - self.drops
        top = heights.argmax()
        return self.slopes[top].copy() if heights[top] >= 0 else np.zeros_like(z)

    def steepest(self, domain: Domain, offset: Vector) -> float:
        longest = np.linalg.norm(self.slopes + offset, axis=1).max()
        return max(float(longest), float(np.linalg.norm(offset)))


class Bowl(Centred):
    """h is the quadratic ‖factor·z‖²/2."""

    fields = ("centre", "mu", "tilt", "factor")
    formula = "1/2 norm(B (w - c))^2 + mu/2 norm(w - c)^2 + s dot (w - c)"

    def __init__(self, centre: ArrayLike, mu: float, tilt: ArrayLike, factor: Matrix) -> None:
        super().__init__(centre, mu, tilt)
        self.factor = np.asarray(factor, np.float64)

    def height(self, z: Vector) -> float:
        image = self.factor @ z
        return float(image @ image) / 2

    def slope(self, z: Vector) -> Vector:
        return self.factor @ z @ self.factor

    def steepest(self, domain: Domain, offset: Vector) -> float:
        at_zero = float(np.linalg.norm(self.slope(-self.centre) + offset))
        return at_zero + self.smoothness * domain.outer_radius(self.dimension)

    @cached_property
    def smoothness(self) -> float:
        greatest = np.linalg.eigvalsh(self.factor @ self.factor.T)[-1]
        return float(greatest * (1 + 8 * self.dimension * EPSILON))


def require(condition: bool, fault: str) -> None:
    """A stored problem may have been altered, and all that is proved of it rests on these."""
    if not condition:
        raise InputError(f"this is not a convex problem with a known optimum: {fault}")
