"""Dense and sparse rows behind one interface, so that each kernel is written once.

Positions are unsigned: Numba then spends no instructions on negative indices.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from boundbench.compiled.hints import hidden, prefetch
from boundbench.compiled.jit import expose, inline, kernel
from boundbench.compiled.packs import PACK, add_up, load, spread, store
from boundbench.problems.inputs import Matrix, Vector, is_sparse

_ZERO, _ONE, _TWO, _THREE, _FOUR = map(uint64, range(5))
_LINE = 8  # numbers in a cache line
_LINES_IN_FOUR_PACKS = 4 * int(PACK) // _LINE
_FETCHED_DENSE, _FETCHED_SPARSE = uint64(384), uint64(80)  # the processor follows longer rows


class DenseRows(NamedTuple):
    values: Vector
    width: int

    def span(self, row: Any) -> tuple[Any, Any]:
        """Where the row starts in `values`, and its length."""
        return uint64(row) * uint64(self.width), uint64(self.width)

    def dense(self) -> bool:
        return True

    def column(self, start: Any, offset: Any) -> Any:
        return offset

    def fetch_span(self, row: Any) -> None:
        pass

    def fetch_line(self, position: Any) -> None:
        prefetch(self.values, position)


class SparseRows(NamedTuple):
    values: Vector
    columns: Any
    starts: Any

    def span(self, row: Any) -> tuple[Any, Any]:
        start = uint64(self.starts[uint64(row)])
        return start, uint64(self.starts[uint64(row) + _ONE]) - start

    def dense(self) -> bool:
        return False

    def column(self, start: Any, offset: Any) -> Any:
        return self.columns[start + offset]

    def fetch_span(self, row: Any) -> None:
        prefetch(self.starts, uint64(row))

    def fetch_line(self, position: Any) -> None:
        prefetch(self.values, position)
        prefetch(self.columns, position)


expose("span", "dense", "column", "fetch_span", "fetch_line")


def as_rows(X: Matrix) -> DenseRows | SparseRows:
    """A view of X, not a copy."""
    if not is_sparse(X):
        return DenseRows(X.reshape(-1), X.shape[1])
    unsigned = np.dtype(f"u{X.indices.itemsize}")
    return SparseRows(X.data, X.indices.view(unsigned), X.indptr.view(unsigned))


def aligned_zeros(count: int, length: int) -> list[Vector]:
    """Vectors that each start on a cache line, so that no vector instruction straddles two."""
    padded = -(-length // _LINE) * _LINE
    memory = np.zeros(count * padded + _LINE)
    first = -memory.ctypes.data // memory.itemsize % _LINE
    return [memory[first + k * padded :][:length] for k in range(count)]


@inline
def dot(rows: Any, row: Any, w: Vector) -> float:
    start, length = rows.span(row)
    if rows.dense():
        return _packed_dot(rows.values, start, w, _ZERO, length)
    j, values = _ZERO, rows.values
    a = b = c = d = 0.0  # four sums advance at once; a vector gather would be slower
    while j + _FOUR <= length:
        a += values[start + j] * w[rows.column(start, j)]
        b += values[start + j + _ONE] * w[rows.column(start, j + _ONE)]
        c += values[start + j + _TWO] * w[rows.column(start, j + _TWO)]
        d += values[start + j + _THREE] * w[rows.column(start, j + _THREE)]
        j = hidden(j + _FOUR)
    while j < length:
        a += values[start + j] * w[rows.column(start, j)]
        j = hidden(j + _ONE)
    return a + b + (c + d)


@inline
def _packed_dot(a: Vector, in_a: Any, b: Vector, in_b: Any, length: Any) -> float:
    j, total = _ZERO, spread(0.0)
    while j < length:
        total = total + load(a, in_a + j, length - j) * load(b, in_b + j, length - j)
        j = hidden(j + PACK)
    return add_up(total)


@inline
def add_row(rows: Any, row: Any, factor: float, target: Vector) -> None:
    start, length = rows.span(row)
    for offset in range(length):
        target[rows.column(start, offset)] += factor * rows.values[start + offset]


@inline
def _four(values: Vector, start: Any, width: Any, count: Any) -> tuple[Any, Any, Any, Any]:
    a, b = load(values, start, count), load(values, start + width, count)
    c, d = load(values, start + _TWO * width, count), load(values, start + _THREE * width, count)
    return a, b, c, d


@inline
def dot_block(rows: Any, first: Any, w: Vector, out: Vector) -> None:
    """`dot` for the rows from `first`. Dense rows go four at a time, to share each load of w."""
    count, values = uint64(out.size), rows.values
    ganged = count - count % _FOUR if rows.dense() else _ZERO
    for k in range(_ZERO, ganged, _FOUR):
        start, width = rows.span(first + k)
        j, a = _ZERO, spread(0.0)
        b = c = d = a
        while j < width:
            x, part = _four(values, start + j, width, width - j), load(w, j, width - j)
            a, b, c, d = a + x[0] * part, b + x[1] * part, c + x[2] * part, d + x[3] * part
            j = hidden(j + PACK)
        out[k], out[k + _ONE] = add_up(a), add_up(b)
        out[k + _TWO], out[k + _THREE] = add_up(c), add_up(d)
    for k in range(ganged, count):
        out[k] = dot(rows, first + k, w)


@inline
def add_block(rows: Any, first: Any, factors: Vector, target: Vector) -> None:
    """`add_row` for the rows from `first`, likewise. It also fetches the next block."""
    count, values = uint64(factors.size), rows.values
    ganged = count - count % _FOUR if rows.dense() else _ZERO
    for k in range(_ZERO, ganged, _FOUR):
        start, width = rows.span(first + k)
        a, b = spread(factors[k]), spread(factors[k + _ONE])
        c, d = spread(factors[k + _TWO]), spread(factors[k + _THREE])
        j, coming = _ZERO, start + count * width
        while j < width:
            for line in range(_LINES_IN_FOUR_PACKS):
                prefetch(values, coming + _FOUR * j + uint64(line * _LINE))
            x = _four(values, start + j, width, width - j)
            shares = a * x[0] + b * x[1] + c * x[2] + d * x[3]
            store(target, j, width - j, load(target, j, width - j) + shares)
            j = hidden(j + PACK)
    for k in range(ganged, count):
        if factors[k] != 0:
            add_row(rows, first + k, factors[k], target)


@inline
def squared_norm(rows: Any, row: Any) -> float:
    start, length = rows.span(row)
    return _packed_dot(rows.values, start, rows.values, start, length)


@inline
def fetch(rows: Any, row: Any) -> None:
    """Start loading a row that is needed a few steps from now."""
    start, length = rows.span(row)
    offset = _ZERO
    while offset < min(length, _FETCHED_DENSE if rows.dense() else _FETCHED_SPARSE):
        rows.fetch_line(start + offset)
        offset = hidden(offset + uint64(_LINE))
    rows.fetch_line(start + length)


@kernel
def row_norms(rows: Any, count: int, order: float) -> Vector:
    norms = np.zeros(count)
    for row in range(count):
        fetch(rows, min(row + 12, count - 1))
        if order == 2:
            norms[row] = np.sqrt(squared_norm(rows, row))
            continue
        start, length = rows.span(row)
        for offset in range(length):
            size = abs(rows.values[start + offset])
            norms[row] = norms[row] + size if order == 1 else max(norms[row], size)
    return norms


@kernel
def add_outer_products(rows: Any, weights: Vector, target: Any) -> None:
    for row in range(weights.size):
        start, length = rows.span(row)
        for offset in range(length):
            factor = weights[row] * rows.values[start + offset]
            add_row(rows, row, factor, target[rows.column(start, offset)])
