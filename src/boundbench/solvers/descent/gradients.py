"""Sources of gradients. `query` returns (loss, slope, row, prediction): g = slope × that row.

A full gradient is the only row of a one-row matrix, or else goes straight into `iterate.gradient`,
which is 0 between steps, with a slope of 0.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from boundbench.compiled.hints import prefetch
from boundbench.compiled.jit import expose
from boundbench.problems.inputs import Indices, Vector
from boundbench.problems.mean_loss import GRAM_LIMIT, MeanLoss
from boundbench.problems.rows import DenseRows, aligned_zeros, as_rows
from boundbench.solvers.descent.blocks import add_block, dot_block
from boundbench.solvers.descent.kinks import NearKinks, near_kinks

_IN_FLIGHT = 800  # numbers on their way from memory
_IN_BLOCK = 2048  # numbers: two blocks fit in the nearest cache, the one in use and the next


class OneRow(NamedTuple):
    """The rows named in `draws`, one a step: in order for OGD, at random for SGD."""

    rows: Any
    y: Vector
    loss: Any
    draws: Any
    pays: bool  # SGD does not need the loss, which can cost more than its slope
    ahead: int = 1  # steps between asking memory for a row and using it

    def query(self, iterate: Any, turn: int) -> tuple[Any, Any, Any, Any]:
        if turn + 2 * self.ahead < self.draws.size:
            self.rows.fetch_span(self.draws[uint64(turn + 2 * self.ahead)])
            coming = uint64(self.draws[uint64(turn + self.ahead)])
            prefetch(self.y, coming)
            iterate.fetch(self.rows, coming)
        row = uint64(self.draws[uint64(turn)])
        z, y = iterate.predict(self.rows, row), self.y[row]
        return self.loss.value(z, y) if self.pays else 0.0, self.loss.slope(z, y), row, z

    def drawing(self, draws: Indices) -> OneRow:
        return self._replace(draws=draws)


class WeightedRow(NamedTuple):
    """For rows that are met equally often: each loss is scaled by its row's weight."""

    rows: Any
    plain: OneRow
    factors: Vector

    def query(self, iterate: Any, turn: int) -> tuple[Any, Any, Any, Any]:
        loss, slope, row, prediction = self.plain.query(iterate, turn)
        return self.factors[row] * loss, self.factors[row] * slope, row, prediction

    def drawing(self, draws: Indices) -> WeightedRow:
        return self._replace(plain=self.plain.drawing(draws))


class Given(NamedTuple):
    """A gradient that Python has written into `rows`."""

    rows: DenseRows

    def query(self, iterate: Any, turn: int) -> tuple[Any, Any, Any, Any]:
        return 0.0, 1.0, 0, 0.0


class EveryRow(NamedTuple):
    """The full gradient in one pass over the data, a block at a time while it is in cache."""

    rows: Any
    y: Vector
    weights: Vector
    loss: Any
    block: Vector
    pays: bool

    def query(self, iterate: Any, turn: int) -> tuple[Any, Any, Any, Any]:
        paid = 0.0
        for first in range(0, self.y.size, self.block.size):
            end = first + self.block.size
            y, weights = self.y[first:end], self.weights[first:end]
            block = self.block[: y.size]
            dot_block(self.rows, uint64(first), iterate.w, block)
            for k in range(y.size if self.pays else 0):
                paid += weights[k] * self.loss.value(block[k], y[k])
            for k in range(y.size):
                block[k] = weights[k] * self.loss.slope(block[k], y[k])
            add_block(self.rows, uint64(first), block, iterate.gradient)
        return paid, 0.0, 0, 0.0


class Gram(NamedTuple):
    """A quadratic loss, from its value and gradient at 0 and its Hessian: O(d²) a step."""

    rows: Any  # of the Hessian
    at_zero: Vector
    constant: float

    def query(self, iterate: Any, turn: int) -> tuple[Any, Any, Any, Any]:
        gradient, paid = iterate.gradient, self.constant
        dot_block(self.rows, uint64(0), iterate.w, gradient)
        for j in range(gradient.size):
            gradient[j] += self.at_zero[j]
            paid += iterate.w[j] * (gradient[j] + self.at_zero[j]) / 2
        return paid, 0.0, 0, 0.0


expose("query")
Source = OneRow | WeightedRow | Given | EveryRow | Gram | NearKinks


def gradient_row(dimension: int) -> DenseRows:
    return DenseRows(aligned_zeros(1, dimension)[0], dimension)


def one_row_source(mean: MeanLoss, rows: Any, pays: bool, alike: bool) -> OneRow | WeightedRow:
    """Long rows are fetched fewer steps ahead, or they would push w out of the nearest cache."""
    ahead = min(max(_IN_FLIGHT // rows.width, 2), 12)
    source = OneRow(rows, mean.y, mean.loss.compiled, None, pays, ahead)
    return (
        WeightedRow(rows, source, mean.size * mean.weights) if alike and mean.weighted else source
    )


def full_source(mean: MeanLoss, pays: bool) -> EveryRow | Gram | NearKinks:
    """The fastest way to this loss's full gradient."""
    loss, d = mean.loss, mean.dimension
    if loss.shape == "kinked":
        return near_kinks(mean, gradient_row(d))
    if loss.shape == "quadratic" and d <= GRAM_LIMIT and d * d <= mean.X.size:
        hessian, origin = as_rows(loss.smoothness * mean.gram), np.zeros(d)
        return Gram(hessian, mean.gradient(origin), mean.value(origin))
    height = min(max(_IN_BLOCK // mean.rows.width // 16 * 16, 16), 64)
    return EveryRow(mean.rows, mean.y, mean.weights, loss.compiled, np.zeros(height), pays)
