"""Functions made of planes, which can pass through any answers that a convex function can give.

Each belongs to its class whatever its planes are. A stated constant is used only if it is true.
"""

import math
from types import ModuleType
from typing import TYPE_CHECKING, NoReturn

import numpy as np

from boundbench.errors import InputError
from boundbench.problems.constants import Bounds
from boundbench.problems.domains import Domain
from boundbench.problems.hull import Hull, best_mixture, described
from boundbench.problems.inputs import Vector
from boundbench.problems.objective import Objective
from boundbench.problems.penalties import NoPenalty, Penalty
from boundbench.problems.rounding import ROUNDOFF
from boundbench.problems.solved import Solved, Tangent

if TYPE_CHECKING:
    from cvxpy import Expression


class Interpolant(Solved):
    """The Moreau envelope of the greatest of some planes, plus mu·‖w‖²/2. Its optimum is 0."""

    formula = 'op("env")_(L - mu) max_i (b_i + s_i dot w) + mu/2 norm(w)_2^2'
    fields = ("slopes", "heights", "L", "mu", "G", "R")

    def __init__(
        self, slopes: Vector, heights: Vector, L: float, mu: float, G: float, R: float
    ) -> None:
        if not 0 <= mu < L:
            raise ValueError(f"mu = {mu} must be from 0 and below L = {L}")
        self.slopes, self.heights, self.dimension = slopes, heights, slopes.shape[1]
        self.L, self.mu, self.G, self.R = L, mu, G, R

    def value(self, w: Vector) -> float:
        height, slope = self._plane(w)
        return float(height + slope @ w + self.mu / 2 * (w @ w))

    def gradient(self, w: Vector) -> Vector:
        return self._plane(w)[1] + self.mu * w

    def tangent(self, domain: Domain) -> Tangent:
        origin = np.zeros(self.dimension)
        return Tangent(origin, *self._plane(origin))

    def bounds(self, domain: Domain) -> Bounds:
        at_origin = float(np.linalg.norm(self.tangent(domain).slope))
        by_smoothness = at_origin + self.L * domain.outer_radius(self.dimension)
        proved = min(_steepest(self.slopes, self.mu, domain), by_smoothness)
        return Bounds(max(self.G, proved), self.L, self.mu)

    def reach(self, start: Vector, penalty: Penalty, domain: Domain) -> float | None:
        origin, _, slope = self.tangent(domain)
        gap = penalty.conjugate_bound(-slope, domain) + penalty.value(origin) if slope.any() else 0
        rounding = 8 * self.dimension * ROUNDOFF * float(np.linalg.norm(slope)) * self.R
        if gap <= rounding and domain.contains(origin, 0):
            return max(self.R, float(np.linalg.norm(start)))
        return None

    def _plane(self, w: Vector) -> tuple[float, Vector]:
        """The height at 0 and the slope of the envelope's tangent at w."""
        gains, curvature = self.heights + self.slopes @ w, self.L - self.mu
        if math.isinf(curvature):
            top = np.argmax(gains)
            return float(self.heights[top]), self.slopes[top].copy()
        weights = best_mixture(self.slopes, curvature * gains)
        slope = weights @ self.slopes
        return float(weights @ self.heights - slope @ slope / (2 * curvature)), slope


class Rounds(Solved):
    """A stream whose loss in round t is slopes[t]·w + mu·‖w‖²/2."""

    formula = "1/T sum_t s_t dot w + mu/2 norm(w)_2^2"
    fields = ("slopes", "L", "mu", "G")

    def __init__(self, slopes: Vector, L: float, mu: float, G: float) -> None:
        if not 0 <= mu <= L:
            raise ValueError(f"mu = {mu} must be from 0 to L = {L}")
        self.slopes, (self.size, self.dimension) = slopes, slopes.shape
        self.L, self.mu, self.G, self._mean = L, mu, G, slopes.mean(axis=0)

    def value(self, w: Vector) -> float:
        return float(self._mean @ w + self.mu / 2 * (w @ w))

    def gradient(self, w: Vector) -> Vector:
        return self._mean + self.mu * w

    def sample_gradient(self, w: Vector, rng: np.random.Generator) -> Vector:
        return self.row(int(rng.integers(self.size))).gradient(w)

    def tangent(self, domain: Domain) -> Tangent:
        point = domain.project(-self._mean / self.mu) if self.mu else domain.extreme(-self._mean)
        return Tangent(point, self.value(point), self.gradient(point))

    def bounds(self, domain: Domain) -> Bounds:
        G = max(self.G, _steepest(self.slopes, self.mu, domain))
        return Bounds(G, self.L, self.mu, G)

    def reach(self, start: Vector, penalty: Penalty, domain: Domain) -> float | None:
        return domain.diameter(self.dimension) if domain.bounded else None

    def row(self, index: int) -> Objective:
        return Rounds(self.slopes[[index]], self.L, self.mu, self.G)

    def played(self, rounds: int) -> Objective:
        if rounds % self.size == 0:
            return self
        counts = rounds // self.size + (np.arange(self.size) < rounds % self.size)
        return Rounds((counts @ self.slopes / rounds)[None], self.L, self.mu, self.G)


def _steepest(slopes: Vector, mu: float, domain: Domain) -> float:
    """The greatest ‖s + mu·w‖ for a mean s of the slopes and a point w of the domain."""
    if isinstance(domain, Hull):
        return float(max(np.linalg.norm(slopes + mu * p, axis=1).max() for p in domain.points))
    ridge = mu * domain.outer_radius(slopes.shape[1]) if mu else 0.0
    return float(np.linalg.norm(slopes, axis=1).max() + ridge)


class MaxAffine(Penalty):
    """The greatest of some planes: the term of a composite problem that has a prox."""

    name = "max_affine"
    formula = "max_i (c_i + t_i dot w)"
    radial = False
    fields = ("slopes", "heights")

    slopes: Vector
    heights: Vector

    def __init__(self, slopes: Vector, heights: Vector) -> None:
        vars(self).update(slopes=slopes, heights=heights, lam=1.0)

    def value(self, w: Vector) -> float:
        return float((self.heights + self.slopes @ w).max())

    def gradient(self, w: Vector) -> Vector:
        return self.slopes[np.argmax(self.heights + self.slopes @ w)].copy()

    def split(self) -> tuple[Penalty, Penalty]:
        return NoPenalty(), self

    def commutes_with(self, domain: Domain) -> bool:
        return False

    def prox(self, v: Vector, step: float, domain: Domain) -> Vector:
        if domain.bounded:
            self._not_separable()
        gains = (self.heights + self.slopes @ v) / step
        return v - step * best_mixture(self.slopes, gains) @ self.slopes

    def conjugate_bound(self, u: Vector, domain: Domain) -> float:
        # The penalty lies above each of its planes.
        nearest = np.linalg.norm(self.slopes - u, axis=1).argmin()
        rest = u - self.slopes[nearest]
        return float((domain.support(rest) if rest.any() else 0.0) - self.heights[nearest])

    def bounds(self, domain: Domain, dimension: int) -> Bounds:
        return Bounds(float(np.linalg.norm(self.slopes, axis=1).max()), math.inf)

    def expression(self, cp: ModuleType, w: Expression) -> Expression:
        return cp.max(self.heights + self.slopes @ w)

    def _not_separable(self, *_: object) -> NoReturn:
        raise InputError("this penalty suits only methods that assume `composite`, with no domain")

    at = slope = shrunk = _not_separable  # type: ignore[assignment]
    compiled = property(_not_separable)

    def __eq__(self, other: object) -> bool:
        return repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return f"MaxAffine({described(np.column_stack([self.slopes, self.heights]), 'planes')})"
