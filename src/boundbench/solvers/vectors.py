"""The three vectors of a scaled iterate, each of which gains a multiple of one row a step.

`add` takes those three multiples. `times` returns a row times v, and leaves v up to date. `read`
returns copies with everything added.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from boundbench.compiled.hints import hidden, prefetch
from boundbench.compiled.jit import expose, kernel
from boundbench.compiled.packs import PACK, add_up, load, spread, store
from boundbench.problems.inputs import Vector
from boundbench.problems.rows import DenseRows, SparseRows, add_row, dot, fetch

_ZERO, _ONE = uint64(0), uint64(1)
_SHORT_ROW = 16  # adding none of such a row costs less than guessing wrong whether to add it
_SHARES = ("to_v", "to_total", "to_gradients")
LAG = [(name, np.float64) for name in _SHARES] + [("late", uint64), ("coming", uint64)]


class Lagging(NamedTuple):
    """Dense rows. A row is added one step late, in the pass that multiplies the next one.

    With (v + c·late)·x = v·x + c·(late·x), that pass need not wait for c, so steps overlap.
    """

    v: Vector
    total: Vector
    gradients: Vector

    def read(self, rows: DenseRows, state: Any) -> list[Vector]:
        late = rows.values[state["late"] :][: rows.width]
        return [v[: late.size] + state[s] * late for v, s in zip(self, _SHARES, strict=True)]

    def expect(self, rows: Any, row: Any, state: Any) -> None:
        state.coming = rows.span(row)[0]

    def add(self, rows: Any, row: Any, shares: Any, state: Any) -> None:
        state.late = rows.span(row)[0]
        state.to_v, state.to_total, state.to_gradients = shares

    def times(self, rows: Any, row: Any, state: Any) -> float:
        start, width = rows.span(row)
        j, last, sums = _ZERO, (width - _ONE) // PACK * PACK, (spread(0.0), spread(0.0))
        while j < last:
            sums = self.pass_over(rows.values, start, j, PACK, state, sums)
            j = hidden(j + PACK)
        with_v, with_late = self.pass_over(rows.values, start, last, width - last, state, sums)
        prefetch(rows.values, state.coming + width - _ONE)
        product = add_up(with_v) + state.to_v * add_up(with_late)
        state.to_v = state.to_total = state.to_gradients = 0.0
        return product

    def pass_over(self, values: Any, start: Any, j: Any, count: Any, state: Any, sums: Any) -> Any:
        prefetch(values, state.coming + j)
        x, late = load(values, start + j, count), load(values, state.late + j, count)
        v, total, gradients = self
        before = load(v, j, PACK)
        store(v, j, PACK, before + spread(state.to_v) * late)
        store(total, j, PACK, load(total, j, PACK) + spread(state.to_total) * late)
        store(gradients, j, PACK, load(gradients, j, PACK) + spread(state.to_gradients) * late)
        return sums[0] + x * before, sums[1] + x * late


class Owing(NamedTuple):
    """Sparse rows. Scattered writes are slow, so the two sums are `owed` theirs until read."""

    v: Vector
    total: Vector
    gradients: Vector
    owed: Any  # for each row: to the total, and to the gradients

    def read(self, rows: SparseRows, state: Any) -> list[Vector]:
        v, total, gradients = (vector.copy() for vector in self[:3])
        _settle(rows, self.owed, total, gradients)
        return [v, total, gradients]

    def expect(self, rows: Any, row: Any, state: Any) -> None:
        fetch(rows, row)
        prefetch(self.owed, row + row)

    def add(self, rows: Any, row: Any, shares: Any, state: Any) -> None:
        to_v, to_total, to_gradients = shares
        if rows.width <= _SHORT_ROW or to_v != 0 or to_gradients != 0:
            add_row(rows, row, to_v, self.v)
            self.owed[row, 0] += to_total
            self.owed[row, 1] += to_gradients

    def times(self, rows: Any, row: Any, state: Any) -> float:
        return dot(rows, row, self.v)


expose("expect", "add", "times", "pass_over")


@kernel
def _settle(rows: Any, owed: Any, total: Vector, gradients: Vector) -> None:
    for row in range(len(owed)):
        if owed[row, 0] != 0 or owed[row, 1] != 0:
            add_row(rows, row, owed[row, 0], total)
            add_row(rows, row, owed[row, 1], gradients)
