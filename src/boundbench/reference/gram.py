"""The weighted Gram matrix of some columns, with no copy of them."""

import numpy as np
from numpy import uint64
from scipy.linalg import blas

from boundbench.compiled.jit import inline, kernel
from boundbench.compiled.packs import PACK, broadcast, load, store
from boundbench.problems.inputs import Indices, Matrix, Vector, is_sparse
from boundbench.problems.rows import add_outer_products, aligned_zeros, as_rows

_HEIGHT = 96  # rows multiplied at a time; they stay in the cache
_TILE = 2 * int(PACK)


def column_gram(
    X: Matrix, weights: Vector, columns: Indices, centred: bool, known: Matrix = ()
) -> Matrix:
    """Σ weight·x·xᵀ over the rows x, after subtracting their weighted mean if `centred`.

    `known` is the result for the first few columns. `columns` must be sorted if it has them all.
    """
    count, done = columns.size, len(known)
    gram: Vector
    if is_sparse(X):
        X = X if count == X.shape[1] else X[:, columns]
        gram, sums = np.zeros((count, count)), weights @ X
        add_outer_products(as_rows(X), weights, gram)
    else:
        # Measured from one of the rows, large offsets such as timestamps do not cancel later.
        origin = X[weights.argmax(), columns] * centred
        width = (count // _TILE + 1) * _TILE
        block, upper = (aligned_zeros(1, width * height)[0] for height in (_HEIGHT, width))
        _add_blocks(X, np.sqrt(weights), columns.astype(uint64), origin, done, block, upper)
        square = upper.reshape(width, width)
        gram, sums = square[:count, :count].copy(), square[:count, count]
    if centred:
        blas.dger(-1 / weights.sum(), sums, sums, a=gram.T, overwrite_a=True)
    gram[:done, :done] = known
    return gram


@kernel
def _add_blocks(
    X: Matrix,
    roots: Vector,
    columns: Indices,
    origin: Vector,
    done: int,
    block: Vector,
    gram: Vector,
) -> None:
    """Each row gets a 1 after its columns, so the products include the columns' sums."""
    width, height = block.size // _HEIGHT, 0
    for row in range(roots.size):
        root, source, target = roots[row], X[row], block[height * width :]
        if root > 0:
            if columns.size == source.size:  # all of them, which need no gathering
                for j in range(columns.size):
                    target[j] = root * (source[j] - origin[j])
            else:
                for j in range(columns.size):
                    target[j] = root * (source[columns[j]] - origin[j])
            target[columns.size] = root
            height += 1
        if height == _HEIGHT or row == roots.size - 1:
            for j in range(done - done % _TILE, width, _TILE):
                for i in range(0, min(j + _TILE, columns.size), 4):
                    _add_tile(block, uint64(height), uint64(width), uint64(i), uint64(j), gram)
            height = 0
    square = gram.reshape((width, width))
    for i in range(columns.size):
        for j in range(i):
            square[i, j] = square[j, i]


@inline
def _add_tile(block: Vector, height: int, width: int, i: int, j: int, gram: Vector) -> None:
    """Four rows by two packs of the Gram matrix, summed in registers."""
    a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = broadcast(0.0)
    for row in range(height):
        start = row * width
        left, right = load(block, start + j, PACK), load(block, start + j + PACK, PACK)
        a, b = broadcast(block[start + i]), broadcast(block[start + i + uint64(1)])
        c, d = broadcast(block[start + i + uint64(2)]), broadcast(block[start + i + uint64(3)])
        a0, a1, b0, b1 = a0 + a * left, a1 + a * right, b0 + b * left, b1 + b * right
        c0, c1, d0, d1 = c0 + c * left, c1 + c * right, d0 + d * left, d1 + d * right
    place = i * width + j
    for left, right in ((a0, a1), (b0, b1), (c0, c1), (d0, d1)):
        store(gram, place, PACK, load(gram, place, PACK) + left)
        store(gram, place + PACK, PACK, load(gram, place + PACK, PACK) + right)
        place += width
