"""Two ways to hold the iterate w, the weighted sum of iterates, and the sum of gradients.

`absorb` adds the penalty to the loss's gradient and returns (penalty, ‖g‖², g·w).
`move` counts w into the sums and takes the projected step.
"""

from typing import Any, NamedTuple

import numpy as np

from boundbench.compiled import expose, kernel, prefetch
from boundbench.problems.inputs import Vector
from boundbench.problems.mean_loss import MeanLoss
from boundbench.problems.problem import Problem
from boundbench.problems.rows import BLOCK, add_block, add_row, aligned_zeros, dot

# Beyond this factor the lazy sums would lose digits, so the scale is folded back into the vector.
_RANGE = 1e3
_STATE = np.dtype(
    [(name, np.float64) for name in ("scale", "norm2", "peak", "in_total", "in_gradients")]
)


class Plain(NamedTuple):
    """Any penalty and domain, at O(d) a step."""

    w: Vector
    total: Vector
    gradients: Vector
    gradient: Vector
    penalty: Any
    domain: Any

    def read(self) -> tuple[Vector, Vector, Vector]:
        return self.w.copy(), self.total.copy(), self.gradients.copy()

    def fetch(self, row: Any) -> None:
        pass

    def predict(self, rows: Any, row: Any) -> float:
        return dot(rows, row, self.w)

    def absorb(self, rows: Any, row: Any, slope: float, prediction: float) -> tuple[Any, Any, Any]:
        w, gradient = self.w, self.gradient
        size = squared = inner = 0.0
        for j in range(w.size):
            size += self.penalty.term(w[j])
        for j in range(w.size):
            gradient[j] = self.penalty.slope(w[j], size)
        add_row(rows, row, slope, gradient)
        for j in range(w.size):
            squared += gradient[j] ** 2
            inner += gradient[j] * w[j]
        return self.penalty.at(size), squared, inner

    def move(
        self,
        rows: Any,
        row: Any,
        slope: float,
        step: float,
        weight: float,
        squared: float,
        inner: float,
    ) -> None:
        w, gradient = self.w, self.gradient
        for j in range(w.size):
            self.total[j] += weight * w[j]
            self.gradients[j] += gradient[j]
            w[j] -= step * gradient[j]
        self.domain.confine(w)


class Scaled(NamedTuple):
    """A ball with a radial penalty, at O(non-zeros of the row) a step.

    There both the penalty and the projection only rescale w. So w = scale·v, and `norm2` = ‖w‖²
    follows from the step. Each sum is a stored vector, plus a multiple of v, plus a multiple of
    each row, which is `owed` until the sum is read.
    """

    v: Vector
    total: Vector
    gradients: Vector
    owed: Any  # for each row: to the total, and to the gradients
    rows: Any
    norms: Vector
    states: Any
    penalty: Any
    domain: Any

    def read(self) -> tuple[Vector, Vector, Vector]:
        scale, _, _, in_total, in_gradients = self.states[0].item()
        total, gradients = self.total + in_total * self.v, self.gradients + in_gradients * self.v
        _settle(self.rows, self.owed, total, gradients)
        return scale * self.v, total, gradients

    def fetch(self, row: Any) -> None:
        prefetch(self.owed, row + row)
        prefetch(self.norms, row)

    def predict(self, rows: Any, row: Any) -> float:
        return self.states[0].scale * dot(rows, row, self.v)

    def absorb(self, rows: Any, row: Any, slope: float, prediction: float) -> tuple[Any, Any, Any]:
        size = self.states[0].norm2
        pull = self.penalty.slope(1.0, size)
        squared = pull * (pull * size + 2 * slope * prediction)
        squared += (slope * self.norms[row]) ** 2
        return self.penalty.at(size), abs(squared), slope * prediction + pull * size

    def move(
        self,
        rows: Any,
        row: Any,
        slope: float,
        step: float,
        weight: float,
        squared: float,
        inner: float,
    ) -> None:
        state = self.states[0]
        pull = self.penalty.slope(1.0, state.norm2)
        size = state.norm2 + step * (step * squared - 2 * inner)
        state.peak = max(state.peak, state.norm2)
        state.in_total += weight * state.scale
        state.in_gradients += pull * state.scale
        state.scale *= 1 - step * pull
        if not 1 / _RANGE < abs(state.scale) < _RANGE:
            self.fold()
        if slope != 0:
            change = slope * (-step / state.scale)
            add_row(rows, row, change, self.v)
            self.owed[row, 0] -= state.in_total * change
            self.owed[row, 1] += slope - state.in_gradients * change
        if size < state.peak / _RANGE**2:  # what is left of ‖w‖² is mostly rounding error
            size = self.fold()
        shrink = self.domain.shrink(size)
        state.scale *= shrink
        state.norm2 = size * shrink**2

    def fold(self) -> float:
        """Make the scale 1 again, in O(d), and return ‖w‖² afresh."""
        state, size = self.states[0], 0.0
        scale, in_total, in_gradients = state.scale, state.in_total, state.in_gradients
        for j in range(self.v.size):
            self.total[j] += in_total * self.v[j]
            self.gradients[j] += in_gradients * self.v[j]
            self.v[j] *= scale
            size += self.v[j] ** 2
        state.scale, state.peak = 1.0, size
        state.in_total = state.in_gradients = 0.0
        return size


expose("fetch", "predict", "absorb", "move", "fold")


@kernel
def _settle(rows: Any, owed: Any, total: Vector, gradients: Vector) -> None:
    for first in range(0, len(owed), BLOCK):
        add_block(rows, np.uint64(first), owed[first : first + BLOCK, 0], total)
        add_block(rows, np.uint64(first), owed[first : first + BLOCK, 1], gradients)


def plain_iterate(problem: Problem) -> Plain:
    w, total, gradients, gradient = aligned_zeros(4, problem.dimension)
    w[:] = problem.start
    return Plain(w, total, gradients, gradient, problem.penalty.twin, problem.domain.twin)


def scaled_iterate(problem: Problem, mean: MeanLoss) -> Scaled:
    v, total, gradients = aligned_zeros(3, problem.dimension)
    v[:] = problem.start
    owed, states = np.zeros((mean.size, 2)), np.array([(1.0, v @ v, 0.0, 0.0, 0.0)], _STATE)
    parts = problem.penalty.twin, problem.domain.twin
    return Scaled(v, total, gradients, owed, mean.rows, mean.norms, states, *parts)
