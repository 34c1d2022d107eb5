"""A semidefinite program whose every constraint holds one inner product, and its dual bound."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundbench.problems.inputs import Vector
from boundbench.problems.rounding import ROUNDOFF

Mask = NDArray[np.bool_]


class Constraints(NamedTuple):
    """Row k says: left[k]·X·right[k] + values[k]·f ≤ limits[k]."""

    left: Vector
    right: Vector
    values: Vector
    limits: Vector
    likely: Mask  # whether proofs usually need it; the others are added once they are broken
    strict: Mask  # whether a tie could change an oracle's answer
    cap: Mask  # whether it only stands in for an infinite constant

    @staticmethod
    def joined(parts: Sequence[Constraints]) -> Constraints:
        return Constraints(*map(np.concatenate, zip(*parts, strict=True)))

    def chosen(self, mask: Mask) -> Constraints:
        return Constraints._make(column[mask] for column in self)

    def products(self, gram: Vector) -> Vector:
        return np.einsum("ij,ij->i", self.left @ gram, self.right)

    def slack(self, gram: Vector, values: Vector) -> Vector:
        return self.limits - self.products(gram) - self.values @ values

    def combined(self, multipliers: Vector) -> Vector:
        """The symmetric matrix of the weighted sum of the rows' inner products."""
        half = (self.left.T * multipliers) @ self.right
        return (half + half.T) / 2

    def sizes(self) -> Vector:
        return np.linalg.norm(self.left, axis=1) * np.linalg.norm(self.right, axis=1)


class Program(NamedTuple):
    """Maximise ⟨matrix, X⟩ + vector·f over Gram matrices X and function values f."""

    matrix: Vector
    vector: Vector
    constraints: Constraints

    def objective(self, gram: Vector, values: Vector) -> float:
        return float(np.vdot(self.matrix, gram) + self.vector @ values)

    def keeping(self, rows: Mask) -> Program:
        return self._replace(constraints=self.constraints.chosen(rows))

    def rounding(self, multipliers: Vector) -> float:
        """How far rounding can move an eigenvalue of Z."""
        terms = float(multipliers @ self.constraints.sizes() + np.linalg.norm(self.matrix))
        return 4 * math.sqrt(np.count_nonzero(multipliers) + len(self.matrix)) * ROUNDOFF * terms

    def upper_bound(self, multipliers: Vector) -> float:
        """What these multipliers prove, with no solver; infinity if they prove nothing.

        The weighted sum of the constraints reads objective ≤ multipliers·limits − ⟨Z, X⟩ + r·f,
        where r would be 0 but for rounding. Each f lies between two inner products, so that
        |f| ≤ size·trace(X). The bound therefore holds if Z's least eigenvalue covers ‖r‖₁·size
        and the rounding of Z itself.
        """
        if not (np.isfinite(multipliers).all() and multipliers.min() >= 0):
            return math.inf
        used = multipliers > 0
        every, rows, multipliers = (
            self.constraints,
            self.constraints.chosen(used),
            multipliers[used],
        )
        size = every.sizes()[every.values.any(axis=1)].max(initial=0)
        residual = np.abs(self.vector - multipliers @ rows.values).sum() * size
        least = np.linalg.eigvalsh(rows.combined(multipliers) - self.matrix)[0]
        if not least >= residual + self.keeping(used).rounding(multipliers):
            return math.inf
        return math.fsum(multipliers * rows.limits) * (1 + 4 * ROUNDOFF)
