"""A primal-dual interior-point method for `Program`, with Nesterov and Todd's scaling.

General solvers factor a matrix with a row for each entry of X. Here a row is a constraint, and a
proof needs few of those, so most are never added. The iterates also stay strictly inside the
constraints, which is what lets a real function give the same answers as the program.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from boundbench.challenges.exact.program import Mask, Program
from boundbench.problems.inputs import Vector

_WIDTH = 2e-6  # of the bracket, as a share of its ends
_MOST_ITERATIONS = 300
_TOLERATED = 30  # what mending a point may cost, in duality gaps, before rows are added instead
_MARGIN = 1e-14  # a slack that rounding cannot undo


class Iterate(NamedTuple):
    gram: Vector
    values: Vector
    slack: Vector
    dual: Vector  # the matrix Z
    multipliers: Vector


class Solution(NamedTuple):
    gram: Vector
    values: Vector
    multipliers: Vector
    upper: float


class _Candidate(NamedTuple):
    value: float
    gram: Vector
    values: Vector
    slack: Vector  # of every row

    def mended(self, inside: _Candidate) -> _Candidate:
        """The nearest point that meets every row, on the way to one that does."""
        lack = np.minimum(100 * _MARGIN, inside.slack / 2) - self.slack
        shares = lack[lack > 0] / (inside.slack - self.slack)[lack > 0]
        share = float(shares.max(initial=0))
        pairs: Iterable[tuple[Any, Any]] = zip(self, inside, strict=True)
        return _Candidate(*(a + share * (b - a) for a, b in pairs))


def _value(candidate: _Candidate) -> float:
    return candidate.value


def maximise(program: Program) -> Solution:
    """The best feasible point that was met, and the best dual bound."""
    rows, identity = program.constraints, np.eye(len(program.matrix))
    used, ones = rows.likely.copy(), np.ones(len(rows.limits))
    path = [Iterate(identity, np.zeros(len(program.vector)), ones, identity, ones)]
    upper, best, inside = math.inf, None, list[_Candidate]()
    proof: Vector = np.zeros_like(ones)
    relaxed = program.keeping(used)
    for _ in range(_MOST_ITERATIONS):
        try:
            point = _Newton(relaxed, _among(path[-1], used)).step()
        except LinAlgError:  # rounding allows no more
            break
        slack, value = rows.slack(point.gram, point.values), program.objective(*point[:2])
        gap = float(np.vdot(point.gram, point.dual) + point.slack @ point.multipliers)
        path.append(_among_all(point, used, slack, gap / (len(identity) + used.sum())))
        here = _Candidate(value, point.gram, point.values, slack)
        if slack.min() > _MARGIN:
            inside.append(here)
        mended = max([here.mended(other) for other in inside], key=_value, default=None)
        best = max(filter(None, [best, mended]), key=_value, default=None)
        if gap > 0.1 * abs(value):
            continue
        if (bound := relaxed.upper_bound(point.multipliers)) < upper:
            upper, proof = bound, path[-1].multipliers * used
        width = min(upper - best.value if best else math.inf, 1e3 * max(bound - value, gap))
        if width <= _WIDTH * abs(value):
            break
        broken = slack[~used].min(initial=0) < 2 * slack[used].min(initial=0)
        if broken and not (mended and value - mended.value < _TOLERATED * gap):
            # Add the broken rows, and go back two steps so that they have room to act.
            used |= slack <= 0
            relaxed = program.keeping(used)
            del path[max(1, len(path) - 2) :]
    return Solution((best or path[-1]).gram, (best or path[-1]).values, proof, upper)


def _among(point: Iterate, used: Mask) -> Iterate:
    return point._replace(slack=point.slack[used], multipliers=point.multipliers[used])


def _among_all(point: Iterate, used: Mask, slack: Vector, centre: float) -> Iterate:
    """Give the unused rows the slack and the multipliers with which they could join."""
    slack = np.maximum(np.abs(slack), centre)
    multipliers = centre / slack
    slack[used], multipliers[used] = point.slack, point.multipliers
    return point._replace(slack=slack, multipliers=multipliers)


def _factor(matrix: Vector) -> tuple[Vector, bool]:
    """Near the optimum, rounding can leave the matrix indefinite; then raise its diagonal."""
    for share in (1e-14, 1e-12, 1e-10):
        matrix.flat[:: len(matrix) + 1] *= 1 + share
        with suppress(LinAlgError):
            return cho_factor(matrix.T, check_finite=False)
    raise LinAlgError


class _Newton:
    """Newton's equations at one point, in the basis in which X and Z are one diagonal matrix."""

    def __init__(self, program: Program, point: Iterate) -> None:
        rows, self.point = program.constraints, point
        primal_root, dual_root = np.linalg.cholesky(point.gram), np.linalg.cholesky(point.dual)
        _, self.diagonal, turn = np.linalg.svd(dual_root.T @ primal_root)
        self.basis = primal_root @ turn.T / np.sqrt(self.diagonal)
        left, right = rows.left @ self.basis, rows.right @ self.basis
        self.rows, self.scaled = rows, rows._replace(left=left, right=right)

        self.primal_error = rows.slack(point.gram, point.values) - point.slack
        self.dual_error = rows.combined(point.multipliers) - program.matrix - point.dual
        # Keep Z far enough from singular for the dual bound to cover its own rounding.
        self.dual_error -= 4 * program.rounding(point.multipliers) * np.eye(len(point.dual))
        self.value_error = program.vector - point.multipliers @ rows.values

        schur, cross = left @ left.T, left @ right.T
        schur *= right @ right.T
        schur += cross * cross.T
        schur *= 0.5
        schur.flat[:: len(schur) + 1] += point.slack / point.multipliers
        self.factor = _factor(schur)
        self.by_values = cho_solve(self.factor, rows.values, check_finite=False)
        self.of_values = rows.values.T @ self.by_values

    def step(self) -> Iterate:
        point, square = self.point, np.diag(self.diagonal**2)
        pairs, count = point.slack * point.multipliers, len(square) + len(point.slack)
        mean = (square.trace() + pairs.sum()) / count
        guess = self._direction(-square, -pairs)
        # Until both sides' constraints hold, aim nearer the centre, which allows a whole step.
        short = (np.abs(self.primal_error) > point.slack).any()
        least = 0.3 if short or np.abs(self.dual_error).max() > mean else 0.02
        centre = mean * max(least, (1 - min(self._lengths(guess))) ** 2)
        product = guess.gram @ guess.dual
        move = self._direction(
            centre * np.eye(len(square)) - square - (product + product.T) / 2,
            centre - pairs - guess.slack * guess.multipliers,
        )
        primal, dual = self._lengths(move)
        gram = self.basis @ move.gram @ self.basis.T
        return Iterate(
            point.gram + primal * (gram + gram.T) / 2,
            point.values + primal * move.values,
            point.slack + primal * move.slack,
            point.dual + dual * (self.rows.combined(move.multipliers) + self.dual_error),
            point.multipliers + dual * move.multipliers,
        )

    def _direction(self, matrix_target: Vector, pair_target: Vector) -> Iterate:
        """The move that changes X·Z and slack·multipliers by the targets, to first order."""
        point, rows = self.point, self.scaled
        total = 2 * matrix_target / np.add.outer(self.diagonal, self.diagonal)
        dual = self.basis.T @ self.dual_error @ self.basis
        slack = pair_target / point.multipliers
        values, multipliers = np.zeros_like(point.values), np.zeros_like(slack)
        for _ in range(3):  # later passes correct the rounding of the first
            error = rows.products(total - dual) + rows.values @ values + slack - self.primal_error
            change = cho_solve(self.factor, error, check_finite=False)
            wanted = self.value_error - (multipliers + change) @ rows.values
            shift = np.linalg.solve(self.of_values, wanted)
            change += self.by_values @ shift
            values, multipliers = values + shift, multipliers + change
            dual = dual + rows.combined(change)
            slack = slack - point.slack / point.multipliers * change
        return Iterate(total - dual, values, slack, dual, multipliers)

    def _lengths(self, move: Iterate) -> tuple[float, float]:
        """How far the primal and the dual may go, at most the whole way, and stay inside."""
        scale = np.sqrt(np.outer(self.diagonal, self.diagonal))

        def length(matrix: Vector, shares: Vector) -> float:
            fall = -min(np.linalg.eigvalsh(matrix / scale)[0], shares.min())
            return float(0.95 / max(fall, 0.95))

        return (
            length(move.gram, move.slack / self.point.slack),
            length(move.dual, move.multipliers / self.point.multipliers),
        )
