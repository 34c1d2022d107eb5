"""The convex hull of a few points, and the quadratic program that projects onto it."""

import hashlib
import math
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from boundbench.problems.domains import Domain, Everywhere
from boundbench.problems.inputs import Vector
from boundbench.problems.rounding import ROUNDOFF

if TYPE_CHECKING:
    from cvxpy import Constraint, Expression


class Hull(Domain):
    """The convex hull of the rows of `points`. Its diameter is stated as D, if that is true."""

    name = "hull"
    formula = 'w in op("conv")(p_1, ..., p_m)'
    order = dual_order = 2
    compiles = False
    fields = ("points", "D")

    points: Vector
    D: float

    def __init__(self, points: Vector, D: float) -> None:
        width = max(np.linalg.norm(points - point, axis=1).max() for point in points)
        radius = np.linalg.norm(points, axis=1).max()
        vars(self).update(points=points, D=float(max(D, width)), radius=float(radius))

    @property
    def compiled(self) -> tuple[float, ...]:
        """The compiled loop leaves the projection to Python."""
        return Everywhere().compiled

    def project(self, w: ArrayLike) -> Vector:
        # Measured from the nearest point, close neighbours keep their digits.
        point = np.asarray(w, dtype=np.float64)
        nearest = self.points[np.linalg.norm(self.points - point, axis=1).argmin()]
        offsets = self.points - nearest
        return nearest + best_mixture(offsets, offsets @ (point - nearest)) @ offsets

    def project_in_place(self, w: Vector) -> None:
        w[:] = self.project(w)

    def extreme(self, u: Vector) -> Vector:
        return self.points[np.argmax(self.points @ u)].copy()

    def normal(self, w: Vector) -> Vector:
        return w - self.project(w)

    def inner_radius(self, dimension: int) -> float:
        return 0.0  # it may be flat

    def diameter(self, dimension: int) -> float:
        return self.D

    def support(self, u: Vector) -> float:
        return float((self.points @ u).max())

    def contains(self, w: Vector, tolerance: float = 1e-9) -> bool:
        if not np.isfinite(w).all():
            return False
        return bool(np.linalg.norm(self.normal(w)) <= tolerance * self.D)

    def constraints(self, cp: ModuleType, w: Expression) -> list[Constraint]:
        shares = cp.Variable(len(self.points), nonneg=True)
        return [w == shares @ self.points, cp.sum(shares) == 1]

    def __eq__(self, other: object) -> bool:
        return repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return f"Hull({described(self.points, 'points')}, D={self.D!r})"


def described(rows: Vector, noun: str) -> str:
    """Short, but different for other rows: a problem's key hashes this text."""
    return f"{len(rows)} {noun} {hashlib.sha256(rows.tobytes()).hexdigest()[:16]}"


def best_mixture(vectors: Vector, gains: Vector) -> Vector:
    """The weights λ ≥ 0 of sum 1 that maximise gains·λ − ‖λ·vectors‖²/2.

    An active-set method: it brings in the vector that gains most, and drops those whose weight
    reaches 0. The vectors in use stay affinely independent.
    """
    weights = np.zeros(len(gains))
    weights[np.argmax(gains - (vectors**2).sum(axis=1) / 2)] = 1
    for _ in range(10 * len(gains) + 50):
        used, mean = np.flatnonzero(weights), weights @ vectors
        rises = gains - vectors @ mean
        noise = 8 * ROUNDOFF * (np.abs(gains) + np.abs(vectors) @ np.abs(mean))
        new = int(np.argmax(rises - noise))
        if not rises[new] - noise[new] > (rises + noise)[used].max():
            break
        # Move towards the new vector, and away from the nearest point in the span of the others.
        edges = vectors[used[1:]] - vectors[used[0]]
        shares = np.linalg.lstsq(edges.T, vectors[new] - vectors[used[0]])[0]
        move = np.zeros(len(gains))
        move[new], move[used] = 1, [shares.sum() - 1, *-shares]
        rise, curvature = float(move @ rises), float(np.sum((move @ vectors) ** 2))
        if rise <= 0:
            break
        blocked = _advance(weights, move, rise / curvature if curvature else math.inf)
        while blocked:
            used = np.flatnonzero(weights)
            rises = gains[used] - vectors[used] @ (weights @ vectors)
            inverse = np.linalg.pinv(vectors[used[1:]] - vectors[used[0]])
            shares = inverse.T @ (inverse @ (rises[1:] - rises[0]))
            move[:], move[used] = 0, [-shares.sum(), *shares]
            blocked = _advance(weights, move, 1)
    return weights / weights.sum()


def _advance(weights: Vector, move: Vector, length: float) -> bool:
    """Move the weights in place. True if one of them reached 0 first."""
    room = np.divide(weights, -move, out=np.full(len(move), math.inf), where=move < 0)
    first = room.argmin()
    weights[:] = np.maximum(weights + min(length, room[first]) * move, 0)
    if blocked := bool(room[first] < length):
        weights[first] = 0
    return blocked
