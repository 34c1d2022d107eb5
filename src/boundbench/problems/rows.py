"""Dense and sparse rows behind one interface, so that each kernel is written once.

Positions are unsigned: Numba then spends no instructions on negative indices.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from boundbench.compiled import expose, inline, kernel, prefetch
from boundbench.problems.inputs import Matrix, Vector, is_sparse

GANG = uint64(4)  # dense rows that share one pass over a vector
_LINE = 8  # numbers in a cache line
_MOST_FETCHED = 128  # numbers of a row; the processor follows a longer one by itself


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
        return start, uint64(self.starts[uint64(row) + uint64(1)]) - start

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
    total = 0.0
    for offset in range(length):
        total += rows.values[start + offset] * w[rows.column(start, offset)]
    return total


@inline
def add_row(rows: Any, row: Any, factor: float, target: Vector) -> None:
    start, length = rows.span(row)
    for offset in range(length):
        target[rows.column(start, offset)] += factor * rows.values[start + offset]


@inline
def dot_gang(rows: Any, row: Any, w: Vector, out: Vector, at: Any) -> None:
    """`dot` for four dense rows at once, into out[at:]."""
    start, width = rows.span(row)
    a = b = c = d = 0.0
    for j in range(width):
        a += rows.values[start + j] * w[j]
        b += rows.values[start + width + j] * w[j]
        c += rows.values[start + width + width + j] * w[j]
        d += rows.values[start + width + width + width + j] * w[j]
    out[at], out[at + uint64(1)], out[at + uint64(2)], out[at + uint64(3)] = a, b, c, d


@inline
def add_gang(rows: Any, row: Any, factors: Vector, at: Any, target: Vector) -> None:
    """`add_row` for four dense rows at once, by factors[at:]."""
    start, width = rows.span(row)
    a, b, c, d = (
        factors[at],
        factors[at + uint64(1)],
        factors[at + uint64(2)],
        factors[at + uint64(3)],
    )
    for j in range(width):
        target[j] += (
            a * rows.values[start + j]
            + b * rows.values[start + width + j]
            + c * rows.values[start + width + width + j]
            + d * rows.values[start + width + width + width + j]
        )


@inline
def squared_norm(rows: Any, row: Any) -> float:
    start, length = rows.span(row)
    total = 0.0
    for offset in range(length):
        total += rows.values[start + offset] ** 2
    return total


@inline
def fetch(rows: Any, row: Any) -> None:
    """Start loading a row that is needed a few steps from now."""
    start, length = rows.span(row)
    for offset in range(uint64(0), min(length, uint64(_MOST_FETCHED)), uint64(_LINE)):
        rows.fetch_line(start + offset)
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
