"""Dense and sparse rows behind one interface, so that each kernel is written once.

Positions are unsigned: Numba then spends no instructions on negative indices.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from boundbench.compiled.hints import opaque, prefetch
from boundbench.compiled.jit import expose, inline, kernel
from boundbench.compiled.packs import PACK, add_bits, broadcast, gather, load, pack_sum, store
from boundbench.problems.inputs import Matrix, Vector, is_sparse

_ZERO, _ONE, _TWO, _THREE, _FOUR = map(uint64, range(5))
_LONG_ROW = 48  # above this mean length packs are faster, though their sum takes longer
CHECKED_ROWS = 32  # in one checksum
_DECAY = 1 - 2.0**-20  # weighs each number in a checksum by its place
LINE = 8  # numbers in a cache line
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

    def inner(self, start: Any, length: Any, w: Vector) -> float:
        return _packed_dot(self.values, start, w, _ZERO, length)

    def add_to(self, start: Any, length: Any, factor: float, target: Vector) -> None:
        for offset in range(length):
            target[offset] += factor * self.values[start + offset]

    def fetch_span(self, row: Any) -> None:
        pass

    def fetch_line(self, position: Any) -> None:
        prefetch(self.values, position)


class SparseRows(NamedTuple):
    """The processor guesses wrong at the end of each loop over rows of uneven length.

    So a row's last numbers get no loop: they are padded to four by repeating the very last.
    """

    values: Vector
    columns: Any
    starts: Any
    width: int  # the mean length of a row

    def span(self, row: Any) -> tuple[Any, Any]:
        start = uint64(self.starts[uint64(row)])
        return start, uint64(self.starts[uint64(row) + _ONE]) - start

    def dense(self) -> bool:
        return False

    def column(self, start: Any, offset: Any) -> Any:
        return self.columns[start + offset]

    def inner(self, start: Any, length: Any, w: Vector) -> float:
        x, at, j, last = self.values, self.columns, start, start + length - _ONE
        packs = broadcast(0.0)
        while self.width > _LONG_ROW and j + PACK <= last:
            j, packs = opaque(j + PACK), packs + load(x, j, PACK) * gather(w, at, j)
        a, b, c, d = pack_sum(packs), 0.0, 0.0, 0.0
        while j + _THREE < last:
            a, b = a + x[j] * w[at[j]], b + x[j + _ONE] * w[at[j + _ONE]]
            c, d = c + x[j + _TWO] * w[at[j + _TWO]], d + x[j + _THREE] * w[at[j + _THREE]]
            j = opaque(j + _FOUR)
        k, m = min(j + _ONE, last), min(j + _TWO, last)
        a += x[j] * w[at[j]]
        b += x[k] * np.float64(k > j) * w[at[k]]
        c += x[m] * np.float64(m > k) * w[at[m]]
        d += x[last] * np.float64(last > m) * w[at[last]]
        return a + b + (c + d)

    def add_to(self, start: Any, length: Any, factor: float, target: Vector) -> None:
        x, at, j, last = self.values, self.columns, start, start + length - _ONE
        while j + _THREE < last:
            for k in range(_FOUR):
                target[at[j + k]] += factor * x[j + k]
            j = opaque(j + _FOUR)
        # Read all entries first, so that a repeated index gets one value.
        k, m = min(j + _ONE, last), min(j + _TWO, last)
        a, b = target[at[j]] + factor * x[j], target[at[k]] + factor * x[k]
        c, d = target[at[m]] + factor * x[m], target[at[last]] + factor * x[last]
        target[at[j]], target[at[k]], target[at[m]], target[at[last]] = a, b, c, d

    def fetch_span(self, row: Any) -> None:
        prefetch(self.starts, uint64(row))

    def fetch_line(self, position: Any) -> None:
        prefetch(self.values, position)
        prefetch(self.columns, position)


expose("span", "dense", "column", "inner", "add_to", "fetch_span", "fetch_line")


def as_rows(X: Matrix) -> DenseRows | SparseRows:
    """A view of X, not a copy."""
    if not is_sparse(X):
        return DenseRows(X.reshape(-1), X.shape[1])
    unsigned, width = np.dtype(f"u{X.indices.itemsize}"), max(X.nnz // X.shape[0], 1)
    return SparseRows(X.data, X.indices.view(unsigned), X.indptr.view(unsigned), width)


def aligned_zeros(count: int, length: int) -> list[Vector]:
    """Vectors that each start on a cache line, so that no vector instruction straddles two."""
    padded = -(-length // LINE) * LINE
    memory = np.zeros(count * padded + LINE)
    first = -memory.ctypes.data // memory.itemsize % LINE
    return [memory[first + k * padded :][:length] for k in range(count)]


@inline
def dot(rows: Any, row: Any, w: Vector) -> float:
    start, length = rows.span(row)
    return rows.inner(start, length, w) if length else 0.0


@inline
def _packed_dot(a: Vector, in_a: Any, b: Vector, in_b: Any, length: Any) -> float:
    j, total = _ZERO, broadcast(0.0)
    while j < length:
        total = total + load(a, in_a + j, length - j) * load(b, in_b + j, length - j)
        j = opaque(j + PACK)
    return pack_sum(total)


@inline
def add_row(rows: Any, row: Any, factor: float, target: Vector) -> None:
    start, length = rows.span(row)
    if length:
        rows.add_to(start, length, factor, target)


@inline
def squared_norm(rows: Any, row: Any) -> float:
    start, length = rows.span(row)
    return _packed_dot(rows.values, start, rows.values, start, length)


@inline
def fetch(rows: Any, row: Any) -> None:
    """Start loading a row that is needed a few steps from now, as if it had the mean length."""
    start, length = rows.span(row)
    offset = _ZERO
    while offset < min(uint64(rows.width), _FETCHED_DENSE if rows.dense() else _FETCHED_SPARSE):
        rows.fetch_line(start + offset)
        offset = opaque(offset + uint64(LINE))
    rows.fetch_line(start + length)


@kernel
def norms_and_checksums(rows: Any, count: int) -> tuple[Vector, Vector]:
    """The norms of the first `count` rows, and in the same pass a pack for each block of them."""
    norms, checksums = np.empty(count), np.empty(-(-count // CHECKED_ROWS) * int(PACK))
    for first in range(0, count, CHECKED_ROWS):
        checksum = bits = broadcast(0.0)  # one sees a move, the other the least change
        for row in range(first, min(first + CHECKED_ROWS, count)):
            fetch(rows, min(row + 12, count - 1))
            start, length = rows.span(row)
            j, squares = _ZERO, broadcast(0.0)
            while j < length:
                x = load(rows.values, start + j, length - j)
                squares, checksum = squares + x * x, checksum * broadcast(_DECAY) + x
                bits, j = add_bits(bits, x), opaque(j + PACK)
            norms[uint64(row)] = pack_sum(squares)
        store(checksums, uint64(first // CHECKED_ROWS) * PACK, PACK, add_bits(checksum, bits))
    for row in range(count):
        norms[row] = np.sqrt(norms[row])
    return norms, checksums


@kernel
def row_norms(rows: Any, count: int, order: float) -> Vector:
    """Of order 1 or infinity."""
    norms = np.zeros(count)
    for row in range(count):
        fetch(rows, min(row + 12, count - 1))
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
