"""Two ways to hold the iterate w, the weighted sum of iterates, and the sum of gradients.

`add_penalty` adds the penalty to the loss's gradient and returns (penalty, ‖g‖², g·w).
`move` counts w into the sums and takes the projected step.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from boundbench.compiled.hints import opaque, prefetch, unlikely
from boundbench.compiled.jit import expose
from boundbench.compiled.packs import PACK, broadcast, load, pack_sum, store
from boundbench.problems.domains import Ball
from boundbench.problems.inputs import Vector
from boundbench.problems.intercept import WithIntercept
from boundbench.problems.mean_loss import MeanLoss
from boundbench.problems.problem import Problem
from boundbench.problems.rounding import MOST_CANCELLATION, MOST_DRIFT
from boundbench.problems.rows import add_row, aligned_zeros, dot, fetch
from boundbench.solvers.descent.sums import LAG, DenseSums, SparseSums

# The scale is folded back into the vector before the lazy sums or ‖w‖² would lose more digits.
_MOST_SCALE = 4.0
_RANGE = MOST_CANCELLATION / _MOST_SCALE
_SCALARS = ("scale", "norm2", "drift", "in_total", "in_gradients")
_STATE = np.dtype([(name, np.float64) for name in _SCALARS] + LAG)
_INTERCEPT = np.dtype([(name, np.float64) for name in ("value", "total", "gradients", "product")])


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

    def fetch(self, rows: Any, row: Any) -> None:
        fetch(rows, row)

    def predict(self, rows: Any, row: Any) -> float:
        return dot(rows, row, self.w)

    def add_penalty(
        self, rows: Any, row: Any, slope: float, prediction: float
    ) -> tuple[Any, Any, Any]:
        w, gradient = self.w, self.gradient
        size = squared = inner = 0.0
        covered = self.penalty.covered(w.size)
        for j in range(covered):
            size += self.penalty.term(w[j])
        if slope != 0:
            add_row(rows, row, slope, gradient)
        for j in range(w.size):
            gradient[j] += self.penalty.slope(w[j], size) if j < covered else 0.0
            squared += gradient[j] ** 2
            inner += gradient[j] * w[j]
        return self.penalty.at(size), squared, inner

    def move(
        self, rows: Any, row: Any, slope: float, prediction: float, step: float, weight: float
    ) -> None:
        w, gradient = self.w, self.gradient
        for j in range(w.size):
            self.total[j] += weight * w[j]
            self.gradients[j] += gradient[j]
            w[j] -= step * gradient[j]
            gradient[j] = 0.0
        self.domain.project_in_place(w)


class Scaled(NamedTuple):
    """A ball with a radial penalty, at O(non-zeros of the row) a step.

    There both the penalty and the projection only rescale w. So w = scale·v, and `norm2` = ‖w‖²
    follows from the step, with `drift` bounding its error. Each sum is a stored vector plus a
    multiple of v. `move` leaves the projection to the next `predict`, or to `read`.
    """

    vectors: Any
    rows: Any
    norms: Vector
    states: Any
    dimension: int
    penalty: Any
    domain: Any

    def read(self) -> tuple[Vector, Vector, Vector]:
        state = self.states[0]
        scale, norm2, _, in_total, in_gradients, *_ = state.item()
        v, total, gradients = (v[: self.dimension] for v in self.vectors.read(self.rows, state))
        scale *= Ball(self.domain.radius).shrink(norm2)
        return scale * v, total + in_total * v, gradients + in_gradients * v

    def fetch(self, rows: Any, row: Any) -> None:
        self.vectors.expect(rows, row, self.states[0])
        prefetch(self.norms, row)

    def predict(self, rows: Any, row: Any) -> float:
        state = self.states[0]
        product = self.vectors.times(rows, row, state)
        # This branch is hard to guess, and here a wrong guess does not throw away the pass above.
        if state.norm2 > self.domain.radius**2:
            state.scale *= self.domain.shrink(state.norm2)
            state.norm2 = self.domain.radius**2
        return state.scale * product

    def add_penalty(
        self, rows: Any, row: Any, slope: float, prediction: float
    ) -> tuple[Any, Any, Any]:
        size = self.states[0].norm2
        pull = self.penalty.slope(1.0, size)
        squared = pull * (pull * size + 2 * slope * prediction)
        squared += (slope * self.norms[row]) ** 2
        return self.penalty.at(size), abs(squared), slope * prediction + pull * size

    def move(
        self, rows: Any, row: Any, slope: float, prediction: float, step: float, weight: float
    ) -> None:
        state = self.states[0]
        pull = self.penalty.slope(1.0, state.norm2)
        keep = 1 - step * pull  # w ← keep·w − step·slope·row
        # The slope is known last, so it enters last: the next step waits for `size`.
        kept, added = keep**2 * state.norm2, (step * self.norms[row]) ** 2
        squares = kept + slope**2 * added
        size = kept + slope * (slope * added - 2 * keep * step * prediction)
        state.in_total += weight * state.scale
        state.in_gradients += pull * state.scale
        state.scale *= keep
        drift = keep**2 * state.drift + squares
        # The sums hold a multiple of v, so v must stay within a range of the domain's size.
        longest = max(squares * (1 / (_RANGE * self.domain.radius) ** 2), 1 / _RANGE**2)
        if unlikely(not longest < state.scale**2 < _MOST_SCALE**2):
            self.fold(rows, row)
        to_v = -step / state.scale  # for a unit of slope, so that the division need not wait for it
        to_total, to_gradients = -state.in_total * to_v, 1 - state.in_gradients * to_v
        shares = slope * to_v, slope * to_total, slope * to_gradients
        state.norm2, state.drift = size, drift  # now, so that they hold no registers below
        self.vectors.add(rows, row, shares, state)
        if unlikely(state.drift > MOST_DRIFT * state.norm2):
            state.norm2, state.drift = self.fold(rows, row), 0.0

    def fold(self, rows: Any, row: Any) -> float:
        """Make the scale 1 again, in O(d), and return ‖w‖² afresh."""
        state, (v, total, gradients) = self.states[0], self.vectors[:3]
        self.vectors.times(rows, row, state)  # for its side effect: it adds a row that lags
        to_total, to_gradients = broadcast(state.in_total), broadcast(state.in_gradients)
        j, squares = uint64(0), broadcast(0.0)
        while j < uint64(v.size):
            before = load(v, j, PACK)
            store(total, j, PACK, load(total, j, PACK) + to_total * before)
            store(gradients, j, PACK, load(gradients, j, PACK) + to_gradients * before)
            w = broadcast(state.scale) * before
            store(v, j, PACK, w)
            j, squares = opaque(j + PACK), squares + w * w
        state.scale = 1.0
        state.in_total = state.in_gradients = 0.0
        return pack_sum(squares)


class Shifted(NamedTuple):
    """A scaled iterate for the weights, and beside it a free intercept, at O(1) more a step.

    Its rows lack the intercept's column.
    """

    weights: Scaled
    states: Any
    low: float
    high: float

    def read(self) -> tuple[Vector, Vector, Vector]:
        (w, total, gradients), state = self.weights.read(), self.states[0]
        return (
            np.append(w, state["value"]),
            np.append(total, state["total"]),
            np.append(gradients, state["gradients"]),
        )

    def fetch(self, rows: Any, row: Any) -> None:
        self.weights.fetch(rows, row)

    def predict(self, rows: Any, row: Any) -> float:
        state = self.states[0]
        state.product = self.weights.predict(rows, row)  # kept: a subtraction would lose its digits
        return state.product + state.value

    def add_penalty(
        self, rows: Any, row: Any, slope: float, prediction: float
    ) -> tuple[Any, Any, Any]:
        state = self.states[0]
        penalty, squared, inner = self.weights.add_penalty(rows, row, slope, state.product)
        return penalty, squared + slope**2, inner + slope * state.value

    def move(
        self, rows: Any, row: Any, slope: float, prediction: float, step: float, weight: float
    ) -> None:
        state = self.states[0]
        self.weights.move(rows, row, slope, state.product, step, weight)
        state.total += weight * state.value
        state.gradients += slope
        state.value = np.minimum(np.maximum(state.value - step * slope, self.low), self.high)


Iterate = Plain | Scaled | Shifted
expose("fetch", "predict", "add_penalty", "move", "fold")


def plain_iterate(problem: Problem) -> Plain:
    w, total, gradients, gradient = aligned_zeros(4, problem.dimension)
    w[:] = problem.start
    return Plain(w, total, gradients, gradient, problem.penalty.compiled, problem.domain.compiled)


def scaled_iterate(problem: Problem, mean: MeanLoss) -> Scaled | Shifted:
    free, domain = problem.free_intercept, problem.domain
    rows, norms = (mean.given_rows, mean.given_norms) if free else (mean.rows, mean.norms)
    d, states = problem.dimension - free, np.zeros(1, _STATE)
    v, total, gradients = aligned_zeros(3, d + -d % int(PACK))
    v[:d] = problem.start[:d]
    states["scale"], states["norm2"] = 1.0, v @ v
    vectors: Any = DenseSums(v, total, gradients)
    if not rows.dense():
        vectors = SparseSums(v, total, gradients, np.zeros((mean.size, 2)))
    parts = problem.penalty.inner.compiled, domain.inner.compiled
    scaled = Scaled(vectors, rows, norms, states, d, *parts)
    if not free:
        return scaled
    intercept = np.zeros(1, _INTERCEPT)
    intercept["value"] = problem.start[-1]
    ends = domain.interval if isinstance(domain, WithIntercept) else (-math.inf, math.inf)
    return Shifted(scaled, intercept, *ends)
