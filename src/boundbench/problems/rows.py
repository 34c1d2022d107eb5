"""Dense and sparse rows behind one interface, so that each kernel is written once.

Positions are unsigned: Numba then spends no instructions on negative indices.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from boundbench.compiled.hints import hidden, prefetch
from boundbench.compiled.jit import expose, inline, kernel
from boundbench.compiled.packs import PACK, add_up, load, spread
from boundbench.problems.inputs import Matrix, Vector, is_sparse

BLOCK = 64  # rows that are worked on together, while they are in cache
_ZERO, _ONE, _TWO, _THREE, _FOUR = map(uint64, range(5))
_LINE = 8  # numbers in a cache line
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
    j, values = _ZERO, rows.values
    if rows.dense():
        return _packed_dot(values, start, w, _ZERO, length)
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
def dot_block(rows: Any, first: Any, w: Vector, out: Vector) -> None:
    """`dot` for the rows from `first`. Dense rows go four at a time, to share each load of w."""
    count, values = uint64(out.size), rows.values
    ganged = count - count % _FOUR if rows.dense() else _ZERO
    for k in range(_ZERO, ganged, _FOUR):
        start, width = rows.span(first + k)
        a = b = c = d = 0.0
        for j in range(width):
            a += values[start + j] * w[j]
            b += values[start + width + j] * w[j]
            c += values[start + _TWO * width + j] * w[j]
            d += values[start + _THREE * width + j] * w[j]
        out[k], out[k + _ONE], out[k + _TWO], out[k + _THREE] = a, b, c, d
    for k in range(ganged, count):
        out[k] = dot(rows, first + k, w)


@inline
def add_block(rows: Any, first: Any, factors: Vector, target: Vector) -> None:
    """`add_row` for the rows from `first`, likewise."""
    count, values = uint64(factors.size), rows.values
    ganged = count - count % _FOUR if rows.dense() else _ZERO
    for k in range(_ZERO, ganged, _FOUR):
        start, width = rows.span(first + k)
        a, b, c, d = factors[k], factors[k + _ONE], factors[k + _TWO], factors[k + _THREE]
        if abs(a) + abs(b) + abs(c) + abs(d) != 0:
            for j in range(width):
                pair = a * values[start + j] + b * values[start + width + j]
                other = (
                    c * values[start + _TWO * width + j] + d * values[start + _THREE * width + j]
                )
                target[j] += pair + other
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
        if order == 2:
            norms[row] = np.sqrt(squared_norm(rows, row))
            continue
        start, length = rows.span(row)
        for offset in range(length):
            size = abs(rows.values[start + offset])
            norms[row] = norms[row] + size if order == 1 else max(norms[row], size)
    return norms
